import { once } from 'node:events';
import { children, defineActor, status } from 'kube-troupe';
import { expect, test } from 'vitest';
import { setup } from 'xstate';
import { aWidget, gate, partKind, start, widgetKind } from './rig.ts';

const base = {
  name: 'widgets',
  subject: widgetKind,
  filter: ({ spec }) => !spec.off,
  owns: { parts: children(partKind), status: status(widgetKind) },
  timeoutMs: 1000,
};
const aPart = (name, labels = {}) => ({ ...aWidget(name, {}, { labels }), kind: 'Part' });
const LEAVINGS = {
  'is deleted': (cluster) => cluster.delete('Widget', 'default', 'w'),
  'fails the filter': (cluster) => cluster.patch('Widget', 'default', 'w', { spec: { off: true } }),
};
const finalizersOf = (cluster) => cluster.get('Widget', 'default', 'w')?.metadata.finalizers ?? [];

/** A function that logs its start and its end, and pays no heed to its signal until the gate opens. */
function stubborn(name, log, answer?) {
  const { passed, open } = gate();
  const call = async ({ signal }) => {
    log.push(`${name} starts`);
    await passed;
    log.push(`${name} ends${signal.aborted ? ', aborted' : ''}`);
    return answer?.(signal);
  };
  return { call, open };
}

test('after a time-out, "desired" runs again only once it has ended, and its late answer is dropped', async () => {
  const log = [];
  const desired = stubborn('desired', log, ({ aborted }) => ({
    parts: [{ metadata: { name: aborted ? 'late' : 'p' } }],
  }));
  const { bed, cluster, crashes } = start(defineActor({ ...base, desired: desired.call }));
  cluster.create(aWidget('w'));
  await bed.clock.advance(60_000);
  cluster.apply(aWidget('w', { size: 2 }));
  await bed.clock.advance(600_000);
  expect([log, crashes]).toEqual([['desired starts'], [expect.stringContaining('no answer came in 1000 ms')]]);
  desired.open();
  expect(await bed.settle()).toEqual([{ verb: 'create', kind: 'Part', name: 'p' }]);
  expect(log).toEqual(['desired starts', 'desired ends, aborted', 'desired starts', 'desired ends']);
});

test('a call that timed out holds up no sibling, and no namesake runs beside it', async () => {
  const log = [];
  const slow = stubborn('w', log, () => ({}));
  const desired = (scope) => (scope.name === 'w' ? slow.call(scope) : { parts: [{ metadata: { name: 'p' } }] });
  const { bed, cluster } = start(defineActor({ ...base, concurrency: 1, desired }));
  cluster.create(aWidget('w'));
  await bed.clock.advance(5000);
  cluster.delete('Widget', 'default', 'w');
  await bed.clock.advance(5000);
  cluster.create(aWidget('w'));
  cluster.create(aWidget('sibling'));
  await bed.clock.advance(5000);
  expect([log, cluster.list('Part').length]).toEqual([['w starts'], 1]);
  slow.open();
  await bed.settle();
  expect(log).toEqual(['w starts', 'w ends, aborted', 'w starts', 'w ends']);
});

test.each([100, 5000])('"finalize" waits for a "desired" that began %d ms before the deletion', async (ms) => {
  const log = [];
  const desired = stubborn('desired', log, () => ({ parts: [{ metadata: { name: 'p' } }] }));
  const finalize = () => void log.push('finalize');
  const { bed, cluster } = start(defineActor({ ...base, desired: desired.call, finalize }));
  cluster.create(aWidget('w'));
  await bed.clock.advance(ms);
  cluster.delete('Widget', 'default', 'w');
  await bed.clock.advance(ms);
  expect([log, cluster.list('Widget').length]).toEqual([['desired starts'], 1]);
  desired.open();
  expect((await bed.settle()).filter(({ kind }) => kind === 'Part')).toEqual([]);
  expect([log, cluster.list('Widget')]).toEqual([['desired starts', 'desired ends, aborted', 'finalize'], []]);
});

test('a "finalize" that timed out neither runs beside itself nor counts as done', async () => {
  const log = [];
  const finalize = stubborn('finalize', log);
  const { bed, cluster } = start(defineActor({ ...base, desired: () => ({}), finalize: finalize.call }));
  cluster.create(aWidget('w'));
  await bed.settle();
  cluster.delete('Widget', 'default', 'w');
  await bed.clock.advance(60_000);
  finalize.open();
  await bed.settle();
  expect(log).toEqual(['finalize starts', 'finalize ends, aborted', 'finalize starts', 'finalize ends']);
  expect(cluster.list('Widget')).toEqual([]);
});

test('a subject that passes the filter again during "finalize" keeps its finalizer and its children', async () => {
  const finalize = stubborn('finalize', []);
  const desired = () => ({ parts: [{ metadata: { name: 'p' } }] });
  const { bed, cluster } = start(defineActor({ ...base, desired, finalize: finalize.call }));
  cluster.create(aWidget('w'));
  await bed.settle();
  for (const off of [true, false]) {
    cluster.patch('Widget', 'default', 'w', { spec: { off } });
    await bed.clock.flush();
  }
  finalize.open();
  expect([await bed.settle(), finalizersOf(cluster)]).toEqual([[], ['kube-troupe.dev/widgets']]);
});

test.each(Object.entries({ ...LEAVINGS, 'loses its runtime': (_, bed) => bed.stop() }))(
  'the signal aborts when a subject %s, and the rejection that follows is no crash',
  async (_, leave) => {
    const signals = [];
    const desired = async ({ signal }) => {
      signals.push(signal);
      await once(signal, 'abort');
      signal.throwIfAborted();
    };
    const { bed, cluster, crashes } = start(defineActor({ ...base, timeoutMs: 60_000, desired }));
    cluster.create(aWidget('w'));
    await bed.clock.flush();
    expect(signals.map(({ aborted }) => aborted)).toEqual([false]);
    await leave(cluster, bed);
    await bed.clock.flush();
    expect([signals.map(({ aborted }) => aborted), crashes]).toEqual([[true], []]);
  },
);

test.each(Object.entries(LEAVINGS))('a machine is stopped before "finalize" when its subject %s', async (_, leave) => {
  const [scopes, seen] = [[], []];
  const machine = (types) =>
    setup({ types: types() }).createMachine({
      context: ({ input }) => ({ n: scopes.push(input) }),
      on: { changed: {} },
    });
  const look = () => void seen.push(scopes.map(({ signal, mayWrite }) => ({ aborted: signal.aborted, mayWrite })));
  const { bed, cluster } = start(defineActor({ ...base, machine, finalize: look }));
  cluster.create(aWidget('w'));
  await bed.settle();
  look();
  leave(cluster);
  await bed.settle();
  expect(seen).toEqual([[{ aborted: false, mayWrite: true }], [{ aborted: true, mayWrite: false }]]);
});

test('a thenable is awaited as a promise is', async () => {
  let clean = () => Promise.reject(new Error('not yet'));
  // oxlint-disable-next-line unicorn/no-thenable
  const lazily = (work) => ({ then: (resolve, reject) => work().then(resolve, reject) });
  const desired = () => lazily(async () => ({ parts: [{ metadata: { name: 'p' } }] }));
  const { bed, cluster } = start(defineActor({ ...base, desired, finalize: () => lazily(clean) }));
  cluster.create(aWidget('w'));
  await bed.settle();
  cluster.delete('Widget', 'default', 'w');
  await bed.clock.advance(10_000);
  expect([cluster.list('Widget').length, cluster.list('Part').length]).toEqual([1, 1]);
  clean = async () => undefined as never;
  await bed.settle();
  expect(cluster.list('Widget')).toEqual([]);
});

const SPECS = {
  'a good selector': [{}, ['chosen']],
  'a bad selector': [{ selector: 'tier in (a' }, []],
  'a source that throws': [{ source: '{' }, ['chosen']],
};

for (const [leaving, leave] of Object.entries(LEAVINGS)) {
  test.each(Object.entries(SPECS))(
    `"finalize" sees its inputs when a subject with %s ${leaving}`,
    async (_, [spec, chosen]) => {
      const seen = [];
      const { bed, cluster } = start(
        defineActor({
          ...base,
          inputs: ({ external, named, selected }) => ({
            chosen: selected(partKind, (widget) => widget.spec.selector),
            account: named(partKind, () => 'account'),
            outside: external({ sources: (widget) => JSON.parse(widget.spec.source), start: () => () => {} }),
          }),
          desired: () => ({}),
          finalize: ({ inputs }) => {
            seen.push([inputs.chosen.all().map(({ metadata }) => metadata.name), inputs.account?.metadata.name]);
          },
        }),
      );
      cluster.create(aPart('account'));
      cluster.create(aPart('chosen', { tier: 'a' }));
      cluster.create(aWidget('w', { selector: 'tier=a', source: '{}' }));
      await bed.settle();
      cluster.patch('Widget', 'default', 'w', { spec });
      await bed.clock.flush();
      leave(cluster);
      await bed.settle();
      expect([seen, finalizersOf(cluster)]).toEqual([[[chosen, 'account']], []]);
    },
  );
}

test('a subject whose filter throws can be deleted', async () => {
  const finalized = [];
  const [filter, finalize] = [({ spec }) => JSON.parse(spec.on), ({ name }) => void finalized.push(name)];
  const { bed, cluster } = start(defineActor({ ...base, filter, desired: () => ({}), finalize }));
  cluster.create(aWidget('w', { on: 'true' }));
  await bed.settle();
  cluster.patch('Widget', 'default', 'w', { spec: { on: 'tru' } });
  await bed.clock.advance(10_000);
  expect(finalized).toEqual([]);
  cluster.delete('Widget', 'default', 'w');
  await bed.clock.flush();
  expect([finalized, cluster.list('Widget')]).toEqual([['w'], []]);
});

test("a change to the subject ends a crash's back-off", async () => {
  const desired = ({ subject }) => ({ parts: JSON.parse(subject.spec.parts) });
  const { bed, cluster } = start(defineActor({ ...base, desired }));
  cluster.create(aWidget('w', { parts: '[' }));
  await bed.clock.advance(600_000);
  cluster.apply(aWidget('w', { parts: '[{ "metadata": { "name": "p" } }]' }));
  await bed.clock.flush();
  expect(cluster.list('Part')).toHaveLength(1);
});

test("an actor's own status write does not end its back-off", async () => {
  let lives = 0;
  const machine = (types) =>
    setup({ types: types() }).createMachine({
      context: ({ input }) => ({ scope: input }),
      entry: ({ context }) => context.scope.publish({ status: { lives: ++lives } }),
      after: { 1: { actions: () => JSON.parse('{') } },
    });
  // Watch events come late, so each echo arrives after the crash.
  const intercept = (transport) => ({
    close: () => transport.close(),
    async send(request) {
      const response = await transport.send(request);
      if (!request.path.includes('watch=true')) return response;
      const read = (onChunk) => response.read((chunk) => bed.clock.setTimeout(() => onChunk(chunk), 50));
      return { status: response.status, headers: response.headers, read };
    },
  });
  const { bed, cluster } = start(defineActor({ ...base, machine }), { intercept });
  cluster.create(aWidget('w'));
  await bed.clock.advance(30_000);
  expect(cluster.get('Widget', 'default', 'w').status.lives).toBeGreaterThan(3);
  expect(lives).toBeLessThan(12);
});
