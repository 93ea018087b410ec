import type { Log } from '../log/create-log.ts';
import type { BusEvents } from '../../runtime/bus.ts';
import { type Difference, DRIFT_KINDS } from '../../endpoints/difference.ts';
import { firstFew } from '../../base/first-few.ts';

/** One line for the drift that appeared and one for that which healed, however many differences there are. */
export function logDrift(
  log: Pick<Log, 'warn' | 'info'>,
  { appeared, healed, current }: Parameters<BusEvents['drift']>[0],
): void {
  if (healed.length > 0) log.info({ ...summaryOf(healed), remaining: current.length }, 'drift healed');
  if (appeared.length > 0) log.warn(summaryOf(appeared), 'drift');
}

function summaryOf(differences: readonly Difference[]): { kinds: string; count: number; details: string } {
  const gravestFirst = differences.toSorted((a, b) => DRIFT_KINDS.indexOf(a.kind) - DRIFT_KINDS.indexOf(b.kind));
  const details = gravestFirst.map(({ message }) => message);
  const kinds = [...new Set(gravestFirst.map(({ kind }) => kind))].join();
  return { kinds, count: differences.length, details: firstFew(details, 5).join('; ') };
}
