import { TerminalError, children, defineActor, defineKind, namesake, status } from 'kube-troupe';
import { expect, test } from 'vitest';
import { fromPromise, setup } from 'xstate';
import { aWidget, gate, partKind, start, widgetKind } from './rig.ts';
import { workflow } from './workflow.ts';

const configMapKind = defineKind({ apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps' });
const ready = (message = '') => ({ conditions: [{ type: 'Ready', status: true, reason: 'Done', message }] });
const base = { name: 'maps', subject: widgetKind, owns: { status: status(widgetKind), maps: children(configMapKind) } };
const w = (cluster) => cluster.get('Widget', 'default', 'w');

const stepping =
  (step, on = {}) =>
  (types) =>
    setup({ types: types() }).createMachine({
      context: ({ input }) => ({ scope: input }),
      initial: 'working',
      on,
      states: {
        working: {
          invoke: {
            src: fromPromise(({ input }) => step(input)),
            input: ({ context }) => context.scope,
            onDone: {
              target: 'idle',
              actions: ({ context, event }) => context.scope.publish({ status: ready(event.output) }),
            },
          },
        },
        idle: { on: { changed: {} } },
      },
    });

test("finalize comes after a machine's step", async () => {
  const log = [];
  const slow = gate();
  const step = async () => {
    log.push('create began');
    await slow.passed;
    log.push('create ended');
  };
  const { bed, cluster } = start(
    defineActor({ ...base, machine: stepping(step), finalize: () => void log.push('finalize') }),
  );
  cluster.create(aWidget('w'));
  await bed.clock.advance(1000);
  cluster.delete('Widget', 'default', 'w');
  await bed.clock.advance(1000);
  slow.open();
  await bed.clock.advance(1000);
  expect(log).toEqual(['create began', 'create ended', 'finalize']);
});

test("a machine's step that timed out does not run beside itself", async () => {
  let running = 0;
  const { bed, cluster } = start(defineActor({ ...base, machine: stepping(() => (running++, new Promise(() => {}))) }));
  cluster.create(aWidget('w'));
  await bed.clock.advance(120_000);
  expect(running).toBe(1);
});

test('a machine that ignores changed does not claim the new generation', async () => {
  const slow = gate();
  const step = async ({ subject }) => {
    await slow.passed;
    return subject.spec.say;
  };
  const { bed, cluster } = start(
    defineActor({ ...base, machine: stepping(step, { changed: { guard: () => false } }) }),
  );
  cluster.create(aWidget('w', { say: 'one' }));
  await bed.clock.advance(1000);
  cluster.apply(aWidget('w', { say: 'two' }));
  await bed.clock.advance(1000);
  slow.open();
  await bed.settle();
  expect(w(cluster).status.conditions[0]).toMatchObject({ message: 'one', observedGeneration: 1 });
});

test('a type cannot both linger and be finalized', () => {
  expect(() => defineActor({ ...base, lingers: true, desired: () => ({}), finalize() {} })).toThrow(/both linger/);
});

test('no Ready for a child that is left out because the subject is terminating', async () => {
  const { bed, cluster } = start(
    defineActor({
      ...base,
      desired: ({ subject }) => ({ maps: [{ metadata: { name: subject.spec.map } }], status: ready(subject.spec.map) }),
    }),
  );
  cluster.create(aWidget('w', { map: 'a' }, { finalizers: ['example.com/hold'] }));
  await bed.settle();
  cluster.delete('Widget', 'default', 'w');
  cluster.patch('Widget', 'default', 'w', { spec: { map: 'b' } });
  await bed.settle();
  expect([w(cluster).status.conditions[0].message, cluster.list('ConfigMap').map((m) => m.metadata.name)]).toEqual([
    'a',
    ['a'],
  ]);
});

test("no Ready when the namesake is someone else's", async () => {
  const { bed, cluster, reasons } = start(
    defineActor({
      ...base,
      owns: { part: namesake(partKind, { mine: 'yes' }), status: status(widgetKind) },
      desired: () => ({ part: { size: 2 }, status: ready() }),
    }),
  );
  cluster.create({ ...aWidget('w', { size: 1 }), kind: 'Part' });
  cluster.create(aWidget('w'));
  await bed.clock.advance(60_000);
  expect([w(cluster).status, reasons()]).toEqual([undefined, ['NameTaken']]);
});

test('written hears that the plan is incomplete while the child waits for its predecessor', async () => {
  const results = [];
  const maps = children(configMapKind, { recreate: (live, child) => live.data.a !== child.data.a });
  const { bed, cluster } = start(
    defineActor({
      ...base,
      owns: { maps },
      desired: ({ subject }) => ({ maps: [{ metadata: { name: 'm' }, data: subject.spec }] }),
      written: (_, { incomplete }) => void results.push(incomplete),
    }),
  );
  cluster.create(aWidget('w', { a: '1' }));
  await bed.settle();
  cluster.patch('ConfigMap', 'default', 'm', { metadata: { finalizers: ['example.com/hold'] } });
  await bed.settle();
  results.length = 0;
  cluster.apply(aWidget('w', { a: '2' }));
  await bed.clock.advance(60_000);
  expect(cluster.get('ConfigMap', 'default', 'm').data).toEqual({ a: '1' });
  expect(results.at(-1)).toBe(true);
});

test('an async written that rejects crashes its actor alone', async () => {
  const { bed, cluster, crashes } = start(
    defineActor({
      ...base,
      desired: () => ({}),
      written: async () => {
        throw new Error('webhook is down');
      },
    }),
  );
  cluster.create(aWidget('w'));
  await bed.clock.advance(100);
  expect(String(crashes[0])).toContain('webhook is down');
});

test('a renamed child stays while its replacement is refused', async () => {
  const { bed, cluster } = start(
    defineActor({
      ...base,
      desired: ({ subject: { spec } }) => ({ maps: [{ metadata: { name: spec.name }, data: spec.data }] }),
    }),
  );
  cluster.create(aWidget('w', { name: 'a', data: { a: '' } }));
  await bed.settle();
  cluster.apply(aWidget('w', { name: 'b', data: { 'no key': '' } }));
  await bed.clock.advance(60_000);
  expect(cluster.list('ConfigMap').map((m) => m.metadata.name)).toEqual(['a']);
});

test('Ready is not written while the child that it wants is terminating', async () => {
  const { bed, cluster } = start(
    defineActor({
      ...base,
      desired: ({ subject }) => ({ maps: subject.spec.on ? [{ metadata: { name: 'm' } }] : [], status: ready() }),
    }),
  );
  cluster.create(aWidget('w', { on: true }));
  await bed.settle();
  cluster.patch('ConfigMap', 'default', 'm', { metadata: { finalizers: ['example.com/hold'] } });
  cluster.apply(aWidget('w', { on: false }));
  await bed.settle();
  cluster.apply(aWidget('w', { on: true }));
  await bed.clock.advance(60_000);
  expect(w(cluster).status.conditions[0].observedGeneration).toBe(2);
});

test('a finished step is not repeated because the next one fails at once', async () => {
  let backups = 0;
  const step = async (name) => {
    if (name === 'migrate') throw new Error('bad spec');
    backups++;
    await new Promise((r) => bed.clock.setTimeout(r, 1000));
  };
  const { bed, cluster } = start(defineActor({ ...base, machine: workflow(step) }));
  cluster.create(aWidget('w'));
  await bed.clock.advance(600_000);
  expect([backups, w(cluster).status]).toEqual([1, { done: ['backup'] }]);
});

test('Ready=False, published just before a TerminalError, is written', async () => {
  const machine = (types) =>
    setup({ types: types() }).createMachine({
      context: ({ input }) => ({ scope: input }),
      on: {
        changed: {
          actions: ({ context: { scope } }) => {
            const { ok } = scope.subject.spec;
            scope.publish({ status: { conditions: [{ type: 'Ready', status: ok, reason: 'Seen' }] } });
            if (!ok) throw new TerminalError('Bad', 'bad');
          },
        },
      },
    });
  const { bed, cluster } = start(defineActor({ ...base, machine }));
  cluster.create(aWidget('w', { ok: true }));
  await bed.settle();
  cluster.apply(aWidget('w', { ok: false }));
  await bed.settle();
  expect(w(cluster).status.conditions[0].status).toBe('False');
});
