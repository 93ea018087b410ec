import { expect, test } from 'vitest';
import { defineActor, status } from '../../src/index.ts';
import { aWidget, partKind, plantKind, start, widgetKind } from './rig.ts';

const aPart = (namespace, name, spec) => ({ ...aWidget(name, {}, { namespace }), kind: 'Part', spec });
const aPlant = (name) => ({ apiVersion: 'example.com/v1', kind: 'Plant', metadata: { name } });
const sizes = (parts) => parts.reduce((sum, part) => sum + (part?.spec.size ?? 0), 0);
const reporting = (subject, inputs, see) =>
  defineActor({
    name: 'seer',
    subject,
    inputs,
    owns: { status: status(subject) },
    desired: (scope) => ({ status: { seen: see(scope.inputs) } }),
  });

test.each([
  ['named', ({ named }) => ({ it: named(partKind, () => 'a/one') }), (it) => [it], 1],
  ['referring', ({ referring }) => ({ it: referring(partKind, { target: ({ spec }) => spec.plant }) }), (it) => it, 11],
  [
    'prefixed',
    ({ prefixed }) => ({ it: prefixed(partKind, () => ({ prefixes: ['a/o'], names: ['b/two', 'b'] })) }),
    (it) => [...it.all(), it.get('b/one')],
    101,
  ],
  [
    'referenced',
    ({ selected, referenced }) => {
      const from = selected(widgetKind, () => ({}));
      return { from, it: referenced(partKind, { from, name: () => 'one' }) };
    },
    (it) => [it.get('a/one')],
    1,
  ],
])('a cluster-scoped subject follows namespaced objects through %s', async (_, inputs, read, sum) => {
  const { bed, cluster } = start(reporting(plantKind, inputs, ({ it }) => sizes(read(it))));
  const seen = () => bed.settle().then(() => cluster.get('Plant', '', 'p').status.seen);
  cluster.register(widgetKind);
  cluster.create(aPlant('p'));
  cluster.create(aWidget('w', {}, { namespace: 'a' }));
  cluster.create(aPart('a', 'one', { size: 1, plant: 'p' }));
  cluster.create(aPart('b', 'one', { size: 10, plant: 'p' }));
  cluster.create(aPart('b', 'two', { size: 100, plant: 'q' }));
  expect(await seen()).toBe(sum);
  cluster.patch('Part', 'a', 'one', { spec: { size: 2 } });
  expect(await seen()).toBe(sum + 1);
});

test('a cluster-scoped subject is told if a name lacks its namespace, and a namespaced one sees no other', async () => {
  const naming = (subject, name) =>
    start(
      reporting(
        subject,
        ({ named }) => ({ it: named(partKind, () => name) }),
        ({ it }) => it !== undefined,
      ),
    );
  const [wide, narrow] = [naming(plantKind, 'one'), naming(widgetKind, 'a/one')];
  wide.cluster.create(aPlant('p'));
  narrow.cluster.create(aPart('a', 'one', {}));
  narrow.cluster.create(aWidget('w'));
  await Promise.all([wide.bed.settle(), narrow.bed.settle()]);
  expect([wide.reasons(), narrow.cluster.get('Widget', 'default', 'w').status.seen]).toEqual([['InvalidName'], false]);
});

test('an object that makes `target` throw holds up no actor, and counts once it is mended', async () => {
  const inputs = ({ referring }) => ({ parts: referring(partKind, { target: ({ spec }) => spec.widget }) });
  const { bed, cluster, crashes } = start(reporting(widgetKind, inputs, ({ parts }) => parts.length));
  const seen = () => bed.settle().then(() => cluster.get('Widget', 'default', 'w').status.seen);
  cluster.create(aPart('default', 'bad', undefined));
  cluster.create(aPart('default', 'good', { widget: 'w' }));
  cluster.create(aWidget('w'));
  expect(await seen()).toBe(1);
  cluster.patch('Part', 'default', 'bad', { spec: { widget: 'w' } });
  expect([await seen(), crashes]).toEqual([2, []]);
});

const sourced = (begin) =>
  start(
    reporting(
      widgetKind,
      ({ external }) => ({ it: external({ sources: () => ({ a: 1, b: 2 }), start: begin }) }),
      () => 1,
    ),
  );

test('a source that throws as it stops is reported, and the others stop too', async () => {
  const stopped = [];
  const { bed, cluster } = sourced((n) => () => {
    stopped.push(n);
    throw new Error('stuck');
  });
  const warnings = [];
  bed.runtime.bus.on('warning', ({ error }) => warnings.push(error.message));
  cluster.create(aWidget('w'));
  await bed.settle();
  await bed.stop();
  expect([stopped, warnings]).toEqual([
    [1, 2],
    ['stuck', 'stuck'],
  ]);
});

test('an async `start` crashes its actor, saying why, and not the process', async () => {
  const { bed, cluster, crashes } = sourced(() => Promise.reject(new Error('down')));
  cluster.create(aWidget('w'));
  await bed.clock.advance(100);
  expect(crashes).toEqual([expect.stringContaining('cannot be async')]);
});
