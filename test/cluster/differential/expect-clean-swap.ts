import { expect } from 'vitest';
import { type Json, MANAGED_BY, POD_SLICES, SERVICE_NAME } from '../../oracle/snapshot.ts';
import type { Watch } from '../control-plane.ts';
import { SELECTORLESS, subset } from './shapes.ts';
import type { Stage } from './stage.ts';

const isScenario = (namespace: string) => namespace.startsWith('scenario-');

function readyInSlice({ metadata: { namespace, labels }, ports, endpoints }: Json): string[] {
  // The stock controller reshuffles slices without ports on every sync, whoever wrote them, so they have gaps anyway.
  if (!ports?.length && labels[MANAGED_BY] === POD_SLICES) return [];
  return (endpoints ?? [])
    .filter(({ conditions }: Json) => conditions.ready)
    .map(({ addresses }: Json) => `${namespace}/${labels[SERVICE_NAME]} ${labels[MANAGED_BY]} ${addresses}`);
}

const readyInEndpoints = ({ metadata, subsets }: Json): string[] =>
  (subsets ?? []).flatMap(({ addresses = [] }: Json) =>
    addresses.map(({ ip }: Json) => `${metadata.namespace}/${metadata.name} ${ip}`),
  );

/** The addresses that were ready when the watch began, and absent after any one of its events. */
function everMissing({ initial, events }: Watch, readyIn: (object: Json) => string[]): string[] {
  const held = new Map(
    initial.filter((o) => isScenario(o.metadata.namespace)).map((o) => [o.metadata.uid, readyIn(o)]),
  );
  const due = [...held.values()].flat();
  expect(due).not.toEqual([]);
  return events.flatMap(({ type, object }) => {
    held.set(object.metadata.uid, type === 'DELETED' ? [] : readyIn(object));
    const present = new Set([...held.values()].flat());
    return due.filter((address) => !present.has(address));
  });
}

/**
 * Makes the two sides change controllers, with all that earlier scenarios left in them. troupe must take over without
 * a write, and the stock controllers without a ready address missing for a moment.
 */
export async function expectCleanSwap(s: Stage): Promise<void> {
  await Promise.all([s.service('web'), s.pods(1, 4), s.service('db', SELECTORLESS)]);
  await s.endpoints('db', [subset({ a: 80 }, ['10.0.0.1', 'fd00::1'])]);
  await s.agree((v) => expect(Object.keys(v.byPod('web'))).toHaveLength(4));

  const [taken, returned] = s.sides[0]!.runner === 'stock' ? [s.sides[0]!, s.sides[1]!] : [s.sides[1]!, s.sides[0]!];
  const successor = returned.runner!;
  await taken.drained();
  await Promise.all([taken.halt(), returned.halt()]);
  const earlier = taken.plane.writesBy(successor).length;
  const slices = await returned.api.watch('endpointslices');
  const endpoints = await returned.api.watch('endpoints');
  await Promise.all([taken.run(successor), returned.run('stock')]);
  await Promise.all([taken.drained(), returned.drained()]);
  await s.agree();

  const writes = taken.plane.writesBy(successor).slice(earlier);
  expect(writes.filter(({ namespace, resource }) => isScenario(namespace) && resource !== 'events')).toEqual([]);

  // The watches are ordered, so with this Service's objects they have delivered all that came before.
  await s.service('last');
  const hasLast = ({ events }: Watch) => events.some(({ object }) => object.metadata.name.startsWith('last'));
  await returned.until(() => hasLast(slices) && hasLast(endpoints));
  expect([...everMissing(slices, readyInSlice), ...everMissing(endpoints, readyInEndpoints)]).toEqual([]);
  slices.stop();
  endpoints.stop();
}
