import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { jsonKind } from '../../src/kube/kinds/json-kind.ts';
import { ApiClient } from '../../src/kube/api-client.ts';
import { Bus } from '../../src/runtime/bus.ts';
import { Rivalry } from '../../src/runtime/writes/rivalry.ts';
import { Tracker } from '../../src/runtime/writes/tracker.ts';
import { Writer } from '../../src/runtime/writes/writer.ts';
import { systemClock as clock } from '../../src/base/clock.ts';
import { elapse, ScriptedTransport } from '../kube/scripted-transport.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const kind = jsonKind({ apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps', namespaced: true });
const map = (name, owner = 'web') => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { namespace: 'ns', name, uid: `uid-${name}`, resourceVersion: '7', labels: { owner } },
});
const edit = (name) => ({
  before: map(name),
  after: { ...map(name), metadata: { namespace: 'ns', labels: { owner: 'web' } } },
});

function rig(rate = { qps: 0, burst: 1 }) {
  const [server, tracker, gate] = [new ScriptedTransport(), new Tracker(() => '1'), { open: true }];
  const client = new ApiClient(server, clock);
  const writer = new Writer({ client, rate, clock, bus: new Bus(), mayWrite: () => gate.open });
  const maps = {
    kind,
    subjectOf: ({ metadata }) => ({ namespace: 'ns', name: metadata.labels.owner }),
    query: () => ({}),
  };
  const type = { subject: kind, owns: { maps } };
  const author = {
    namespace: 'ns',
    name: 'web',
    type,
    rivalry: new Rivalry(clock),
    trackerOf: () => tracker,
    complain() {},
  };
  const write = (changeset) => writer.write(author, { maps: changeset });
  const start = async (changeset) => {
    const outcome = write(changeset);
    await elapse();
    return { outcome };
  };
  const methods = () => server.exchanges.map(({ request }) => request.method);
  return { server, tracker, gate, writer, write, start, methods };
}

test('creates come first and deletes last, and updates and deletes carry preconditions', async () => {
  const { server, start, methods } = rig();
  const { outcome } = await start({ delete: [map('c')], update: [edit('b')], create: [map('a')] });
  for (const name of ['a', 'b', 'c']) await server.last.reply(map(name));
  expect([(await outcome).result, methods()]).toEqual(['written', ['POST', 'PUT', 'DELETE']]);
  expect(server.exchanges[1].body.metadata).toMatchObject({ name: 'b', uid: 'uid-b', resourceVersion: '7' });
  expect(server.exchanges[2].body.preconditions).toEqual({ uid: 'uid-c', resourceVersion: '7' });
});

test("a plan that touches another's object is refused whole", async () => {
  const { write, methods } = rig();
  await expect(write({ create: [map('a')], delete: [map('b', 'other')] })).rejects.toThrow(
    "ns/b, which is not this actor's",
  );
  expect(methods()).toEqual([]);
});

test.each([
  ['the gate closes', ({ gate }) => (gate.open = false)],
  ['a new term begins', ({ writer }) => writer.beginTerm(false)],
])('a write that waits for the rate limit is withheld if %s meanwhile', async (_what, happen) => {
  const parts = rig({ qps: 1, burst: 1 });
  const { outcome } = await parts.start({ create: [map('a'), map('b')] });
  await parts.server.last.reply(map('a'));
  happen(parts);
  await elapse(1000);
  expect([(await outcome).result, parts.methods()]).toEqual(['withheld', ['POST']]);
});

test.each([
  [409, 'stale', true, 1],
  [500, 'failed', true, 1],
  [429, 'throttled', false, 1],
  [422, 'failed', false, 2],
])('after a %d the result is %s, a live read is due: %s, and %d of 2 are tried', async (code, result, doubt, tried) => {
  const { server, tracker, start, methods } = rig();
  const { outcome } = await start({ update: [edit('a'), edit('b')] });
  await server.last.refuse(code);
  if (server.last.isOpen) await server.last.reply(map('b'));
  expect([(await outcome).result, tracker.inDoubt, methods().length]).toEqual([result, doubt, tried]);
});

test('a Retry-After holds back further writes of that verb, and no others', async () => {
  const { server, start, methods } = rig();
  await start({ create: [map('a')] });
  const message = 'admission webhook "guard.example" denied the request';
  await server.last.refuse(429, { message }, { 'retry-after': '3' });
  const { outcome } = await start({ create: [map('a')], delete: [map('b')] });
  await server.last.reply(map('b'));
  expect([(await outcome).result, methods()]).toEqual(['failed', ['POST', 'DELETE']]);
  await elapse(3000);
  await start({ create: [map('a')] });
  expect(methods()).toEqual(['POST', 'DELETE', 'POST']);
});

test('deleting what is already gone is a success', async () => {
  const { server, start } = rig();
  const { outcome } = await start({ delete: [map('a')] });
  await server.last.refuse(404);
  expect(await outcome).toMatchObject({ result: 'written', failures: [] });
});

test('a clean-up writes nothing if a live read finds the subject', async () => {
  const { server, start, methods } = rig();
  const { outcome } = await start({ delete: [map('a')], ifSubjectGone: true });
  await server.last.reply(map('web'));
  expect([(await outcome).result, methods()]).toEqual(['stale', ['GET']]);
});

test('a rate so low that its wait is beyond any timer does not spin', async () => {
  const { server, start } = rig({ qps: 1e-9, burst: 1 });
  await start({ create: [map('a'), map('b')] });
  await server.last.reply(map('a'));
  const from = Date.now();
  await vi.advanceTimersToNextTimerAsync();
  expect(Date.now() - from).toBeGreaterThan(60_000);
  expect(server.exchanges).toHaveLength(1);
});
