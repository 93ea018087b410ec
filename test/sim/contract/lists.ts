import { expect, it } from 'vitest';
import { aPod } from '../../../src/sim/builders.ts';
import type { Json } from '../../cluster/harness/api.ts';
import { type Client, ok } from './client.ts';
import { aConfigMap, namesOf, versionOf } from './objects.ts';

const LABELS = { a: { app: 'web', rank: '1' }, b: { app: 'db', rank: '10' }, c: { app: '', in: 'notin' }, d: {} };

/** A selector, and the names that it picks from `LABELS` or else the status. */
const SELECTORS: [string, string | number][] = [
  [' ', 'abcd'],
  ['app=web', 'a'],
  ['app == web', 'a'],
  ['app!=web', 'bcd'],
  ['app=', 'c'],
  ['app', 'abc'],
  ['! app', 'd'],
  ['app in (web, db)', 'ab'],
  ['app in ()', 'c'],
  ['app in (web,)', 'ac'],
  ['app notin (web,db)', 'cd'],
  ['rank>1', 'b'],
  ['rank<10', 'a'],
  ['app>1', ''],
  ['app,rank!=1', 'bc'],
  ['app=,in in (notin)', 'c'],
  ['constructor', ''],
  ['!constructor', 'abcd'],
  ...['app=web,', ',app', 'app web', '!app=web', 'app in web', 'app in (web', 'app=a=b', 'app=a b'].map(refused),
  ...['rank>x', 'rank>', 'rank>-1', 'a/b/c', 'app=-', '=web', `app=${'x'.repeat(64)}`].map(refused),
];

function refused(selector: string): [string, number] {
  return [selector, 400];
}

export function listContract(api: Client) {
  const createAll = async (kind: string, names: string) => {
    for (const name of names.split(' ')) await api.create({ kind, metadata: { name } });
  };

  it('lists in name order, at a version no older than any item, without repeating the kind', async () => {
    expect((await ok(api.list('ConfigMap'))).items).toEqual([]);
    await createAll('ConfigMap', 'b a-1 a');
    const list = await ok(api.list('ConfigMap'));
    expect(list).toMatchObject({ kind: 'ConfigMapList', apiVersion: 'v1' });
    expect(namesOf(list)).toEqual(['a', 'a-1', 'b']);
    expect(Object.keys(list.items[0])).toEqual(['metadata']);
    expect(versionOf(list)).toBeGreaterThanOrEqual(versionOf(list.items[0]));
  });

  it('lists one namespace, or all', async () => {
    const metadata = { name: api.namespace };
    await api.create(aConfigMap(metadata.name));
    await api.enterNewNamespace();
    await api.create(aConfigMap(metadata.name));
    const everywhere = await ok(api.send('GET', `/api/v1/configmaps?fieldSelector=metadata.name%3D${metadata.name}`));
    expect(everywhere.items.map((item: Json) => item.metadata.namespace)).toEqual([metadata.name, api.namespace]);
    expect((await ok(api.list('ConfigMap'))).items).toHaveLength(1);
  });

  it('reads the whole grammar of label selectors, and no more', async () => {
    for (const [name, labels] of Object.entries(LABELS)) await api.create(aConfigMap(name, { labels }));
    const results = [];
    for (const [labelSelector] of SELECTORS) {
      const { status, body } = await api.list('ConfigMap', { labelSelector });
      results.push([labelSelector, status === 200 ? namesOf(body).join('') : status]);
    }
    expect(results).toEqual(SELECTORS);
  });

  it('selects by the fields that a kind offers', async () => {
    await api.create(aPod('a', { node: 'n1' }));
    await api.create(aPod('b', { node: null }));
    const select = async (fieldSelector: string) => namesOf(await ok(api.list('Pod', { fieldSelector }))).join('');
    expect(await select('spec.nodeName=n1')).toBe('a');
    expect(await select('spec.nodeName=')).toBe('b');
    expect(await select('status.phase==Pending,metadata.name!=a')).toBe('b');
    expect((await api.list('Pod', { fieldSelector: 'spec.hostname=a' })).status).toBe(400);
    expect((await api.list('Pod', { fieldSelector: 'spec.nodeName' })).status).toBe(400);
  });

  it('pages through the objects as they were at the first page', async () => {
    await createAll('ConfigMap', 'a b c d e');
    const first = await ok(api.list('ConfigMap', { limit: '2' }));
    expect(namesOf(first)).toEqual(['a', 'b']);
    await ok(api.delete(aConfigMap('a')));
    await ok(api.delete(aConfigMap('c')));
    await ok(api.patch(aConfigMap('d'), { data: { late: 'yes' } }));
    await api.create(aConfigMap('bb'));
    expect(namesOf(await ok(api.list('ConfigMap', { limit: '2' })))).toEqual(['b', 'bb']);

    const second = await ok(api.list('ConfigMap', { limit: '2', continue: first.metadata.continue }));
    const third = await ok(api.list('ConfigMap', { limit: '2', continue: second.metadata.continue }));
    expect([namesOf(second), second.items[1].data, namesOf(third)]).toEqual([['c', 'd'], undefined, ['e']]);
    expect(third.metadata).toEqual({ resourceVersion: first.metadata.resourceVersion });
  });

  it('refuses a continue token that is corrupt or has expired', async () => {
    await createAll('Secret', 'a b');
    const { metadata } = await ok(api.list('Secret', { limit: '1' }));
    expect((await api.list('Secret', { limit: '1', continue: 'nonsense' })).status).toBe(400);
    await api.subject().compact();
    const reply = await api.list('Secret', { limit: '1', continue: metadata.continue });
    expect(reply).toMatchObject({ status: 410, body: { reason: 'Expired' } });
  });

  it('ignores the limit at version 0', async () => {
    await createAll('ConfigMap', 'a b c');
    await expect
      .poll(async () => namesOf(await ok(api.list('ConfigMap', { limit: '1', resourceVersion: '0' }))), {
        timeout: 60_000,
      })
      .toEqual(['a', 'b', 'c']);
  });

  it('lists metadata alone when asked to', async () => {
    const { metadata } = await api.create({ ...aConfigMap('a'), data: { a: 'b' } });
    const accept = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';
    const list = await ok(api.send('GET', api.path('ConfigMap'), undefined, { accept }));
    expect(list.kind).toBe('PartialObjectMetadataList');
    expect(list.items).toEqual([{ kind: 'PartialObjectMetadata', apiVersion: 'meta.k8s.io/v1', metadata }]);
  });
}
