import fc from 'fast-check';
import { expect, test } from 'vitest';
import canary from '../../actors/examples/canary.ts';
import { defineActor, endpointSlices, endpointsOfPod, podKind, serviceKind, TerminalError } from '../../src/index.ts';
import { aPod, aService } from '../../src/testing.ts';
import { aWidget, start, widgetKind } from './rig.ts';

const pod = (n, options = {}) => aPod(`web-${n}`, { ip: `10.1.${n >> 8}.${n & 255}`, ...options });
const listed = (cluster) =>
  cluster
    .list('EndpointSlice')
    .flatMap(({ endpoints }) => endpoints ?? [])
    .map(({ targetRef, conditions }) => `${conditions.ready ? '' : '!'}${targetRef.name}`)
    .sort();

test.each([100, 1000])('the canary example reads one Pod and writes one slice for a change among %i', async (size) => {
  const read = new Set();
  // Each Pod that the example looks at is one whose labels it reads.
  const counting = (scope) =>
    canary.desired({
      ...scope,
      each: (pods, work) => scope.each(pods, (it) => (read.add(it.metadata.name), work(it))),
    });
  const { bed, cluster } = start({ ...canary, desired: counting });
  for (let n = 0; n < size; n++)
    cluster.create(pod(n, { labels: { app: 'web', track: n === 1 ? 'canary' : 'stable' } }));
  cluster.create(aService('web', { selector: null, annotations: { 'example.com/app': 'web' } }));
  await bed.settle();
  expect([read.size, listed(cluster).length]).toEqual([size, size - 1]);

  const cost = async (change) => {
    read.clear();
    change();
    return { writes: (await bed.settle()).map(({ verb }) => verb), read: read.size };
  };
  expect(await cost(() => cluster.apply(pod(7, { ready: false })))).toEqual({ writes: ['update'], read: 1 });
  expect(await cost(() => cluster.delete('Pod', 'default', 'web-8'))).toEqual({ writes: ['update'], read: 1 });
  expect(await cost(() => cluster.create(pod(size)))).toEqual({ writes: ['update'], read: 1 });
  expect(listed(cluster)).toContain('!web-7');
  await cost(() =>
    cluster.patch('Service', 'default', 'web', { metadata: { annotations: { 'example.com/canary': 'true' } } }),
  );
  expect(listed(cluster)).toContain('web-1');
});

function scaled(dependsOn) {
  const seen = { calls: 0, results: [] };
  const type = defineActor({
    name: 'scaled',
    subject: serviceKind,
    inputs: ({ selected, named }) => ({ pods: selected(podKind, () => ({})), widget: named(widgetKind) }),
    desired({ inputs, each }) {
      const size = inputs.widget?.spec.size ?? 0;
      // One function, called twice with other values.
      seen.results = [1, 10].map((factor) => [
        ...each(inputs.pods, (it) => (seen.calls++, it.ready ? size * factor : undefined), dependsOn?.(size)),
      ]);
      return {};
    },
  });
  return { seen, ...start(type) };
}

test('by default another input has every answer worked out again, and two calls keep theirs apart', async () => {
  const { bed, cluster, seen } = scaled();
  for (const object of [pod(1), pod(2, { ready: false }), aService('web'), aWidget('web', { size: 2 })])
    cluster.create(object);
  await bed.settle();
  cluster.apply(aWidget('web', { size: 3 }));
  await bed.settle();
  expect(seen.results).toEqual([[['web-1', 3]], [['web-1', 30]]]);
});

test('with dependsOn, only a change to those values does', async () => {
  const { bed, cluster, seen } = scaled((size) => [size]);
  for (const object of [pod(1), aService('web'), aWidget('web', { size: 2 })]) cluster.create(object);
  await bed.settle();
  seen.calls = 0;
  cluster.apply(aWidget('web', { size: 2, colour: 'red' }));
  await bed.settle();
  expect(seen.calls).toBe(0);
  cluster.apply(aWidget('web', { size: 5 }));
  await bed.settle();
  expect(seen.results).toEqual([[['web-1', 5]], [['web-1', 50]]]);
});

const publishing = (name, work) =>
  defineActor({
    name,
    subject: serviceKind,
    inputs: ({ selected }) => ({
      pods: selected(podKind, ({ metadata }) => metadata.annotations?.selector ?? 'app=web'),
    }),
    owns: { slices: endpointSlices({ managedBy: name, limit: 3 }) },
    desired: (scope) => ({ slices: work(scope, (it) => endpointsOfPod(scope.subject, it)) }),
  });

test('slices from each() list what slices from an array do, after any changes', async () => {
  const state = fc.record({
    ready: fc.boolean(),
    ips: fc.subarray(['10.0.0.', 'fd00::']),
    app: fc.constantFrom('web', 'web', 'api'),
  });
  const rounds = fc.array(fc.array(fc.tuple(fc.nat(9), fc.option(state)), { maxLength: 6 }), { maxLength: 8 });
  const play = async (changes) => {
    const { bed, cluster } = start([
      publishing('keyed', ({ each, inputs }, work) => each(inputs.pods, work)),
      publishing('whole', ({ inputs }, work) => inputs.pods.all().flatMap(work)),
    ]);
    cluster.create(aService('web', { selector: null, ipFamilies: ['IPv4', 'IPv6'] }));
    for (const round of changes) {
      for (const [n, now] of round) {
        if (cluster.get('Pod', 'default', `web-${n}`))
          cluster.delete('Pod', 'default', `web-${n}`, { gracePeriodSeconds: 0 });
        if (now)
          cluster.create(
            aPod(`web-${n}`, { ready: now.ready, ips: now.ips.map((ip) => `${ip}${n + 1}`), labels: { app: now.app } }),
          );
      }
      await bed.settle();
      const [keyed, whole] = ['keyed', 'whole'].map((manager) =>
        cluster
          .list('EndpointSlice')
          .filter(({ metadata }) => metadata.labels['endpointslice.kubernetes.io/managed-by'] === manager)
          .flatMap(({ endpoints }) => endpoints.map((endpoint) => JSON.stringify(endpoint)))
          .sort((a, b) => a.localeCompare(b)),
      );
      expect(keyed).toEqual(whole);
    }
  };
  await fc.assert(fc.asyncProperty(rounds, play), { seed: 1, numRuns: 40 });
});

test.each([
  ['is blocked by a bad selector', { selector: 'app in (' }],
  ['throws a TerminalError', { fault: 'terminal' }],
  ['keeps crashing', { fault: 'crash' }],
])("while a user's type %s, its slices lose their dead Pods and gain none", async (_, annotations) => {
  const { bed, cluster } = start(
    publishing('faulty', ({ subject, inputs }, work) => {
      const { fault } = subject.metadata.annotations ?? {};
      if (fault) throw fault === 'terminal' ? new TerminalError('Bad', 'bad') : new Error('boom');
      // The type has its own reason to keep traffic from this one.
      return inputs.pods
        .all()
        .flatMap(work)
        .map((it) => ({ ...it, ready: it.targetRef.name !== 'web-4' }));
    }),
  );
  for (const object of [pod(1), pod(2), pod(3), pod(4), aService('web', { selector: null })]) cluster.create(object);
  await bed.settle();
  cluster.patch('Service', 'default', 'web', { metadata: { annotations } });
  await bed.clock.advance(10);
  cluster.create(pod(5));
  cluster.delete('Pod', 'default', 'web-1', { gracePeriodSeconds: 0 });
  cluster.apply(pod(2, { ready: false }));
  await bed.clock.advance(1000);
  expect(listed(cluster)).toEqual(['!web-2', '!web-4', 'web-3']);
});
