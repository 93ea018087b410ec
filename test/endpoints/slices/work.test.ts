import { expect, it } from 'vitest';
import { AUTO, Rig, type Settings } from './rig.ts';

/** What each change costs a Service of this size at rest: writes, Pods read, and slices whose content is looked at. */
function costs(size: number, settings: Settings) {
  const rig = new Rig(settings, { a: { zone: 'a' }, b: { zone: 'b' }, c: { zone: 'c' } });
  const place = (id: number) => ({ node: 'abc'[id % 3] });
  for (let id = 0; id < size; id++) rig.setPod(id, place(id));
  rig.sync();

  const [pods, slices] = [new Set<string>(), new Set<string>()];
  const get = rig.pods.get.bind(rig.pods);
  rig.pods.get = (name) => (pods.add(name), get(name));
  for (const slice of rig.store.all) {
    for (const field of ['endpoints', 'ports'] as const) {
      const value = slice[field];
      Object.defineProperty(slice, field, { get: () => (slices.add(slice.metadata.name), value) });
    }
  }
  const cost = (change: () => void) => {
    rig.sync();
    pods.clear();
    slices.clear();
    change();
    return { writes: rig.sync(), pods: pods.size, slices: slices.size };
  };
  return {
    readiness: cost(() => rig.setPod(7, { ...place(7), ready: false })),
    departure: cost(() => rig.setPod(107, undefined)),
    arrival: cost(() => rig.setPod(size, place(size))),
    capacity: cost(() => rig.setNode('d', { zone: 'a', cpu: '100m' })),
  };
}

it.each<Settings>([{}, { trafficDistribution: 'PreferSameNode' }, { annotations: AUTO }])(
  'a change rebuilds one slice and looks into no other, at any size, under %o',
  (settings) => {
    for (const size of [500, 5000]) {
      expect(costs(size, settings)).toEqual({
        readiness: { writes: ['update'], pods: 1, slices: 1 },
        departure: { writes: ['update'], pods: 1, slices: 1 },
        // The choice of a host looks at one slice of each size.
        arrival: { writes: ['update'], pods: 1, slices: 1 },
        capacity: { writes: [], pods: 0, slices: 0 },
      });
    }
  },
);
