import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Overview, TypeSummary, WatchedKind } from '../views/frame.ts';
import { duration, number, plural } from './format.ts';
import { pointing, Sign, Tag } from './parts.tsx';
import { hrefOf } from './place.ts';

interface Wire {
  readonly from: number;
  readonly to: number;
  readonly type: TypeSummary;
  readonly dashed: boolean;
}

/** Watched kinds, through actor types, to written kinds. Each column shares its height equally among its rows. */
export function Wiring({ overview: { kinds, types } }: { overview: Overview }): JSX.Element {
  const [pointed, setPointed] = useState<string | undefined>(undefined);
  const written = [...new Set(types.flatMap(({ owns }) => owns))];
  const watched = kinds.map(({ kind }) => kind);
  const middle = <T,>(item: T, column: readonly T[]): number => (100 * (column.indexOf(item) + 0.5)) / column.length;
  const [reads, writes]: [Wire[], Wire[]] = [[], []];
  for (const type of types) {
    const [at, waits] = [middle(type, types), type.phase !== 'running'];
    for (const kind of new Set([...type.reads, ...type.owns])) {
      reads.push({ from: middle(kind, watched), to: at, type, dashed: waits });
    }
    for (const kind of type.owns)
      writes.push({ from: at, to: middle(kind, written), type, dashed: waits || !type.writes });
  }
  const isUnserved = (kind: string): boolean =>
    types.some((type) => type.phase === 'dormant' && type.waitingFor.includes(kind));
  return (
    <div class="wiring">
      <h3>Watched kinds, and when last heard</h3>
      <h3>Actor types</h3>
      <h3>Written kinds</h3>
      <ul>
        {kinds.map((kind) => (
          <li>
            <Watch watch={kind} unserved={isUnserved(kind.kind)} />
          </li>
        ))}
      </ul>
      <Wires wires={reads} pointed={pointed} />
      <ul>
        {types.map((type) => (
          <li key={type.name}>
            <a class="node type" href={hrefOf({ type: type.name })} {...pointing(setPointed, type.name)}>
              <strong>{type.name}</strong>
              <span class="quiet">
                {type.drifting > 0
                  ? `${number(type.drifting)} with drift`
                  : type.unsettled > 0
                    ? `${number(type.unsettled)} of ${number(type.actors)} unsettled`
                    : plural(type.actors, 'actor')}
              </span>
              <TypeTag type={type} />
              <span class="unseen">
                Reads {type.reads.join(', ')}. Owns {type.owns.join(', ')}.
              </span>
            </a>
          </li>
        ))}
      </ul>
      <Wires wires={writes} pointed={pointed} />
      <ul>
        {written.map((kind) => (
          <li key={kind}>
            <div class="node">
              <strong>{kind}</strong>
            </div>
          </li>
        ))}
      </ul>
    </div>
  );
}

export function TypeTag({ type: { phase, writes } }: { type: TypeSummary }): JSX.Element {
  if (phase !== 'running') return <Tag tone={phase === 'waiting' ? 'warn' : 'plain'}>{phase}</Tag>;
  return writes ? <Tag tone="good">writes</Tag> : <Tag tone="plain">observes</Tag>;
}

function Watch({ watch, unserved }: { watch: WatchedKind; unserved: boolean }): JSX.Element {
  const { kind, objects, phase, ageMs, error } = watch;
  const heard = ageMs < 1000 ? 'just now' : `${duration(ageMs)} ago`;
  return (
    <div class="node" title={error}>
      <Sign tone={unserved ? 'plain' : phase === 'watching' ? 'good' : error ? 'bad' : 'warn'} />
      <strong>{kind}</strong> <span class="count">{number(objects)}</span>{' '}
      <span class="quiet">{unserved ? 'not installed' : phase === 'watching' ? heard : phase}</span>
    </div>
  );
}

function Wires({ wires, pointed }: { wires: readonly Wire[]; pointed: string | undefined }): JSX.Element {
  return (
    <div class="wires">
      <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
        {wires.map(({ from, to, type, dashed }) => (
          <path
            class={pointed === undefined ? undefined : pointed === type.name ? 'lit' : 'dim'}
            stroke-dasharray={dashed ? '4 4' : undefined}
            d={`M0 ${from}C50 ${from} 50 ${to} 100 ${to}`}
          />
        ))}
      </svg>
    </div>
  );
}
