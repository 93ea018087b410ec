import { hintFaults } from './hint-faults.ts';
import { normalise } from './normalise.ts';
import type { Snapshot } from './snapshot.ts';

/**
 * Why two clusters are not equivalent, a line a reason; none if they are. Equivalent means the same metadata and the
 * same endpoints per family and port set, with hints that the stock rules would leave alone.
 */
export function differences(a: Snapshot, b: Snapshot, [nameA, nameB] = ['first', 'second']): string[] {
  const balance = new Map<string, number>();
  for (const fact of normalise(a)) balance.set(fact, (balance.get(fact) ?? 0) + 1);
  for (const fact of normalise(b)) balance.set(fact, (balance.get(fact) ?? 0) - 1);
  return [
    ...[...balance].filter(([, n]) => n !== 0).map(([fact, n]) => `only ${n > 0 ? nameA : nameB}: ${fact}`),
    ...hintFaults(a).map((fault) => `${nameA}: ${fault}`),
    ...hintFaults(b).map((fault) => `${nameB}: ${fault}`),
  ];
}
