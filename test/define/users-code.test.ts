import { expect, onTestFinished, test } from 'vitest';
import { createMachine } from 'xstate';
import { endpointSliceType } from '../../actors/endpointslice/index.ts';
import { defineActor, endpointSliceKind, endpointsOfPod, podKind, serviceKind } from '../../src/index.ts';
import { blameActor } from '../../src/runtime/actor/user-code.ts';
import { Bus } from '../../src/runtime/bus.ts';
import { aNode, aPod, aService, TestBed } from '../../src/testing.ts';

function bedWith(definition, options = {}) {
  const mine = defineActor({ name: 'mine', subject: serviceKind, ...definition });
  const bed = new TestBed([mine, endpointSliceType()], options);
  onTestFinished(() => bed.stop());
  const crashes = [];
  bed.runtime.bus.on('crash', ({ actor, error }) => crashes.push(`${actor.type}: ${error.message}`));
  for (const object of [aNode('node-1'), aPod('web-0'), aService('web')]) bed.cluster.create(object);
  return { bed, crashes, clock: bed.clock, cluster: bed.cluster };
}

test.each<[string, (scope) => unknown]>([
  ['the selector', ({ subject }) => (subject.spec.selector.role = 'x')],
  ["the subject's name", ({ subject }) => (subject.metadata.name = 'x')],
  ["the subject's labels", ({ subject }) => (subject.metadata.labels = {})],
  ['its ports', ({ subject }) => subject.spec.ports.pop()],
  ['a selected Pod', ({ inputs }) => (inputs.pods.get('web-0').ready = false)],
  ['a slice', ({ inputs }) => inputs.slices.all().forEach(({ endpoints }) => endpoints.pop())],
  [
    "a Pod's endpoint's ports",
    ({ subject, inputs }) => endpointsOfPod(subject, inputs.pods.get('web-0'))[0].ports.pop(),
  ],
])('a type that changes %s crashes, and the built-in slices stay right', async (_, change) => {
  const { clock, cluster, crashes } = bedWith({
    inputs: ({ selected }) => ({
      pods: selected(podKind, () => ({})),
      slices: selected(endpointSliceKind, () => ({})),
    }),
    desired: (scope) => (change(scope), {}),
  });
  await clock.advance(100);
  cluster.create(aPod('web-1'));
  await clock.advance(100);
  expect(crashes[0]).toMatch(/^mine: Cannot/);
  expect(cluster.list('EndpointSlice')).toMatchObject([{ ports: [{ port: 8080 }], endpoints: [{}, {}] }]);
});

test('an unready Pod that a type reads can still change in its detail alone', async () => {
  const { bed, cluster } = bedWith({
    inputs: ({ selected }) => ({ pods: selected(podKind, () => ({})) }),
    desired: () => ({}),
  });
  cluster.create(aPod('web-1', { ready: false }));
  await bed.settle();
  cluster.patch('Pod', 'default', 'web-1', { metadata: { annotations: { a: 'b' } } });
  await bed.clock.advance(1);
  expect(bed.runtime.caches.watches.filter(({ error }) => error)).toEqual([]);
});

test('a veto that throws holds back its own type, and no other', async () => {
  const veto = { kind: podKind, reason: 'unsure', applies: (pod) => pod.no.such };
  const { bed, cluster } = bedWith({ veto, desired: () => ({}) });
  await bed.settle();
  expect([bed.runtime.status.types[0].veto, cluster.list('EndpointSlice').length]).toEqual(['unsure', 1]);
});

const revoked = Proxy.revocable({}, {});
revoked.revoke();

test.each(
  [
    [Object.assign(Object.create(null), { code: 7 }), '[Object: null prototype] { code: 7 }'],
    [Symbol('odd'), 'Symbol(odd)'],
    [undefined, 'undefined'],
    [Object.defineProperty(new Error(), 'message', { get: () => ({}).a.b }), 'a value that cannot be shown'],
    [revoked.proxy, 'a value that cannot be shown'],
  ].map(([thrown, message]) => ({
    throwIt: () => {
      throw thrown;
    },
    message,
  })),
)('what is thrown gets a readable message: $message', async ({ throwIt, message }) => {
  for (const desired of [throwIt, async () => throwIt()]) {
    const { clock, cluster, crashes } = bedWith({ desired });
    await clock.advance(100);
    expect([crashes, cluster.list('EndpointSlice').length]).toEqual([[`mine: ${message}`], 1]);
    expect(cluster.list('Event')).toMatchObject([
      { reason: 'Crashed', message: `mine threw, and will restart: ${message}` },
    ]);
  }
});

test.each(['replace', 'shadow'])('in %s mode requeueAfter is kept to, and paced', async (mode) => {
  const calls = { 0: 0, 1000: 0 };
  for (const ms of [0, 1000]) {
    const { clock } = bedWith({ desired: ({ requeueAfter }) => (calls[ms]++, requeueAfter(ms), {}) }, { mode });
    await clock.advance(2050);
  }
  expect(calls).toEqual({ 0: 31, 1000: 3 });
});

test.each([
  ['a Map', new Map([['a', 1]]), [1], []],
  ['an object', { a: 1 }, [1], []],
  ['a list', [1], [], ['mine: "sources" of an external input must return an object or a Map, and so cannot be async']],
])('external sources as %s', async (_, sources, due, faults) => {
  const started = [];
  const { clock, crashes } = bedWith({
    inputs: ({ external }) => ({ it: external({ sources: () => sources, start: (n) => (started.push(n), () => {}) }) }),
    desired: () => ({}),
  });
  await clock.advance(100);
  expect([started, crashes]).toEqual([due, faults]);
});

test('a listener that throws or rejects silences no other, and can be taken off', async () => {
  const [bus, heard] = [new Bus(), []];
  const throws = () => {
    throw new Error('now');
  };
  bus.on('warning', throws).on('warning', ({ error }) => heard.push(error.message));
  bus.addListener('retire', throws).once('retire', () => Promise.reject(new Error('later')));
  bus.on('retire', () => heard.push('retired'));
  bus.emit('retire', {});
  await Promise.resolve();
  bus.removeListener('retire', throws).emit('retire', {});
  expect(heard).toEqual(['now', 'retired', 'later', 'retired']);
});

test('a machine that publishes nonsense and throws crashes only its actor', async () => {
  const misbehave = ({ context: { scope } }) => {
    scope.publish({ typo: [] });
    throw new Error('boom');
  };
  const machine = () =>
    createMachine({ context: ({ input }) => ({ scope: input }), on: { changed: { actions: misbehave } } });
  const { bed, clock, crashes } = bedWith({ machine });
  await clock.advance(100);
  expect([crashes, bed.runtime.pools.get('mine').queue.stats.runningMs]).toEqual([['mine: boom'], []]);
});

test('a source whose callback throws is stopped and started anew, and what its stop leaves is still answered for', async () => {
  const steps = [];
  // As the process's handler does with a throw from such a callback.
  const throwSoon = () => queueMicrotask(() => steps.push(blameActor(new Error('astray'))));
  const start = () => {
    if (steps.push('start') === 1) throwSoon();
    return () => steps.push('stop') > 3 && throwSoon();
  };
  const { clock, cluster, crashes } = bedWith({
    inputs: ({ external }) => ({ poll: external({ sources: () => ({ a: 1 }), start }) }),
    desired: () => ({}),
  });
  await clock.advance(5000);
  expect([steps, crashes]).toEqual([['start', 'stop', true, 'start'], ['mine: astray']]);
  cluster.delete('Service', 'default', 'web');
  await clock.advance(100);
  expect(steps.slice(4)).toEqual(['stop', true]);
});
