import type { JSX } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import type { ActorSummary, Fleet } from '../views/frame.ts';
import { duration, plural, shortState } from './format.ts';
import { Tag, toneOf } from './parts.tsx';
import { hrefOf } from './place.ts';

const ROW_PX = 74;
/** The window of rows moves in steps of this many, and starts one step above the screen. */
const STRIDE = 25;

/** As tall as all rows, of which the server sends only those near the screen. */
export function ActorList({ fleet, onWindow }: { fleet: Fleet; onWindow: (offset: number) => void }): JSX.Element {
  const { type, matching, offset, rows } = fleet;
  useLayoutEffect(() => onWindow(0), []);
  const onKeyDown = (event: KeyboardEvent): void => {
    const row = (event.target as Element).closest('li');
    const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[event.key];
    if (!next) return;
    event.preventDefault();
    next.querySelector('a')?.focus();
  };
  return (
    <div
      class="actor-list"
      onKeyDown={onKeyDown}
      onScroll={({ currentTarget: { scrollTop } }) =>
        onWindow(STRIDE * Math.max(0, Math.floor(scrollTop / ROW_PX / STRIDE) - 1))
      }
    >
      <ol style={{ height: `${matching * ROW_PX}px` }}>
        {rows.map((actor, at) => (
          <li
            key={actor.key}
            aria-setsize={matching}
            aria-posinset={offset + at + 1}
            style={{ top: `${(offset + at) * ROW_PX}px`, height: `${ROW_PX}px` }}
          >
            <a href={hrefOf({ type: type.name, key: actor.key })} title={actor.key}>
              <strong>{actor.key}</strong>
              <StateTag actor={actor} />
              <span class="quiet">{factsOf(actor)}</span>
            </a>
          </li>
        ))}
      </ol>
    </div>
  );
}

export function StateTag({ actor: { state, unsettledMs, drift } }: { actor: ActorSummary }): JSX.Element {
  const told = drift > 0 ? 'bad' : toneOf(state);
  const tone = unsettledMs !== undefined && told !== 'bad' ? 'warn' : (told ?? 'good');
  return <Tag tone={tone}>{shortState(state)}</Tag>;
}

export function factsOf({ unsettledMs, writes, restarts, drift }: ActorSummary): string {
  const facts = [
    unsettledMs !== undefined && `unsettled for ${duration(unsettledMs)}`,
    drift > 0 && `drift: ${plural(drift, 'difference')}`,
    plural(writes, 'write'),
    restarts > 0 && plural(restarts, 'restart'),
  ];
  return facts.filter(Boolean).join(' · ');
}
