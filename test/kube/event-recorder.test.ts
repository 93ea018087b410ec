import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { ApiClient } from '../../src/kube/api-client.ts';
import { EventRecorder } from '../../src/kube/event-recorder.ts';
import { systemClock as clock } from '../../src/base/clock.ts';
import { elapse, ScriptedTransport } from './scripted-transport.ts';

let server: ScriptedTransport;
let recorder: EventRecorder;
let errors: string[];
let mayWrite: boolean;

beforeEach(() => {
  vi.useFakeTimers({ now: Date.UTC(2025, 0, 1) });
  server = new ScriptedTransport();
  errors = [];
  mayWrite = true;
  const client = new ApiClient(server, clock);
  recorder = new EventRecorder({ client, clock, mayWrite: () => mayWrite, onError: (e) => errors.push(e.message) });
});
afterEach(() => void vi.useRealTimers());

const web = { apiVersion: 'v1', kind: 'Service', namespace: 'ns', name: 'web', uid: 'u' };
const methods = () => server.exchanges.map(({ request }) => request.method);

function record(message = 'it broke', about: object = web) {
  recorder.record({ component: 'tester', about, type: 'Warning', reason: 'Broke', message });
  return elapse();
}

/** Accepts writes for as long as they come without a pause. */
async function accept() {
  await elapse();
  while (server.last.isOpen) await server.last.reply({ metadata: { name: 'event' } });
}

const recordAndAccept = (...args: Parameters<typeof record>) => record(...args).then(accept);
const recordForMany = (count: number) => {
  for (let n = 0; n < count; n++) {
    recorder.record({ component: 'c', about: { ...web, name: `s${n}` }, type: 'Normal', reason: 'R', message: '' });
  }
};

it("creates an Event in the object's namespace, and then rests", async () => {
  await recordAndAccept();
  expect(server.last.url.pathname).toBe('/api/v1/namespaces/ns/events');
  expect(server.last.body).toMatchObject({
    metadata: { name: expect.stringMatching(/^web\.[0-9a-f]{16}$/) },
    involvedObject: web,
    source: { component: 'tester' },
    type: 'Warning',
    reason: 'Broke',
    message: 'it broke',
    count: 1,
    firstTimestamp: '2025-01-01T00:00:00Z',
  });
  expect(vi.getTimerCount()).toBe(0);
});

it('counts repeats on one Event, even while its create is under way', async () => {
  await record();
  await elapse(5000);
  await record();
  await recordAndAccept('it broke', { ...web, resourceVersion: '2' });
  expect(methods()).toEqual(['POST', 'PATCH']);
  expect(server.last.url.pathname).toContain(server.exchanges[0]?.body.metadata.name);
  expect(server.last.body).toEqual({ message: 'it broke', count: 3, lastTimestamp: '2025-01-01T00:00:05Z' });
});

it('gives a re-created object an Event of its own', async () => {
  await recordAndAccept();
  await recordAndAccept('it broke', { ...web, uid: 'other' });
  expect(new Set(server.exchanges.map(({ body }) => body.metadata.name)).size).toBe(2);
});

it('creates an expired Event again', async () => {
  await recordAndAccept();
  await record();
  await server.last.refuse(404);
  await accept();
  expect([methods(), server.last.body.count, errors]).toEqual([['POST', 'PATCH', 'POST'], 2, []]);
});

it('does not duplicate an Event whose reply was lost', async () => {
  await record();
  await server.last.cut();
  await server.awaitRequest();
  await server.last.refuse(409);
  await accept();
  expect([methods(), errors]).toEqual([['POST', 'POST', 'PATCH'], []]);
});

it('combines many messages with one reason, until they pause', async () => {
  for (let n = 1; n <= 12; n++) await recordAndAccept(`error ${n}`);
  expect(methods()).toEqual([...Array(10).fill('POST'), 'PATCH', 'PATCH']);
  expect(server.last.body).toMatchObject({ count: 3, message: '(combined from similar events): error 12' });
  await elapse(601_000);
  await recordAndAccept('error 13');
  expect(server.last.body).toMatchObject({ count: 1, message: 'error 13' });
});

it('limits the writes about one object, but keeps count and spares the others', async () => {
  for (let n = 0; n < 40; n++) await recordAndAccept();
  expect([server.exchanges.length, vi.getTimerCount()]).toEqual([25, 0]);
  await recordAndAccept('it broke', { ...web, name: 'other' });
  expect(server.last.body.involvedObject.name).toBe('other');
  await elapse(300_000);
  await recordAndAccept();
  expect(server.last.body.count).toBe(41);
});

it('limits the overall rate and the queue, and says so once', async () => {
  recordForMany(1500);
  await accept();
  expect(server.exchanges).toHaveLength(100);
  while (vi.getTimerCount() > 0) {
    expect(await server.awaitRequest()).toBe(50);
    await accept();
  }
  expect([server.exchanges.length, errors]).toEqual([1000, ['dropping Events: 1000 wait to be written']]);
});

it('cuts a long message between characters, and a long name', async () => {
  await record('€'.repeat(2000), { ...web, name: 'n'.repeat(253) });
  expect(server.last.body.message).toBe(`${'€'.repeat(340)}...`);
  expect(server.last.body.metadata.name).toHaveLength(253);
});

it('asks for leave right before each request, retries included', async () => {
  recordForMany(2);
  await elapse();
  await server.last.cut();
  mayWrite = false;
  await vi.runAllTimersAsync();
  expect([methods(), errors]).toEqual([['POST'], []]);
});

it('obeys Retry-After, and gives up after three attempts', async () => {
  await record();
  for (let retry = 0; retry < 2; retry++) {
    await server.last.refuse(429, {}, { 'retry-after': '9' });
    expect(await server.awaitRequest()).toBe(9000);
  }
  await server.last.refuse(429);
  expect([errors, vi.getTimerCount()]).toEqual([[expect.stringContaining('429')], 0]);
});

it('reports a refusal and goes on, but keeps quiet about a namespace that is going away', async () => {
  recordForMany(3);
  await elapse();
  await server.last.refuse(403, { details: { causes: [{ reason: 'NamespaceTerminating' }] } });
  await server.last.refuse(422);
  expect([methods().length, errors]).toEqual([3, [expect.stringContaining('cannot create Event ns/s1.')]]);
});

it('writes nothing and leaves no timer after stop', async () => {
  recordForMany(150);
  await accept();
  recorder.stop();
  await record();
  expect([server.exchanges.length, vi.getTimerCount()]).toEqual([100, 0]);
});
