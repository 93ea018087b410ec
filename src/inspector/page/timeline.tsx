import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Round } from '../history/rounds-of.ts';
import { duration, shortState, timeOfDay } from './format.ts';
import { NoteLine } from './note-line.tsx';
import { arrowsAmong, Card, Empty, heldHint, toneOf } from './parts.tsx';
import { useSteady } from './use-steady.ts';

interface Props {
  readonly rounds: readonly Round[];
  readonly now: number;
  /** The time of the round that the chart is held at. */
  readonly chosen: number | undefined;
  readonly onChoose: (at: number | undefined) => void;
  readonly onPoint: (at: number | undefined) => void;
}

export function Timeline({ rounds, now, chosen, onChoose, onPoint }: Props): JSX.Element {
  const { rows, waiting, handlers } = useSteady(rounds.toReversed(), ({ at }) => String(at));
  const list = useRef<HTMLOListElement>(null);
  // `scrollIntoView` would also scroll the page, away from the chart.
  useLayoutEffect(() => {
    const [pane, item] = [list.current, list.current?.querySelector<HTMLElement>('[aria-current]')];
    if (!pane || !item) return;
    const lowest = item.offsetTop + item.offsetHeight - pane.clientHeight;
    pane.scrollTop = Math.min(item.offsetTop, Math.max(pane.scrollTop, lowest));
  }, [chosen]);
  const onKeyDown = (event: KeyboardEvent): void =>
    event.key === 'Escape' ? onChoose(undefined) : arrowsAmong('li')(event);
  return (
    <Card title="Timeline" hint={heldHint(waiting, 'Newest first.')} class="sticky">
      {rows.length === 0 && (
        <Empty title="Nothing recent">
          History is bounded, and this actor has been quiet for longer than it reaches.
        </Empty>
      )}
      <ol class="timeline" ref={list} onKeyDown={onKeyDown} {...handlers}>
        {rows.map(({ key, item: { at, ms, cause, paths, notes } }) => (
          <li
            key={key}
            tabIndex={0}
            class={notes[0]?.type === 'gap' ? 'gap' : undefined}
            aria-current={at === chosen || undefined}
            onFocus={() => onChoose(at)}
            onClick={() => onChoose(at)}
            onPointerMove={() => onPoint(at)}
            onPointerLeave={() => onPoint(undefined)}
          >
            <div class="quiet when">
              <time>{timeOfDay(at, now)}</time> {ms > 0 && <span>took {duration(ms)}</span>}
            </div>
            {cause.map((line) => (
              <strong>{line}</strong>
            ))}
            {paths.map((path) => (
              <div class={`path ${toneOf(path.at(-1) ?? '') ?? ''}`}>{path.map(shortState).join(' → ')}</div>
            ))}
            {notes.map((note) => (
              <NoteLine note={note} agoMs={at === rounds.at(-1)?.at ? now - note.at : undefined} />
            ))}
          </li>
        ))}
      </ol>
    </Card>
  );
}
