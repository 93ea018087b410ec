import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { type ControlPlane, describeCluster, eventually, startControlPlane, type Troupe } from '../control-plane.ts';
import { HoldingProxy } from '../harness/holding-proxy.ts';
import { guardSlices } from '../harness/webhook.ts';
import { leads, startReplica } from './replicas.ts';

const ACTOR = `
import { defineActor, serviceKind } from 'kube-troupe';
const ways = {
  timer: () => setTimeout(() => { throw Object.create(null); }),
  microtask: () => queueMicrotask(() => { throw 'soon'; }),
  rejection: () => setTimeout(async () => { throw new Error('unheeded'); }),
  mutation: ({ subject }) => { subject.spec.selector.role = 'x'; },
  long: () => { throw new Error('x'.repeat(5e6)); },
};
export default defineActor({
  name: 'mine',
  subject: serviceKind,
  filter: ({ metadata }) => metadata.name in ways,
  desired: (scope) => (ways[scope.name](scope), {}),
});`;

describeCluster("one tenant's trouble, on a real server", () => {
  let plane: ControlPlane;
  let troupe: Troupe;
  let hosts = 0;

  beforeAll(async () => {
    plane = await startControlPlane();
    await plane.api.createNode({ name: 'node' });
    writeFileSync(join(plane.dir, 'mine.mjs'), ACTOR);
    const flags = ['--leader-elect=false', '--max-endpoints-per-slice=2', '--actor', join(plane.dir, 'mine.mjs')];
    troupe = await (await plane.startTroupe(['run', '--mode=replace', ...flags])).ready();
  });
  afterAll(() => plane?.stop());

  const addPod = (namespace, name) =>
    plane.api.createPod(namespace, {
      name,
      node: 'node',
      labels: { app: name.split('-')[0] },
      ips: [`10.9.0.${++hosts}`],
    });
  const ready = async (namespace, service = 'web') =>
    (await plane.api.slicesOf(namespace, service))
      .flatMap(({ ports, endpoints }) =>
        (endpoints ?? []).flatMap((it) => (it.conditions.ready ? `${it.targetRef.name}:${ports[0].port}` : [])),
      )
      .sort((a, b) => a.localeCompare(b));
  const reasons = async (namespace) => (await plane.api.list('events', namespace)).map(({ reason }) => reason);
  const logged = (namespace, text, by = troupe) =>
    by.logs.some((line) => JSON.stringify(line).includes(namespace) && line.msg.includes(text));
  const behind = async (namespace) => (await troupe.metrics()).sum('troupe_namespace_behind_seconds', { namespace });

  async function publishesElsewhere() {
    const calm = await plane.api.createNamespace('calm');
    await Promise.all([plane.api.createService(calm, 'web'), addPod(calm, 'web-0')]);
    await eventually(async () => expect(await ready(calm)).toEqual(['web-0:8080']));
    await plane.api.setPod(calm, 'web-0', { ready: false });
    await eventually(async () => expect(await ready(calm)).toEqual([]));
  }

  it.concurrent('a webhook that asks for a wait of ten minutes is asked once, and others go on', async () => {
    const hostile = await plane.api.createNamespace('busy');
    const stop = await guardSlices(plane, hostile, async () => ({ code: 429, details: { retryAfterSeconds: 600 } }));
    await plane.api.createService(hostile, 'web');
    await eventually(async () => expect(await reasons(hostile)).toContain('FailedToUpdateEndpointSlices'));
    await publishesElsewhere();
    await eventually(async () => expect(await behind(hostile)).toBeGreaterThan(2));
    expect(logged(hostile, 'guard.example.test')).toBe(true);
    stop();
  });

  it.concurrent('a webhook that keeps 40 Services waiting holds up no other namespace', async () => {
    const hostile = await plane.api.createNamespace('slow');
    let [waiting, answer] = [0, () => {}];
    const answered = new Promise<undefined>((resolve) => (answer = resolve));
    const stop = await guardSlices(plane, hostile, () => ++waiting && answered);
    for (let n = 0; n < 40; n++) await plane.api.createService(hostile, `s${n}`);
    await eventually(() => expect(waiting).toBeGreaterThan(5));
    await Promise.all([publishesElsewhere(), sleep(5100)]);
    expect([waiting <= 10, (await behind(hostile)) > 2]).toEqual([true, true]);
    answer();
    await eventually(async () => expect(await plane.api.list('endpointslices', hostile)).toHaveLength(40));
    await eventually(async () =>
      expect([await reasons(hostile), logged(hostile, 'webhooks')]).toEqual([
        expect.arrayContaining(['SlowWrite']),
        true,
      ]),
    );
    await eventually(async () => expect(await behind(hostile)).toBe(0));
    stop();
  });

  it.concurrent('under a full quota a changed port is written in place, and a dead Pod goes', async () => {
    const { api } = plane;
    const namespace = await api.createNamespace('quota');
    await api.createService(namespace, 'web');
    // The slices come to hold other pairs than a new packing would.
    for (const n of [0, 1, 2, 3]) {
      await addPod(namespace, `web-${n}`);
      await eventually(async () => expect(await ready(namespace)).toHaveLength(n + 1));
    }
    await api.delete('pods', namespace, 'web-0');
    await addPod(namespace, 'web-4');
    await eventually(async () => expect(await ready(namespace)).toContain('web-4:8080'));
    const hard = { 'count/endpointslices.discovery.k8s.io': '2' };
    await api.create('resourcequotas', namespace, { metadata: { name: 'q' }, spec: { hard } });
    await api.patch('resourcequotas', namespace, 'q/status', { status: { hard, used: hard } });
    const path = `/apis/discovery.k8s.io/v1/namespaces/${namespace}/endpointslices?dryRun=All`;
    const trial = { metadata: { name: 'trial' }, addressType: 'IPv4' };
    await eventually(() => expect(api.request('POST', path, trial)).rejects.toThrow('exceeded quota'));
    await api.patch('services', namespace, 'web', { spec: { ports: [{ name: 'http', port: 80, targetPort: 9090 }] } });
    await eventually(async () => expect(await reasons(namespace)).toContain('FailedToUpdateEndpointSlices'));
    await api.delete('pods', namespace, 'web-2');
    await eventually(async () => expect(await ready(namespace)).toEqual(['web-1:9090', 'web-3:9090', 'web-4:9090']));
  });

  it.concurrent('an Endpoints object whose annotations are at the limit is still updated', async () => {
    const { api } = plane;
    const namespace = await api.createNamespace('full');
    await Promise.all([api.createService(namespace, 'web'), addPod(namespace, 'web-0')]);
    const subset = async () => (await api.get('endpoints', namespace, 'web')).subsets[0];
    await eventually(async () => expect((await subset()).addresses).toHaveLength(1));
    const annotations = { a: 'x'.repeat(256 * 1024 - 1), 'endpoints.kubernetes.io/last-change-trigger-time': null };
    await api.patch('endpoints', namespace, 'web', { metadata: { annotations } });
    await api.setPod(namespace, 'web-0', { ready: false, since: '2030-01-01T00:00:00Z' });
    await eventually(async () => expect((await subset()).notReadyAddresses).toHaveLength(1));
    expect(Object.keys((await api.get('endpoints', namespace, 'web')).metadata.annotations)).toEqual(['a']);
  });

  it.concurrent.each([
    ['timer', '[Object: null prototype] {}'],
    ['microtask', 'soon'],
    ['rejection', 'unheeded'],
    ['mutation', 'Cannot add property role'],
    ['long', 'more characters)'],
  ])("a user's actor that throws (%s) restarts alone", async (name, message) => {
    const namespace = await plane.api.createNamespace(name);
    await Promise.all([plane.api.createService(namespace, name), addPod(namespace, `${name}-0`)]);
    await eventually(async () => expect(await reasons(namespace)).toContain('Crashed'));
    await eventually(async () => expect(await ready(namespace, name)).toEqual([`${name}-0:8080`]));
    const lines = troupe.logs.filter(({ subject }) => subject === `${namespace}/${name}`);
    expect(lines).toMatchObject([{ type: 'mine', msg: expect.stringContaining(message) }]);
    expect(JSON.stringify(lines).length).toBeLessThan(10_000);
  });

  it('a process with no rights in one of its namespaces serves the others, and that one once it may', async () => {
    const { api } = plane;
    await troupe.stop();
    const [lost, calm] = [await api.createNamespace('lost'), await api.createNamespace('calm')];
    const grant = (namespace, resources) =>
      plane
        .kubectl('create', 'role', 'r', '-n', namespace, '--verb=*', `--resource=${resources}`)
        .then(() => plane.kubectl('create', 'rolebinding', 'r', '-n', namespace, '--role=r', '--user=alice'));
    await plane.kubectl('create', 'clusterrolebinding', 'nodes', '--clusterrole=system:node-proxier', '--user=alice');
    await grant(calm, 'pods,endpointslices,events,leases');
    for (const namespace of [lost, calm])
      await Promise.all([api.createService(namespace, 'web'), addPod(namespace, 'web-0')]);
    const flags = [
      '--controllers=endpointslice',
      `--namespace=${lost}`,
      `--kubeconfig=${plane.kubeconfigFor('alice')}`,
    ];
    const replica = await startReplica(plane, calm, ...flags);
    await eventually(async () => expect(await ready(calm)).toEqual(['web-0:8080']));
    const up = (await replica.metrics()).samples.filter(({ name, value }) => name === 'troupe_watch_up' && value === 0);
    expect(up.map(({ labels }) => labels)).toEqual([{ resource: 'pods', namespace: lost }]);
    expect([await api.slicesOf(lost, 'web'), logged(lost, 'lacks the RBAC verb', replica)]).toEqual([[], true]);
    await eventually(async () => expect(await reasons(lost)).toContain('WatchForbidden'));
    await grant(lost, 'pods,endpointslices');
    await eventually(async () => expect(await ready(lost)).toEqual(['web-0:8080']));
    await replica.stop();
  });

  it('a replica that is still listing Pods leaves a free Lease to a warm one', async () => {
    const namespace = await plane.api.createNamespace('lease');
    const proxy = await HoldingProxy.start(plane, 'troupe');
    const pods = proxy.hold('request', /\/pods/);
    const scope = [`--namespace=${namespace}`, `--leader-elect-resource-namespace=${namespace}`];
    const cold = await plane.startTroupe(['run', '--mode=replace', ...scope, `--kubeconfig=${proxy.kubeconfig}`]);
    await eventually(async () =>
      expect((await cold.metrics()).sum('troupe_type_phase', { type: 'mirroring', phase: 'running' })).toBe(1),
    );
    const warm = await startReplica(plane, namespace);
    await eventually(async () => expect([await leads(cold), await leads(warm)]).toEqual([false, true]));
    pods.release();
    const { identity } = warm.logs.find(({ msg }) => msg === 'leading');
    await eventually(() => expect(cold.logs).toContainEqual(expect.objectContaining({ leader: identity })));
    await warm.stop();
    await eventually(async () => expect(await leads(cold)).toBe(true));
    proxy.stop();
  });
});
