import type { JSX } from 'preact';
import type { Note } from '../history/entry.ts';
import { duration, plural } from './format.ts';
import { Sign, type Tone } from './parts.tsx';

const DIFF_CLASSES: Readonly<Record<string, string>> = { '+': 'added', '-': 'removed', '~': 'changed' };

const RETRY_REASONS: Readonly<Record<string, string>> = {
  stale: 'an object was not as planned',
  throttled: 'the server asked it to wait',
  failed: 'a write failed',
};

/** `agoMs` is given for a note that nothing has overtaken, so that its wait counts down. */
export function NoteLine({ note, agoMs }: { note: Note; agoMs?: number }): JSX.Element {
  if ((note.type === 'plan' || note.type === 'edit') && note.diff) {
    return (
      <div class={`diff ${note.type}`}>
        {note.diff.split('\n').map((line) => (
          <DiffLine line={line} />
        ))}
        {note.type === 'plan' && note.withheld && <div>(withheld: it only observes)</div>}
      </div>
    );
  }
  const [tone, text] = sentenceOf(note, agoMs);
  return (
    <div class="note-line">
      <Sign tone={tone} /> <span>{text}</span>
    </div>
  );
}

/** What follows the colon wraps as one piece. */
function DiffLine({ line }: { line: string }): JSX.Element {
  const [, head, tail] = /^(.*: )?(.*)$/s.exec(line) ?? [];
  return (
    <div class={DIFF_CLASSES[line.charAt(0)]}>
      {head}
      {head ? <span>{tail}</span> : tail}
    </div>
  );
}

function sentenceOf(note: Note, agoMs: number | undefined): [Tone, string] {
  const wait = (ms: number): string =>
    agoMs === undefined ? `after ${duration(ms)}` : `in ${duration(Math.max(0, ms - agoMs))}`;
  switch (note.type) {
    case 'plan':
    case 'edit':
      return ['plain', 'nothing to write'];
    case 'write':
      return note.error
        ? ['bad', `${note.request}: ${note.error}`]
        : ['good', `${note.request}: OK,\u00a0${duration(note.ms)}`];
    case 'retry':
      return [
        'warn',
        `next try ${wait(note.inMs)}: ${RETRY_REASONS[note.reason] ?? note.reason} (${plural(note.failures, 'time')} in a row)`,
      ];
    case 'crash':
      return ['bad', `${note.error}; restart ${wait(note.inMs)}`];
    case 'event':
      return [note.warning ? 'warn' : 'plain', `Event ${note.reason}: ${note.message}`];
    case 'gap':
      return note.lastedMs === undefined
        ? ['bad', `changes go unseen from here${note.error ? `: ${note.error}` : ''}`]
        : ['good', `the gap lasted ${duration(note.lastedMs)}; what changed in it is seen only now`];
    case 'outage': {
      const { change, cause, end } = note;
      if (end)
        return [
          end.how === 'recovered' ? 'good' : 'plain',
          `${end.how} after ${duration(end.downSeconds * 1000)} down`,
        ];
      if (change === 'covered') return ['warn', 'the outage is covered'];
      return ['bad', change === 'uncovered' ? 'the outage is no longer covered' : `outage: ${cause}`];
    }
    case 'drift':
      return note.healed ? ['good', `healed: ${note.message}`] : ['bad', note.message];
  }
}
