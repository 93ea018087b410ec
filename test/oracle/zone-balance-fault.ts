import type { Json } from './snapshot.ts';

/** A ready endpoint: where it runs, and the zones that it is hinted to. */
interface Placement {
  zone?: string;
  hinted: string[];
}

interface Quota {
  zone: string;
  target: number;
  max: number;
}

const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);
const hintedTo = (zone: string, placements: Placement[]) => placements.filter((p) => p.hinted.includes(zone)).length;

function millicores(quantity: string | number = 0): number {
  const [, digits, suffix] = /^(.*?)([mk]?)$/.exec(String(quantity)) ?? [];
  return Math.round(Number(digits) * (suffix === 'm' ? 1 : suffix === 'k' ? 1e6 : 1000));
}

/** Undefined where hints must be off: capacity is unknown, or there are too few endpoints. */
function quotasFor(total: number, nodes: Json[]): Quota[] | undefined {
  const cpu = new Map<string, number>();
  for (const { metadata, status } of nodes) {
    const labels = metadata.labels ?? {};
    if (['control-plane', 'master'].some((role) => `node-role.kubernetes.io/${role}` in labels)) continue;
    if (!status?.conditions?.some((c: Json) => c.type === 'Ready' && c.status === 'True')) continue;
    const [zone, cores] = [labels['topology.kubernetes.io/zone'], millicores(status.allocatable?.cpu)];
    if (!zone || !cores) return undefined;
    cpu.set(zone, (cpu.get(zone) ?? 0) + cores);
  }
  const shares = [...cpu].map(([zone, cores]) => {
    const share = (cores / sum([...cpu.values()])) * total;
    return { zone, share, min: Math.ceil(share * (1 / 1.2)) };
  });
  const spare = total - sum(shares.map(({ min }) => min));
  if (cpu.size < 2 || total < cpu.size || spare < 0) return undefined;
  return shares.map(({ zone, share, min }) => ({ zone, target: Math.max(share, min), max: min + spare }));
}

/** Every set of moves that rebalancing can plan, ties being arbitrary: per zone, what it gains (or, negative, gives). */
function possibleMoves(surplus: number[]): number[][] {
  const finished: number[][] = [];
  let open = [surplus.map(() => 0)];
  while (open.length > 0) {
    const next = new Map<string, number[]>();
    for (const moves of open) {
      const left = surplus.map((value, zone) => value + moves[zone]!);
      const [most, least] = [Math.max(...left), Math.min(...left)];
      if (most < 0.5 || -least < 0.5 || (most < 1 && -least < 1)) {
        finished.push(moves);
        continue;
      }
      const zonesAt = (value: number) => [...left.keys()].filter((zone) => Math.abs(left[zone]! - value) < 1e-9);
      for (const giver of zonesAt(most)) {
        for (const taker of zonesAt(least)) {
          const after = moves.with(giver, moves[giver]! - 1).with(taker, moves[taker]! + 1);
          next.set(after.join(), after);
        }
      }
    }
    open = [...next.values()];
  }
  return finished;
}

/** Whether hinting the `redone` endpoints afresh, beside the `kept` ones, can give the hints that they have. */
function isReproduced(kept: Placement[], redone: Placement[], quotas: Quota[]): boolean {
  if (redone.some(({ zone, hinted }) => !zone || hinted.length !== 1)) return false;
  const lent = redone.filter(({ zone, hinted }) => hinted[0] !== zone);
  const hasCapacity = (zone?: string) => quotas.some((quota) => quota.zone === zone);
  if (!lent.every(({ zone, hinted }) => hasCapacity(zone) && hasCapacity(hinted[0]))) return false;
  const livingIn = (zone: string, placements: Placement[]) => placements.filter((p) => p.zone === zone).length;
  const surplus = quotas.map(({ zone, target }) => hintedTo(zone, kept) + livingIn(zone, redone) - target);
  return possibleMoves(surplus).some((moves) =>
    quotas.every(({ zone }, index) => {
      const gives = Math.min(Math.max(-moves[index]!, 0), livingIn(zone, redone));
      return livingIn(zone, lent) === gives && hintedTo(zone, lent) <= Math.max(moves[index]!, 0);
    }),
  );
}

/** Whether a pass that meets the slices in this order can end with the hints that they have. */
function survivesPass(slices: Placement[][], quotas: Quota[]): boolean {
  const kept: Placement[] = [];
  const redone: Placement[] = [];
  for (const slice of slices) {
    const usable = slice.every((p) => p.hinted.length > 0 && p.hinted.every((z) => quotas.some((q) => q.zone === z)));
    const fits = quotas.every(({ zone, max }) => hintedTo(zone, kept) + hintedTo(zone, slice) <= max);
    (usable && fits ? kept : redone).push(...slice);
  }
  return isReproduced(kept, redone, quotas);
}

/**
 * Why topology-aware hinting would change one family's hints, if it would. `slices` holds each slice's ready endpoints.
 * Hints that it would throw away and then compute again, as for a zone without capacity, count as left alone.
 */
export function zoneBalanceFault(slices: Placement[][], nodes: Json[]): string | undefined {
  const all = slices.flat();
  const quotas = quotasFor(all.length, nodes);
  const unhinted = all.every(({ hinted }) => hinted.length === 0);
  if (!quotas || all.some(({ zone }) => !zone)) return unhinted ? undefined : 'has zone hints, which must be off';
  if (unhinted) return 'has no zone hints, which must be on';
  // The order of slices is arbitrary: let each one be met last.
  const orders = slices.map((slice, index) => [...slices.toSpliced(index, 1), slice]);
  if (orders.some((order) => survivesPass(order, quotas)) || isReproduced([], all, quotas)) return undefined;
  const counts = quotas.map(({ zone, max }) => `${zone} ${hintedTo(zone, all)} (at most ${max})`);
  return `zone hints of ${all.length} ready endpoints would be redone: ${counts.join(', ')}`;
}
