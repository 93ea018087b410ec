import type { JSX } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { Shell } from '../views/frame.ts';
import { number } from './format.ts';
import { Tag } from './parts.tsx';
import { hrefOf, type Place } from './place.ts';
import { Search } from './search.tsx';

interface Props {
  readonly shell: Shell | undefined;
  readonly place: Place;
  readonly status: keyof typeof TONES;
  readonly paused: boolean;
  readonly onPause: () => void;
}

const TONES = { live: 'good', paused: 'warn', connecting: 'plain', stale: 'bad', disconnected: 'bad' } as const;

/** A tab for each group of types. A group of several gets a second row. */
export function TopBar({ shell, place, status, paused, onPause }: Props): JSX.Element {
  const { types = [] } = shell ?? {};
  const shownType = place.view ? undefined : place.type;
  const membersOf = (group: string | undefined): Shell['types'] => types.filter((type) => type.group === group);
  const siblings = membersOf(types.find(({ name }) => name === shownType)?.group);
  const tab = (label: string, members: Shell['types']): JSX.Element => (
    <a
      key={label}
      href={hrefOf({ type: members[0]?.name })}
      aria-current={members.some(({ name }) => name === shownType) ? 'page' : undefined}
    >
      {label} <span class="count">{number(members.reduce((sum, { actors }) => sum + actors, 0))}</span>
    </a>
  );
  return (
    <header>
      <div class="top-bar">
        <a class="brand" href="#/">
          <img src="assets/icon.svg" alt="" width={24} height={24} />
          troupe
        </a>
        <Search />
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
      </div>
      <div class="top-bar tabs">
        <nav aria-label="Views">
          <a href="#/" aria-current={place.view === 'service' || (!place.view && !place.type) ? 'page' : undefined}>
            Services {!!shell?.down && <span class="count alarm">{number(shell.down)} down</span>}
          </a>
          <a href={hrefOf({ view: 'overview' })} aria-current={place.view === 'overview' ? 'page' : undefined}>
            Wiring
          </a>
          {[...new Set(types.map(({ group }) => group))].map((group) => tab(group, membersOf(group)))}
        </nav>
      </div>
      {siblings.length > 1 && (
        <div class="top-bar second">
          <nav aria-label="Types in this group">{siblings.map((type) => tab(type.name, [type]))}</nav>
        </div>
      )}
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
