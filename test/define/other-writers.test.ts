import { describe, expect, test } from 'vitest';
import { explainActor } from '../../src/explain/explain-actor.ts';
import { children, defineActor, defineKind, status } from '../../src/index.ts';
import { aWidget, partKind, plantKind, refusing, start, widgetKind } from './rig.ts';

const LABEL = 'kube-troupe.dev/actor-type';
const FIELDS = 'kube-troupe.dev/fields';
const secrets = { apiVersion: 'v1', kind: 'Secret', plural: 'secrets' };
const secretKind = defineKind(secrets);

const maker = (options = {}, more = {}, kind = partKind) =>
  defineActor({
    name: 'maker',
    subject: widgetKind,
    owns: { parts: children(kind, options) },
    desired: ({ subject }) => ({ parts: subject.spec.parts }),
    ...more,
  });

function rig(type = maker(), options = {}) {
  const started = start(type, options);
  const { bed, cluster } = started;
  const wantAll = (parts) => {
    if (cluster.get('Widget', 'default', 'w')) cluster.patch('Widget', 'default', 'w', { spec: { parts } });
    else cluster.create(aWidget('w', { parts }));
    return bed.settle();
  };
  const part = () => cluster.get('Part', 'default', 'p');
  return {
    ...started,
    wantAll,
    part,
    want: (spec) => wantAll([{ metadata: { name: 'p' }, spec }]),
    edit: (change) => {
      const object = part();
      change(object);
      cluster.update(object);
      return bed.settle();
    },
  };
}
const env = (...names) => names.map((name) => ({ name, value: name }));
const app = (more = {}) => ({ containers: [{ name: 'app', image: 'a:1', ...more }] });

describe('keyed lists', () => {
  test("another party's items and fields survive our changes, in their places", async () => {
    const { want, edit, part } = rig();
    await want(app({ env: env('A', 'B'), workingDir: '/' }));
    const injected = await edit(({ spec: { containers } }) => {
      containers[0].env.splice(1, 0, ...env('X'));
      containers[0].tty = true;
      containers.unshift({ name: 'proxy' });
    });
    expect(injected).toEqual([]);
    await want(app({ image: 'a:2', env: env('N', 'A', 'C') }));
    const ours = { name: 'app', image: 'a:2', tty: true };
    expect(part().spec.containers).toEqual([{ name: 'proxy' }, { ...ours, env: env('N', 'A', 'C', 'X') }]);
    await want(app({ image: 'a:2', env: env('C', 'A') }));
    expect(part().spec.containers[1].env).toEqual(env('C', 'A', 'X'));
    await want(app({ image: 'a:2' }));
    expect(part().spec.containers[1].env).toEqual(env('X'));
    await want({ containers: [] });
    expect(part().spec.containers).toEqual([{ name: 'proxy' }]);
  });

  test('items with one key twice are one value', async () => {
    const { want, part } = rig();
    for (const names of [['A'], ['A', 'A'], ['B', 'C'], ['B']]) {
      await want(app({ env: env(...names) }));
      expect(part().spec.containers[0].env).toEqual(env(...names));
    }
  });

  test("a kind's schema names the keys, and their defaults", async () => {
    const items = { type: 'object', properties: { scheme: { type: 'string', default: 'http' } } };
    const routes = { type: 'array', items, 'x-kubernetes-list-map-keys': ['host', 'scheme'] };
    const schema = { type: 'object', properties: { spec: { type: 'object', properties: { routes } } } };
    const { want, edit, part } = rig(maker({}, {}, defineKind({ ...partKind, schema })));
    await want({ routes: [{ host: 'a', to: 1 }] });
    await edit(({ spec }) => spec.routes.unshift({ host: 'a', scheme: 'https' }));
    await want({ routes: [{ host: 'a', to: 2 }] });
    expect(part().spec.routes).toMatchObject([{ scheme: 'https' }, { to: 2 }]);
  });

  test('keys that only managedFields named are kept when those are lost', async () => {
    const { want, edit, part } = rig();
    await want({ routes: [{ host: 'a' }] });
    const theirs = await edit(({ metadata, spec }) => {
      const set = { metadata: { annotations: {}, labels: {} }, spec: { routes: [[{ host: 'a' }, { host: 0 }]] } };
      metadata.annotations[FIELDS] = JSON.stringify(set);
      spec.routes.push({ host: 'theirs' });
    });
    await want({ routes: [{ host: 'b' }] });
    expect([theirs, part().spec.routes]).toEqual([[], [{ host: 'b' }, { host: 'theirs' }]]);
  });

  test('what cannot stand beside a desired field or item goes', async () => {
    const { want, edit, part } = rig();
    const spec = {
      ...app({ env: env('A'), ports: [{ name: 'web', containerPort: 80 }] }),
      strategy: { type: 'Recreate' },
    };
    await want(spec);
    await edit(({ spec: { containers, strategy } }) => {
      containers[0].env = [{ name: 'A', valueFrom: {} }];
      containers[0].ports[0].containerPort = 81;
      Object.assign(strategy, { type: 'RollingUpdate', rollingUpdate: {} });
    });
    expect(part().spec).toEqual(spec);
  });

  test('an empty map is sent once', async () => {
    const { want, part, bed } = rig();
    await want({ volumes: [{ name: 'v', configMap: { name: 'c' } }] });
    await want({ volumes: [{ name: 'v', emptyDir: {} }] });
    expect(part().spec.volumes).toEqual([{ name: 'v', emptyDir: {} }]);
    await bed.restart();
    expect(await bed.settle()).toEqual([]);
  });

  test.each(['[', '7', '{"spec":{"containers":[null,[1],[{"name":"app"},"x"]]}}'])(
    'the annotation %s heals',
    async (text) => {
      const { want, edit, part } = rig();
      await want(app());
      const { metadata, spec } = part();
      await edit((object) => (object.metadata.annotations[FIELDS] = text));
      expect(part()).toMatchObject({ spec, metadata: { annotations: metadata.annotations } });
    },
  );
});

describe('the annotation gives way', () => {
  test('to a digest, by which a dropped key is still removed', async () => {
    const { want, part } = rig();
    const keys = (count) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`${n}`.padEnd(250, 'k'), 1]));
    await want(keys(1100));
    await want(keys(1099));
    expect(part().spec).toEqual(keys(1099));
  });

  test("to another party's annotations, and comes back when there is room", async () => {
    const { want, edit, part } = rig();
    await want({ a: 1 });
    await edit(({ metadata }) => (metadata.annotations = { big: 'é'.repeat(128 * 1024 - 2) }));
    await want({ a: 2, b: 2 });
    expect([part().spec, Object.keys(part().metadata.annotations)]).toEqual([{ a: 2, b: 2 }, ['big']]);
    await edit(({ metadata }) => (metadata.annotations = {}));
    await want({ a: 2 });
    expect(part().spec).toEqual({ a: 2 });
  });
});

describe('initial', () => {
  test('a field is set at creation, and then neither repaired nor removed', async () => {
    const { want, edit, part } = rig(maker({ initial: ['spec.replicas', 'spec.containers.image', 'spec.tls.key'] }));
    await want({ replicas: 1, 'tls.key': 'a', ...app() });
    expect(await edit(({ spec }) => (spec.replicas = 5))).toEqual([]);
    await want({ 'tls.key': 'b', containers: ['app', 'new'].map((name) => ({ name, image: 'a:2' })) });
    expect(part().spec).toMatchObject({
      replicas: 5,
      'tls.key': 'a',
      containers: [{ image: 'a:1' }, { image: 'a:2' }],
    });
  });

  test('it cannot be inside a list without keys', async () => {
    const { want } = rig(maker({ initial: ['spec.rows.size'] }));
    await want({ rows: [{ size: 1 }] });
    await expect(want({ rows: [{ size: 2 }] })).rejects.toThrow('the list spec.rows has no keys');
  });
});

describe('once', () => {
  test('a child is never changed or made again, until the note is removed', async () => {
    const { want, part, bed, cluster } = rig(maker({ once: true }));
    await want({ password: 'a' });
    expect(await want({ password: 'b' })).toEqual([]);
    cluster.delete('Part', 'default', 'p');
    expect(await bed.settle()).toEqual([]);
    await bed.restart();
    expect(await bed.settle()).toEqual([]);
    cluster.patch('Widget', 'default', 'w', { metadata: { annotations: { 'made.kube-troupe.dev/parts': null } } });
    await bed.settle();
    expect(part().spec).toEqual({ password: 'b' });
  });

  test.each([1, 2, 3])('it holds after a kill at write %i', async (nth) => {
    const owns = { parts: children(partKind, { once: true }), status: status(widgetKind) };
    const desired = ({ subject }) => ({ parts: subject.spec.parts, status: { made: true } });
    const { want, bed, cluster } = rig(maker({}, { owns, desired }));
    let writes = -1;
    cluster.onChange(() => ++writes === nth && bed.kill());
    await want({});
    expect(writes).toBe(nth);
    await bed.restart();
    await bed.settle();
    cluster.delete('Part', 'default', 'p');
    await bed.restart();
    expect(await bed.settle()).toEqual([]);
  });

  test('a create that was refused is not noted, and a copy of the subject starts afresh', async () => {
    let refusals = 2;
    const intercept = refusing(({ method, path }) => method === 'POST' && /parts/.test(path) && refusals-- > 0 && 403);
    const { want, part, bed, cluster } = rig(maker({ once: true }), { intercept });
    await want({});
    expect(part()).toBeDefined();
    const subject = cluster.get('Widget', 'default', 'w');
    cluster.delete('Widget', 'default', 'w');
    await bed.settle();
    const { uid } = cluster.create(subject).metadata;
    await bed.settle();
    expect(part().metadata.ownerReferences).toMatchObject([{ uid }]);
  });
});

describe('adoption', () => {
  test.each([
    [{}, null],
    [{}, 'old-name'],
    [{ once: true }, null],
  ])('with %j, a child whose label became %j is ours again', async (options, label) => {
    const { want, part, bed, cluster, reasons, actor } = rig(maker(options));
    await want({ a: 1 });
    const { uid } = part().metadata;
    const relabel = () => cluster.patch('Part', 'default', 'p', { metadata: { labels: { [LABEL]: label } } });
    for (const happen of [relabel, () => bed.restart(relabel)]) {
      await happen();
      await bed.settle();
      expect(part().metadata).toMatchObject({ uid, labels: { [LABEL]: 'maker' } });
      expect([actor('w').owned.parts.length, reasons()]).toEqual([1, []]);
    }
  });

  test('the type decides anew with the adopted child, so a generated value is kept', async () => {
    let made = 0;
    const desired = ({ owned }) => ({
      parts: [{ metadata: { name: 'p' }, spec: owned.parts[0]?.spec ?? { n: ++made } }],
    });
    const { want, edit, part } = rig(maker({}, { desired }));
    await want({});
    await edit(({ metadata }) => (metadata.labels = {}));
    expect(part()).toMatchObject({ spec: { n: 1 }, metadata: { labels: { [LABEL]: 'maker' } } });
  });

  test("another running type's child is not taken, and what is not desired is left alone", async () => {
    const desired = ({ subject }) => ({ parts: subject.spec.also ?? [] });
    const { want, part, bed, cluster, reasons } = rig([maker(), maker({}, { name: 'other', desired })]);
    await want({});
    const before = part();
    const stray = cluster.create({ ...before, metadata: { ...before.metadata, name: 'stray', labels: {} } });
    cluster.patch('Widget', 'default', 'w', { spec: { also: [{ metadata: { name: 'p' } }] } });
    await bed.advance(5000);
    expect([cluster.list('Part'), reasons()]).toEqual([[before, stray], ['NameTaken']]);
  });

  test('a cluster-scoped child is known by the UID in its annotation', async () => {
    const { want, bed, cluster } = rig(maker({}, {}, plantKind));
    await want({});
    cluster.patch('Plant', '', 'p', { metadata: { labels: null } });
    await bed.settle();
    expect(cluster.get('Plant', '', 'p').metadata.labels).toEqual({ [LABEL]: 'maker' });
  });
});

describe('anyNamespace', () => {
  const inEach = (...namespaces) => namespaces.map((namespace) => ({ metadata: { name: 'p', namespace } }));
  const places = (cluster) => cluster.list('Part').map(({ metadata }) => metadata.namespace);

  test('children elsewhere are kept, and go with the subject even while we are down', async () => {
    const { wantAll, bed, cluster } = rig(maker({ anyNamespace: true }));
    await wantAll(inEach('a', 'b', 'default'));
    cluster.delete('Part', 'a', 'p');
    await wantAll(inEach('a', 'default'));
    expect(cluster.list('Part').map(({ metadata }) => metadata.ownerReferences?.length)).toEqual([undefined, 1]);
    await bed.restart(() => cluster.delete('Widget', 'default', 'w'));
    await bed.settle();
    expect(places(cluster)).toEqual([]);
  });

  test('a namespace that is going, has the name taken or is not watched holds up no other', async () => {
    const namespaces = ['default', 'going', 'taken', 'old', 'new'];
    const { wantAll, bed, cluster } = rig(maker({ anyNamespace: true }), { namespaces });
    await wantAll(inEach('old'));
    cluster.delete('Namespace', '', 'going');
    cluster.create({ ...aWidget('p', {}, { namespace: 'taken' }), kind: 'Part' });
    cluster.patch('Widget', 'default', 'w', { spec: { parts: inEach('unseen', 'going', 'taken', 'new') } });
    await bed.advance(1000);
    expect(places(cluster)).toEqual(['new', 'taken']);
    expect(cluster.list('Event')[0].message).toContain('does not watch the namespace unseen');
  });
});

describe('caches', () => {
  const aSecret = (name, type, labels) => ({
    ...secrets,
    plural: undefined,
    metadata: { name, labels },
    type,
    data: { a: 'eA==' },
  });
  const cached = (bed, kind) => [...bed.runtime.caches.storeOf(kind).all()].map(({ metadata }) => metadata.name);

  test('of a kind that is only owned, only children are cached, unless some type reads it', async () => {
    const reader = maker(
      {},
      { name: 'reader', inputs: ({ named }) => ({ one: named(secretKind) }), desired: () => ({}) },
    );
    for (const [others, names] of [
      [[], ['p']],
      [[reader], ['early', 'late', 'p']],
    ]) {
      const { wantAll, bed, cluster } = rig([maker({}, {}, secretKind), ...others]);
      cluster.create(aSecret('early'));
      await wantAll([{ metadata: { name: 'p' } }]);
      cluster.create(aSecret('late', 'Opaque', { [LABEL]: 'elsewhere' }));
      await bed.settle();
      expect(new Set(cached(bed, secretKind))).toEqual(new Set(names));
    }
  });

  test('looking up such a kind is refused, rather than answered wrongly', async () => {
    const { want } = rig(maker({}, { desired: ({ lookUp }) => ({ parts: [lookUp(partKind, 'x')] }) }));
    await expect(want({})).rejects.toThrow('only children are cached: declare an input');
  });

  test("a kind's selectors and metadataOnly hold for lists and watches", async () => {
    const kind = defineKind({ ...secrets, labelSelector: 'on', fieldSelector: 'type=a/b', metadataOnly: true });
    const { bed, cluster } = start(defineActor({ name: 'x', subject: kind, desired: () => ({}) }));
    for (const name of ['listed', 'watched']) {
      cluster.create(aSecret(name, 'a/b', { on: '' }));
      cluster.create(aSecret(`${name}-unlabelled`, 'a/b'));
      cluster.create(aSecret(`${name}-opaque`, 'Opaque', { on: '' }));
      await bed.settle();
    }
    expect(cached(bed, kind)).toEqual(['listed', 'watched']);
    cluster.patch('Secret', 'default', 'listed', { metadata: { labels: null } });
    await bed.settle();
    expect([...bed.runtime.caches.storeOf(kind).all()].map(Object.keys)).toEqual([['apiVersion', 'kind', 'metadata']]);
  });

  test('a child that its kind would not show is refused', async () => {
    const { want } = rig(maker({}, {}, defineKind({ ...partKind, labelSelector: 'on' })));
    await expect(want({})).rejects.toThrow('lacks the labels of its kind: on');
  });
});

test("a renamed type's finalizer is a finding of the running actor", async () => {
  const { bed, cluster, actor } = start(maker({}, { finalize() {} }));
  cluster.create(aWidget('w', {}, { finalizers: ['kube-troupe.dev/old', 'example.com/other'] }));
  await bed.settle();
  const { findings } = await explainActor(actor('w'), bed.runtime.caches);
  expect(findings).toMatchObject([
    { reason: 'UnownedFinalizer', message: expect.stringContaining('kube-troupe.dev/old') },
  ]);
});

test.each([
  [() => children(partKind, { initial: 'spec.replicas' }), 'needs paths such as'],
  [() => children(partKind, { initial: ['spec.containers[0].image'] }), 'needs paths such as'],
  [() => children(partKind, { initial: ['metadata.labels'] }), 'name its keys'],
  [() => children(partKind, { anynamespace: true }), 'unknown option "anynamespace"'],
  [() => children(partKind, { once: true, recreate: () => true }), 'cannot have both'],
  [() => children(defineKind({ ...secrets, metadataOnly: true })), 'must read whole objects'],
  [
    () => maker({}, { subject: defineKind({ ...secrets, labelSelector: 'on' }), finalize() {} }),
    'select with "filter"',
  ],
])('a declaration that cannot work is refused: %#', (declare, message) => {
  expect(declare).toThrow(message);
});
