import { afterAll, beforeAll, expect, it } from 'vitest';
import { endpointSliceKind } from '../../src/kube/kinds/endpoint-slice.ts';
import { endpointsKind } from '../../src/kube/kinds/endpoints.ts';
import { jsonKind } from '../../src/kube/kinds/json-kind.ts';
import { nodeKind } from '../../src/kube/kinds/node.ts';
import { podKind } from '../../src/kube/kinds/pod.ts';
import { serviceKind } from '../../src/kube/kinds/service.ts';
import { ApiClient } from '../../src/kube/api-client.ts';
import { connect } from '../../src/kube/connection/connect.ts';
import { EventRecorder } from '../../src/kube/event-recorder.ts';
import type { Kind, Manifest, View } from '../../src/kube/kind.ts';
import type { Transport } from '../../src/kube/transport.ts';
import { systemClock } from '../../src/base/clock.ts';
import { causeOf } from '../../src/endpoints/pods/root-cause.ts';
import { UNREADY, unreadyPod } from '../endpoints/pods/unready-pods.ts';
import { endpoints, metadata, pod, services, slices } from '../kube/kinds/rich-objects.ts';
import { type ControlPlane, describeCluster, eventually, startControlPlane } from './control-plane.ts';
import { HAS_DISTRIBUTIONS } from './harness/binaries.ts';

const storableSlices = slices.filter((slice) => HAS_DISTRIBUTIONS || !JSON.stringify(slice).includes('forNodes'));

describeCluster('the decoders and the API client, on a real server', () => {
  let plane: ControlPlane;
  let client: ApiClient;
  /** A resourceVersion from before any test. */
  let beginning: string;
  const transports: Transport[] = [];
  /** The media types of the replies since it was last cleared. */
  const types = new Set<string>();
  let lastBodyType: string | undefined;

  async function clientFor(kubeconfig: string) {
    const { transport } = await connect({ kubeconfig, env: {} });
    transports.push(transport);
    const send: Transport['send'] = async (request) => {
      lastBodyType = request.contentType;
      const response = await transport.send(request);
      types.add(String(response.headers['content-type']).replace(/;.*/, ''));
      return response;
    };
    return new ApiClient({ send, close() {} }, systemClock);
  }

  beforeAll(async () => {
    plane = await startControlPlane();
    client = await clientFor(plane.kubeconfig);
    beginning = (await client.list(podKind)).resourceVersion;
  });
  afterAll(async () => {
    for (const transport of transports) transport.close();
    await plane?.stop();
  });

  /** Holds a protobuf list, get and watch equal to JSON from an independent client, and gives the views by name. */
  async function decodeEveryWay<V extends View>(kind: Kind<V>, namespace: string) {
    const expected = (await plane.api.list(kind.plural, namespace)).map((object) => kind.fromJson(object));
    types.clear();
    expect((await client.list(kind, { namespace })).items).toStrictEqual(expected);
    for (const view of expected) expect(await client.get(kind, namespace, view.metadata.name)).toStrictEqual(view);

    const watched = new Map<string, V>();
    const done = new AbortController();
    const watch = client.watch(kind, {
      namespace,
      resourceVersion: beginning,
      timeoutSeconds: 100,
      signal: done.signal,
      onOpen() {},
      onEvent: (event) => 'view' in event && watched.set(event.view.metadata.name, event.view),
    });
    const byName = new Map(expected.map((view) => [view.metadata.name, view]));
    await Promise.race([watch, eventually(() => expect(watched).toStrictEqual(byName))]).finally(() => done.abort());
    await watch;
    expect([...types]).toEqual(['application/vnd.kubernetes.protobuf']);
    return Object.fromEntries(byName);
  }

  it('agree on Pods', async () => {
    const ns = await plane.api.createNamespace();
    await plane.api.create('pods', ns, pod);
    await plane.api.patch('pods', ns, 'rich/status', { status: pod.status });
    await plane.api.delete('pods', ns, 'rich', { gracePeriodSeconds: 30 });
    await plane.api.create('pods', ns, {
      metadata: { name: 'bare' },
      spec: { containers: [{ name: 'c', image: 'i' }] },
    });
    for (const phase of ['Failed', 'Succeeded']) {
      await plane.api.createPod(ns, { name: phase.toLowerCase(), phase, ready: false, since: '1969-07-20T20:17:40Z' });
    }
    const { rich, bare, failed, succeeded } = await decodeEveryWay(podKind, ns);
    expect(rich).toEqual({
      metadata: expect.objectContaining({ labels: metadata.labels }),
      nodeName: 'node-1',
      hostname: 'host',
      subdomain: 'sub',
      ips: ['fd00::1', '10.0.0.1'],
      finished: false,
      terminating: true,
      ready: true,
      readyChangedAt: Date.UTC(2040, 0, 1) / 1000,
      ports: [
        { name: 'http', protocol: 'TCP', port: 8080 },
        { name: 'dns', protocol: 'UDP', port: 53 },
        { name: 'signal', protocol: 'SCTP', port: 65_535 },
        { name: 'proxy', protocol: 'TCP', port: 15_001 },
      ],
    });
    expect(bare).toMatchObject({ nodeName: '', ips: [], ready: false, readyChangedAt: 0, terminating: false });
    expect([failed?.finished, succeeded?.finished, failed?.readyChangedAt]).toEqual([true, true, -14_182_940]);
  });

  it('agree on why Pods are not ready', async () => {
    const ns = await plane.api.createNamespace();
    for (const [name, { status }] of Object.entries(UNREADY)) {
      await plane.api.create('pods', ns, unreadyPod(name));
      await plane.api.patch('pods', ns, `${name}/status`, { status });
    }
    const pods = await decodeEveryWay(podKind, ns);
    for (const [name, { reason, message }] of Object.entries(UNREADY)) {
      expect(causeOf(pods[name]!)).toMatchObject({ reason, message });
    }
  });

  it('agree on Nodes', async () => {
    const millis = { '1500m': 1500, '2': 2000, '1e3': 1_000_000, '0.5': 500, '1ki': 1_024_000, '100u': 1 };
    for (const name of Object.keys(millis)) {
      const cpu = name.replace('ki', 'Ki');
      await plane.api.createNode({ name, cpu, zone: 'a', ready: cpu !== '2', labels: metadata.labels });
    }
    const conditions = [{ type: 'DiskPressure', status: 'True' }];
    const addresses = Object.entries({ InternalIP: '192.0.2.1', Hostname: 'odd', ExternalIP: '2001:db8::1' }).map(
      ([type, address]) => ({ type, address }),
    );
    await plane.api.create('nodes', '', {
      metadata: { name: 'odd' },
      status: { conditions, addresses, capacity: { pods: '9' } },
    });
    expect(await decodeEveryWay(nodeKind, '')).toMatchObject({
      ...Object.fromEntries(
        Object.entries(millis).map(([name, cpuMillis]) => [name, { cpuMillis, ready: name !== '2' }]),
      ),
      odd: { cpuMillis: 0, ready: false, ips: ['192.0.2.1', '2001:db8::1'] },
    });
  });

  it.runIf(HAS_DISTRIBUTIONS)('agree on Services', async () => {
    const ns = await plane.api.createNamespace();
    for (const service of services) await plane.api.create('services', ns, service);
    await plane.api.delete('services', ns, 'rich');
    const { rich, headless, external } = await decodeEveryWay(serviceKind, ns);
    const { ipFamilyPolicy: _policy, ...spec } = services[0]!.spec;
    expect(rich).toMatchObject({ metadata: { ...metadata, deletionTimestamp: expect.any(String) }, spec });
    expect(headless?.spec).toMatchObject({ clusterIP: 'None', ports: [] });
    expect(external?.spec).toMatchObject({ type: 'ExternalName', clusterIP: '', ipFamilies: [] });
  });

  it.each([
    {
      kind: endpointSliceKind as Kind<View & Manifest>,
      objects: storableSlices,
    },
    { kind: endpointsKind as Kind<View & Manifest>, objects: endpoints },
  ])('agree on $kind.plural, which are stored as sent', async ({ kind, objects }) => {
    const namespace = await plane.api.createNamespace();
    const written = [];
    for (const object of objects) {
      const manifest = kind.fromJson({ ...object, metadata: { ...object.metadata, namespace } });
      const created = await client.create(kind, manifest);
      const labels = { ...created.metadata.labels, updated: 'yes' };
      const updated = await client.update(kind, { ...created, metadata: { ...created.metadata, labels } });
      written.push(updated.metadata.name);
      expect(await plane.api.get(kind.plural, namespace, updated.metadata.name)).toMatchObject(object);
      expect(await client.get(kind, namespace, updated.metadata.name)).toStrictEqual(updated);
    }
    expect(Object.keys(await decodeEveryWay(kind, namespace))).toEqual(written.sort());
  });

  it('write a slice as protobuf to the same effect as JSON, and a mistyped one as JSON', async () => {
    const namespace = await plane.api.createNamespace();
    const stored = async (writer: ApiClient, manifest: Manifest) => {
      const { name } = (await writer.create(endpointSliceKind, manifest)).metadata;
      const type = lastBodyType;
      const slice = await plane.api.get('endpointslices', namespace, name);
      await plane.api.patch('endpointslices', namespace, name, { metadata: { finalizers: null } });
      await plane.api.delete('endpointslices', namespace, name);
      const assigned = { name: 0, uid: 0, resourceVersion: 0, creationTimestamp: 0, managedFields: 0 };
      return { type, slice: { ...slice, metadata: { ...slice.metadata, ...assigned } } };
    };
    // It has made no list, so it does not know that the server has protobuf.
    const plain = await clientFor(plane.kubeconfig);
    for (const object of storableSlices) {
      const manifest = endpointSliceKind.fromJson({ ...object, metadata: { ...object.metadata, namespace } });
      const [asProtobuf, asJson] = [await stored(client, manifest), await stored(plain, manifest)];
      expect([asProtobuf.type, asJson.type]).toEqual(['application/vnd.kubernetes.protobuf', 'application/json']);
      expect(asProtobuf.slice).toEqual(asJson.slice);
    }
    const slice = endpointSliceKind.fromJson({ metadata: { namespace, name: 's' }, addressType: 'IPv4' });
    const mistyped = { ...slice, ports: [{ port: '80' }] };
    await expect(client.create(endpointSliceKind, mistyped)).rejects.toThrow(/ports\.port.*\(400/);
  });

  it("know a slice's endpoints again when they come back as they were written", async () => {
    const namespace = await plane.api.createNamespace();
    const targetRef = { kind: 'Pod', namespace, name: 'p', uid: 'u' };
    const endpoints = [{ addresses: ['10.0.0.1'], conditions: { ready: true }, targetRef, nodeName: 'n', zone: 'a' }];
    const slice = endpointSliceKind.fromJson({ metadata: { namespace, name: 's' }, addressType: 'IPv4', endpoints });
    await client.create(endpointSliceKind, slice);
    expect((await client.get(endpointSliceKind, namespace, 's'))!.endpoints[0]).toBe(slice.endpoints[0]);
    expect((await client.get(endpointSliceKind, namespace, 's'))!.endpoints).toStrictEqual(slice.endpoints);
  });

  it('read a refusal alike in both encodings, and obey preconditions', async () => {
    const namespace = await plane.api.createNamespace();
    const slice = endpointSliceKind.fromJson({ metadata: { namespace, name: 's' }, addressType: 'IPv4' });
    const invalid = { ...slice, endpoints: [{ addresses: ['nonsense'] }] };
    const [viaProtobuf, viaJson] = await Promise.all(
      [endpointSliceKind, jsonKind(endpointSliceKind)].map((kind) => client.create(kind, invalid).catch((e) => e)),
    );
    expect(viaProtobuf).toMatchObject({ status: 422, reason: 'Invalid' });
    expect(viaProtobuf.causes[0].field).toBe('endpoints[0].addresses[0]');
    expect([viaProtobuf.message, viaProtobuf.causes]).toStrictEqual([viaJson.message, viaJson.causes]);

    const created = await client.create(endpointSliceKind, slice);
    const patched = await client.patch(endpointSliceKind, namespace, 's', { metadata: { labels: { a: 'b' } } });
    const remove = ({ metadata: { uid, resourceVersion } }: View) =>
      client.delete(endpointSliceKind, namespace, 's', { uid, resourceVersion });
    await expect(client.update(endpointSliceKind, created)).rejects.toMatchObject({ status: 409, reason: 'Conflict' });
    await expect(remove(created)).rejects.toMatchObject({ status: 409 });
    await remove(patched);
    await expect(remove(patched)).rejects.toMatchObject({ status: 404 });
    expect(await client.get(endpointSliceKind, namespace, 's')).toBeUndefined();
  });

  it('name the cure for a rejected token and a missing verb, and blame RBAC for nothing else', async () => {
    const stranger = await clientFor(plane.kubeconfigFor({ token: 'not-a-token' }));
    await expect(stranger.list(podKind, {})).rejects.toThrow(/^cannot list pods: .*expired.*log in again/);
    const alice = await clientFor(plane.kubeconfigFor('alice'));
    await expect(alice.list(endpointSliceKind, { namespace: 'default' })).rejects.toThrow(
      'user "alice" lacks the RBAC verb "list" on "endpointslices" in API group "discovery.k8s.io" (403 Forbidden); grant it with a Role in namespace default',
    );
    await expect(alice.get(nodeKind, '', 'n')).rejects.toThrow(/"get" on "nodes" \(403.*a ClusterRole$/);

    const namespace = await plane.api.createNamespace();
    await plane.api.delete('namespaces', '', namespace);
    const slice = endpointSliceKind.fromJson({ metadata: { namespace, generateName: 's-' }, addressType: 'IPv4' });
    await eventually(() =>
      expect(client.create(endpointSliceKind, slice)).rejects.toMatchObject({
        status: 403,
        causes: [{ reason: 'NamespaceTerminating' }],
        message: expect.not.stringContaining('RBAC'),
      }),
    );
  });

  it('write Events that the server accepts', async () => {
    const namespace = await plane.api.createNamespace();
    const errors: Error[] = [];
    const recorder = new EventRecorder({
      client,
      clock: systemClock,
      mayWrite: () => true,
      onError: (e) => errors.push(e),
    });
    const record = async (about: object, where: string, count: number) => {
      recorder.record({ component: 'tester', about, type: 'Warning', reason: 'Broke', message: 'é'.repeat(900) });
      const list = () => plane.api.list('events', where, { fieldSelector: 'source=tester' });
      await eventually(async () => expect(await list()).toMatchObject([{ involvedObject: about, count }]));
      return (await list())[0].metadata.name;
    };
    const about = { apiVersion: 'v1', kind: 'Endpoints', namespace, name: 'n'.repeat(253), uid: 'u' };
    await record(about, namespace, 1);
    await plane.api.delete('events', namespace, await record(about, namespace, 2));
    await record(about, namespace, 3);
    await record({ apiVersion: 'v1', kind: 'Node', name: 'n' }, 'default', 1);
    expect(errors).toEqual([]);
  });
});
