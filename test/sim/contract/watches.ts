import { expect, it } from 'vitest';
import { eventually } from '../../cluster/harness/eventually.ts';
import { type Client, ok } from './client.ts';
import { aConfigMap, versionOf } from './objects.ts';

export function watchContract(api: Client) {
  const now = async (kind = 'ConfigMap'): Promise<string> => (await ok(api.list(kind))).metadata.resourceVersion;

  it('replays the changes after a version, then follows, each under a later version', async () => {
    const { resourceVersion } = (await api.create(aConfigMap('earlier'))).metadata;
    const created = await api.create(aConfigMap('a'));
    const watch = await api.watch('ConfigMap', { resourceVersion });
    const changed = await ok(api.patch(created, { data: { a: 'b' } }));
    await ok(api.put(changed));
    await ok(api.delete(changed));
    expect(await watch.first(3)).toEqual(['ADDED a', 'MODIFIED a', 'DELETED a']);
    const [added, modified, deleted] = watch.events.map((event) => event.object);
    expect([added, modified]).toEqual([created, changed]);
    expect(deleted.data).toEqual({ a: 'b' });
    expect(versionOf(deleted)).toBeGreaterThan(versionOf(changed));
  });

  it('starts with what exists when given no version', async () => {
    await ok(api.patch(await api.create(aConfigMap('a')), { data: { a: 'b' } }));
    const watch = await api.watch('ConfigMap', {});
    await watch.first(1);
    await api.create(aConfigMap('b'));
    expect(await watch.first(2)).toEqual(['ADDED a', 'ADDED b']);
  });

  it('shows nothing of other namespaces', async () => {
    const watch = await api.watch('ConfigMap', { resourceVersion: await now() });
    await ok(api.send('POST', api.path('ConfigMap', '', 'default'), aConfigMap(api.namespace)));
    await api.create(aConfigMap('a'));
    expect(await watch.first(1)).toEqual(['ADDED a']);
  });

  it('adds an object that enters the selection, and deletes one that leaves it', async () => {
    const watch = await api.watch('ConfigMap', { resourceVersion: await now(), labelSelector: 'app=web' });
    const object = await api.create(aConfigMap('a'));
    await ok(api.patch(object, { metadata: { labels: { app: 'web' } } }));
    const left = await ok(api.patch(object, { metadata: { labels: { app: 'db' } } }));
    expect(await watch.first(2)).toEqual(['ADDED a', 'DELETED a']);
    expect(watch.events[1].object.metadata).toMatchObject({
      labels: { app: 'web' },
      resourceVersion: left.metadata.resourceVersion,
    });
  });

  it('ends cleanly at its time-out, without bookmarks unless asked', async () => {
    const watch = await api.watch('ConfigMap', { resourceVersion: await now(), timeoutSeconds: '1' });
    expect([await watch.ended, watch.events]).toEqual(['ended', []]);
  });

  it('moves a quiet watch forward with a bookmark before its time-out', async () => {
    // The real server's bookmark is best effort.
    const bookmark = await eventually(async () => {
      const query = { labelSelector: 'app', allowWatchBookmarks: 'true', timeoutSeconds: '4' };
      const watch = await api.watch('ConfigMap', { ...query, resourceVersion: await now() });
      const unseen = await api.create({ kind: 'ConfigMap', metadata: { generateName: 'unseen-' } });
      await watch.ended;
      const last = watch.events.at(-1);
      return last !== undefined && versionOf(last.object) >= versionOf(unseen) && last;
    });
    expect(bookmark).toMatchObject({ type: 'BOOKMARK', object: { kind: 'ConfigMap', apiVersion: 'v1' } });
  });

  it('answers an expired version with 200 and one ERROR event, and serves a fresh list and watch', async () => {
    const resourceVersion = await now('Secret');
    await api.create({ kind: 'Secret', metadata: { name: 'a' } });
    await api.subject().compact();
    const expired = await api.watch('Secret', { resourceVersion });
    expect([expired.status, await expired.ended]).toEqual([200, 'ended']);
    expect(expired.events).toMatchObject([{ type: 'ERROR', object: { kind: 'Status', code: 410, reason: 'Expired' } }]);

    const fresh = await api.watch('Secret', { resourceVersion: await now('Secret') });
    await api.create({ kind: 'Secret', metadata: { name: 'b' } });
    expect(await fresh.first(1)).toEqual(['ADDED b']);
  });

  it('refuses a bad selector before it streams', async () => {
    expect((await api.list('ConfigMap', { watch: 'true', labelSelector: 'a b' })).status).toBe(400);
  });

  it('rejects the read of a watch that is aborted', async () => {
    const watch = await api.watch('ConfigMap', {});
    api.stopWatches();
    expect(await watch.ended).toBe('cut');
  });
}
