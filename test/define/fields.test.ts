import { expect, test } from 'vitest';
import { children, defineActor, defineKind, fields, serviceKind } from '../../src/index.ts';
import { aService } from '../../src/testing.ts';
import { aWidget, partKind, start, widgetKind } from './rig.ts';

const setter = (kind = partKind, more = {}) =>
  defineActor({
    name: 'setter',
    subject: widgetKind,
    filter: ({ spec }) => !spec.off,
    owns: { parts: fields(kind) },
    desired: ({ subject }) => ({ parts: subject.spec.parts }),
    ...more,
  });
const SPEC = { replicas: 3, containers: [{ name: 'app', image: 'a:1' }] };
const aPart = (metadata = {}) => ({ ...aWidget('p', SPEC, metadata), kind: 'Part' });

function rig(type = setter(), target = aPart()) {
  const started = start(type);
  const { bed, cluster } = started;
  if (target) cluster.create(target);
  const wantAll = (name, parts) => (cluster.apply(aWidget(name, { parts })), bed.settle());
  return {
    ...started,
    wantAll,
    want: (name, spec) => wantAll(name, spec ? [{ metadata: { name: 'p' }, spec }] : []),
    part: () => cluster.get('Part', 'default', 'p'),
  };
}

test('fields are set, repaired, and put back as they were found', async () => {
  const { want, part, bed, cluster } = rig();
  const containers = [{ name: 'app', image: 'a:2', env: [{ name: 'A', value: '1' }] }, { name: 'proxy' }];
  await want('w', { replicas: 0, more: { a: 1 }, containers });
  cluster.patch('Part', 'default', 'p', { spec: { replicas: 9, more: { b: 2 } } });
  await bed.settle();
  expect(part().spec).toEqual({ replicas: 0, more: { a: 1, b: 2 }, containers });
  await bed.restart();
  expect(await bed.settle()).toEqual([]);
  await want('w', { replicas: 1 });
  expect(part().spec).toEqual({ ...SPEC, replicas: 1, more: { b: 2 } });
  await want('w');
  expect([part().spec, part().metadata.annotations]).toEqual([{ ...SPEC, more: { b: 2 } }, undefined]);
});

test.each([
  ['goes', (cluster) => cluster.delete('Widget', 'default', 'w')],
  ['fails the filter', (cluster) => cluster.patch('Widget', 'default', 'w', { spec: { off: true } })],
])('they are withdrawn when the subject %s, even while we are down', async (_, leave) => {
  const { want, part, bed, cluster, actor } = rig();
  for (const happen of [() => leave(cluster), () => bed.restart(() => leave(cluster))]) {
    await want('w', { replicas: 0 });
    await happen();
    await bed.settle();
    expect([part().spec, part().metadata.annotations, actor('w')]).toEqual([SPEC, undefined, undefined]);
  }
});

test('a type may have children of the same kind, but sets its fields in one entry', async () => {
  const owns = { own: children(partKind), parts: fields(partKind) };
  const desired = ({ subject }) => ({ own: [{ metadata: { name: 'child' } }], parts: subject.spec.parts });
  const { want, cluster } = rig(setter(partKind, { owns, desired }));
  await want('w', { replicas: 0 });
  expect(cluster.list('Part')).toMatchObject([{ metadata: { name: 'child' } }, { spec: { replicas: 0 } }]);
  expect(() => start(setter(partKind, { owns: { ...owns, again: fields(partKind) } }))).toThrow('make them one entry');
});

test('an object is never created, and gets the fields whenever it comes', async () => {
  const { want, part, bed, cluster } = rig(setter(), null);
  expect(await want('w', { replicas: 0 })).toEqual([]);
  const message = expect.stringContaining('Part default/p');
  expect(cluster.list('Event')).toMatchObject([{ type: 'Warning', reason: 'FieldsWaiting', message }]);
  for (const _ of [1, 2]) {
    cluster.create(aPart());
    await bed.settle();
    expect(part().spec.replicas).toBe(0);
    cluster.delete('Part', 'default', 'p');
    expect(await bed.settle()).toEqual([]);
  }
});

test('several actors share an object, and the last to leave a field puts it back', async () => {
  const { want, part, bed, cluster, reasons } = rig();
  const spec = (name) => ({ replicas: 0, containers: [{ name: 'app', env: [{ name }] }, { name: 'proxy' }] });
  for (const name of ['a', 'b'])
    cluster.create(aWidget(name, { parts: [{ metadata: { name: 'p' }, spec: spec(name) }] }));
  await bed.settle();
  expect(part().spec.containers[0].env).toHaveLength(2);
  await want('a');
  expect(part().spec).toMatchObject(spec('b'));
  await want('b');
  expect([part().spec, reasons()]).toEqual([SPEC, []]);
});

test('of two values for one field the first stays, until its actor wants it no more', async () => {
  const { want, part, cluster } = rig();
  await want('a', { replicas: 0 });
  await want('b', { replicas: 1, other: true });
  expect(part().spec).toMatchObject({ replicas: 0, other: true });
  expect(cluster.list('Event')).toMatchObject([
    { reason: 'FieldConflict', message: expect.stringMatching(/setter default\/a.*spec.replicas/) },
  ]);
  await want('a');
  expect(part().spec.replicas).toBe(1);
  await want('a', { replicas: 1 });
  await want('a', { replicas: 2 });
  await want('b', { replicas: 2 });
  expect(part().spec.replicas).toBe(2);
  await want('a');
  await want('b');
  expect(part().spec).toEqual(SPEC);
});

test("a Secret's earlier value is kept in no annotation", async () => {
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 's' }, data: { a: 'aHVudGVy' } };
  const { wantAll, cluster } = rig(setter(defineKind({ apiVersion: 'v1', kind: 'Secret', plural: 'secrets' })), secret);
  await wantAll('w', [{ metadata: { name: 's' }, stringData: { a: 'x' } }]);
  const stored = cluster.get('Secret', 'default', 's');
  expect([stored.data, JSON.stringify(stored).includes('aHVudGVy')]).toEqual([{ a: 'eA==' }, false]);
});

test('withdrawing from a Secret removes only the keys that actors have added', async () => {
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 's' }, stringData: { same: 'x', rotated: 'x' } };
  const { wantAll, cluster } = rig(setter(defineKind({ apiVersion: 'v1', kind: 'Secret', plural: 'secrets' })), secret);
  const setting = (value) => [{ metadata: { name: 's' }, stringData: { same: 'x', rotated: value, added: value } }];
  await wantAll('a', setting('y'));
  await wantAll('a', setting('z'));
  await wantAll('b', setting('z'));
  await wantAll('a', []);
  await wantAll('b', []);
  const { data, metadata } = cluster.get('Secret', 'default', 's');
  expect([data, metadata.annotations]).toEqual([{ same: btoa('x'), rotated: btoa('z') }, undefined]);
});

test('with no room for the note, the fields are set all the same, with a warning', async () => {
  const { want, part, reasons } = rig(setter(), aPart({ annotations: { big: 'x'.repeat(256 * 1024 - 9) } }));
  await want('w', { replicas: 0 });
  expect([part().spec.replicas, reasons()]).toEqual([0, ['FieldsNotNoted']]);
});

test('a small view takes labels and annotations, and nothing else', async () => {
  const { wantAll, cluster } = rig(setter(serviceKind), aService('web'));
  await wantAll('w', [{ metadata: { name: 'web', labels: { a: 'b' } } }]);
  expect(cluster.get('Service', 'default', 'web').metadata.labels).toEqual({ a: 'b' });
  await wantAll('w', []);
  expect(cluster.get('Service', 'default', 'web').metadata.labels ?? {}).toEqual({});
  await expect(wantAll('w', [{ metadata: { name: 'web' }, spec: {} }])).rejects.toThrow('must read the whole Service');
});

test("a note that makes no sense, or is copied to another namespace, is nobody's", async () => {
  const { want, part, bed, cluster } = rig();
  await want('w', { replicas: 0 });
  const { annotations } = part().metadata;
  cluster.create(aPart({ namespace: 'other', annotations }));
  cluster.create(aPart({ name: 'q', annotations: { [Object.keys(annotations)[0]]: '{"claim":{"items":[1]}}' } }));
  expect(await bed.settle()).toEqual([]);
});
