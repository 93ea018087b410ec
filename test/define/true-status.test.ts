import { children, defineActor, defineKind, status } from 'kube-troupe';
import { expect, test } from 'vitest';
import { setup } from 'xstate';
import { aWidget, gate, refusing, start, widgetKind } from './rig.ts';

const configMapKind = defineKind({ apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps' });
const base = { name: 'maps', subject: widgetKind, owns: { status: status(widgetKind), maps: children(configMapKind) } };
const ready = (truth = true, more = {}) => ({
  conditions: [{ type: 'Ready', status: truth, reason: 'Seen', ...more }],
});
const mapAndReady = ({ name, subject: { spec } }) => ({
  maps: [{ metadata: { name }, ...spec }],
  status: { ...ready(), size: Object.keys(spec.data ?? {}).length },
});

/** `said` gains each status as it is stored, as "Ready's status, its generation and its message". */
function startWatching(type, options?) {
  const rig = start(type, options);
  const said = [];
  rig.cluster.onChange((_, after: any) => {
    const [condition] = (after?.kind === 'Widget' && after.status?.conditions) || [];
    const text = condition && `${condition.status} ${condition.observedGeneration} ${condition.message}`.trim();
    if (text && text !== said.at(-1)) said.push(text);
  });
  return { ...rig, said, stored: () => rig.cluster.get('Widget', 'default', 'w').status };
}

test('a slow "desired" keeps its subject, and claims the generation that it began with', async () => {
  const slow = gate();
  const desired = async (scope) => {
    await slow.passed;
    return { status: ready(true, { message: scope.subject.spec.say }) };
  };
  const { bed, cluster, said } = startWatching(defineActor({ ...base, desired }));
  cluster.create(aWidget('w', { say: 'one' }));
  await bed.clock.flush();
  cluster.apply(aWidget('w', { say: 'two' }));
  await bed.clock.flush();
  slow.open();
  await bed.settle();
  expect(said).toEqual(['True 1 one', 'True 2 two']);
});

test('an answer for a deleted subject is not written to its namesake', async () => {
  const slow = gate();
  const desired = ({ subject }) => slow.passed.then(() => ({ status: ready(true, { message: subject.spec.say }) }));
  const { bed, cluster, said } = startWatching(defineActor({ ...base, desired }));
  cluster.create(aWidget('w', { say: 'old' }));
  await bed.clock.flush();
  cluster.delete('Widget', 'default', 'w');
  cluster.create(aWidget('w', { say: 'new' }));
  await bed.clock.flush();
  slow.open();
  await bed.settle();
  expect(said).toEqual(['True 1 new']);
});

test('a machine claims a generation only by publishing after it has heard of it', async () => {
  const machine = (types) =>
    setup({ types: types() }).createMachine({
      context: ({ input }) => ({ scope: input }),
      initial: 'idle',
      states: {
        idle: {
          on: {
            changed: {
              guard: ({ context }) => context.say !== context.scope.subject.spec.say,
              target: 'working',
              actions: ({ context }) => (context.say = context.scope.subject.spec.say),
            },
          },
        },
        working: {
          after: { 1000: 'idle' },
          exit: ({ context: { scope, say } }) => scope.publish({ status: ready(true, { message: say }) }),
        },
      },
    });
  const { bed, cluster, said } = startWatching(defineActor({ ...base, machine }));
  cluster.create(aWidget('w', { say: 'one' }));
  await bed.clock.advance(500);
  cluster.apply(aWidget('w', { say: 'two' }));
  await bed.settle();
  cluster.apply(aWidget('w', { say: 'three' }));
  await bed.settle();
  expect(said).toEqual(['True 1 one', 'True 2 two', 'True 3 three']);
});

test.each([403, 404, 409, 422, 429, 500])("the status waits while a child's write gets a %d", async (code) => {
  let refused = false;
  const intercept = refusing(({ method, path }) => refused && method !== 'GET' && path.includes('configmaps') && code);
  const { bed, cluster, said, stored } = startWatching(defineActor({ ...base, desired: mapAndReady }), { intercept });
  cluster.create(aWidget('w', { data: { a: '' } }));
  await bed.settle();
  refused = true;
  cluster.apply(aWidget('w', { data: { a: '', b: '' } }));
  await bed.clock.advance(60_000);
  const cause = expect.stringMatching(`^False 2 maps failed: .*${code}`);
  const failed = [403, 422, 500].includes(code) ? [cause] : [];
  expect([said, stored().size]).toEqual([['True 1', ...failed], 1]);
  refused = false;
  await bed.settle();
  expect([said, stored().size]).toEqual([['True 1', ...failed, 'True 2'], 2]);
});

test("only the failure is written while the child's name is taken", async () => {
  const { bed, cluster, said } = startWatching(defineActor({ ...base, desired: mapAndReady }));
  cluster.create({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'w' } });
  cluster.create(aWidget('w'));
  await bed.clock.advance(60_000);
  expect(said).toEqual([expect.stringMatching(/^False 1 .*already exists/)]);
});

test('no status is written for a child that a terminating namespace refuses', async () => {
  const { bed, cluster, said } = startWatching(defineActor({ ...base, desired: mapAndReady }));
  cluster.create(aWidget('w'));
  cluster.delete('Namespace', '', 'default');
  await bed.settle();
  expect([said, cluster.list('ConfigMap')]).toEqual([[], []]);
});

test('the status waits for a child that is being replaced', async () => {
  const maps = children(configMapKind, { recreate: (live, child) => live.data.a !== child.data.a });
  const type = defineActor({ ...base, owns: { ...base.owns, maps }, desired: mapAndReady });
  const { bed, cluster, said } = startWatching(type);
  cluster.create(aWidget('w', { data: { a: '1' } }));
  await bed.settle();
  cluster.patch('ConfigMap', 'default', 'w', { metadata: { finalizers: ['example.com/hold'] } });
  cluster.apply(aWidget('w', { data: { a: '2' } }));
  await bed.clock.advance(60_000);
  expect(said).toEqual(['True 1']);
  cluster.patch('ConfigMap', 'default', 'w', { metadata: { finalizers: null } });
  await bed.settle();
  expect([said, cluster.get('ConfigMap', 'default', 'w').data]).toEqual([['True 1', 'True 2'], { a: '2' }]);
});

test('a True condition is taken back although a write fails, under its old generation', async () => {
  const desired = (scope) => ({
    ...mapAndReady(scope),
    status: ready(scope.owned.maps.length > 0, { type: 'Synced' }),
  });
  const { bed, cluster, stored } = startWatching(defineActor({ ...base, desired }));
  cluster.create(aWidget('w'));
  await bed.settle();
  cluster.patch('Widget', 'default', 'w', { metadata: { labels: { look: 'again' } } });
  await bed.settle();
  expect(stored().conditions).toMatchObject([{ status: 'True', observedGeneration: 1 }]);
  cluster.apply(aWidget('w', { data: { 'no key': '' } }));
  cluster.delete('ConfigMap', 'default', 'w');
  await bed.clock.advance(60_000);
  expect(stored().conditions).toMatchObject([{ status: 'False', observedGeneration: 1 }]);
});

test('a misspelt field of a child is refused, and named in an Event', async () => {
  const { bed, cluster, said } = startWatching(defineActor({ ...base, desired: mapAndReady }));
  cluster.create(aWidget('w', { dta: { a: '' } }));
  await expect(bed.settle()).rejects.toThrow('unknown field "dta"');
  expect([said, cluster.list('ConfigMap')]).toEqual([[expect.stringMatching(/^False 1 .*"dta"/)], []]);
  expect(cluster.list('Event')[0]).toMatchObject({ reason: 'WriteFailed', message: expect.stringContaining('"dta"') });
});

test("a misspelt field of a child's metadata is refused", async () => {
  const { bed, cluster } = start(defineActor({ ...base, desired: mapAndReady }));
  cluster.create(aWidget('w', { metadata: { name: 'w', lables: { a: 'b' } } }));
  await expect(bed.settle()).rejects.toThrow('unknown field "metadata.lables"');
});

test('a status write that finds its subject gone is no failure', async () => {
  const intercept = refusing(({ method }) => {
    if (method === 'PATCH') cluster.delete('Widget', 'default', 'w');
    return false;
  });
  const { bed, cluster, reasons } = start(defineActor({ ...base, desired: () => ({ status: ready() }) }), {
    intercept,
  });
  cluster.create(aWidget('w'));
  expect([await bed.settle(), cluster.list('Widget'), reasons()]).toEqual([[], [], []]);
});

test('a status that differs each time is written ten times at once, and then every 100 ms', async () => {
  const desired = ({ subject }) => ({ status: { runs: (subject.status?.runs ?? 0) + 1 } });
  const { bed, cluster, stored } = startWatching(defineActor({ ...base, desired }));
  cluster.create(aWidget('w'));
  await bed.clock.advance(1050);
  expect(stored().runs).toBe(20);
});
