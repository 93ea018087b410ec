import type { JSX } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { Shell } from '../views/frame.ts';
import { number } from './format.ts';
import { Tag } from './parts.tsx';
import { hrefOf, type Place } from './place.ts';

interface Props {
  readonly shell: Shell | undefined;
  readonly place: Place;
  readonly status: keyof typeof TONES;
  readonly paused: boolean;
  readonly onPause: () => void;
}

const TONES = { live: 'good', paused: 'warn', connecting: 'plain', disconnected: 'bad' } as const;

export function TopBar({ shell, place, status, paused, onPause }: Props): JSX.Element {
  return (
    <header class="top-bar">
      <a class="brand" href="#/">
        <img src="assets/icon.svg" alt="" width={24} height={24} />
        troupe
      </a>
      <nav aria-label="Views">
        <a href="#/" aria-current={place.type === undefined ? 'page' : undefined}>
          Overview
        </a>
        {shell?.types.map(({ name, actors }) => (
          <a key={name} href={hrefOf({ type: name })} aria-current={place.type === name ? 'page' : undefined}>
            {name} <span class="count">{number(actors)}</span>
          </a>
        ))}
      </nav>
      {shell && (
        <span class="quiet mode">
          {shell.mode} · {shell.role}
        </span>
      )}
      <span role="status">
        <Tag tone={TONES[status]}>{status}</Tag>
      </span>
      <button type="button" class="pause" onClick={onPause} aria-keyshortcuts="p" title="Hold the view still (P)">
        {paused ? 'Resume' : 'Pause'}
      </button>
      <ThemeButton />
    </header>
  );
}

/** The page follows the system until this is pressed, and then the choice for as long as the tab lives. */
function ThemeButton(): JSX.Element {
  const [theme, setTheme] = useState(() => sessionStorage.getItem('theme'));
  useLayoutEffect(() => {
    if (!theme) return;
    document.documentElement.dataset.theme = theme;
    sessionStorage.setItem('theme', theme);
  }, [theme]);
  const isDark = (): boolean => (theme ? theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches);
  return (
    <button
      type="button"
      aria-label="Switch between light and dark"
      onClick={() => setTheme(isDark() ? 'light' : 'dark')}
    >
      ◐
    </button>
  );
}
