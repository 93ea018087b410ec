import { expect, it } from 'vitest';
import { aNode, anEndpoints, aPod, aService } from '../../../src/sim/builders.ts';
import { type Client, causesOf, ok } from './client.ts';
import { aConfigMap, aSlice, versionOf, withMetadata, withSpec } from './objects.ts';

const A = { addresses: ['10.0.0.1'] };
const B = { addresses: ['10.0.0.2'] };

export function writeContract(api: Client) {
  it('gives a new object its identity, whatever it claims', async () => {
    const claims = { uid: 'mine', generation: 7, deletionTimestamp: '2025-01-01T00:00:00Z' };
    const { status, body } = await api.post(withMetadata(aSlice('a'), claims));
    expect(status).toBe(201);
    expect({ ...body.metadata, managedFields: undefined }).toEqual({
      name: 'a',
      namespace: api.namespace,
      uid: expect.stringMatching(/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/),
      resourceVersion: expect.stringMatching(/^[1-9]\d*$/),
      generation: 1,
      creationTimestamp: expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/),
    });
    expect(await ok(api.get(body))).toEqual(body);
  });

  it('raises one version across kinds, and gives a re-created object a new UID', async () => {
    const first = await api.create(aSlice('a'));
    const other = await api.create(aConfigMap('a'));
    await ok(api.delete(first));
    const second = await api.create(aSlice('a'));
    expect(versionOf(other)).toBeGreaterThan(versionOf(first));
    expect(versionOf(second)).toBeGreaterThan(versionOf(other) + 1);
    expect(second.metadata.uid).not.toBe(first.metadata.uid);
  });

  it('generates a name of at most 63 characters', async () => {
    const short = await api.create(aSlice('', { metadata: { generateName: 'web-' } }));
    const long = await api.create(aSlice('', { metadata: { generateName: `${'x'.repeat(63)}-` } }));
    expect(short.metadata).toMatchObject({ generateName: 'web-', name: expect.stringMatching(/^web-[b-z2-9]{5}$/) });
    expect(long.metadata.name).toMatch(/^x{58}[b-z2-9]{5}$/);
  });

  it('words its refusals as Status objects', async () => {
    const failure = { kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Failure' };
    const details = { name: 'a', group: 'discovery.k8s.io', kind: 'endpointslices' };
    const named = 'endpointslices.discovery.k8s.io "a"';
    expect(await api.get(aSlice('a'))).toEqual({
      status: 404,
      body: { ...failure, code: 404, reason: 'NotFound', message: `${named} not found`, details },
    });
    const stale = await api.create(aSlice('a'));
    expect(await api.post(aSlice('a'))).toEqual({
      status: 409,
      body: { ...failure, code: 409, reason: 'AlreadyExists', message: `${named} already exists`, details },
    });
    await ok(api.put({ ...stale, endpoints: [A] }));
    const message = `Operation cannot be fulfilled on ${named}: the object has been modified; please apply your changes to the latest version and try again`;
    expect(await api.put({ ...stale, endpoints: [B] })).toEqual({
      status: 409,
      body: { ...failure, code: 409, reason: 'Conflict', message, details },
    });
    expect((await api.put(aSlice('a', { addressType: 'IPv6' }))).body).toEqual({
      ...failure,
      code: 422,
      reason: 'Invalid',
      message: 'EndpointSlice.discovery.k8s.io "a" is invalid: addressType: Invalid value: "IPv6": field is immutable',
      details: {
        ...details,
        kind: 'EndpointSlice',
        causes: [
          { reason: 'FieldValueInvalid', field: 'addressType', message: 'Invalid value: "IPv6": field is immutable' },
        ],
      },
    });
  });

  it('takes a PUT without a version as unconditional, and one with another UID as a conflict', async () => {
    const old = await api.create(aSlice('a'));
    expect((await ok(api.put(aSlice('a', { endpoints: [A] })))).metadata.uid).toBe(old.metadata.uid);
    await ok(api.delete(old));
    expect((await api.put(aSlice('a'))).status).toBe(404);
    expect((await api.put(old)).status).toBe(404);
    await api.create(aSlice('a'));
    expect((await api.put(withMetadata(old, { resourceVersion: undefined }))).status).toBe(409);
  });

  it('creates Endpoints on a PUT to a missing name, unless it names a UID', async () => {
    const { status, body } = await api.put(anEndpoints('a'));
    expect(status).toBe(201);
    await ok(api.delete(body));
    expect((await api.put(body)).status).toBe(409);
    expect((await api.put(withMetadata(body, { uid: undefined }))).status).toBe(201);
  });

  it('refuses to create an object that carries a version', async () => {
    expect((await api.post(withMetadata(aSlice('a'), { resourceVersion: '5' }))).status).toBe(500);
  });

  it.each([
    ['EndpointSlice', aSlice('a', { endpoints: [], ports: [{ port: 80 }] })],
    [
      'Endpoints',
      anEndpoints('a', { subsets: [{ addresses: [{ ip: '10.0.0.1' }], notReadyAddresses: [], ports: [] }] }),
    ],
    ['Service', aService('a', { type: 'NodePort' })],
  ])('keeps the version when a write to %s changes nothing', async (_, object) => {
    const created = await api.create(object);
    const again = await ok(api.put(withMetadata(object, { labels: {}, annotations: {}, finalizers: [] })));
    expect(versionOf(again)).toBe(versionOf(created));
    expect(versionOf(await ok(api.patch(object, {})))).toBe(versionOf(created));
  });

  it("raises a slice's generation for endpoints, their order, ports and labels, and for nothing else", async () => {
    const slice = await api.create(aSlice('a'));
    const generations = [];
    for (const patch of [
      { endpoints: [A, B] },
      { endpoints: [B, A] },
      { ports: [{ port: 80 }] },
      { metadata: { labels: { a: 'b' } } },
      { metadata: { annotations: { a: 'b' } } },
      { metadata: { ownerReferences: [{ apiVersion: 'example.com/v1', kind: 'Unknown', name: 'a', uid: 'a' }] } },
      { metadata: { generation: 99 } },
    ]) {
      generations.push((await ok(api.patch(slice, patch))).metadata.generation);
    }
    expect(generations).toEqual([2, 3, 4, 5, 5, 5, 5]);
  });

  it('gives Services, Endpoints and Nodes no generation, and a Pod one that follows its spec', async () => {
    for (const object of [aService('a'), anEndpoints('a'), aNode(api.namespace)]) {
      expect((await api.create(object)).metadata.generation).toBeUndefined();
    }
    const pod = await api.create(aPod('a'));
    const labelled = await ok(api.patch(pod, { metadata: { labels: { a: 'b' } } }));
    const [container] = labelled.spec.containers;
    const upgraded = await ok(api.put(withSpec(labelled, { containers: [{ ...container, image: 'next' }] })));
    expect([pod, labelled, upgraded].map(({ metadata }) => metadata.generation)).toEqual([1, 1, 2]);
  });

  it('merges maps, replaces lists and removes nulls in a merge patch', async () => {
    const slice = await api.create(
      aSlice('a', { metadata: { name: 'a', labels: { a: '1', b: '2' } }, endpoints: [A] }),
    );
    const patched = await ok(api.patch(slice, { metadata: { labels: { a: null, constructor: '3' } }, endpoints: [B] }));
    expect(Object.entries(patched.metadata.labels)).toEqual([
      ['b', '2'],
      ['constructor', '3'],
    ]);
    expect(patched.endpoints).toEqual([{ ...B, conditions: {} }]);
  });

  it('holds a merge patch to the version and UID that it names', async () => {
    const slice = await api.create(aSlice('a'));
    const { resourceVersion } = slice.metadata;
    await ok(api.patch(slice, { metadata: { resourceVersion }, endpoints: [A] }));
    expect((await api.patch(slice, { metadata: { resourceVersion }, endpoints: [B] })).status).toBe(409);
    expect(causesOf(await api.patch(slice, { metadata: { uid: 'other' } }))).toBe('Invalid metadata.uid');
    expect((await api.patch(aSlice('missing'), {})).status).toBe(404);
  });

  it('writes the status through its subresource alone, and the spec never through it', async () => {
    const pod = await api.create(aPod('a'));
    expect(pod.status.phase).toBe('Pending');
    expect(pod.status.podIPs).toBeUndefined();
    const both = { status: { phase: 'Running' }, spec: { activeDeadlineSeconds: 5 } };
    const viaStatus = await ok(api.patch(pod, { ...both, metadata: { labels: { a: 'b' } } }, '/status'));
    expect([viaStatus.status.phase, viaStatus.spec.activeDeadlineSeconds]).toEqual(['Running', undefined]);
    expect(viaStatus.metadata.labels.a).toBe('b');
    const viaMain = await ok(api.patch(pod, { ...both, status: { phase: 'Failed' } }));
    expect([viaMain.status.phase, viaMain.spec.activeDeadlineSeconds]).toEqual(['Running', 5]);
    expect((await ok(api.put({ ...viaMain, status: { phase: 'Failed' } }, '/status'))).status.phase).toBe('Failed');
    expect((await api.patch(await api.create(aSlice('a')), {}, '/status')).status).toBe(404);
  });

  it('answers a write with metadata alone when asked to, and a refusal in full', async () => {
    const accept = 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1';
    expect((await api.post(aSlice('a', { endpoints: [A] }), { accept })).body).toEqual({
      kind: 'PartialObjectMetadata',
      apiVersion: 'meta.k8s.io/v1',
      metadata: (await ok(api.get(aSlice('a')))).metadata,
    });
    expect((await api.post(aSlice('a'), { accept })).body).toMatchObject({ kind: 'Status', code: 409 });
  });

  it('refuses a request that is malformed or misdirected', async () => {
    const slices = api.path('EndpointSlice');
    const { body: slice } = await api.post(aSlice('a'));
    const replies = [
      await api.send('POST', slices, undefined, { body: '{"metadata":' }),
      await api.post(aSlice('b', { endpoints: 'many' })),
      await api.post(withMetadata(aSlice('b'), { labels: { a: 1 } })),
      await api.send('POST', slices, withMetadata(slice, { namespace: 'elsewhere' })),
      await api.send('PUT', `${slices}/b`, slice),
      await api.send('GET', '/api/v1/gadgets'),
      await api.send('PUT', slices, slice),
      await api.post(aSlice('b'), { contentType: 'text/plain' }),
    ];
    expect(replies.map(({ status }) => status)).toEqual([400, 400, 400, 400, 400, 404, 405, 415]);
  });
}
