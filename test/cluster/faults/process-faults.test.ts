import { afterAll, beforeAll, expect, it } from 'vitest';
import { type ControlPlane, describeCluster, eventually, startControlPlane, Troupe } from '../control-plane.ts';
import { leaderOf, leads, SHORT_LEASE, startReplica } from './replicas.ts';
import { Rollout } from './rollout.ts';

describeCluster('faults of the process', () => {
  let plane: ControlPlane;
  beforeAll(async () => {
    plane = await startControlPlane();
    await plane.api.createNode({ name: 'n1' });
  });
  afterAll(() => plane?.stop());

  it.concurrent('drops no ready endpoint though its leader is killed again and again during a rollout', async () => {
    const rollout = await Rollout.start(plane.api, 10);
    const start = () => startReplica(plane, rollout.namespace, ...SHORT_LEASE);
    const replicas = [await start()];
    await rollout.published();
    const drops = await rollout.watchForDrops();
    for (let kills = 0; kills < 4; kills++) {
      replicas.push(await start());
      const leader = await leaderOf(replicas);
      // Each kill falls at another point of a burst of changes.
      for (let n = 0; n < 4; n++) await Promise.all([rollout.step(), n === kills && leader.kill()]);
    }
    await rollout.published();
    const lease = await plane.api.get('leases', rollout.namespace, 'kube-troupe');
    expect(lease.spec.leaseTransitions).toBeGreaterThanOrEqual(3);
    expect(drops).toEqual([]);
    await Promise.all(replicas.map((troupe) => troupe.kill()));
  }, 300_000);

  it.concurrent('a leader that was paused for longer than its Lease writes nothing when it wakes', async () => {
    const rollout = await Rollout.start(plane.api, 2);
    const paused = await startReplica(plane, rollout.namespace, ...SHORT_LEASE);
    await rollout.published();
    process.kill(paused.pid!, 'SIGSTOP');
    // This change lies in its socket when it wakes.
    await rollout.add();
    const successor = await startReplica(plane, rollout.namespace, '--leader-elect-lease-duration=10m');
    await rollout.published();
    await successor.kill();
    await rollout.add();
    const before = await plane.api.slicesOf(rollout.namespace, 'web');
    process.kill(paused.pid!, 'SIGCONT');
    await eventually(async () => (await paused.metrics()).sum('troupe_cache_objects', { resource: 'pods' }) === 4);
    expect([await leads(paused), await paused.stop()]).toEqual([false, 0]);
    expect(await plane.api.slicesOf(rollout.namespace, 'web')).toEqual(before);
    expect(paused.logs).toContainEqual(expect.objectContaining({ msg: 'lost the Lease, and stands by' }));
  });

  it.concurrent('SIGTERM hands the Lease over, and the successor rewrites nothing', async () => {
    const rollout = await Rollout.start(plane.api, 3);
    // No lapse can come in time: only a release explains a handover.
    const start = () => startReplica(plane, rollout.namespace, '--leader-elect-lease-duration=1h');
    const first = await start();
    await rollout.published();
    const second = await start();
    expect(await first.stop()).toBe(0);
    await leaderOf([second]);
    await eventually(async () => (await second.metrics()).sum('troupe_actors', { state: 'idle' }) >= 2);
    expect((await second.metrics()).sum('troupe_writes_total')).toBe(0);
    await rollout.removeOldest();
    await rollout.published();
    expect((await second.metrics()).sum('troupe_rival_writes_total')).toBe(0);
    expect(await second.stop()).toBe(0);
    expect((await plane.api.get('leases', rollout.namespace, 'kube-troupe')).spec.holderIdentity).toBe('');
  });

  it("refuses the stock controllers' Lease", async () => {
    const flags = ['--mode=replace', '--leader-elect-resource-name=kube-controller-manager'];
    const troupe = new Troupe(['run', `--kubeconfig=${plane.kubeconfig}`, '--listen=127.0.0.1:0', ...flags]);
    expect([await troupe.exited, troupe.stderr]).toEqual([2, expect.stringMatching(/would stop all of the real/)]);
  });
});
