import type { JSX } from 'preact';

/** From one column to the next, at heights in percent. */
export interface Wire {
  readonly from: number;
  readonly to: number;
  readonly look?: string;
  readonly dashed: boolean;
}

/** The height of an item in a column that shares its own equally. */
export function middle<T>(item: T, column: readonly T[]): number {
  return (100 * (column.indexOf(item) + 0.5)) / column.length;
}

export function Wires({ wires }: { wires: readonly Wire[] }): JSX.Element {
  return (
    <div class="wires">
      <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
        {wires.map(({ from, to, look, dashed }) => (
          <path
            class={look}
            stroke-dasharray={dashed ? '4 4' : undefined}
            d={`M0 ${from}C50 ${from} 50 ${to} 100 ${to}`}
          />
        ))}
      </svg>
    </div>
  );
}
