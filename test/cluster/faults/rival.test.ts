import { afterAll, beforeAll, expect, it } from 'vitest';
import { type ControlPlane, describeCluster, eventually, startControlPlane, type Troupe } from '../control-plane.ts';
import { startReplica } from './replicas.ts';
import { Rollout } from './rollout.ts';

describeCluster('a rival writer', () => {
  let plane: ControlPlane;
  beforeAll(async () => {
    plane = await startControlPlane();
    await plane.api.createNode({ name: 'n1' });
  });
  afterAll(() => plane?.stop());

  const rivalWrites = async (troupe: Troupe, labels = {}) =>
    (await troupe.metrics()).sum('troupe_rival_writes_total', labels);
  /** Lets the rival be the one to publish a change. */
  async function outrun(troupe: Troupe, rollout: Rollout) {
    process.kill(troupe.pid!, 'SIGSTOP');
    await rollout.step();
    await rollout.published();
    process.kill(troupe.pid!, 'SIGCONT');
  }

  it("is never seen in our own writes, nor in a person's", async () => {
    const rollout = await Rollout.start(plane.api, 4);
    const troupe = await startReplica(plane, rollout.namespace);
    for (let n = 0; n < 20; n++) await rollout.step();
    await rollout.published();
    const patch = ['-n', rollout.namespace, '--type=merge', '-p'];
    const [slice] = await plane.api.slicesOf(rollout.namespace, 'web');
    await plane.kubectl('patch', 'endpointslice', slice.metadata.name, ...patch, '{"endpoints":[]}');
    await plane.kubectl('patch', 'endpoints', 'web', ...patch, '{"subsets":[]}');
    await rollout.published();
    expect([await rivalWrites(troupe), await troupe.stop()]).toEqual([0, 0]);
  });

  it('is seen in a troupe that takes no part in the election', async () => {
    const rollout = await Rollout.start(plane.api, 4);
    const troupe = await startReplica(plane, rollout.namespace, '--leader-elect=false');
    await rollout.published();
    const other = await startReplica(plane, rollout.namespace, '--leader-elect=false');
    await outrun(troupe, rollout);
    await eventually(async () => (await rivalWrites(troupe, { manager: 'kube-troupe' })) > 0);
    await eventually(() => expect(troupe.stderr).toContain('another kube-troupe writes the same objects'));
    await Promise.all([troupe.stop(), other.stop()]);
  });

  it('is seen in the stock controllers, in the log, an Event and a metric, and Pods are still published', async () => {
    const rollout = await Rollout.start(plane.api, 2);
    const { namespace } = rollout;
    const troupe = await startReplica(plane, namespace, '--leader-elect=false');
    await rollout.published();
    await plane.startStock();
    const manager = 'kube-controller-manager';
    await outrun(troupe, rollout);
    await eventually(async () => {
      for (const type of ['endpointslice', 'endpoints']) {
        expect(await rivalWrites(troupe, { type, manager })).toBeGreaterThan(0);
      }
      expect(troupe.logs).toContainEqual(expect.objectContaining({ level: 'warn', manager }));
      const events = await plane.api.list('events', namespace, { fieldSelector: 'reason=RivalWriter' });
      expect(events[0]).toMatchObject({ type: 'Warning', involvedObject: { name: 'web' } });
    });
    await rollout.step();
    await rollout.published();
  });
});
