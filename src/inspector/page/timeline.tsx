import type { JSX } from 'preact';
import type { Round } from '../history/rounds-of.ts';
import { duration, shortState, timeOfDay } from './format.ts';
import { NoteLine } from './note-line.tsx';
import { Empty, pointing, toneOf } from './parts.tsx';

interface Props {
  readonly rounds: readonly Round[];
  readonly now: number;
  readonly onPoint: (at: number | undefined) => void;
}

export function Timeline({ rounds, now, onPoint }: Props): JSX.Element {
  if (rounds.length === 0) {
    return (
      <Empty title="Nothing recent">
        History is bounded, and this actor has been quiet for longer than it reaches.
      </Empty>
    );
  }
  return (
    <ol class="timeline">
      {rounds.toReversed().map(({ at, ms, cause, paths, notes }, age) => (
        <li key={at} tabIndex={0} {...pointing(onPoint, at)}>
          <div class="quiet when">
            <time>{timeOfDay(at)}</time> {ms > 0 && <span>took {duration(ms)}</span>}
          </div>
          {cause.map((line) => (
            <strong>{line}</strong>
          ))}
          {paths.map((path) => (
            <div class={`path ${toneOf(path.at(-1) ?? '') ?? ''}`}>{path.map(shortState).join(' → ')}</div>
          ))}
          {notes.map((note) => (
            <NoteLine note={note} agoMs={age === 0 ? now - note.at : undefined} />
          ))}
        </li>
      ))}
    </ol>
  );
}
