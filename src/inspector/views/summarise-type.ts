import type { Pool } from '../../runtime/root/pool.ts';
import type { RuntimeStatus } from '../../runtime/root/runtime.ts';
import type { TypeRecord } from '../history/type-record.ts';
import type { TypeSummary } from './frame.ts';
import { troubleOf } from './troubled-actors.ts';

export function summariseType({ type, actors }: Pool, record: TypeRecord, status: RuntimeStatus): TypeSummary {
  const {
    phase = 'waiting',
    writes = false,
    waitingFor = [],
  } = status.types.find(({ name }) => name === type.name) ?? {};
  let unsettled = 0;
  const troubles = { crashing: 0, blocked: 0, failing: 0, drifting: record.drift.size };
  for (const actor of actors.values()) {
    if (actor.unsettledSince === undefined) continue;
    unsettled++;
    const trouble = troubleOf(actor);
    if (trouble) troubles[trouble]++;
  }
  const names = (kinds: readonly { kind: string }[]): string[] => [...new Set(kinds.map(({ kind }) => kind))];
  return {
    name: type.name,
    phase,
    writes,
    subject: type.subject.kind,
    reads: names([type.subject, ...Object.values(type.inputs).flatMap(({ kinds }) => kinds)]),
    owns: names(Object.values(type.owns).map(({ kind }) => kind)),
    waitingFor: names(waitingFor.map(({ kind }) => kind)),
    actors: actors.size,
    unsettled,
    troubles,
  };
}
