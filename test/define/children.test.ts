import { expect, test } from 'vitest';
import { children, defineActor, defineKind, podKind, serviceKind } from '../../src/index.ts';
import { aWidget, partKind, plantKind, start, widgetKind } from './rig.ts';

const maker = (kind = partKind, options = {}) =>
  defineActor({
    name: 'maker',
    subject: widgetKind,
    filter: ({ spec }) => !spec.off,
    owns: { parts: children(kind, options) },
    desired: ({ subject }) => ({ parts: subject.spec.parts }),
  });
const withPart = (spec, metadata = {}) => aWidget('w', { parts: [{ metadata: { name: 'p', ...metadata }, spec }] });

test('a child is owned by its subject, repaired, and left alone after a restart', async () => {
  const { bed, cluster } = start(maker());
  const { uid } = cluster.create(withPart({ size: 1 })).metadata;
  await bed.settle();
  expect(cluster.get('Part', 'default', 'p').metadata.ownerReferences).toMatchObject([{ uid, controller: true }]);
  cluster.patch('Part', 'default', 'p', { spec: { size: 2 } });
  await bed.settle();
  expect(cluster.get('Part', 'default', 'p').spec).toEqual({ size: 1 });
  cluster.delete('Part', 'default', 'p');
  expect(await bed.settle()).toEqual([{ verb: 'create', kind: 'Part', name: 'p' }]);
  await bed.restart();
  expect(await bed.settle()).toEqual([]);
});

test("a field that is desired no more goes, even across a restart, and another party's stay", async () => {
  const { bed, cluster } = start(maker());
  cluster.create(withPart({ a: 1, b: 2, map: { x: 1 }, list: [{ k: 1, v: 2 }] }, { labels: { ours: 'x' } }));
  await bed.settle();
  const theirs = { metadata: { labels: { theirs: 'y' } }, spec: { c: 3, map: { y: 2 } } };
  cluster.patch('Part', 'default', 'p', theirs);
  expect(await bed.settle()).toEqual([]);
  await bed.restart(() => cluster.apply(withPart({ a: 1, list: [{ k: 1 }] })));
  expect(await bed.settle()).toHaveLength(1);
  const { spec, metadata } = cluster.get('Part', 'default', 'p');
  expect(spec).toEqual({ a: 1, c: 3, map: { y: 2 }, list: [{ k: 1 }] });
  expect(metadata.labels).toEqual({ theirs: 'y', 'kube-troupe.dev/actor-type': 'maker' });
});

test("the server's defaults cause no write", async () => {
  const { bed, cluster } = start(maker(serviceKind));
  cluster.create(withPart({ ports: [{ port: 80 }] }));
  await bed.settle();
  expect(cluster.get('Service', 'default', 'p').spec.ports).toMatchObject([{ protocol: 'TCP', targetPort: 80 }]);
  await bed.restart();
  expect(await bed.settle()).toEqual([]);
});

test('a value that the cache never shows is sent once more, and then no longer', async () => {
  const { bed, cluster } = start(maker(serviceKind));
  cluster.create(withPart({ ports: [{ port: 80 }], sessionAffinity: 'None' }));
  await bed.settle();
  const counts = [];
  for (const round of ['1', '2', '3']) {
    cluster.patch('Widget', 'default', 'w', { metadata: { labels: { round } } });
    counts.push((await bed.settle()).length);
  }
  expect(counts).toEqual([1, 0, 0]);
});

test('"recreate" deletes a child before it makes the new one', async () => {
  const { bed, cluster } = start(maker(partKind, { recreate: (live, child) => live.spec.size !== child.spec.size }));
  cluster.create(withPart({ size: 1 }));
  await bed.settle();
  cluster.apply(withPart({ size: 2 }));
  expect((await bed.settle()).map(({ verb }) => verb)).toEqual(['delete', 'create']);
});

test('a subject that fails the filter loses its children, and then its actor', async () => {
  const { bed, cluster, actor } = start(maker());
  cluster.create(withPart({}));
  await bed.settle();
  cluster.patch('Widget', 'default', 'w', { spec: { off: true } });
  await bed.settle();
  expect([cluster.list('Part'), actor('w')]).toEqual([[], undefined]);
});

test("someone else's object of that name is never touched, and the name is used once it is free", async () => {
  const { bed, cluster, reasons } = start(maker());
  const theirs = cluster.create({ ...aWidget('p'), kind: 'Part' });
  cluster.create(withPart({ size: 1 }));
  await bed.clock.advance(5000);
  expect([cluster.get('Part', 'default', 'p'), reasons()]).toEqual([theirs, ['NameTaken']]);
  cluster.delete('Part', 'default', 'p');
  await bed.settle();
  expect(cluster.get('Part', 'default', 'p').spec).toEqual({ size: 1 });
});

test('a cluster-scoped child goes with its namespaced subject, even while we are down', async () => {
  const { bed, cluster } = start(maker(plantKind));
  cluster.create(withPart({}));
  await bed.settle();
  expect(cluster.get('Plant', '', 'p').metadata.ownerReferences).toBeUndefined();
  await bed.restart(() => cluster.delete('Widget', 'default', 'w'));
  expect(await bed.settle()).toEqual([{ verb: 'delete', kind: 'Plant', name: 'p' }]);
});

test('a cluster-scoped subject has children in any namespace', async () => {
  const parts = ['a', 'b'].map((namespace) => ({ metadata: { name: 'p', namespace } }));
  const owns = { parts: children(partKind) };
  const { bed, cluster } = start(defineActor({ name: 'x', subject: plantKind, owns, desired: () => ({ parts }) }));
  cluster.create({ apiVersion: 'example.com/v1', kind: 'Plant', metadata: { name: 'plant' } });
  expect(await bed.settle()).toHaveLength(2);
  await bed.restart();
  expect(await bed.settle()).toEqual([]);
});

test.each([
  [[{ metadata: { name: 'p', namespace: 'other' } }], /must be in its subject's namespace/],
  [[{ metadata: { name: 'p' } }, { metadata: { name: 'p' } }], /desired twice/],
  [[{}], /has no metadata.name/],
])('a child that cannot be is refused: %j', async (parts, message) => {
  const { bed, cluster } = start(maker());
  cluster.create(aWidget('w', { parts }));
  await expect(bed.settle()).rejects.toThrow(message);
  expect(cluster.list('Part')).toEqual([]);
});

test('a kind whose view lacks owner references is refused as a child', () => {
  expect(() => maker(podKind)).toThrow(/declare that kind with defineKind/);
});

test("a Secret's stringData is repaired, loses its keys, and is not rewritten at a restart", async () => {
  const secretKind = defineKind({ apiVersion: 'v1', kind: 'Secret', plural: 'secrets' });
  const { bed, cluster } = start(
    defineActor({
      name: 'keeper',
      subject: widgetKind,
      owns: { secrets: children(secretKind) },
      desired: ({ name, subject }) => ({ secrets: [{ metadata: { name }, stringData: subject.spec }] }),
    }),
  );
  const data = () => bed.settle().then(() => cluster.get('Secret', 'default', 'w').data);
  cluster.create(aWidget('w', { a: 'é', b: '2' }));
  await bed.settle();
  cluster.patch('Secret', 'default', 'w', { data: { a: 'eA==' } });
  expect(await data()).toEqual({ a: 'w6k=', b: 'Mg==' });
  cluster.apply(aWidget('w', { a: 'é' }));
  expect(await data()).toEqual({ a: 'w6k=' });
  await bed.restart();
  expect(await bed.settle()).toEqual([]);
});

const secrets = (more) => defineKind({ apiVersion: 'v1', kind: 'Secret', plural: 'secrets', ...more });
const withTwo = (a, b, subject = widgetKind) =>
  defineActor({
    name: 'two',
    subject,
    owns: { password: children(a, { once: true }), config: children(b) },
    desired: ({ subject }) => ({
      password: [
        { metadata: { name: 'password', labels: { role: 'password' } }, data: { a: btoa(subject.spec.text) } },
      ],
      config: [{ metadata: { name: 'config', labels: { role: 'config' } }, data: { a: btoa(subject.spec.text) } }],
    }),
  });

test("two entries that could take each other's children are refused", () => {
  const password = secrets({ labelSelector: 'role=password' });
  for (const labelSelector of [undefined, 'tier=a', 'role', 'role in (config,password)', 'role!=config'])
    expect(() => withTwo(password, secrets({ labelSelector }))).toThrow('selectors that exclude each other');
  const nextVersion = defineKind({ apiVersion: 'example.com/v2', kind: 'Part', plural: 'parts' });
  expect(() => withTwo(partKind, nextVersion)).toThrow('owns one kind as both');
  expect(() => withTwo(partKind, partKind, partKind)).toThrow('owns one kind as both');
  for (const labelSelector of ['!role', 'role!=password']) withTwo(secrets({ labelSelector }), password);
  withTwo(secrets({ fieldSelector: 'type=Opaque' }), secrets({ fieldSelector: 'type!=Opaque' }));
});

test('two entries of one kind that are told apart by a label keep their own options', async () => {
  const [password, config] = ['password', 'config'].map((role) => secrets({ labelSelector: { role } }));
  const { bed, cluster } = start(withTwo(password, config));
  for (const text of ['first', 'second']) {
    cluster.apply(aWidget('w', { text }));
    await bed.settle();
    await bed.restart();
  }
  const valueOf = (name) => atob(cluster.get('Secret', 'default', name).data.a);
  expect([await bed.settle(), valueOf('password'), valueOf('config')]).toEqual([[], 'first', 'second']);
});
