import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { type Overview, TROUBLES, type TypeSummary, type WatchedKind } from '../views/frame.ts';
import { duration, number, plural } from './format.ts';
import { pointing, Sign, Tag } from './parts.tsx';
import { hrefOf } from './place.ts';
import { middle, type Wire, Wires } from './wires.tsx';

/** Watched kinds, through actor types, to written kinds. Each column shares its height equally among its rows. */
export function Wiring({ overview: { kinds, types } }: { overview: Overview }): JSX.Element {
  const [pointed, setPointed] = useState<string | undefined>(undefined);
  const written = [...new Set(types.flatMap(({ owns }) => owns))];
  const watched = kinds.map(({ kind }) => kind);
  const [reads, writes]: [Wire[], Wire[]] = [[], []];
  for (const type of types) {
    const [at, waits] = [middle(type, types), type.phase !== 'running'];
    const look = pointed === undefined ? undefined : pointed === type.name ? 'lit' : 'dim';
    for (const kind of new Set([...type.reads, ...type.owns])) {
      reads.push({ from: middle(kind, watched), to: at, look, dashed: waits });
    }
    for (const kind of type.owns)
      writes.push({ from: at, to: middle(kind, written), look, dashed: waits || !type.writes });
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
      <Wires wires={reads} />
      <ul>
        {types.map((type) => (
          <li key={type.name}>
            <a class="node type" href={hrefOf({ type: type.name })} {...pointing(setPointed, type.name)}>
              <strong>{type.name}</strong>
              <span class="quiet">
                {type.unsettled > 0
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
      <Wires wires={writes} />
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

export function TypeTag({ type: { phase, writes, troubles } }: { type: TypeSummary }): JSX.Element {
  const trouble = TROUBLES.find((each) => troubles[each] > 0);
  if (trouble)
    return (
      <Tag tone="bad">
        {number(troubles[trouble])} {trouble}
      </Tag>
    );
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
