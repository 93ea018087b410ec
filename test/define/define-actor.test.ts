import { once } from 'node:events';
import { expect, test } from 'vitest';
import { children, defineActor, endpointSlices, serviceKind, status, TerminalError } from '../../src/index.ts';
import { aWidget, partKind, start, widgetKind } from './rig.ts';

const base = { name: 'widgets', subject: widgetKind, owns: { parts: children(partKind) } };
const onePart = ({ name }) => ({ parts: [{ metadata: { name } }] });

test.each([
  ['throws', () => JSON.parse('{'), /JSON/],
  ['rejects', () => Promise.reject(new Error('refused')), /refused/],
  ['does not answer', ({ signal }) => once(signal, 'abort'), /no answer came in 1000 ms/],
  ['desires what it does not own', () => ({ secrets: [] }), /"secrets", which the type does not declare/],
])('an actor that %s is restarted with back-off while its sibling goes on', async (_, misbehave, message) => {
  let broken = true;
  const desired = (scope) => (broken && scope.name === 'bad' ? misbehave(scope) : onePart(scope));
  const { bed, cluster, crashes, actor } = start(defineActor({ ...base, desired, timeoutMs: 1000 }));
  cluster.create(aWidget('bad'));
  cluster.create(aWidget('good'));
  await bed.clock.flush();
  expect(cluster.list('Part')).toHaveLength(1);
  await bed.clock.advance(600_000);
  expect(crashes[0]).toMatch(message);
  expect(crashes.length).toBeLessThan(25);
  expect([actor('bad').state, actor('good').restarts]).toEqual(['crashed', 0]);
  broken = false;
  await bed.settle();
  expect(cluster.list('Part')).toHaveLength(2);
});

test.each(['filter', 'inputs'])('a throw in %s crashes that actor alone, and its children stay', async (place) => {
  const check = ({ spec }) => (spec.broken ? JSON.parse('{') : {});
  const extra = { filter: check, inputs: ({ selected }) => ({ others: selected(partKind, check) }) };
  const { bed, cluster, actor } = start(defineActor({ ...base, [place]: extra[place], desired: onePart }));
  cluster.create(aWidget('w'));
  await bed.settle();
  cluster.apply(aWidget('w', { broken: true }));
  cluster.create(aWidget('other'));
  await bed.clock.flush();
  expect([actor('w').state, cluster.list('Part').length]).toEqual(['crashed', 2]);
});

test('a source that cannot start crashes its actor, and is tried again', async () => {
  let attempts = 0;
  const begin = (_, emit) => {
    if (++attempts < 3) throw new Error('not yet');
    emit('p');
    return () => {};
  };
  const inputs = ({ external }) => ({ names: external({ sources: () => ({ one: 1 }), start: begin }) });
  const desired = (scope) => ({ parts: [...scope.inputs.names.values()].map((name) => ({ metadata: { name } })) });
  const { bed, cluster, crashes } = start(defineActor({ ...base, inputs, desired }));
  cluster.create(aWidget('w'));
  expect([(await bed.settle()).length, crashes]).toEqual([1, ['default/w: not yet', 'default/w: not yet']]);
});

test('a terminal error keeps the children, warns, and waits for a change', async () => {
  let calls = 0;
  const desired = (scope) => {
    calls++;
    if (scope.subject.spec.bad) throw new TerminalError('BadSpec', 'mend it');
    return onePart(scope);
  };
  const { bed, cluster, actor, reasons } = start(defineActor({ ...base, desired }));
  cluster.create(aWidget('w'));
  await bed.settle();
  cluster.apply(aWidget('w', { bad: true }));
  await bed.clock.advance(600_000);
  expect([calls, actor('w').state, reasons(), cluster.list('Part').length]).toEqual([2, 'blocked', ['BadSpec'], 1]);
  cluster.apply(aWidget('w'));
  await bed.settle();
  expect(actor('w').state).toBe('idle');
});

test('a requeue runs the actor again on time, until it stops asking', async () => {
  const times = [];
  const desired = ({ now, requeueAfter }) => {
    if (times.push(now) < 3) requeueAfter(10_000);
    return {};
  };
  const { bed, cluster } = start(defineActor({ ...base, desired }));
  cluster.create(aWidget('w'));
  await bed.clock.advance(600_000);
  expect(times.map((time) => time - times[0])).toEqual([0, 10_000, 20_000]);
});

test('status is written on change only, and keeps other conditions and the time of the last transition', async () => {
  const desired = ({ subject: { spec } }) => ({
    status: { size: spec.size, conditions: [{ type: 'Ready', status: spec.size > 0, reason: 'Counted' }] },
  });
  const { bed, cluster } = start(defineActor({ ...base, owns: { status: status(widgetKind) }, desired }));
  const stored = () => cluster.get('Widget', 'default', 'w').status;
  cluster.create(aWidget('w', { size: 1 }));
  expect(await bed.settle()).toHaveLength(1);
  const [ready] = stored().conditions;
  expect(ready).toMatchObject({ status: 'True', observedGeneration: 1 });
  const theirs = { type: 'Theirs', status: 'True' };
  await bed.clock.advance(5000);
  cluster.patch('Widget', 'default', 'w', { spec: { size: 2 }, status: { conditions: [ready, theirs] } });
  expect(await bed.settle()).toHaveLength(1);
  expect(stored()).toEqual({ size: 2, conditions: [{ ...ready, observedGeneration: 2 }, theirs] });
  cluster.patch('Widget', 'default', 'w', { spec: { size: 0 } });
  await bed.settle();
  expect(stored().conditions[0].lastTransitionTime).not.toBe(ready.lastTransitionTime);
});

test('the finalizer comes before any child, and goes only once "finalize" has succeeded', async () => {
  let fails = true;
  const finalize = () => (fails ? Promise.reject(new Error('not yet')) : Promise.resolve());
  const { bed, cluster, actor } = start(defineActor({ ...base, desired: onePart, finalize }));
  cluster.create(aWidget('w'));
  expect((await bed.settle()).map(({ kind }) => kind)).toEqual(['Widget', 'Part']);
  cluster.delete('Widget', 'default', 'w');
  await bed.clock.advance(10_000);
  expect(cluster.list('Widget')).toHaveLength(1);
  fails = false;
  await bed.settle();
  expect([cluster.list('Widget'), cluster.list('Part'), actor('w')]).toEqual([[], [], undefined]);
});

test.each([
  ['replace', ['w'], []],
  ['shadow', [], ['kube-troupe.dev/widgets']],
])('in %s mode a subject that fails the filter is finalized: %j', async (mode, expected, left) => {
  const finalized = [];
  const finalize = ({ name }) => void finalized.push(name);
  const { bed, cluster } = start(defineActor({ ...base, filter: () => false, desired: onePart, finalize }), { mode });
  cluster.create(aWidget('w', {}, { finalizers: ['theirs.example.com/x', 'kube-troupe.dev/widgets'] }));
  await bed.settle();
  expect(finalized).toEqual(expected);
  expect(cluster.get('Widget', 'default', 'w').metadata.finalizers).toEqual(['theirs.example.com/x', ...left]);
});

test('endpoints go through the slice engine, less those that slices refuse', async () => {
  const owns = { slices: endpointSlices({ managedBy: 'example.com', limit: 2 }) };
  const desired = ({ subject }) => ({
    slices: subject.spec.hosts.map((address) => ({ address, ports: [{ port: 1 }] })),
  });
  const { bed, cluster, reasons } = start(defineActor({ ...base, owns, desired }));
  const hosts = ['10.0.0.1', '10.0.0.2', '10.0.0.3', '2001:DB8::1', '127.0.0.1', 'db.example.com'];
  cluster.create(aWidget('w', { hosts }));
  await bed.settle();
  const held = cluster
    .list('EndpointSlice')
    .map(({ endpoints }) => endpoints.flatMap(({ addresses }) => addresses).join());
  expect([held.sort((a, b) => a.localeCompare(b)), reasons()]).toEqual([
    ['10.0.0.1,10.0.0.2', '10.0.0.3', '2001:db8::1'],
    ['InvalidAddress'],
  ]);
  await bed.restart();
  expect(await bed.settle()).toEqual([]);
});

test.each([
  [{ name: 'Bad Name' }, /lower-case letters/],
  [{ subject: undefined }, /needs a "subject"/],
  [{ desired: undefined }, /either "desired" or "machine"/],
  [{ desried: onePart }, /unknown field "desried"/],
  [{ inputs: () => ({ pods: partKind }) }, /inputs.pods/],
  [{ owns: { parts: partKind } }, /owns.parts/],
  [{ owns: { a: children(partKind), b: children(partKind) } }, /both "a" and "b"/],
  [{ subject: serviceKind, owns: { status: status(serviceKind) } }, /whole status of a Service/],
  [{ concurrency: 0 }, /whole numbers/],
])('a faulty definition is refused with its cause: %#', (fault, message) => {
  expect(() => defineActor({ ...base, desired: onePart, ...fault })).toThrow(message);
});
