import type { JSX } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import type { ActorSummary, Fleet } from '../views/frame.ts';
import { duration, plural, shortState } from './format.ts';
import { arrowsAmong, readyText, Tag, toneOf } from './parts.tsx';
import { hrefOf } from './place.ts';
import type { Steady } from './use-steady.ts';

const ROW_PX = 74;
/** The window of rows moves in steps of this many, and starts one step above the screen. */
const STRIDE = 25;
/** Every write leaves an actor unsettled for a moment. */
const REMARKABLE_MS = 1000;

interface Props {
  readonly fleet: Fleet;
  readonly steady: Steady<ActorSummary>;
  readonly onWindow: (offset: number) => void;
}

/** As tall as all rows, of which the server sends only those near the screen. */
export function ActorList({ fleet, steady, onWindow }: Props): JSX.Element {
  const { type, matching, offset } = fleet;
  useLayoutEffect(() => onWindow(0), []);
  return (
    <div
      class="actor-list"
      onKeyDown={arrowsAmong('a')}
      {...steady.handlers}
      onScroll={({ currentTarget: { scrollTop } }) =>
        onWindow(STRIDE * Math.max(0, Math.floor(scrollTop / ROW_PX / STRIDE) - 1))
      }
    >
      <ol style={{ height: `${Math.max(matching, offset + steady.rows.length) * ROW_PX}px` }}>
        {steady.rows.map(({ item: actor, gone }, at) => (
          <li
            key={actor.key}
            class={gone ? 'gone' : undefined}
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
  const tone = (unsettledMs ?? 0) >= REMARKABLE_MS && told !== 'bad' ? 'warn' : (told ?? 'good');
  return <Tag tone={tone}>{shortState(state)}</Tag>;
}

export function factsOf({ endpoints, unsettledMs, writes, restarts, drift }: ActorSummary): string {
  const facts = [
    endpoints && readyText(endpoints),
    unsettledMs !== undefined && `unsettled for ${duration(unsettledMs)}`,
    drift > 0 && `drift: ${plural(drift, 'difference')}`,
    plural(writes, 'write'),
    restarts > 0 && plural(restarts, 'restart'),
  ];
  return facts.filter(Boolean).join(' · ');
}
