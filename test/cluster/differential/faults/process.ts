import { expect } from 'vitest';
import { MIRRORED_SLICES } from '../../../oracle/snapshot.ts';
import { HoldingProxy } from '../../harness/holding-proxy.ts';
import { listed, mirrored } from '../expectations.ts';
import type { Scenarios } from '../play.ts';
import { SELECTORLESS, subset, TO_EXTERNAL_NAME } from '../shapes.ts';
import type { Stage } from '../stage.ts';

async function restart(s: Stage, flags: string[] = [], whileDown?: () => Promise<unknown>): Promise<void> {
  const side = s.sides[0]!;
  const runner = side.runner!;
  await side.halt();
  await whileDown?.();
  await side.run(runner, flags);
  await side.drained();
}

/** Plays the scenario on a Service with one Pod, with the controllers behind a proxy. */
const proxied = (scenario: (s: Stage, proxy: HoldingProxy) => Promise<unknown>) => async (s: Stage) => {
  const { plane, runner } = s.sides[0]!;
  const proxy = await HoldingProxy.start(plane, runner!);
  try {
    await restart(s, [`--kubeconfig=${proxy.kubeconfig}`]);
    await Promise.all([s.service('web'), s.pod(1)]);
    await listed(s, '10.0.0.1');
    await scenario(s, proxy);
  } finally {
    await s.sides[0]!.process?.kill();
    proxy.stop();
    await restart(s);
  }
};

const sliceUpdate = ({ namespace }: Stage) => new RegExp(`^PUT .*/${namespace}/endpointslices/`);

/** These restart the controllers. */
export const processFaults: Scenarios = {
  'a slice whose deletion is seen before the reply to its update is created again': proxied(async (s, proxy) => {
    const reply = proxy.hold('reply', sliceUpdate(s));
    await s.pod(2);
    await reply.reached;
    await s.deleteSlices('web');
    await s.caughtUp();
    await s.caughtUp();
    reply.release();
    await listed(s, '10.0.0.1', '10.0.0.2');
    await s.pod(3);
    await listed(s, '10.0.0.1', '10.0.0.2', '10.0.0.3');
  }),

  'recycling a slice does not overwrite an edit that it has not seen': proxied(async (s, proxy) => {
    const metadata = { annotations: { 'example.test/note': 'mine' } };
    const request = proxy.hold('request', sliceUpdate(s));
    await s.patch('services', 'web', { spec: { ports: [{ name: 'http', port: 80, targetPort: 9090 }] } });
    await request.reached;
    await s.patchSlices('web', { metadata });
    request.release();
    await s.agree((v) => expect(v.slices('web')).toMatchObject([{ metadata, ports: [{ port: 9090 }] }]));
  }),

  'a Pod that goes unready and ready again while the Endpoints watch lags ends ready': proxied(async (s, proxy) => {
    const side = s.sides[0]!;
    const shows = (list: string) =>
      side.until(async () =>
        expect((await side.api.get('endpoints', s.namespace, 'web')).subsets[0]).toHaveProperty(list),
      );
    await shows('addresses');
    const watch = proxy.hold('reply', /^GET \/api\/v1\/endpoints\?.*watch=true/);
    await s.setPod('p1', { ready: false });
    await shows('notReadyAddresses');
    await s.setPod('p1', { ready: true });
    await side.until(async () => (await side.api.slicesOf(s.namespace, 'web'))[0].endpoints[0].conditions.ready);
    await watch.reached;
    watch.release();
    await shows('addresses');
  }),

  async 'after a restart, the deletion of a slice that this process never wrote is noticed'(s) {
    await Promise.all([s.service('web'), s.pod(1)]);
    await listed(s, '10.0.0.1');
    expect(await s.writes('endpointslices', () => restart(s))).toEqual([]);
    await s.rest();
    await s.deleteSlices('web');
    await listed(s, '10.0.0.1');
  },

  async 'an Endpoints that was replaced while the controller was down owns its mirror'(s) {
    const subsets = [subset({ a: 1 }, ['10.0.0.1'])];
    await Promise.all([s.service('db', SELECTORLESS), s.endpoints('db', subsets)]);
    await mirrored(s, { 'IPv4 a:1': ['10.0.0.1'] });
    await restart(s, [], () => s.delete('endpoints', 'db').then(() => s.endpoints('db', subsets)));
    await s.agree((v) =>
      expect(v.slices('db', MIRRORED_SLICES)).toMatchObject([
        { metadata: { ownerReferences: [{ uid: v.legacy('db').metadata.uid }] } },
      ]),
    );
  },

  async 'of the Endpoints without a Service, a start deletes only the controller’s own'(s) {
    const subsets = [subset({ a: 1 }, ['10.0.0.1'])];
    const labels = { 'endpoints.kubernetes.io/managed-by': 'endpoint-controller' };
    await restart(s, [], () => Promise.all([s.endpoints('early', subsets), s.endpoints('stale', subsets, { labels })]));
    await s.agree((v) => expect(v.snapshot.endpoints).toMatchObject([{ metadata: { name: 'early' } }]));
  },

  async 'a slice over a lowered limit is split'(s) {
    await s.pods(1, 70);
    await s.service('web');
    await s.agree((v) => expect(v.sizes('web')).toEqual([70]));
    await restart(s, ['--max-endpoints-per-slice=50']);
    await s.agree((v) => expect(v.sizes('web')).toEqual([50, 20]));
  },

  async '--prune-leftovers deletes what a removed selector or a switch to ExternalName left'(s) {
    await restart(s, ['--prune-leftovers']);
    await Promise.all([s.service('web'), s.service('alias', { selector: { app: 'web' } }), s.pod(1)]);
    await s.agree((v) => expect([v.snapshot.endpointslices.length, v.snapshot.endpoints.length]).toEqual([2, 2]));
    await s.patch('services', 'web', { spec: { selector: null } });
    await s.patch('services', 'alias', { spec: TO_EXTERNAL_NAME });
    await s.agree((v) => expect([v.snapshot.endpointslices, v.snapshot.endpoints]).toEqual([[], []]));
  },
};
