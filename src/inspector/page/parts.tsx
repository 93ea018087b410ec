import type { ComponentChildren, JSX } from 'preact';

export type Tone = 'good' | 'warn' | 'bad' | 'plain';

/** Each tone has a sign, so that none is told by its colour alone. */
const SIGNS: Readonly<Record<Tone, string>> = { good: '✓', warn: '▲', bad: '✕', plain: '○' };

/** The states whose names say how things stand, the worst first. */
const STATE_TONES: readonly [Tone, RegExp][] = [
  ['bad', /\.(down|critical|failing|crashed)(,|$)/],
  ['warn', /\.(degraded|warning|frozen|handingOver|blocked|backingOff|aborting)(,|$)/],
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
