import { expect, test } from 'vitest';
import { createMachine } from 'xstate';
import { children, defineActor, nodeKind, podKind } from '../../src/index.ts';
import { aNode, aPod } from '../../src/testing.ts';
import { aWidget, partKind, start, widgetKind } from './rig.ts';

const door = createMachine({
  id: 'door',
  initial: 'shut',
  states: {
    shut: { on: { wanted: 'warming' } },
    warming: { after: { 5000: 'open' }, on: { unwanted: 'shut' } },
    open: { on: { unwanted: 'shut' } },
  },
});

const widgets = (more) =>
  defineActor({
    name: 'widgets',
    subject: widgetKind,
    owns: { parts: children(partKind) },
    desired: () => ({}),
    ...more,
  });

test('states hear what desired sends, and a step that they take by themselves has it called again', async () => {
  const heard = [];
  const { bed, cluster } = start(
    widgets({
      states: door,
      desired(scope) {
        heard.push(scope.send(scope.subject.spec.on ? 'wanted' : 'unwanted'));
        return { parts: scope.state.door === 'open' ? [{ metadata: { name: scope.name } }] : [] };
      },
    }),
  );
  const steps = { transition: new Set(), region: [] };
  bed.runtime.bus
    .on('transition', ({ to }) => steps.transition.add(to))
    .on('region', ({ to }) => steps.region.push(to));
  cluster.create(aWidget('a', { on: true }));
  expect(await bed.settle()).toEqual([]);
  await bed.clock.advance(5000);
  expect(await bed.settle()).toMatchObject([{ verb: 'create', name: 'a' }]);
  cluster.apply(aWidget('a', { on: false }));
  expect(await bed.settle()).toMatchObject([{ verb: 'delete', name: 'a' }]);
  expect([heard, steps.region]).toEqual([
    [true, false, true],
    ['warming', 'open', 'shut'],
  ]);
  expect(steps.transition).toContain('idle');
  expect(steps.transition).not.toContain('open');
});

test('a throw in the states restarts the actor, with new states and a new context', async () => {
  let [contexts, throws] = [0, 1];
  const boom = () => {
    if (throws-- > 0) throw new Error('boom');
  };
  const states = createMachine({
    id: 'm',
    initial: 'a',
    states: { a: { after: { 10: { target: 'b', actions: boom } } }, b: {} },
  });
  const desired = ({ state, name }) => ({ parts: state.m === 'b' ? [{ metadata: { name } }] : [] });
  const { bed, cluster, crashes } = start(widgets({ states, context: () => contexts++, desired }));
  cluster.create(aWidget('a'));
  await bed.clock.advance(1000);
  expect([crashes, contexts, cluster.list('Part').length]).toEqual([['default/a: boom'], 2, 1]);
});

test('written hears the outcome, and its Warning takes the place of WriteFailed', async () => {
  const results = [];
  const written = ({ event, subject }, { result, made, failures }) => {
    results.push(`${result} ${made.length} ${failures.length}`);
    if (result === 'failed' && subject.spec.own) event('Warning', 'Mine', 'it failed');
  };
  const desired = ({ subject }) => ({ parts: [{ metadata: { name: subject.spec.part } }] });
  const { bed, cluster, reasons } = start(widgets({ desired, written }));
  cluster.create(aWidget('a', { part: 'fine' }));
  await bed.settle();
  expect(results).toEqual(['written 1 0']);
  cluster.create(aWidget('b', { part: 'No Name', own: true }));
  await bed.clock.advance(10);
  expect([results.at(-1), reasons()]).toEqual(['failed 0 1', ['Mine']]);
  cluster.create(aWidget('c', { part: 'No Name' }));
  await bed.clock.advance(10);
  expect(reasons().sort((a, b) => a.localeCompare(b))).toEqual(['Mine', 'WriteFailed']);
});

test('a type that lingers goes on deciding for a subject that fails the filter, until it owns nothing', async () => {
  const desired = ({ subject, name }) => ({ parts: subject.spec.drop ? [] : [{ metadata: { name } }] });
  const { bed, cluster, actor } = start(widgets({ filter: ({ spec }) => spec.on, lingers: true, desired }));
  cluster.create(aWidget('a', { on: true }));
  cluster.create(aWidget('never'));
  expect(await bed.settle()).toHaveLength(1);
  cluster.apply(aWidget('a', { on: false }));
  expect(await bed.settle()).toEqual([]);
  cluster.apply(aWidget('a', { on: false, drop: true }));
  expect([await bed.settle(), actor('a')]).toMatchObject([[{ verb: 'delete' }], undefined]);
});

test('a look-up, an index and a sum wake the actors that they concern, and no other', async () => {
  const runs = [];
  const count = () => ({
    value: 0,
    update(before, after) {
      this.value += Number(!before) - Number(!after);
      return !before || !after;
    },
  });
  const { bed, cluster } = start(
    widgets({
      inputs: ({ indexed, summed }) => ({
        byIp: indexed(podKind, ({ ips }) => ips),
        nodes: summed(nodeKind, { create: count, neededBy: ({ spec }) => spec.counts === true }),
      }),
      desired({ name, subject: { spec }, inputs, lookUp }) {
        runs.push(
          `${name} ${spec.pod ? lookUp(podKind, spec.pod)?.ready : spec.ip ? inputs.byIp.get(spec.ip).length : inputs.nodes}`,
        );
        return {};
      },
    }),
  );
  for (const spec of [{ pod: 'p' }, { ip: '10.0.0.9' }, { counts: true }])
    cluster.create(aWidget(Object.keys(spec)[0], spec));
  const after = async (object) => {
    await bed.settle();
    runs.length = 0;
    cluster.apply(object);
    await bed.settle();
    return [...runs];
  };
  expect(await after(aPod('p', { ip: '10.0.0.1' }))).toEqual(['pod true']);
  expect(await after(aPod('p', { ip: '10.0.0.1', ready: false }))).toEqual(['pod false']);
  expect(await after(aPod('q', { ip: '10.0.0.9', namespace: 'kube-system' }))).toEqual(['ip 1']);
  expect(await after(aPod('other', { ip: '10.0.0.2' }))).toEqual([]);
  expect(await after(aNode('n'))).toEqual(['counts 1']);
});

test.each([
  [{ states: {} }, 'needs a machine as "states"'],
  [{ desired: undefined, machine: () => door, states: door }, 'needs "desired" beside "states"'],
])('the declaration %o is refused', (more, message) => {
  expect(() => widgets(more)).toThrow(message);
});
