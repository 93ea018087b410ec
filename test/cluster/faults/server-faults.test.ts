import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { Api, type ControlPlane, describeCluster, eventually, startControlPlane } from '../control-plane.ts';
import { FaultProxy } from '../harness/fault-proxy.ts';
import { leaderOf, leads, SHORT_LEASE, startReplica } from './replicas.ts';
import { Rollout } from './rollout.ts';

describeCluster('faults of the server and the network', () => {
  let plane: ControlPlane;
  const proxies: FaultProxy[] = [];
  beforeAll(async () => {
    plane = await startControlPlane({ audit: true });
    await plane.api.createNode({ name: 'n1' });
  });
  afterAll(async () => {
    for (const proxy of proxies) proxy.stop();
    await plane?.stop();
  });

  async function startProxy() {
    const proxy = await FaultProxy.start(plane.url);
    proxies.push(proxy);
    return { proxy, through: `--kubeconfig=${plane.kubeconfigFor('troupe', { server: proxy.url })}` };
  }

  it('catches up after the server was killed and the changes that it missed were compacted away', async () => {
    const rollout = await Rollout.start(plane.api, 5);
    const { proxy, through } = await startProxy();
    const troupe = await startReplica(plane, rollout.namespace, through);
    await rollout.published();
    const podLists = () => plane.audit().filter(({ verb, resource }) => verb === 'list' && resource === 'pods').length;
    const listsBefore = podLists();

    await plane.restartApiServer();
    await rollout.step();
    await rollout.published();

    proxy.blackHole();
    await rollout.step();
    await plane.restartApiServer(() => plane.compact());
    const drops = await rollout.watchForDrops();
    await rollout.step();
    proxy.heal();
    proxy.reset();
    await rollout.published();
    expect(podLists()).toBeGreaterThan(listsBefore);
    expect([drops, (await fetch(`${troupe.url}/healthz`)).status, await troupe.stop()]).toEqual([[], 200, 0]);
  }, 300_000);

  it.concurrent('a black-holed leader gives way, finds a new connection by itself, and can lead again', async () => {
    const rollout = await Rollout.start(plane.api, 5);
    const { proxy, through } = await startProxy();
    const cutOff = await startReplica(plane, rollout.namespace, through, ...SHORT_LEASE);
    await rollout.published();
    const drops = await rollout.watchForDrops();
    proxy.blackHole();
    proxy.heal();
    const other = await startReplica(plane, rollout.namespace, ...SHORT_LEASE);
    await rollout.step();
    await rollout.published();
    expect(await leads(cutOff)).toBe(false);

    await other.stop();
    await rollout.step();
    await rollout.published(150_000);
    expect([drops, proxy.connections > 1, await cutOff.stop()]).toEqual([[], true, 0]);
  }, 300_000);

  it.concurrent('loses nothing while its connection is reset again and again', async () => {
    const rollout = await Rollout.start(plane.api, 7);
    const { proxy, through } = await startProxy();
    const troupe = await startReplica(plane, rollout.namespace, through);
    await rollout.published();
    const drops = await rollout.watchForDrops();
    for (let round = 0; round < 6; round++) {
      for (let n = 0; n <= round; n++) await rollout.add();
      proxy.reset();
      for (let n = 0; n < round; n++) await rollout.removeOldest();
      await rollout.published();
    }
    expect([drops, await troupe.stop()]).toEqual([[], 0]);
  }, 300_000);

  it.concurrent('goes on with the new token once the old one is revoked', async () => {
    const rollout = await Rollout.start(plane.api, 2);
    const { namespace } = rollout;
    await plane.kubectl('create', 'serviceaccount', 'troupe', '-n', namespace);
    const account = `--serviceaccount=${namespace}:troupe`;
    await plane.kubectl('create', 'clusterrolebinding', namespace, '--clusterrole=cluster-admin', account);
    const tokenFile = join(plane.dir, 'rotating-token');
    // A token that is bound to a Secret ends with it.
    const issue = async (name: string) => {
      await plane.api.create('secrets', namespace, { metadata: { name } });
      const spec = { boundObjectRef: { apiVersion: 'v1', kind: 'Secret', name } };
      const path = `/api/v1/namespaces/${namespace}/serviceaccounts/troupe/token`;
      const { token } = (await plane.api.request('POST', path, { spec })).status;
      writeFileSync(`${tokenFile}.new`, token);
      renameSync(`${tokenFile}.new`, tokenFile);
      return token;
    };
    const oldToken = await issue('first');
    const troupe = await startReplica(plane, namespace, `--kubeconfig=${plane.kubeconfigFor({ tokenFile })}`);
    await rollout.published();

    await issue('second');
    await plane.api.delete('secrets', namespace, 'first');
    const withOldToken = new Api({ url: plane.url, ca: plane.ca, token: oldToken });
    await eventually(() => expect(withOldToken.list('pods', namespace)).rejects.toMatchObject({ code: 401 }));
    withOldToken.close();
    await rollout.step();
    await rollout.published();
    expect([await leaderOf([troupe]), await troupe.stop()]).toEqual([troupe, 0]);
  }, 300_000);
});
