import { children, defineActor, defineKind, podKind, status, TerminalError } from 'kube-troupe';
import { describe, expect, onTestFinished, test } from 'vitest';
import { assign, createMachine, enqueueActions, fromCallback, fromPromise, raise, sendTo, setup } from 'xstate';
import { explainActor } from '../../src/explain/explain-actor.ts';
import { ObservedRuntime } from '../../src/observe/observed-runtime.ts';
import { rehearse } from '../../src/runtime/root/rehearse.ts';
import { aPod } from '../../src/testing.ts';
import { aWidget, gate, partKind, plantKind, refusing, start, widgetKind } from './rig.ts';

const secretKind = defineKind({ apiVersion: 'v1', kind: 'Secret', plural: 'secrets' });
const never = () => new Promise(() => {});
const says = (reason) => ({ status: { conditions: [{ type: 'Ready', status: reason === 'Done', reason }] } });
const publish =
  (desired) =>
  ({ context }) =>
    context.scope.publish(desired);

function typeOf(config, more = {}, parts = {}) {
  const machine = () => setup(parts).createMachine({ id: 'm', context: ({ input }) => ({ scope: input }), ...config });
  const owns = { parts: children(partKind), status: status(widgetKind) };
  return defineActor({ name: 'flow', subject: widgetKind, owns, durable: true, machine, ...more });
}

/** backup, then migrate, then 8 s, then verify. `work(name, key, input)` is each step; `log` has steps and actions. */
function workflow(work: (...args: any[]) => unknown = () => {}, more = {}) {
  const log = [];
  const step = (name, target) => ({
    entry: ({ context: { scope, results } }) => {
      log.push(`enter ${name}`);
      scope.publish({ ...says(name), parts: results.map((result) => ({ metadata: { name: result } })) });
    },
    invoke: {
      id: name,
      input: ({ context: { scope, results } }) => ({ scope, after: results.at(-1) }),
      src: fromPromise(async ({ input, self }) => {
        log.push(name);
        await work(name, input.scope.idempotencyKey(self), input);
        return `${name}-result`;
      }),
      onDone: { target, actions: assign({ results: ({ context, event }) => [...context.results, event.output] }) },
    },
  });
  const states = {
    backup: step('backup', 'migrate'),
    migrate: step('migrate', 'settling'),
    settling: { after: { 8000: 'verify' } },
    verify: step('verify', 'done'),
    done: { type: 'final', entry: publish(says('Done')) },
  };
  const context = ({ input }) => ({ scope: input, results: [] });
  const steps = () => log.filter((it) => !it.startsWith('enter'));
  return { log, steps, type: typeOf({ context, initial: 'backup', states }, more) };
}

function run(type, options = {}) {
  const rig = start(type, { ioTimeoutMs: 0, ...options });
  const { cluster } = rig;
  const secret = () => cluster.list('Secret')[0];
  const stored = () => secret() && JSON.parse(Buffer.from(secret().data.state, 'base64').toString());
  const store = (state) =>
    cluster.patch('Secret', 'default', secret().metadata.name, {
      data: { state: Buffer.from(typeof state === 'string' ? state : JSON.stringify(state)).toString('base64') },
    });
  const ready = () => cluster.get('Widget', 'default', 'w').status?.conditions?.[0];
  const warnings = () => cluster.list('Event').map(({ reason, message }) => [reason, message].join(': '));
  if (type.subject === widgetKind) cluster.create(aWidget('w'));
  return { ...rig, secret, stored, store, ready, warnings };
}

/** Runs `next` on what `first` has stored. */
async function upgrade(first, next) {
  let current = first;
  const type = new Proxy(first, { get: (_, key) => (key === 'machine' ? current : first)[key] });
  const rig = run(type);
  await rig.bed.advance(1000);
  await rig.bed.restart(() => (current = next));
  await rig.bed.advance(0);
  return { ...rig, rollBack: () => rig.bed.restart(() => (current = first)) };
}

test('a workflow runs each step once, for nine writes of its state, and a restart then writes nothing', async () => {
  const { type, log } = workflow();
  const { bed, ready, cluster, stored } = run(type);
  await bed.advance(20_000);
  expect(log).toEqual(['enter backup', 'backup', 'enter migrate', 'migrate', 'enter verify', 'verify']);
  expect([ready().reason, stored().state, cluster.list('Part').length]).toEqual(['Done', 'done', 2]);
  expect((await bed.settle()).filter(({ kind }) => kind === 'Secret')).toHaveLength(9);
  await bed.restart();
  expect(await bed.settle()).toEqual([]);
  cluster.apply(aWidget('w', { changed: true }));
  await bed.advance(20_000);
  expect(log).toHaveLength(6);
});

describe.each(['restart', 'failOver'])('with a kill, then %s', (resume) => {
  test.each(['before', 'after'])(
    '%s each write, no step is lost, and none runs once it is stored as finished',
    async (when) => {
      let kills = 0;
      for (let nth = 1; kills === nth - 1; nth++) {
        const calls = [];
        const { type, log } = workflow(
          (name, key, { after }) => void calls.push({ name, key, after, in: stored().state }),
        );
        let writes = 0;
        const kill = () => ++writes === nth && (bed.kill(), ++kills);
        const intercept = refusing(
          ({ method, path }) => when === 'before' && method !== 'GET' && !path.includes('leases') && kill() && 503,
        );
        const { bed, cluster, ready, stored } = run(type, { intercept });
        if (when === 'after') cluster.onChange(kill);
        await bed.advance(20_000);
        if (kills === nth) await bed[resume]();
        await bed.advance(20_000);
        const distinct = [...new Map(calls.map((call) => [JSON.stringify(call), call])).values()];
        expect(distinct, `write ${nth}`).toMatchObject([
          { name: 'backup', in: 'backup', after: undefined },
          { name: 'migrate', in: 'migrate', after: 'backup-result' },
          { name: 'verify', in: 'verify', after: 'migrate-result' },
        ]);
        expect(new Set(calls.map(({ key }) => key)).size).toBe(3);
        expect(calls.length).toBeLessThanOrEqual(4);
        expect(new Set(log.filter((it) => it.startsWith('enter'))).size).toBe(3);
        expect([ready().status, stored().context.results.length, cluster.list('Part').length]).toEqual(['True', 3, 2]);
        await bed.stop();
      }
      expect(kills).toBeGreaterThan(12);
    },
  );

  test('an 8 s "after" that is interrupted at 4 s fires at 8 s', async () => {
    const { type, steps } = workflow();
    const { bed } = run(type);
    await bed.advance(4000);
    bed.kill();
    await (resume === 'restart' ? bed.restart().then(() => bed.advance(2000)) : bed.failOver({ afterMs: 2000 }));
    await bed.advance(1999);
    expect(steps()).toEqual(['backup', 'migrate']);
    await bed.advance(1);
    expect(steps()).toEqual(['backup', 'migrate', 'verify']);
  });

  test('an interrupted step runs again with its key, and its entry action does not', async () => {
    const keys = [];
    const { type, log } = workflow((name, key) => name === 'migrate' && keys.push(key) === 1 && bed.kill());
    const { bed } = run(type);
    await bed.settle();
    await bed[resume]();
    await bed.settle();
    expect(log).toEqual(['enter backup', 'backup', 'enter migrate', 'migrate', 'migrate']);
    expect(keys[1]).toBe(keys[0]);
  });
});

test('nothing starts while the state cannot be stored', async () => {
  let refused = true;
  const intercept = refusing(({ method, path }) => refused && method !== 'GET' && path.includes('secrets') && 403);
  const { type, log } = workflow((name) => void (refused = name === 'backup'));
  const { bed, ready } = run(type, { intercept });
  await bed.advance(60_000);
  expect(log).toEqual([]);
  refused = false;
  await bed.advance(200_000);
  expect([log, ready().reason]).toEqual([['enter backup', 'backup'], 'WriteFailed']);
  refused = false;
  await bed.advance(200_000);
  expect([log.length, ready().reason]).toEqual([6, 'Done']);
});

test('a step is resumed only once a write has shown that the state is still the stored one', async () => {
  let refused = false;
  const intercept = refusing(({ method, path }) => refused && method === 'PATCH' && path.includes('secrets') && 409);
  const { type, steps } = workflow(never);
  const { bed } = run(type, { intercept });
  await bed.advance(1000);
  await bed.restart(() => (refused = true));
  await bed.advance(5000);
  expect(steps()).toEqual(['backup']);
  refused = false;
  await bed.advance(10_000);
  expect(steps()).toEqual(['backup', 'backup']);
});

test('a write whose answer is lost repeats nothing', async () => {
  const intercept = (transport) => ({
    close: () => transport.close(),
    async send(request) {
      const response = await transport.send(request);
      if (request.method !== 'GET' && request.path.includes('secrets')) throw new Error('the connection broke');
      return response;
    },
  });
  const { type, log } = workflow();
  const { bed, ready } = run(type, { intercept });
  await bed.advance(600_000);
  expect([log.length, ready().reason]).toEqual([6, 'Done']);
});

test('of two leaders, only one advances the state, and neither runs a step that is stored as finished', async () => {
  const calls = [];
  const { type } = workflow((name) => void calls.push([name, stored().state]));
  const { bed, cluster, stored, ready } = run(type);
  const { clock } = bed;
  const other = new ObservedRuntime({
    transport: cluster.connect(),
    types: [type],
    mode: 'replace',
    clock,
    random: () => 0.3,
  }).start();
  onTestFinished(() => Promise.all([other.stop(), clock.advance(60_000)]).then(() => {}));
  await bed.advance(600_000);
  expect(calls.filter(([name, state]) => name !== state)).toEqual([]);
  expect([stored().context.results, ready().reason]).toEqual([
    ['backup-result', 'migrate-result', 'verify-result'],
    'Done',
  ]);
});

describe('without the right to write', () => {
  test('shadow mode runs nothing and stores nothing', async () => {
    const { type, log } = workflow();
    const { bed, cluster } = run(type, { mode: 'shadow' });
    await bed.advance(60_000);
    expect([log, cluster.list('Secret'), await bed.settle()]).toEqual([[], [], []]);
  });

  test('a standby shows the stored state, and lets neither its step nor its delay run', async () => {
    const { type, log } = workflow();
    const { bed, secret, actor } = run(type);
    await bed.advance(1000);
    const [before, seen] = [secret(), []];
    bed.clock.setTimeout(() => seen.push(actor('w').state, log.length, secret()), 50_000);
    await bed.failOver({ afterMs: 60_000 });
    expect(seen).toEqual(['settling', 4, before]);
    await bed.advance(1000);
    expect(log.at(-1)).toBe('verify');
  });

  test('a plan has the repairs that the stored state asks for, and runs nothing', async () => {
    const { type, log } = workflow((name) => name === 'migrate' && never());
    const { bed, cluster, actor, secret } = run(type);
    await bed.advance(1000);
    const [before, live] = [secret(), actor('w')];
    expect((await rehearse(live)).writes).toEqual([]);
    const { writes } = await rehearse(
      Object.create(null, { ...viewOf(live), owned: { value: { ...live.owned, parts: [] } } }),
    );
    expect(writes.map(({ write }) => [write.verb, write.after.metadata.name])).toEqual([['create', 'backup-result']]);
    expect((await explainActor(live, bed.runtime.caches)).findings).toEqual([]);
    await bed.advance(1000);
    expect([log.length, secret(), cluster.list('Part').length]).toEqual([4, before, 1]);
  });

  const viewOf = (live) =>
    Object.fromEntries(
      ['type', 'namespace', 'name', 'subject', 'wanted', 'inputs'].map((key) => [key, { value: live[key] }]),
    );
});

describe('the stored state', () => {
  test('goes with its subject, whose namesake starts anew with other keys', async () => {
    const keys = [];
    const { bed, cluster } = run(workflow((_, key) => void keys.push(key)).type);
    await bed.settle();
    cluster.delete('Widget', 'default', 'w');
    await bed.settle();
    expect(cluster.list('Secret')).toEqual([]);
    cluster.create(aWidget('w'));
    await bed.settle();
    expect([keys.length, new Set(keys).size]).toEqual([4, 4]);
  });

  test("is not a namesake's, even if it is left behind", async () => {
    const { type, steps } = workflow();
    const { bed, cluster } = run(type, { garbageCollection: false });
    await bed.settle();
    await bed.restart(() => {
      cluster.delete('Widget', 'default', 'w');
      cluster.create(aWidget('w'));
    });
    await bed.settle();
    expect(steps()).toEqual(['backup', 'migrate', 'backup', 'migrate']);
  });

  test('is not made again for a subject that is being deleted', async () => {
    const { type, steps } = workflow();
    const { bed, cluster, secret } = run(type);
    await bed.settle();
    cluster.patch('Widget', 'default', 'w', { metadata: { finalizers: ['example.com/hold'] } });
    cluster.delete('Widget', 'default', 'w');
    cluster.delete('Secret', 'default', secret().metadata.name);
    await bed.advance(60_000);
    expect([steps(), secret()]).toEqual([['backup', 'migrate'], undefined]);
  });

  test('is not made again for a deleted subject that the cache still has', async () => {
    let deaf = false;
    const intercept = refusing(({ path }) => deaf && /widgets\?/.test(path) && 500);
    const { type, steps } = workflow();
    const { bed, cluster, actor } = run(type, { intercept });
    await bed.settle();
    deaf = true;
    cluster.breakWatches();
    await bed.advance(0);
    cluster.delete('Widget', 'default', 'w');
    await bed.advance(7000);
    expect([actor('w').syncState, steps()]).toEqual(['backingOff', ['backup', 'migrate']]);
  });

  test('can be deleted to start anew, once the running step has ended', async () => {
    const slow = gate();
    const { type, steps } = workflow((name) => (name === 'migrate' ? slow.passed : undefined));
    const { bed, cluster, secret, crashes } = run(type);
    await bed.advance(1000);
    cluster.delete('Secret', 'default', secret().metadata.name);
    await bed.advance(1000);
    expect(steps()).toEqual(['backup', 'migrate']);
    slow.open();
    await bed.advance(1000);
    expect([steps(), crashes]).toEqual([['backup', 'migrate', 'backup', 'migrate'], []]);
  });

  test('is deleted when the subject fails the filter, and "finalize" still runs', async () => {
    let finalized = 0;
    const { type } = workflow(undefined, { filter: ({ spec }) => !spec.off, finalize: () => finalized++ });
    const { bed, cluster, stored } = run(type);
    await bed.settle();
    expect(stored().state).toBe('settling');
    cluster.patch('Widget', 'default', 'w', { spec: { off: true } });
    await bed.settle();
    expect([stored(), finalized]).toEqual([undefined, 1]);
  });

  test('is no child of a type that owns Secrets', async () => {
    const states = { one: { entry: publish({ secrets: [] }) } };
    const { bed, stored } = run(typeOf({ initial: 'one', states }, { owns: { secrets: children(secretKind) } }));
    expect((await bed.settle()).map(({ verb }) => verb)).toEqual(['create', 'update']);
    expect(stored().state).toBe('one');
  });

  test.each([
    [true, 'kube-system'],
    [{ namespace: 'default' }, 'default'],
  ])('of a cluster-scoped subject, with %j, is in %s', async (durable, namespace) => {
    const { type, steps } = workflow();
    const machine = () => type.machine;
    const owns = { parts: { ...children(partKind), plan: () => ({}) }, status: status(plantKind) };
    const { bed, cluster, secret } = run(defineActor({ name: 'flow', subject: plantKind, owns, durable, machine }));
    cluster.create({ apiVersion: 'example.com/v1', kind: 'Plant', metadata: { name: 'p' } });
    await bed.settle();
    await bed.restart();
    await bed.advance(10_000);
    expect([secret().metadata.namespace, steps()]).toEqual([namespace, ['backup', 'migrate', 'verify']]);
  });

  test('of version 1 is read as it was written', async () => {
    const calls = [];
    const { type, log } = workflow((name, key, { after, scope }) => void calls.push([name, key, after, scope.name]));
    const { bed, store, secret, ready } = run(type);
    await bed.settle();
    await bed.restart(() =>
      store(`{"version":1,"writer":"w","state":"verify","history":{},"generation":1,"stepCount":7,
        "context":{"scope":{"$":"scope"},"results":["kept"]},
        "published":{"desired":{"parts":[]},"generation":1},
        "actions":[{"name":"#m.verify entry 0","event":{"type":"xstate.after.8000.m.settling"},"generation":1}],
        "steps":[{"id":"verify","number":7,"input":{"scope":{"$":"scope"},"after":"kept"},"generation":1}],
        "timers":[],"finished":[]}`),
    );
    await bed.settle();
    expect([log.slice(4), calls[2]]).toEqual([
      ['enter verify', 'verify'],
      ['verify', `${secret().metadata.uid}-7`, 'kept', 'w'],
    ]);
    expect(ready().reason).toBe('Done');
  });

  test.each([
    ['{"version":2}', 'has a state of version 2, and this kube-troupe reads up to 1'],
    ['hunter2-hunter2', "holds no machine's state"],
    ['{"version":1,"state":"backup"}', "holds no machine's state"],
  ])('%s blocks, and is kept', async (text, message) => {
    const { type, log } = workflow();
    const { bed, store, secret, ready, actor } = run(type);
    await bed.settle();
    await bed.restart(() => store(text));
    await bed.advance(60_000);
    expect(ready()).toMatchObject({
      status: 'False',
      reason: 'StateUnreadable',
      message: expect.stringContaining(message),
    });
    expect([actor('w').syncState, log.length, atob(secret().data.state)]).toEqual(['blocked', 4, text]);
  });

  test('brings back errors, views, keys with "$", and history', async () => {
    const seen = [];
    const odd = { $: 'scope', $$ref: [1, null, { $: 'error' }] };
    const context = ({ input }) => ({ scope: input, odd, error: new RangeError('far'), pod: input.inputs.pod });
    const states = {
      on: {
        initial: 'a',
        states: { a: { after: { 10: 'b' } }, b: {}, last: { type: 'history' } },
        after: { 100: 'off' },
      },
      off: { after: { 5000: { target: 'on.last', actions: ({ context }) => seen.push(context) } } },
    };
    const inputs = ({ named }) => ({ pod: named(podKind) });
    const { bed, cluster, actor } = run(typeOf({ context, initial: 'on', states }, { inputs }));
    cluster.create(aPod('w'));
    await bed.advance(1000);
    await bed.restart();
    await bed.advance(4101);
    expect(seen).toMatchObject([
      { odd, error: { name: 'RangeError', message: 'far' }, pod: { metadata: { name: 'w' } } },
    ]);
    expect([seen[0].scope.subject.kind, actor('w').state]).toEqual(['Widget', 'on.b']);
  });
});

describe('a changed machine', () => {
  const waits = (config) =>
    typeOf({ initial: 'a', states: { a: { entry: publish(says('Waiting')), ...config }, b: {} } });
  const invoking = (id) => ({ invoke: { id, src: fromCallback(() => {}) }, on: { changed: {} } });

  test.each([
    ['the state "a"', typeOf({ initial: 'c', states: { c: {} } })],
    ['the state "a", which is now "a.x"', waits({ initial: 'x', states: { x: {} } })],
    ['the step "old"', waits(invoking('new'))],
  ])('that lacks %s blocks, and the old one goes on', async (what, next) => {
    const { bed, ready, stored, actor, rollBack } = await upgrade(waits(invoking('old')), next);
    const message = expect.stringContaining(`the machine lacks ${what}, in which it was stored`);
    expect(ready()).toMatchObject({ status: 'False', reason: 'StateUnknown', message });
    expect((await explainActor(actor('w'), bed.runtime.caches)).findings).toMatchObject([
      { reason: 'StateUnknown', message },
    ]);
    expect([actor('w').syncState, stored().state]).toEqual(['blocked', 'a']);
    await rollBack();
    await bed.settle();
    expect(ready().reason).toBe('Waiting');
  });

  test('starts the steps and delays that its state has gained', async () => {
    let started = 0;
    const next = waits({ after: { 3000: 'b' }, invoke: { src: fromPromise(async () => started++) } });
    const { bed, stored } = await upgrade(waits({ after: { 9000: 'b' } }), next);
    await bed.advance(2999);
    expect([stored().state, started]).toEqual(['a', 1]);
    await bed.advance(1);
    expect(stored().state).toBe('b');
  });

  test('can replace what could not be planned', async () => {
    const publishing = (desired) => typeOf({ on: { changed: { actions: publish(desired) } } });
    const { bed, ready } = await upgrade(publishing({ prats: [] }), publishing(says('Done')));
    await bed.settle();
    expect(ready().reason).toBe('Done');
  });
});

test.each([
  [
    'StateTooLarge: the machine\'s state takes 587 KiB, and at most 512 KiB is stored; its largest part is "context"',
    assign({ big: 'x'.repeat(600_000) }),
  ],
  ['StateNotJson: context.a[0].at is of the type Date', assign({ a: [{ at: new Date() }] })],
  ['StateNotJson: context.n is NaN', assign({ n: Number.NaN })],
  [
    'NotDurable: a durable machine cannot resume an actor that it spawns',
    assign({ child: ({ spawn }) => spawn(fromCallback(() => expect.fail())) }),
  ],
  [
    'NotDurable: a durable machine cannot store a function that it enqueues',
    enqueueActions(({ enqueue }) => enqueue(() => {})),
  ],
  [
    'NotDurable: a durable machine cannot store a delayed sendTo',
    sendTo(({ self }) => self, { type: 'x' }, { delay: 1 }),
  ],
])('%s', async (warning, entry) => {
  const { bed, warnings, stored, actor } = run(
    typeOf({ initial: 'a', states: { a: { after: { 10: 'b' } }, b: { entry } } }),
  );
  await bed.advance(60_000);
  expect(warnings()).toEqual([expect.stringContaining(warning)]);
  expect([stored().state, actor('w').syncState]).toEqual(['a', 'blocked']);
});

test('a step or a delay that is over stays so while its state lasts, beside one that is not', async () => {
  const log = [];
  const step = (name, work) => ({ invoke: { src: fromPromise(() => (log.push(name), work())) } });
  const states = {
    quick: step('quick', async () => {}),
    slow: step('slow', never),
    once: { after: { 10: { actions: () => log.push('after') } } },
    raised: { entry: raise({ type: 'ring' }, { delay: 5000 }), on: { ring: { actions: () => log.push('ring') } } },
  };
  const { bed } = run(typeOf({ type: 'parallel', states }));
  await bed.advance(1000);
  await bed.restart();
  await bed.advance(4000);
  expect(log).toEqual(['quick', 'slow', 'after', 'slow', 'ring']);
});

test('a wait may outlast the time-out and the longest timer, and a step may not', async () => {
  const states = { a: { after: { [40 * 86_400_000]: 'b' } }, b: { invoke: { src: fromPromise(never) } } };
  const { bed, crashes, stored } = run(typeOf({ initial: 'a', states }));
  await bed.advance(120_000);
  expect([crashes, stored().state]).toEqual([[], 'a']);
  const { dueAt } = stored().timers[0];
  const now = bed.clock.now.bind(bed.clock);
  await bed.restart(() => (bed.clock.now = () => now() + 40 * 86_400_000 - 130_000));
  await bed.advance(dueAt - bed.clock.now() + 30_001);
  expect([stored().state, bed.runtime.pools.get('flow').actors.get('default/w').syncState]).toEqual(['b', 'crashed']);
});

test('a step that throws is tried again with its key; one that is entered again has a new key', async () => {
  const keys = [];
  const src = fromPromise(async ({ input, self }) => {
    if (keys.push(input.idempotencyKey(self)) < 3) throw new Error('not yet');
  });
  const invoke = { src, input: ({ context }) => context.scope, onDone: 'b' };
  const { bed } = run(typeOf({ initial: 'a', states: { a: { invoke }, b: { after: { 60000: 'a' } } } }));
  await bed.advance(70_000);
  expect(keys.map((key) => key.split('-').at(-1))).toEqual(['1', '1', '1', '2']);
});

test('a step that throws a TerminalError runs once, and again at the next change', async () => {
  const { type, steps } = workflow((name, _, { scope }) => {
    if (name === 'migrate' && !scope.subject.spec.mended) throw new TerminalError('BadSchema', 'no such table');
  });
  const { bed, cluster, ready } = run(type);
  await bed.advance(60_000);
  expect([steps(), ready().reason]).toEqual([['backup', 'migrate'], 'BadSchema']);
  cluster.apply(aWidget('w', { mended: true }));
  await bed.advance(60_000);
  expect([steps(), ready().reason]).toEqual([['backup', 'migrate', 'migrate', 'verify'], 'Done']);
});

test("a resumed step's result claims the generation for which it began", async () => {
  const { type } = workflow((name) => name === 'verify' && !killed && ((killed = true), bed.kill()));
  let killed = false;
  const { bed, cluster, ready } = run(type);
  await bed.advance(10_000);
  await bed.restart(() => cluster.apply(aWidget('w', { changed: true })));
  await bed.settle();
  expect(ready()).toMatchObject({ status: 'True', observedGeneration: 1 });
});

test('a change that leaves the state as it is runs its actions, and costs no write of it', async () => {
  let heard = 0;
  const { bed, cluster } = run(typeOf({ on: { changed: { actions: () => heard++ } } }));
  await bed.settle();
  const before = heard;
  cluster.patch('Widget', 'default', 'w', { metadata: { labels: { a: 'b' } } });
  expect([await bed.settle(), heard]).toEqual([[], before + 1]);
});

test('"states" beside "desired" resume too, and what follows from a state is written after it', async () => {
  const states = createMachine({
    id: 'door',
    initial: 'shut',
    states: { shut: { on: { wanted: 'warming' } }, warming: { after: { 8000: 'open' } }, open: {} },
  });
  const desired = (scope) => {
    scope.send('wanted');
    return { parts: [{ metadata: { name: scope.state.door } }] };
  };
  const { bed, cluster, stored, store, warnings } = run(typeOf({}, { machine: undefined, states, desired }));
  const made = [];
  cluster.onChange(
    (before, after: any) => !before && after.kind === 'Part' && made.push([after.metadata.name, stored().state]),
  );
  await bed.advance(4000);
  bed.kill();
  await bed.restart();
  await bed.advance(3999);
  expect(made).toEqual([['warming', 'warming']]);
  await bed.advance(1);
  expect(made[1]).toEqual(['open', 'open']);
  await bed.restart(() => store({ ...stored(), state: 'ajar' }));
  await bed.settle();
  expect(warnings()).toEqual([expect.stringContaining('StateUnknown: the machine lacks the state "ajar"')]);
});

test.each([
  [{ machine: undefined, desired: () => ({}) }, 'needs "machine" or "states" beside "durable"'],
  [{ lingers: true }, 'cannot both linger and be durable'],
  [{ durable: 'yes' }, 'needs true or { namespace } as "durable"'],
  [{ durable: { namespace: 'other' } }, "the state is kept in its subject's namespace"],
])('%j is refused', (more, message) => {
  expect(() => typeOf({}, more)).toThrow(message);
});
