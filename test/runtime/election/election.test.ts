import { expect, test } from 'vitest';
import { resolveElection } from '../../../src/kube/election/election-options.ts';
import { rig } from './rig.ts';

async function pair() {
  const world = rig();
  return { ...world, a: await world.start('a'), b: await world.start('b') };
}

test('one of two leads and renews; the other only watches, with warm actors', async () => {
  const { clock, a, b, lease, setReady, published } = await pair();
  setReady(true);
  await clock.advance(60_000);
  expect([a.roles, b.roles, published()]).toEqual([['leader'], [], [true]]);
  expect(b.runtime.status).toMatchObject({ role: 'standby', leader: 'a', ready: true, types: [{ actors: 1 }] });
  expect(b.sent.filter((request) => !/^(GET|WATCH)/.test(request))).toEqual([]);
  expect(lease().spec).toEqual({
    holderIdentity: 'a',
    leaseDurationSeconds: 15,
    leaseTransitions: 0,
    acquireTime: '2025-01-01T00:00:00.000000Z',
    renewTime: '2025-01-01T00:01:00.000000Z',
  });
});

test('a leader that stops frees the Lease, its successor publishes at once, and no timer remains', async () => {
  const { clock, a, b, lease, setReady, published } = await pair();
  void a.runtime.stop();
  setReady(true);
  await clock.advance(10);
  expect([b.role, published(), lease().spec.leaseTransitions]).toEqual(['leader', [true], 1]);
  void b.runtime.stop();
  await clock.advance(10);
  expect([lease().spec.holderIdentity, clock.pendingTimers]).toEqual(['', 0]);
});

test('a standby that stops leaves the Lease alone', async () => {
  const { clock, b, lease } = await pair();
  const before = lease();
  void b.runtime.stop();
  await clock.advance(10);
  expect([b.runtime.status.state, lease()]).toEqual(['stopped', before]);
});

test('the Lease is not freed while a write is unanswered', async () => {
  const { clock, a, lease, setReady } = await pair();
  a.sends.endpointslices.shut();
  setReady(true);
  await clock.advance(10);
  void a.runtime.stop();
  await clock.advance(8000);
  expect([a.runtime.status.state, lease().spec.holderIdentity]).toEqual(['stopped', 'a']);
});

test('a release that waits behind a hanging renewal is dropped once the process has stopped', async () => {
  const { clock, start } = rig();
  const a = await start('a');
  a.sends.leases.shut();
  await clock.advance(2000);
  void a.runtime.stop();
  await clock.advance(3500);
  expect([a.runtime.status.state, clock.pendingTimers]).toEqual(['stopped', 0]);
});

test('after a crash the standby waits out the lease duration, and no longer', async () => {
  const { clock, a, b, setReady, published } = await pair();
  a.kill();
  setReady(true);
  await clock.advance(14_980);
  expect([a.role, b.role, published()]).toEqual(['standby', 'standby', [false]]);
  await clock.advance(20);
  expect([b.role, published()]).toEqual(['leader', [true]]);
});

test("a standby honours the holder's lease duration rather than its own", async () => {
  const { clock, start } = rig();
  (await start('a', { election: { leaseDurationMs: 60_000 } })).kill();
  const b = await start('b');
  await clock.advance(59_000);
  expect(b.role).toBe('standby');
  await clock.advance(1000);
  expect(b.role).toBe('leader');
});

test('a standby whose watch of the Lease is stuck still takes over', async () => {
  const { clock, a, b } = await pair();
  b.watches.leases.shut();
  await clock.advance(60_000);
  expect(b.role).toBe('standby');
  void a.runtime.stop();
  await clock.advance(4400);
  expect(b.role).toBe('leader');
});

test('past the renew deadline a leader writes nothing, though none of its timers has fired', async () => {
  const { clock, a, setReady, published } = await pair();
  a.timers.shut();
  await clock.advance(10_000);
  setReady(true);
  await clock.advance(10);
  expect([a.sliceWrites, published()]).toEqual([['POST endpointslices'], [false]]);
  a.timers.open();
  await clock.advance(10);
  expect([a.roles, published()]).toEqual([['leader', 'standby', 'leader'], [true]]);
});

test('a write that has not left when the term ends never does', async () => {
  const { clock, a, setReady } = await pair();
  a.sends.leases.shut();
  a.sends.endpointslices.shut();
  setReady(true);
  await clock.advance(10_000);
  a.sends.endpointslices.open();
  await clock.advance(10);
  expect([a.role, a.sliceWrites]).toEqual(['standby', ['POST endpointslices']]);
});

test('one renewal that hangs does not cost the Lease', async () => {
  const { clock, a } = await pair();
  a.sends.leases.shut();
  await clock.advance(8000);
  a.sends.leases.open();
  await clock.advance(30_000);
  expect(a.roles).toEqual(['leader']);
  expect(a.warnings).toEqual(['cannot update Lease kube-system/kube-troupe: no answer came in 5000 ms']);
});

test.each([-3_600_000, 3_600_000])('wall clocks that jump by %d ms move the Lease nowhere', async (ms) => {
  const { clock, a, b, setReady, published } = await pair();
  a.wallOffset = ms;
  b.wallOffset = -ms;
  setReady(true);
  await clock.advance(10);
  expect(published()).toEqual([true]);
  await clock.advance(60_000);
  expect([a.role, b.roles]).toEqual(['leader', []]);
});

test('a leader whose machine was suspended asks the server before it writes', async () => {
  const { clock, a, setReady } = await pair();
  a.wallOffset = 15_000;
  a.sent.length = 0;
  setReady(true);
  await clock.advance(10);
  expect(a.sent).toEqual(['GET leases', 'PUT leases', 'PUT endpointslices']);
});

test('a Lease that is deleted or annotated stays with its holder', async () => {
  const { clock, cluster, a, b, lease } = await pair();
  cluster.delete('Lease', 'kube-system', 'kube-troupe');
  await clock.advance(30_000);
  a.watches.leases.shut();
  cluster.patch('Lease', 'kube-system', 'kube-troupe', { metadata: { annotations: { team: 'net' } } });
  await clock.advance(30_000);
  expect([a.roles, b.roles, lease().metadata.annotations.team]).toEqual([['leader'], [], 'net']);
});

test('a leader that sees another name in the Lease stands down at once', async () => {
  const { clock, cluster, a } = await pair();
  cluster.patch('Lease', 'kube-system', 'kube-troupe', { spec: { holderIdentity: 'someone' } });
  await clock.flush();
  expect(a.runtime.status).toMatchObject({ role: 'standby', leader: 'someone' });
});

test('a process whose caches are not complete does not take the Lease', async () => {
  const { clock, start, lease } = rig();
  const missing = { apiVersion: 'example.com/v1', kind: 'Thing', plural: 'things', namespaced: true };
  const [type] = (await start('observer', { mode: 'shadow' })).runtime.pools.values();
  await start('a', { types: [{ ...type.type, kinds: [...type.type.kinds, missing] }] });
  await clock.advance(30_000);
  expect(lease()).toBeUndefined();
});

test('in shadow mode the Lease is not even read', async () => {
  const { clock, start } = rig();
  const a = await start('a', { mode: 'shadow' });
  await clock.advance(30_000);
  expect([a.role, a.sent.filter((request) => request.endsWith('leases'))]).toEqual(['observer', []]);
});

test.each([
  [{ name: 'kube-controller-manager' }, /would stop all of the real kube-controller-manager/],
  [{ name: 'a,b' }, /cannot be named "a,b"/],
  [{ leaseDurationMs: 10_000 }, /lease duration \(10000 ms\) must be above its renew deadline/],
  [{ retryPeriodMs: 9000 }, /renew deadline \(10000 ms\) must be above 1.2 times its retry period/],
  [{ retryPeriodMs: 0 }, /retry period must be above 0/],
])('unsafe settings are refused: %o', (options, message) => {
  expect(() => resolveElection({ identity: 'a', ...options })).toThrow(message);
});
