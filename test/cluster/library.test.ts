import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { CoreV1Api, DiscoveryV1Api, KubeConfig } from '@kubernetes/client-node';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { EndpointSliceTracker, Reconciler, type ReconcilerOptions } from '../../src/index.ts';
import { type ControlPlane, describeCluster, eventually, startControlPlane } from './control-plane.ts';
import { HAS_DISTRIBUTIONS } from './harness/binaries.ts';

const root = fileURLToPath(new URL('../..', import.meta.url));

describeCluster("the library, through client-node's API on a real server", () => {
  let plane: ControlPlane;
  let core: CoreV1Api;
  let discovery: DiscoveryV1Api;

  beforeAll(async () => {
    plane = await startControlPlane();
    const config = new KubeConfig();
    config.loadFromFile(plane.kubeconfig);
    [core, discovery] = [config.makeApiClient(CoreV1Api), config.makeApiClient(DiscoveryV1Api)];
    for (const zone of ['a', 'b']) await plane.api.createNode({ name: zone, zone });
  });
  afterAll(() => plane?.stop());

  /** A namespace with the Service `web` and a Pod in each zone. */
  async function setUp(spec = {}, metadata = {}) {
    const namespace = await plane.api.createNamespace();
    await plane.api.createService(namespace, 'web', spec, metadata);
    for (const [index, node] of ['a', 'b'].entries()) {
      await plane.api.createPod(namespace, { name: node, node, labels: { app: 'web' }, ips: [`10.0.0.${index + 1}`] });
    }
    const { items: nodes } = await core.listNode();
    const read = async () =>
      [
        await core.readNamespacedService({ namespace, name: 'web' }),
        (await core.listNamespacedPod({ namespace })).items,
        (await discovery.listNamespacedEndpointSlice({ namespace })).items,
      ] as const;
    const reconciler = (options: Partial<ReconcilerOptions> = {}) =>
      new Reconciler({
        client: discovery,
        controllerName: 'one',
        nodeLookup: (name) => nodes.find((node) => node.metadata?.name === name),
        ...options,
      });
    return { namespace, read, reconciler, slices: () => plane.api.slicesOf(namespace, 'web') };
  }

  it('runs the documented example, which creates, updates, and then writes nothing', async () => {
    const { namespace, slices } = await setUp({}, { annotations: { 'service.kubernetes.io/topology-mode': 'Auto' } });
    const [, example] = /```js\n(.*?)```/s.exec(readFileSync(join(root, 'docs/library.md'), 'utf8'))!;
    // From the root, `kube-troupe` is the built package. With --eval, no script's name leads the arguments.
    const args = ['--input-type=module', '--eval', example!, 'publish.mjs', namespace, 'web'];
    const env = { ...process.env, KUBECONFIG: plane.kubeconfig };
    const run = async () => (await promisify(execFile)(process.execPath, args, { cwd: root, env })).stdout;

    expect(await run()).toMatch(/^Normal TopologyAwareHintsEnabled .*\n2 endpoints are published\n$/);
    const { creationTimestamp } = (await plane.api.get('services', namespace, 'web')).metadata;
    expect(await slices()).toMatchObject([
      {
        metadata: {
          labels: { 'endpointslice.kubernetes.io/managed-by': 'publisher.example.com' },
          annotations: { 'endpoints.kubernetes.io/last-change-trigger-time': creationTimestamp },
        },
        ports: [{ name: 'http', port: 8080 }],
        endpoints: ['a', 'b'].map((zone) => ({
          zone,
          conditions: { ready: true },
          hints: { forZones: [{ name: zone }] },
        })),
      },
    ]);

    await plane.api.setPod(namespace, 'b', { ready: false });
    expect(await run()).toContain('Warning TopologyAwareHintsDisabled');
    const updated = await slices();
    expect(updated).toMatchObject([{ endpoints: [{ conditions: { ready: true } }, { conditions: { ready: false } }] }]);
    await run();
    expect(await slices()).toEqual(updated);
  });

  it.runIf(HAS_DISTRIBUTIONS)("lets two Reconcilers share a Service without touching each other's slices", async () => {
    const { read, reconciler, slices } = await setUp({ trafficDistribution: 'PreferSameNode' });
    const one = reconciler({ trafficDistribution: true });
    const two = reconciler({ controllerName: 'two', maxEndpointsPerSlice: 1 });
    await one.reconcile(...(await read()));
    const [first] = await slices();
    expect(first.endpoints[0].hints).toEqual({ forZones: [{ name: 'a' }], forNodes: [{ name: 'a' }] });
    await two.reconcile(...(await read()));
    const all = await slices();
    await one.reconcile(...(await read()));
    expect([all.length, await slices()]).toEqual([3, all]);

    const [service, , existing] = await read();
    await two.reconcile(service, [], existing);
    const left = await slices();
    expect(left.filter((slice) => one.managedByController(slice))).toEqual([first]);
    expect(left.filter((slice) => two.managedByController(slice)).map(({ endpoints }) => endpoints ?? [])).toEqual([
      [],
    ]);
  });

  it('tracks its writes, and neither updates nor deletes from a stale cache', async () => {
    const { namespace, read, reconciler, slices } = await setUp();
    const tracker = new EndpointSliceTracker();
    const subject = reconciler({ tracker, maxEndpointsPerSlice: 1 });
    await subject.reconcile(...(await read()));
    const [service, pods, cached] = await read();
    expect([tracker.staleSlices(service, []), tracker.staleSlices(service, cached)]).toEqual([true, false]);

    for (const { metadata } of cached) {
      await plane.api.patch('endpointslices', namespace, metadata!.name!, {
        metadata: { annotations: { theirs: 'x' } },
      });
    }
    const edited = await slices();
    for (const left of [[], pods.slice(1)]) {
      await expect(subject.reconcile(service, left, cached)).rejects.toMatchObject({ errors: [{ status: 409 }] });
    }
    expect(await slices()).toEqual(edited);
    await subject.reconcile(service, [], edited);
    expect(await slices()).toMatchObject([{ metadata: { annotations: { theirs: 'x' } } }]);
  });

  it('takes a terminating namespace for success, and names a missing right', async () => {
    const { namespace, read, reconciler, slices } = await setUp();
    const state = await read();
    const config = new KubeConfig();
    config.loadFromFile(plane.kubeconfigFor('alice'));
    await expect(reconciler({ client: config.makeApiClient(DiscoveryV1Api) }).reconcile(...state)).rejects.toThrow(
      'user "alice" lacks the RBAC verb "create"',
    );

    await plane.api.delete('namespaces', '', namespace);
    const probe = { metadata: { generateName: 'probe-' }, addressType: 'IPv4' };
    await eventually(() => expect(plane.api.create('endpointslices', namespace, probe)).rejects.toThrow('terminated'));
    await reconciler().reconcile(...state);
    expect(await slices()).toEqual([]);
  });
});
