import { expect } from 'vitest';
import { type Json, MANAGED_BY } from '../../../oracle/snapshot.ts';
import { eventually, ZONE_LABEL } from '../../control-plane.ts';
import { hinted, listed } from '../expectations.ts';
import type { Scenarios } from '../play.ts';
import { acrossZones, bothFamilies, DUAL_STACK, PORTLESS, TO_EXTERNAL_NAME, TOPOLOGY_AWARE } from '../shapes.ts';
import type { Stage } from '../stage.ts';
import type { View } from '../view.ts';

const FOREIGN = { annotations: { 'example.test/note': 'mine' }, finalizers: ['example.test/hold'] };
const HEADLESS = 'service.kubernetes.io/headless';

async function webWithOnePod(s: Stage): Promise<void> {
  await Promise.all([s.service('web'), s.pod(1)]);
  await listed(s, '10.0.0.1');
}

export const sliceFaults: Scenarios = {
  async 'a Service that is created again at once gets one placeholder, owned by its new UID'(s) {
    const hasOwnPlaceholder = () =>
      s.agree((v) => {
        const { uid } = v.snapshot.services[0].metadata;
        expect(v.slices('web')).toMatchObject([{ metadata: { ownerReferences: [{ uid }] } }]);
      });
    await s.service('web');
    await hasOwnPlaceholder();
    await s.delete('services', 'web');
    await s.service('web');
    await hasOwnPlaceholder();
    await s.deleteSlices('web');
    await hasOwnPlaceholder();
  },

  async 'one readiness change among 250 Pods without ports is one write'(s) {
    await s.pods(1, 250);
    await s.caughtUp();
    await s.service('web', PORTLESS);
    await s.agree((v) => expect(v.sizes('web')).toEqual([100, 100, 50]));
    const writes = await s.writes('endpointslices', async () => {
      await s.setPod('p7', { ready: false });
      await s.agree((v) => expect(v.byPod('web').p7.conditions.ready).toBe(false));
    });
    expect(writes).toEqual(['update']);
  },

  async 'an unready Pod whose phase alone becomes Failed leaves the slice and the Endpoints'(s) {
    await Promise.all([s.service('web', { publishNotReadyAddresses: true }), s.pod(1), s.pod(2, { ready: false })]);
    await listed(s, '10.0.0.1', '10.0.0.2');
    await s.setPod('p2', { phase: 'Failed' });
    await listed(s, '10.0.0.1');
    await s.agree((v) => expect(v.subsets('web')).toEqual({ 'http:8080': ['10.0.0.1'] }));
  },

  async 'foreign annotations and finalizers survive scaling to zero and back'(s) {
    await webWithOnePod(s);
    await s.patchSlices('web', { metadata: FOREIGN });
    const keeps = (size: number) =>
      s.agree((v) => expect([v.sizes('web'), v.slices('web')]).toMatchObject([[size], [{ metadata: FOREIGN }]]));
    await s.delete('pods', 'p1');
    await keeps(0);
    await s.pod(2);
    await keeps(1);
  },

  async 'a slice that is relabelled to another manager is replaced, and the Service goes on'(s) {
    await webWithOnePod(s);
    await s.patchSlices('web', { metadata: { labels: { [MANAGED_BY]: 'example.test' } } });
    await listed(s, '10.0.0.1');
    await s.pod(2);
    await listed(s, '10.0.0.1', '10.0.0.2');
    await s.agree((v) => expect(v.groups('web', 'example.test')).toEqual({ 'IPv4 http:8080': ['10.0.0.1'] }));
  },

  async 'a deleted slice that a finalizer holds up is replaced, and the Service goes on'(s) {
    await webWithOnePod(s);
    await s.patchSlices('web', { metadata: FOREIGN });
    await s.deleteSlices('web');
    await s.pod(2);
    await s.agree((v) =>
      expect(v.slices('web').filter(({ metadata }) => !metadata.deletionTimestamp)).toMatchObject([
        { endpoints: [{}, {}] },
      ]),
    );
  },

  async 'leftovers of a removed selector or a switch to ExternalName raise a Warning'(s) {
    await Promise.all([s.service('alias', { selector: { app: 'web' } }), webWithOnePod(s)]);
    await s.agree((v) => expect(v.sizes('alias')).toEqual([1]));
    await s.patch('services', 'web', { spec: { selector: null } });
    await s.patch('services', 'alias', { spec: TO_EXTERNAL_NAME });
    for (const about of ['Service/web', 'Service/alias'])
      await s.event({ type: 'Warning', about, reason: 'LeftoverEndpointSlices' });
  },

  async 'a Pod with an unacceptable address is left out with a Warning, and the others are published'(s) {
    await Promise.all([s.pod(1), s.pod(2, { ips: ['169.254.0.2'] }), s.pod(3, { ips: ['127.0.0.3'] })]);
    await s.caughtUp();
    await s.service('web');
    await listed(s, '10.0.0.1');
    await s.agree((v) => expect(v.subsets('web')).toEqual({ 'http:8080': ['10.0.0.1'] }));
    await s.event({ type: 'Warning', about: 'Service/web' });
  },

  async 'a borrowed endpoint keeps its zone when its slice is rewritten'(s) {
    await s.pods(1, 12);
    await s.caughtUp();
    await s.service('web', {}, TOPOLOGY_AWARE);
    const hints = (v: View) =>
      Object.fromEntries(Object.entries(v.byPod('web')).map(([pod, e]: Json) => [pod, e.hints]));
    const [before] = await hinted(s, { a: 4, b: 4, c: 4 });
    for (const team of ['a', 'b', 'c']) {
      await s.patch('services', 'web', { metadata: { labels: { team } } });
      const [after] = await s.agree((v) => expect(v.slices('web')).toMatchObject([{ metadata: { labels: { team } } }]));
      expect(hints(after!)).toEqual(hints(before!));
    }
  },

  async 'going from the trafficDistribution PreferSameNode to topology-aware hints removes the Node hints'(s) {
    await s.pods(1, 3, acrossZones);
    await s.service('web', { trafficDistribution: 'PreferSameNode' });
    await hinted(s, { a: 1, b: 1, c: 1 });
    await s.patch('services', 'web', { metadata: TOPOLOGY_AWARE });
    await s.agree((v) => expect(v.byPod('web').p1.hints).toEqual({ forZones: [{ name: 'a' }] }));
  },

  async 'a wrong headless label on a slice is corrected'(s) {
    await Promise.all([s.service('headless', { clusterIP: 'None', selector: { app: 'web' } }), webWithOnePod(s)]);
    const labelled = () =>
      s.agree((v) =>
        expect(['web', 'headless'].map((name) => v.slices(name)[0].metadata.labels[HEADLESS])).toEqual([undefined, '']),
      );
    await labelled();
    await s.patchSlices('web', { metadata: { labels: { [HEADLESS]: '' } } });
    await s.patchSlices('headless', { metadata: { labels: { [HEADLESS]: null } } });
    await labelled();
  },
};

/** These change Nodes, or read figures of the whole process. */
export const clusterWideFaults: Scenarios = {
  async 'the gauges count both families, and forget a deleted Service'(s) {
    await s.pods(1, 3, bothFamilies);
    await s.caughtUp();
    const gauges = async () => {
      const metrics = await s.sides[0]!.process!.metrics();
      return ['endpoints_desired', 'num_endpoint_slices'].map((name) =>
        metrics.sum(`endpoint_slice_controller_${name}`),
      );
    };
    const [endpoints = 0, slices = 0] = await gauges();
    await s.service('web', DUAL_STACK);
    await eventually(async () => expect(await gauges()).toEqual([endpoints + 6, slices + 2]));
    await s.delete('services', 'web');
    await eventually(async () => expect(await gauges()).toEqual([endpoints, slices]));
  },

  async 'zone and the hints of trafficDistribution follow a Node’s zone label'(s) {
    await s.each((api) => api.createNode({ name: 'moving', zone: 'a', ready: false }));
    await Promise.all([s.service('web', { trafficDistribution: 'PreferClose' }), s.pod(1, { node: 'moving' })]);
    await hinted(s, { a: 1 });
    await s.rest();
    await s.patch('nodes', 'moving', { metadata: { labels: { [ZONE_LABEL]: 'b' } } });
    await s.agree((v) => expect(v.byPod('web').p1).toMatchObject({ zone: 'b', hints: { forZones: [{ name: 'b' }] } }));
  },

  async 'hints that a Node without a zone switched off return when it goes'(s) {
    await Promise.all([s.service('web', {}, TOPOLOGY_AWARE), s.pods(1, 3, acrossZones)]);
    await hinted(s, { a: 1, b: 1, c: 1 });
    await s.each((api) => api.createNode({ name: 'zoneless' }));
    await hinted(s, {});
    await s.rest();
    await s.delete('nodes', 'zoneless');
    await hinted(s, { a: 1, b: 1, c: 1 });
  },

  async 'an endpoint in a zone without capacity causes no further writes'(s) {
    await s.each((api) => api.createNode({ name: 'node-d', zone: 'd', ready: false }));
    await Promise.all([s.pods(1, 6, acrossZones), s.pod(7, { node: 'node-d' })]);
    await s.service('web', {}, TOPOLOGY_AWARE);
    await hinted(s, { a: 2, b: 2, c: 2, d: 1 });
    expect(await s.writes('endpointslices', () => s.touch('web'))).toEqual([]);
  },
};
