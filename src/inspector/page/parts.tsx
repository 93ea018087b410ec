import type { ComponentChildren, JSX } from 'preact';

import type { Ready } from '../history/readiness.ts';
import { number } from './format.ts';

export type Tone = 'good' | 'warn' | 'bad' | 'plain';

/** Each tone has a sign, so that none is told by its colour alone. */
const SIGNS: Readonly<Record<Tone, string>> = { good: '✓', warn: '▲', bad: '✕', plain: '○' };

/** The states whose names say how things stand, the worst first. */
const STATE_TONES: readonly [Tone, RegExp][] = [
  ['bad', /\.(down|critical|failing|crashed|blocked)(,|$)/],
  ['warn', /\.(degraded|warning|frozen|handingOver|backingOff|aborting)(,|$)/],
  ['plain', /(^|\.)(empty|maintenance|inactive)(,|$)/],
];

/** `ids` are joined by commas. */
export function toneOf(ids: string): Tone | undefined {
  return STATE_TONES.find(([, names]) => names.test(ids))?.[0];
}

/** Handlers that set `value` while an element is pointed at or has the focus. */
export function pointing<T>(set: (value: T | undefined) => void, value: T | undefined): Record<string, () => void> {
  const [point, leave] = [() => set(value), () => set(undefined)];
  return { onPointerEnter: point, onFocus: point, onPointerLeave: leave, onBlur: leave };
}

export function Sign({ tone }: { tone: Tone }): JSX.Element {
  return (
    <span class={`sign ${tone}`} aria-hidden="true">
      {SIGNS[tone]}
    </span>
  );
}

export function Tag({ tone, children }: { tone: Tone; children: ComponentChildren }): JSX.Element {
  return (
    <span class={`tag ${tone}`}>
      <Sign tone={tone} />
      {children}
    </span>
  );
}

export function toneOfReady({ ready, total }: Ready): Tone {
  return total === 0 ? 'plain' : ready === 0 ? 'bad' : ready < total ? 'warn' : 'good';
}

export function readyText({ ready, total }: Ready): string {
  return `${number(ready)} of ${number(total)} ready`;
}

/** Ready of total, as words and as a bar. */
export function Meter({ counts }: { counts: Ready }): JSX.Element {
  return (
    <span class={`meter ${toneOfReady(counts)}`}>
      <span>{readyText(counts)}</span>
      <span class="track" aria-hidden="true">
        <i style={{ width: `${(100 * counts.ready) / (counts.total || 1)}%` }} />
      </span>
    </span>
  );
}

export function Notice({ children }: { children: ComponentChildren }): JSX.Element {
  return (
    <p class="notice note-line" role="note">
      <Sign tone="warn" /> <span>{children}</span>
    </p>
  );
}

/** A card's hint, or else word of the rows that `useSteady` holds back. */
export function heldHint(waiting: number, hint: ComponentChildren): ComponentChildren {
  return waiting > 0 ? <strong class="held">{number(waiting)} new, held while you point</strong> : hint;
}

/** ↑ and ↓ move the focus among the items that match. */
export function arrowsAmong(selector: string): (event: KeyboardEvent) => void {
  return (event) => {
    const items = [...(event.currentTarget as Element).querySelectorAll<HTMLElement>(selector)];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const next = step && items[items.indexOf(event.target as HTMLElement) + step];
    if (!next) return;
    event.preventDefault();
    next.focus();
  };
}

interface CardProps {
  readonly title: string;
  readonly hint?: ComponentChildren;
  readonly class?: string;
  readonly children: ComponentChildren;
}

export function Card({ title, hint, children, class: name = '' }: CardProps): JSX.Element {
  return (
    <section class={`card ${name}`} aria-label={title}>
      <header>
        <h2>{title}</h2>
        {hint && <span class="quiet">{hint}</span>}
      </header>
      {children}
    </section>
  );
}

export function Table({ columns, children }: { columns: readonly string[]; children: ComponentChildren }): JSX.Element {
  const head = columns.map((name) => <th>{name}</th>);
  return (
    <div class="table" tabIndex={0}>
      <table>
        <thead>
          <tr>{head}</tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }): JSX.Element {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}
