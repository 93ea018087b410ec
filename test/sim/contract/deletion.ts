import { expect, it } from 'vitest';
import { anEndpoints, aPod, aService } from '../../../src/sim/builders.ts';
import type { Json } from '../../cluster/harness/api.ts';
import { eventually } from '../../cluster/harness/eventually.ts';
import { type Client, causesOf, ok } from './client.ts';
import { aConfigMap, aSlice, HOLD, referenceTo, versionOf, withMetadata } from './objects.ts';

const RELEASE = { metadata: { finalizers: null } };

export function deletionContract(api: Client) {
  const dependent = (name: string, owners: Json[], metadata: Json = {}) =>
    api.create(withMetadata(aSlice(name), { ownerReferences: owners.map(referenceTo), ...metadata }));
  const metadataOf = async (object: Json) => (await ok(api.get(object))).metadata;

  it('answers with a Status for a slice, with the object for a Service, and then with 404', async () => {
    const slice = await api.create(aSlice('a'));
    const details = { name: 'a', group: 'discovery.k8s.io', kind: 'endpointslices', uid: slice.metadata.uid };
    expect(await api.delete(slice)).toEqual({
      status: 200,
      body: { kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Success', details },
    });
    expect((await api.delete(slice)).status).toBe(404);
    expect((await api.delete(await api.create(aService('a')))).body.kind).toBe('Service');
  });

  it('deletes only what meets the preconditions', async () => {
    const slice = await api.create(aSlice('a'));
    const { uid, resourceVersion } = slice.metadata;
    const attempt = async (preconditions: object) => (await api.delete(slice, { preconditions })).status;
    expect(await attempt({ uid: 'other' })).toBe(409);
    expect(await attempt({ uid, resourceVersion: '1' })).toBe(409);
    expect(await attempt({ uid, resourceVersion })).toBe(200);
  });

  it('keeps an object until its last finalizer goes, and takes no new one meanwhile', async () => {
    const slice = await api.create(withMetadata(aSlice('a'), { finalizers: [HOLD] }));
    const held = await ok(api.delete(slice));
    expect(held.metadata).toMatchObject({
      generation: 2,
      deletionTimestamp: expect.any(String),
      deletionGracePeriodSeconds: 0,
    });
    expect(versionOf(await ok(api.delete(slice)))).toBe(versionOf(held));
    const more = { metadata: { finalizers: [HOLD, 'example.com/more'] } };
    expect(causesOf(await api.patch(slice, more))).toBe('Forbidden metadata.finalizers');
    const rewritten = await ok(api.put(withMetadata(aSlice('a', { ports: [{}] }), { finalizers: [HOLD] })));
    expect(rewritten.metadata.deletionTimestamp).toBe(held.metadata.deletionTimestamp);

    const watch = await api.watch('EndpointSlice', { resourceVersion: rewritten.metadata.resourceVersion });
    expect(versionOf(await ok(api.patch(slice, RELEASE)))).toBe(versionOf(rewritten));
    expect((await api.get(slice)).status).toBe(404);
    expect(await watch.first(1)).toEqual(['DELETED a']);
    expect(watch.events[0].object.metadata.finalizers).toEqual([HOLD]);
  });

  it('lets a scheduled Pod terminate, for a period that can only shrink', async () => {
    const pod = await api.create(aPod('a'));
    const remove = async (gracePeriodSeconds?: number) => (await ok(api.delete(pod, { gracePeriodSeconds }))).metadata;
    const first = await remove();
    expect(first).toMatchObject({ deletionGracePeriodSeconds: 30, generation: 2 });
    expect(Date.parse(first.deletionTimestamp) - Date.parse(first.creationTimestamp)).toBeGreaterThanOrEqual(30_000);
    expect(await remove(60)).toEqual(first);
    expect(Date.parse(first.deletionTimestamp) - Date.parse((await remove(29)).deletionTimestamp)).toBe(1000);
    await ok(api.patch(pod, { metadata: { labels: { still: 'here' } } }));
    await ok(api.delete(pod, { gracePeriodSeconds: 0 }));
    expect((await api.get(pod)).status).toBe(404);
  });

  it('removes an unscheduled or finished Pod at once, after showing it as terminating', async () => {
    const unscheduled = await api.create(aPod('a', { node: null }));
    const finished = await ok(api.patch(await api.create(aPod('b')), { status: { phase: 'Failed' } }, '/status'));
    const watch = await api.watch('Pod', { resourceVersion: finished.metadata.resourceVersion });
    await ok(api.delete(unscheduled));
    await ok(api.delete(finished));
    expect(await watch.first(4)).toEqual(['MODIFIED a', 'DELETED a', 'MODIFIED b', 'DELETED b']);
  });

  it('removes the Endpoints of the same name when a Service goes, and no sooner', async () => {
    const service = await api.create(withMetadata(aService('a', { selector: null }), { finalizers: [HOLD] }));
    const [same, other] = [await api.create(anEndpoints('a')), await api.create(anEndpoints('b'))];
    await ok(api.delete(service));
    expect((await api.get(same)).status).toBe(200);
    await ok(api.patch(service, RELEASE));
    expect([(await api.get(same)).status, (await api.get(other)).status]).toEqual([404, 200]);
  });

  it('refuses creations in a terminating namespace, and nothing else', async () => {
    const slice = await api.create(aSlice('a'));
    const namespace = await ok(api.delete({ kind: 'Namespace', metadata: { name: api.namespace } }));
    expect(namespace.status.phase).toBe('Terminating');
    const refusal = await eventually(async () => {
      const reply = await api.post(aSlice('', { metadata: { generateName: 'b-' } }));
      return reply.status !== 201 && reply;
    });
    const message = `namespace ${api.namespace} is being terminated`;
    expect(refusal).toMatchObject({
      status: 403,
      body: {
        reason: 'Forbidden',
        details: { causes: [{ reason: 'NamespaceTerminating', message, field: 'metadata.namespace' }] },
      },
    });
    expect((await api.put(anEndpoints('a'))).status).toBe(403);
    expect([(await api.patch(slice, { ports: [{}] })).status, (await api.delete(slice)).status]).toEqual([200, 200]);
  });

  it('collects the dependents of a deleted owner, and theirs', async () => {
    const owner = await api.create(aService('a'));
    const child = await dependent('child', [owner]);
    const grandchild = await dependent('grandchild', [child]);
    await ok(api.delete(owner));
    await api.gone(grandchild);
    expect((await api.get(child)).status).toBe(404);
  });

  it('collects by UID, not by name', async () => {
    const former = await api.create(aService('a'));
    await ok(api.delete(former));
    const kept = await dependent('kept', [await api.create(aService('a'))]);
    await api.gone(await dependent('stray', [former]));
    expect((await api.get(kept)).status).toBe(200);
  });

  it('drops the dead reference from a dependent that has another owner', async () => {
    const [dead, alive] = [await api.create(aService('a')), await api.create(aConfigMap('b'))];
    const child = await dependent('child', [dead, alive]);
    await ok(api.delete(dead));
    await eventually(async () => expect((await metadataOf(child)).ownerReferences).toEqual([referenceTo(alive)]));
  });

  /** The real collector knows a dependent only once its own watch has shown it. A later stray proves that it has. */
  const collectorCatchesUp = async () =>
    api.gone(
      await dependent('stray', [{ apiVersion: 'v1', kind: 'Service', metadata: { name: 'no', uid: api.namespace } }]),
    );

  it('frees the dependents of an owner deleted with Orphan', async () => {
    const owner = await api.create(aService('a'));
    const child = await dependent('child', [owner]);
    await collectorCatchesUp();
    expect((await ok(api.delete(owner, { propagationPolicy: 'Orphan' }))).metadata.finalizers).toEqual(['orphan']);
    await api.gone(owner);
    expect(await metadataOf(child)).not.toHaveProperty('ownerReferences');
  });

  it('keeps an owner deleted with Foreground until its blocking dependents are gone', async () => {
    const owner = await api.create(aService('a'));
    const child = await dependent('child', [owner], { finalizers: [HOLD] });
    await collectorCatchesUp();
    await ok(api.delete(owner, { propagationPolicy: 'Foreground' }));
    await eventually(async () => expect(await metadataOf(child)).toHaveProperty('deletionTimestamp'));
    expect((await metadataOf(owner)).finalizers).toEqual(['foregroundDeletion']);
    await ok(api.patch(child, RELEASE));
    await api.gone(owner);
  });
}
