import { expect, it } from 'vitest';
import { eventually } from '../../cluster/harness/eventually.ts';
import { type Client, causesOf, ok } from './client.ts';
import { aConfigMap, namesOf, referenceTo, withMetadata, withSpec } from './objects.ts';

const WIDGETS = { apiVersion: 'contract.kube-troupe.dev/v1', kind: 'Widget', plural: 'widgets', namespaced: true };

export function kindsContract(api: Client) {
  it("keeps an Event in its object's namespace, and finds it by that object", async () => {
    const involvedObject = { kind: 'Service', namespace: api.namespace, name: 'web' };
    const event = { kind: 'Event', metadata: { name: 'web.1' }, involvedObject, reason: 'Tested', count: 1 };
    await api.create(event);
    expect((await ok(api.patch(event, { count: 2 }))).count).toBe(2);
    const about = async (name: string) =>
      namesOf(await ok(api.list('Event', { fieldSelector: `involvedObject.name=${name}` })));
    expect([await about('web'), await about('db')]).toEqual([['web.1'], []]);
    for (const namespace of ['elsewhere', '']) {
      const misplaced = { ...event, metadata: { name: 'web.2' }, involvedObject: { ...involvedObject, namespace } };
      expect(causesOf(await api.post(misplaced))).toBe('Invalid involvedObject.namespace');
    }
  });

  it('takes a Lease update only with its version, and times only with six fractional digits', async () => {
    const spec = { holderIdentity: 'a', leaseDurationSeconds: 15, renewTime: '2025-01-01T00:00:00.123456Z' };
    const lease = await api.create({ kind: 'Lease', metadata: { name: 'a' }, spec });
    expect(lease.spec).toEqual(spec);
    expect(causesOf(await api.put(withMetadata(lease, { resourceVersion: undefined })))).toBe(
      'Invalid metadata.resourceVersion',
    );
    expect(causesOf(await api.put(withSpec(lease, { leaseDurationSeconds: 0 })))).toBe(
      'Invalid spec.leaseDurationSeconds',
    );
    expect((await api.put(withSpec(lease, { renewTime: '2025-01-01T00:00:00.123Z' }))).status).toBe(400);
    expect((await api.put(withSpec(lease, { holderIdentity: 'b' }))).status).toBe(200);
    expect((await api.put(withSpec(lease, { holderIdentity: 'c' }))).status).toBe(409);
  });

  it("encodes a Secret's stringData into its data", async () => {
    const secret = await api.create({
      kind: 'Secret',
      metadata: { name: 'a' },
      data: { a: 'YQ==' },
      stringData: { b: 'b' },
    });
    expect([secret.type, secret.data, secret.stringData]).toEqual(['Opaque', { a: 'YQ==', b: 'Yg==' }, undefined]);
  });

  it.each(['ConfigMap', 'Secret'])('refuses an unknown field of a %s if asked to be strict', async (kind) => {
    const object = { kind, apiVersion: 'v1', metadata: { name: 'a' }, immutable: false };
    const strictly = (method, name, body) => api.send(method, `${api.path(kind, name)}?fieldValidation=Strict`, body);
    const replies = [
      await strictly('POST', '', { ...object, dta: { a: '' } }),
      await strictly('POST', '', object),
      await strictly('PATCH', 'a', { dta: { a: '' } }),
      await strictly('PATCH', 'a', { dta: null }),
    ];
    expect(replies.map(causesOf)).toEqual([400, 201, 'Invalid patch', 200]);
    for (const { body } of [replies[0], replies[2]]) expect(body.message).toContain('unknown field "dta"');
  });

  it('orphans the dependents of a ReplicationController unless the deletion names a policy', async () => {
    const kind = 'ReplicationController';
    await api.subject().register({ apiVersion: 'v1', kind, plural: 'replicationcontrollers', namespaced: true });
    const template = { metadata: { labels: { a: 'b' } }, spec: { containers: [{ name: 'a', image: 'a' }] } };
    const family = async (name: string) => {
      const owner = await api.create({ kind, metadata: { name }, spec: { template } });
      return [owner, await api.create(aConfigMap(name, { ownerReferences: [referenceTo(owner)] }))];
    };
    const [[first, kept], [second, collected]] = [await family('a'), await family('b')];
    expect((await ok(api.delete(first, {}))).metadata.finalizers).toEqual(['orphan']);
    await ok(api.delete(second, { propagationPolicy: 'Background' }));
    await api.gone(collected);
    expect((await api.get(kept)).status).toBe(200);
  });

  it('labels a Namespace with its name', async () => {
    expect(await ok(api.get({ kind: 'Namespace', metadata: { name: api.namespace } }))).toMatchObject({
      metadata: { labels: { 'kubernetes.io/metadata.name': api.namespace } },
      status: { phase: 'Active' },
    });
  });

  it('serves a custom kind once it is registered, with a generation that follows its spec', async () => {
    expect((await api.list('Widget')).status).toBe(404);
    await api.subject().register(WIDGETS);
    const widget = await eventually(() =>
      api.create({ kind: 'Widget', metadata: { name: 'a' }, spec: { n: 1 }, status: { n: 1 } }),
    );
    expect(widget).not.toHaveProperty('status');
    const steps = [
      await ok(api.patch(widget, { status: { n: 2 }, spec: { n: 9 }, metadata: { labels: { a: '1' } } }, '/status')),
      await ok(api.patch(widget, { metadata: { labels: { a: '2' } } })),
      await ok(api.patch(widget, { spec: { n: 3 }, status: { n: 9 } })),
    ];
    expect(
      steps.map(({ metadata, spec, status }) => [metadata.generation, metadata.labels?.a, spec.n, status.n]),
    ).toEqual([
      [1, undefined, 1, 2],
      [1, '2', 1, 2],
      [2, '2', 3, 2],
    ]);
    expect(causesOf(await api.put(withMetadata(widget, { resourceVersion: undefined })))).toBe(
      'Invalid metadata.resourceVersion',
    );
    expect(await ok(api.list('Widget'))).toMatchObject({ kind: 'WidgetList', items: [{ kind: 'Widget' }] });
  });
}
