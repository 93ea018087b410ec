import { differences } from '../../oracle/differences.ts';
import type { Json, Snapshot } from '../../oracle/snapshot.ts';
import { Fleet } from '../fleet.ts';
import { fedEndpoints } from '../parts/endpoints.ts';
import { Violation } from '../violation.ts';
import { World } from '../world.ts';
import { comeToRest } from './come-to-rest.ts';
import { FOREIGN } from './foreign-metadata.ts';
import { maintained } from './state-faults.ts';

/** Copies what people made into an empty cluster, runs a new controller there without faults, and compares. */
export async function compareWithFaultFreeRun(world: World): Promise<void> {
  const fresh = new World(world.dice.fork(), { ...world.settings, elect: false }, world.parts);
  const fleet = new Fleet(fresh);
  fresh.outside = { ...world.outside, dnsFailsUntil: 0 };
  copyInputs(world, fresh);
  try {
    await comeToRest(fresh, fleet);
  } catch (error) {
    world.trace.push(...fresh.trace.map((line) => `fault-free: ${line}`));
    throw error;
  }
  const found = differences(snapshotOf(world), snapshotOf(fresh), ['after faults', 'fault-free']);
  if (found.length > 0) throw new Violation('equivalent', found);
}

function copyInputs(from: World, to: World): void {
  const uids = new Map<string, string>();
  const fed = fedEndpoints(from);
  const own = from.parts.flatMap(({ inputs = [] }) => inputs);
  const kinds = [...own, 'Node', 'Pod', 'Service', 'Endpoints'];
  const objects = kinds.flatMap((kind) => from.history.now.list(kind)).filter((object) => !fed.includes(object));
  const made = [...objects, ...from.history.now.list('Namespace')].map((object) => {
    const text = JSON.stringify(object).replace(/(?<="uid":")[^"]+/g, (uid) => uids.get(uid) ?? uid);
    const copy = to.cluster.create({ ...JSON.parse(text), ...(own.includes(object.kind) && { status: undefined }) });
    uids.set(object.metadata.uid, copy.metadata.uid);
    return object.metadata.deletionTimestamp && copy;
  });
  for (const copy of made) to.delete(copy, {});
}

/** The inputs, and the outputs that do not depend on the past, less what outsiders have added to them. */
function snapshotOf(world: World): Snapshot {
  const { now } = world.history;
  const fed = fedEndpoints(world);
  const plain = ({ metadata, ...rest }: Json) => {
    const annotations = Object.entries(metadata.annotations ?? {}).filter(([key]) =>
      // An Endpoints object keeps whatever annotations and owners it had.
      rest.kind === 'Endpoints' ? false : !key.startsWith(FOREIGN),
    );
    const own = { annotations: Object.fromEntries(annotations), finalizers: undefined, deletionTimestamp: undefined };
    return {
      ...rest,
      metadata: { ...metadata, ...own, ...(rest.kind === 'Endpoints' && { ownerReferences: undefined }) },
    };
  };
  const endpointslices = [...maintained(world)]
    .flatMap(({ due, slices }) => (due.unrepeatable ? [] : slices))
    .map(plain);
  const owners = new Set(endpointslices.map(({ metadata }) => metadata.ownerReferences[0].uid));
  return {
    nodes: now.list('Node'),
    pods: now.list('Pod'),
    services: now.list('Service'),
    endpoints: now
      .list('Endpoints')
      .filter((object) => fed.includes(object) || owners.has(object.metadata.uid))
      .map(plain),
    endpointslices,
  };
}
