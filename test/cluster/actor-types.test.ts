import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { children, defineActor, defineKind, startTroupe, status } from '../../src/index.ts';
import { describeCluster, eventually, startControlPlane, Troupe } from './control-plane.ts';

const root = fileURLToPath(new URL('../..', import.meta.url));
const ALONGSIDE = ['run', '--mode=alongside', '--leader-elect=false'];

describeCluster('actor types beside the stock controllers', () => {
  let plane;
  let api;
  beforeAll(async () => {
    plane = await startControlPlane();
    api = plane.api;
    await api.createNode({ name: 'n1', zone: 'a' });
    await plane.startStock();
  });
  afterAll(() => plane?.stop());

  const addPod = (ns, name, n, labels = { app: 'web' }) =>
    api.createPod(ns, { name, labels, node: 'n1', ips: [`10.0.0.${n}`] });
  const published = async (ns, service) =>
    (await api.slicesOf(ns, service))
      .flatMap(({ endpoints }) => endpoints ?? [])
      .map(({ targetRef }) => targetRef.name);
  async function run(...args) {
    const troupe = await plane.startTroupe([...ALONGSIDE, ...args]);
    onTestFinished(() => troupe.stop());
    return troupe.ready();
  }

  it("selects by annotation, and neither side rewrites the other's slices", async () => {
    const ns = await api.createNamespace();
    const watch = await api.watch('endpointslices', ns);
    await run();
    const select = (text) =>
      api.patch('services', ns, 'all', { metadata: { annotations: { 'kube-troupe.dev/selector': text } } });
    await api.createService(ns, 'web');
    await api.createService(ns, 'all', { selector: undefined });
    await addPod(ns, 'web-1', 1);
    await addPod(ns, 'api-1', 2, { app: 'api' });
    await addPod(ns, 'canary', 3, { app: 'api', canary: 'yes' });
    await select('app in (web,api),!canary');
    await eventually(async () => expect(new Set(await published(ns, 'all'))).toEqual(new Set(['web-1', 'api-1'])));
    await eventually(async () => expect(await published(ns, 'web')).toEqual(['web-1']));

    const explain = async () => {
      const program = new Troupe(['explain', `${ns}/all`, '-o', 'json', '--kubeconfig', plane.kubeconfig]);
      await program.exited;
      return JSON.parse(program.stdout);
    };
    expect((await explain()).pods).toMatchObject([{ name: 'api-1', reason: 'Ready' }, { name: 'web-1' }]);
    await select('app in (web');
    await eventually(async () => (await api.list('events', ns)).some(({ message }) => message.includes('column 12')));
    expect((await explain()).findings).toContainEqual(expect.objectContaining({ reason: 'InvalidSelector' }));
    expect(await published(ns, 'all')).toHaveLength(2);
    await select(null);
    await eventually(async () => expect(await api.slicesOf(ns, 'all')).toEqual([]));

    watch.stop();
    const hands = watch.events.flatMap(({ object: { metadata } }) =>
      metadata.managedFields.map(({ manager }) => `${metadata.labels['kubernetes.io/service-name']} ${manager}`),
    );
    expect(new Set(hands)).toEqual(new Set(['all kube-troupe', 'web kube-controller-manager']));
  });

  it('runs the examples', async () => {
    const ns = await api.createNamespace();
    await run(
      '--controllers=peers,leader,canary',
      ...['peers', 'leader', 'canary'].map((name) => `--actor=${root}actors/examples/${name}.ts`),
    );
    await api.createService(ns, 'web', {}, { annotations: { 'example.com/peers': 'true' } });
    await api.createService(ns, 'primary', { selector: undefined }, { annotations: { 'example.com/lease': 'lock' } });
    await addPod(ns, 'web-1', 1);
    await addPod(ns, 'web-2', 2);
    const peers = async () => (await api.get('configmaps', ns, 'web-peers')).data.peers;
    await eventually(async () => expect(await peers()).toBe('10.0.0.1\n10.0.0.2'));
    await api.setPod(ns, 'web-1', { ready: false });
    await eventually(async () => expect(await peers()).toBe('10.0.0.2'));

    const renewTime = new Date().toISOString().replace('Z', '000Z');
    const spec = { holderIdentity: 'web-1_x', renewTime, leaseDurationSeconds: 600 };
    await api.create('leases', ns, { metadata: { name: 'lock' }, spec });
    await eventually(async () => expect(await published(ns, 'primary')).toEqual(['web-1']));
    await api.patch('leases', ns, 'lock', { spec: { holderIdentity: 'web-2_y' } });
    await eventually(async () => expect(await published(ns, 'primary')).toEqual(['web-2']));
    await api.delete('leases', ns, 'lock');
    await eventually(async () => expect(await published(ns, 'primary')).toEqual([]));

    await addPod(ns, 'api-1', 3, { app: 'api' });
    await addPod(ns, 'api-2', 4, { app: 'api', track: 'canary' });
    await api.createService(ns, 'api', { selector: undefined }, { annotations: { 'example.com/app': 'api' } });
    await eventually(async () => expect(await published(ns, 'api')).toEqual(['api-1']));
    await api.patch('services', ns, 'api', { metadata: { annotations: { 'example.com/canary': 'true' } } });
    await eventually(async () => expect(await published(ns, 'api')).toEqual(['api-1', 'api-2']));
  });

  it('keeps a custom resource with a defaulted child, a status and a finalizer, and restarts without a write', async () => {
    const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
    await api.create('customresourcedefinitions', '', {
      metadata: { name: 'apps.example.com' },
      spec: {
        group: 'example.com',
        scope: 'Namespaced',
        names: { kind: 'App', plural: 'apps' },
        versions: [{ name: 'v1', served: true, storage: true, schema, subresources: { status: {} } }],
      },
    });
    const appKind = defineKind({ apiVersion: 'example.com/v1', kind: 'App', plural: 'apps' });
    const deploymentKind = defineKind({ apiVersion: 'apps/v1', kind: 'Deployment', plural: 'deployments' });
    const [finalized, writes] = [[], []];
    const type = defineActor({
      name: 'apps',
      subject: appKind,
      owns: { deployments: children(deploymentKind), status: status(appKind) },
      desired({ name, subject: { spec }, owned }) {
        const containers = [{ name: 'main', image: 'example.test/main', args: spec.args }];
        const template = { metadata: { labels: { name } }, spec: { containers } };
        return {
          deployments: [{ metadata: { name }, spec: { selector: { matchLabels: { name } }, template } }],
          status: { conditions: [{ type: 'Deployed', status: owned.deployments.length > 0, reason: 'Counted' }] },
        };
      },
      finalize: ({ name }) => void finalized.push(name),
    });
    const start = async () => {
      const troupe = await startTroupe({
        types: [type],
        mode: 'alongside',
        kubeconfig: plane.kubeconfig,
        lease: false,
      });
      onTestFinished(() => troupe.stop());
      troupe.bus.on('write', ({ kind }) => writes.push(kind.kind));
      await troupe.ready();
      return troupe;
    };
    const first = await start();
    const ns = await api.createNamespace();
    const app = () => api.get('example.com/v1/apps', ns, 'a');
    const container = async () => (await api.get('apps/v1/deployments', ns, 'a')).spec.template.spec.containers[0];
    const change = (spec) => api.patch('example.com/v1/apps', ns, 'a', { spec });
    const observed = (observedGeneration) =>
      eventually(async () =>
        expect((await app()).status.conditions).toMatchObject([{ status: 'True', observedGeneration }]),
      );
    await api.create('example.com/v1/apps', ns, {
      apiVersion: 'example.com/v1',
      kind: 'App',
      metadata: { name: 'a' },
      spec: { args: ['x'] },
    });
    await observed(1);
    expect(await container()).toMatchObject({ args: ['x'], imagePullPolicy: 'Always' });
    await change({ args: null });
    await observed(2);
    expect((await container()).args).toBeUndefined();

    await first.stop();
    writes.length = 0;
    await start();
    await change({ note: 'again' });
    await observed(3);
    expect(new Set(writes)).toEqual(new Set(['App']));
    await api.delete('example.com/v1/apps', ns, 'a');
    await eventually(async () => expect(await api.list('example.com/v1/apps', ns)).toEqual([]));
    expect(finalized).toContain('a');
  });
});
