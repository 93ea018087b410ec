import { onTestFinished } from 'vitest';
import { endpointsType } from '../../../actors/endpoints/index.ts';
import { endpointSliceType } from '../../../actors/endpointslice/index.ts';
import { mirroringType } from '../../../actors/mirroring/index.ts';
import { ObservedRuntime } from '../../../src/observe/observed-runtime.ts';
import { aNode, aService, TestBed } from '../../../src/testing.ts';
import { webPod } from '../../actors/endpoints/rig.ts';

export const GRACE_MS = 30_000;

const typesWith = (options) => [endpointSliceType(options), mirroringType(), endpointsType(options)];

/**
 * A Service `web` with six Pods in two zones, published by a runtime that plays the stock controllers, and watched by a
 * second one.
 */
export async function startWatched({ service = {}, stock = {}, watcher = {}, types = {} }: any = {}) {
  const bed = new TestBed(typesWith(stock), { garbageCollection: false });
  const { cluster, clock } = bed;
  for (const zone of ['a', 'b']) cluster.create(aNode(`node-${zone}`, { zone }));
  cluster.create(aService('web', service));
  for (let n = 0; n < 6; n++) cluster.create(webPod(n, { node: n < 4 ? 'node-a' : 'node-b' }));
  await bed.settle();

  const direct = cluster.connect();
  const transport = watcher.intercept?.(direct) ?? direct;
  const runtime = new ObservedRuntime({ transport, types: typesWith(types), clock, ...watcher });
  const events: any[] = [];
  const measures: any[] = [];
  runtime.bus.on('drift', (event) => events.push(event)).on('measure', (event) => measures.push(event));
  runtime.start();
  await clock.flush();
  onTestFinished(async () => {
    await Promise.all([runtime.stop(), bed.stop()]);
  });

  const driftOf = (type, name = 'web') => runtime.drift.of({ type, key: `default/${name}` });
  return {
    bed,
    cluster,
    clock,
    runtime,
    events,
    driftOf,
    kindsOf: (type, name?) => [...new Set(driftOf(type, name).map(({ kind }) => kind))].sort(),
    measured: (name) => measures.filter(({ metric }) => metric.name === name),
    /** Edits the first slice in place. */
    editSlice: (edit) => {
      const [slice] = cluster.list('EndpointSlice');
      edit(slice);
      cluster.update(slice!);
    },
  };
}
