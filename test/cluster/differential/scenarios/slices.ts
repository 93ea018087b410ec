import { expect } from 'vitest';
import { type Json, MANAGED_BY, POD_SLICES, SERVICE_NAME, TRIGGER_TIME } from '../../../oracle/snapshot.ts';
import type { Scenarios } from '../play.ts';
import { SELECTORLESS, serving, TO_EXTERNAL_NAME } from '../shapes.ts';
import type { Stage } from '../stage.ts';
import type { View } from '../view.ts';

const names = (view: View): string[] => view.slices('web').map(({ metadata }) => metadata.name);

const strayBy = (manager: string): Json => ({
  metadata: { generateName: 'web-', labels: { [SERVICE_NAME]: 'web', [MANAGED_BY]: manager } },
  addressType: 'IPv4',
  endpoints: [{ addresses: ['10.1.1.1'], conditions: { ready: true } }],
});

/** Gives a selectorless Service slices of these sizes, as the controller would have written them for Pods 1, 2, 3 ... */
function seedSlices(s: Stage, service: string, sizes: number[]): Promise<void> {
  return s.each(async (api, namespace) => {
    const { uid } = (await api.get('services', namespace, service)).metadata;
    const owner = { apiVersion: 'v1', kind: 'Service', name: service, uid, controller: true, blockOwnerDeletion: true };
    const pods = await api.list('pods', namespace, { labelSelector: service });
    for (const size of sizes) {
      await api.create('endpointslices', namespace, {
        metadata: {
          generateName: `${service}-`,
          labels: { [SERVICE_NAME]: service, [MANAGED_BY]: POD_SLICES },
          ownerReferences: [owner],
        },
        addressType: 'IPv4',
        ports: [{ name: 'http', port: 8080 }],
        endpoints: pods.splice(0, size).map(({ metadata: { name, uid }, status }) => ({
          addresses: [status.podIP],
          conditions: { ready: true, serving: true, terminating: false },
          nodeName: 'node-a',
          zone: 'a',
          targetRef: { kind: 'Pod', namespace, name, uid },
        })),
      });
    }
  });
}

/** Per Service: the slices that it starts with, how many Pods it selects, and the slices that it must end with. */
const PACKING: Record<string, { before: number[]; pods: number; after: number[] }> = {
  scratch: { before: [], pods: 205, after: [100, 100, 5] },
  'no-room': { before: [95, 95], pods: 200, after: [95, 95, 10] },
  fullest: { before: [60, 90], pods: 160, after: [100, 60] },
  'not-merged': { before: [3, 2, 1], pods: 6, after: [3, 2, 1] },
  'full-batch': { before: [5], pods: 110, after: [100, 10] },
};

/** The slices themselves: metadata, packing, recycling, and what happens when others touch them. */
export const sliceScenarios: Scenarios = {
  async 'new endpoints are packed for few writes, not for full slices'(s) {
    const cases = Object.entries(PACKING);
    await s.pods(1, 205, (n) => ({
      labels: Object.fromEntries(cases.filter(([, { pods }]) => n <= pods).map(([name]) => [name, 'yes'])),
    }));
    for (const [name, { before }] of cases) {
      await s.service(name, SELECTORLESS);
      await seedSlices(s, name, before);
    }
    // The second pass follows a write to a slice, so the seeded ones are in the controllers' caches too.
    await s.caughtUp();
    await s.caughtUp();
    for (const [name] of cases) await s.patch('services', name, { spec: { selector: { [name]: 'yes' } } });
    await s.agree((v) => expect(cases.map(([name]) => v.sizes(name))).toEqual(cases.map(([, { after }]) => after)));
  },

  async 'the placeholder, the first real slice and the slice for a new port are one object'(s) {
    await s.service('web');
    const before = (await s.agree((v) => expect(v.sizes('web')).toEqual([0]))).map(names);
    await s.pod(1);
    await s.agree((v) => expect(v.sizes('web')).toEqual([1]));
    await s.patch('services', 'web', { spec: { ports: [{ name: 'http', port: 80, targetPort: 9090 }] } });
    await s.agree((v) => expect(v.groups('web')).toEqual({ 'IPv4 http:9090': ['10.0.0.1'] }));
    await s.delete('pods', 'p1');
    expect((await s.agree((v) => expect(v.sizes('web')).toEqual([0]))).map(names)).toEqual(before);
  },

  async 'a slice is named after its Service, however long that name is'(s) {
    const name = 'w'.repeat(63);
    await s.service(name);
    await s.agree((v) => {
      expect(v.slices(name)).toMatchObject([{ metadata: { generateName: `${name}-` } }]);
      expect(v.slices(name)[0].metadata.ownerReferences).toMatchObject([{ name, controller: true }]);
    });
  },

  async 'labels follow the Service, but for the reserved ones, and annotations do not'(s) {
    const reserved = { [SERVICE_NAME]: 'x', [MANAGED_BY]: 'y', 'service.kubernetes.io/headless': '' };
    const own = { [SERVICE_NAME]: 'web', [MANAGED_BY]: POD_SLICES };
    const labelled = (labels: Json) =>
      s.agree((v) => expect(v.slices('web').map(({ metadata }) => metadata.labels)).toEqual([{ ...own, ...labels }]));
    await s.service('web', {}, { labels: { team: 'a', ...reserved }, annotations: { note: 'private' } });
    await labelled({ team: 'a' });
    await s.patch('services', 'web', { metadata: { labels: { team: 'b' } } });
    await labelled({ team: 'b' });
    await s.pod(1);
    await s.patch('services', 'web', { metadata: { labels: { team: null, toString: 'c' } } });
    await labelled({ toString: 'c' });
    await s.patchSlices('web', { metadata: { labels: { foreign: 'x' } } });
    await labelled({ toString: 'c' });
  },

  async 'a slice that someone empties or deletes is restored'(s) {
    await Promise.all([s.service('web'), s.pod(1)]);
    const restored = () => s.agree((v) => expect(v.groups('web')).toEqual({ 'IPv4 http:8080': ['10.0.0.1'] }));
    await restored();
    await s.patchSlices('web', { endpoints: [] });
    await restored();
    await s.deleteSlices('web');
    await restored();
  },

  async 'foreign annotations and finalizers survive an update'(s) {
    await Promise.all([s.service('web'), s.pod(1)]);
    await s.agree((v) => expect(v.sizes('web')).toEqual([1]));
    const metadata = { annotations: { 'example.test/note': 'mine' }, finalizers: ['example.test/hold'] };
    await s.patchSlices('web', { metadata });
    await s.pod(2);
    await s.agree((v) => expect(v.slices('web')).toMatchObject([{ metadata, endpoints: [{}, {}] }]));
  },

  async 'another manager’s slice is left alone, and one of ours without the owner is deleted'(s) {
    await Promise.all([s.service('web'), s.pod(1)]);
    for (const manager of ['example.test', POD_SLICES]) {
      await s.each((api, ns) => api.create('endpointslices', ns, strayBy(manager)));
    }
    await s.agree((v) => {
      expect(v.groups('web')).toEqual({ 'IPv4 http:8080': ['10.0.0.1'] });
      expect(v.slices('web', 'example.test')).toMatchObject([{ metadata: { generation: 1 } }]);
    });
  },

  async 'a deleted Service’s slices are left to the garbage collector, and its successor replaces them'(s) {
    await Promise.all([s.service('web'), s.pod(1)]);
    const before = (await s.agree((v) => expect(v.sizes('web')).toEqual([1]))).flatMap(names);
    await s.delete('services', 'web');
    await s.agree((v) => expect(v.sizes('web')).toEqual([1]));
    await s.service('web');
    await s.agree((v) => {
      expect(v.sizes('web')).toEqual([1]);
      expect(before).not.toContain(names(v)[0]);
    });
  },

  async 'a Service that is being deleted has its slices updated, but gets no new ones'(s) {
    await s.service('web', { ports: [{ port: 80, targetPort: 'web' }] }, { finalizers: ['example.test/hold'] });
    await s.pod(1, serving({ web: 1 }));
    await s.agree((v) => expect(v.groups('web')).toEqual({ 'IPv4 :1': ['10.0.0.1'] }));
    await s.delete('services', 'web');
    await s.caughtUp();
    await s.pod(2, serving({ web: 2 }));
    await s.pod(3, serving({ web: 1 }));
    await s.agree((v) => expect(v.groups('web')).toEqual({ 'IPv4 :1': ['10.0.0.1', '10.0.0.3'] }));
  },

  async 'slices stay as they are once the selector is removed or the type becomes ExternalName'(s) {
    const selector = { app: 'web' };
    await Promise.all([s.service('web'), s.service('alias', { selector }), s.service('bare', SELECTORLESS), s.pod(1)]);
    const sizes = (v: View) => ['web', 'alias', 'bare'].map((name) => v.sizes(name));
    await s.agree((v) => expect(sizes(v)).toEqual([[1], [1], []]));
    await s.patch('services', 'web', { spec: { selector: null } });
    await s.patch('services', 'alias', { spec: TO_EXTERNAL_NAME });
    await s.caughtUp();
    await s.pod(2);
    await s.agree((v) => expect(sizes(v)).toEqual([[1], [1], []]));
    await s.patch('services', 'web', { spec: { selector } });
    await s.patch('services', 'alias', { spec: { type: 'ClusterIP', externalName: null } });
    await s.agree((v) => expect(sizes(v)).toEqual([[2], [2], []]));
  },

  async 'the trigger time is the Service’s creation, then a Pod’s transition, and absent after a deletion'(s) {
    const time = (v: View) => v.slices('web').map(({ metadata }) => metadata.annotations?.[TRIGGER_TIME]);
    await s.pods(1, 2);
    await s.caughtUp();
    await s.service('web');
    await s.agree((v) => expect(time(v)).toEqual([v.snapshot.services[0].metadata.creationTimestamp]));
    await s.setPod('p1', { ready: false, since: '2024-05-06T07:08:09Z' });
    await s.agree((v) => expect(time(v)).toEqual(['2024-05-06T07:08:09Z']));
    await s.delete('pods', 'p2');
    await s.agree((v) => expect([v.sizes('web'), time(v)]).toEqual([[1], [undefined]]));
  },
};
