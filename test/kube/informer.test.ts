import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { type Pod, podKind } from '../../src/kube/kinds/pod.ts';
import { ApiClient } from '../../src/kube/api-client.ts';
import { Informer, type InformerStatus } from '../../src/kube/informer.ts';
import { Store } from '../../src/kube/store.ts';
import { systemClock as clock } from '../../src/base/clock.ts';
import { elapse, PROTOBUF, ScriptedTransport } from './scripted-transport.ts';
import { frame, message, podMessage } from './wire/encode.ts';

let server: ScriptedTransport;
let store: Store<Pod>;
let informer: Informer<Pod>;
let statuses: InformerStatus[];
/** Each change as a listener sees it, with the store's version at that moment. */
let changes: string[];
let jitter: number;

beforeEach(() => {
  vi.useFakeTimers();
  server = new ScriptedTransport();
  store = new Store(podKind);
  statuses = [];
  changes = [];
  jitter = 0;
  store.subscribe((before, after) => {
    changes.push(`${after ? '+' : '-'}${(after ?? before)?.metadata.uid}@${store.versionOf('ns')}`);
  });
  const client = new ApiClient(server, clock);
  const onStatus = (status: InformerStatus) => statuses.push(status);
  informer = new Informer({ client, store, namespace: 'ns', clock, random: () => jitter, onStatus });
  informer.start();
});
afterEach(() => {
  informer.stop();
  vi.useRealTimers();
});

const pod = (name: string, resourceVersion: string, uid = name, namespace = 'ns') => ({
  metadata: { namespace, name, uid, resourceVersion },
});
const event = (type: string, object: object) => ({ type, object });
const bookmark = (resourceVersion: string) => event('BOOKMARK', { metadata: { resourceVersion } });
const page = (resourceVersion: string, items: object[], token?: string) =>
  server.last.reply({ metadata: { resourceVersion, continue: token }, items });
const lastRequest = () => (server.last.query.watch ? `watch ${server.last.query.resourceVersion}` : 'list');
const nextRequest = () => server.awaitRequest().then(lastRequest);

async function startWatching(items: object[] = [], headers = {}) {
  await page('10', items);
  await server.last.open(200, headers);
  changes.length = 0;
}

describe('a list', () => {
  it('fills the store page by page, and only then moves its version and counts as synced', async () => {
    await page('10', [pod('a', '1')], 'more');
    expect([store.size, informer.status.synced]).toEqual([1, false]);
    await page('10', [pod('b', '2')]);
    await server.last.open();
    expect([changes, store.versionOf('ns')]).toEqual([['+a@', '+b@'], '10']);
    expect(server.last.query).toMatchObject({ watch: 'true', resourceVersion: '10', allowWatchBookmarks: 'true' });
    expect(statuses).toEqual([
      { phase: 'listing', synced: false },
      { phase: 'listing', synced: true },
      { phase: 'watching', synced: true },
    ]);
  });

  it.each([410, 500])('drops what only an attempt that ended in %d had seen', async (code) => {
    await page('10', [pod('a', '1')], 'more');
    await server.last.refuse(code);
    if (!server.last.isOpen) await server.awaitRequest();
    expect(server.last.query.continue).toBeUndefined();
    await page('20', [pod('b', '2')]);
    expect(changes).toEqual(['+a@', '+b@', '-a@']);
  });

  it.each([
    ['a 410 reply', () => server.last.refuse(410)],
    ['a 410 in the stream', () => server.last.open().then(() => server.last.write(event('ERROR', { code: 410 })))],
    ['a 404', () => server.last.refuse(404)],
    [
      'a version from the future',
      () => server.last.refuse(504, { details: { causes: [{ reason: 'ResourceVersionTooLarge' }] } }),
    ],
  ])('after %s reports what was missed, in its own namespace only', async (_cause, expire) => {
    store.put(podKind.fromJson(pod('foreign', '1', 'foreign', 'other')));
    await page('10', [pod('gone', '1'), pod('kept', '2'), pod('reborn', '3', 'old')]);
    changes.length = 0;
    await expire();
    expect(await nextRequest()).toBe('list');
    await page('20', [pod('kept', '2'), pod('reborn', '15', 'new')]);
    expect(changes).toEqual(['-old@10', '+new@10', '-gone@10']);
    expect([store.versionOf('ns'), lastRequest()]).toEqual(['20', 'watch 20']);
    expect(statuses.slice(1).every(({ synced }) => synced)).toBe(true);
  });

  it("follows a server whose history was rewound, and moves the store's version back with it", async () => {
    await startWatching();
    await server.last.write(event('ERROR', { code: 410 }));
    await server.awaitRequest();
    await page('8', []);
    await page('8', []);
    expect(lastRequest()).toBe('watch 8');
    await server.last.open();
    await server.last.write(event('ADDED', pod('a', '9')));
    expect(changes).toEqual(['+a@9']);
  });
});

describe('a watch', () => {
  it('moves the version before each change, and resumes from the last event or bookmark', async () => {
    await startWatching();
    await server.last.write(event('ADDED', pod('a', '11')), event('DELETED', pod('a', '12')));
    await elapse(3000);
    await server.last.write(bookmark('100'));
    expect([changes, store.versionOf('ns')]).toEqual([['+a@11', '-a@12'], '100']);
    expect(informer.reflector.lastHeardAt).toBe(clock.monotonic());
    await server.last.end();
    expect(await nextRequest()).toBe('watch 100');
  });

  it('is reopened at once after a long life, with no change of status', async () => {
    await startWatching();
    await elapse(30_000);
    await server.last.end();
    await server.last.open();
    expect([server.exchanges.length, statuses.length]).toEqual([3, 3]);
  });

  it('that always ends at once is reopened ever more slowly, until one brings news', async () => {
    await startWatching();
    const waits = [];
    for (const version of ['10', '10', '10', '10', '11']) {
      await server.last.write(bookmark(version));
      await server.last.end();
      waits.push(await server.awaitRequest());
      await server.last.open();
    }
    expect(waits).toEqual([200, 400, 800, 1600, 200]);
  });

  it('that always expires does not make a hot loop of lists', async () => {
    const waits = [];
    for (const version of ['10', '11', '12']) {
      await page(version, []);
      await server.last.refuse(410);
      waits.push(await server.awaitRequest());
    }
    expect(waits).toEqual([200, 400, 800]);
  });

  it('is reopened when it falls silent', async () => {
    await startWatching();
    const silent = server.last;
    expect(await server.awaitRequest()).toBe(90_000);
    expect([silent.isOpen, lastRequest()]).toEqual([false, 'watch 10']);
  });

  it.each([
    ['10', false],
    ['9', true],
  ])('that stays empty after a failure asks for the version; %s makes it list: %s', async (version, lists) => {
    await startWatching();
    await server.last.cut();
    await server.awaitRequest();
    const watch = server.last;
    await watch.open();
    expect([await server.awaitRequest(), server.last.query.limit]).toEqual([5000, '1']);
    await page(version, []);
    expect([watch.isOpen, server.last.query.limit]).toEqual(lists ? [false, '500'] : [true, '1']);
  });

  it('is kept while bookmarks come, but not past its timeoutSeconds', async () => {
    await startWatching();
    const watch = server.last;
    for (let seconds = 0; seconds < Number(watch.query.timeoutSeconds); seconds += 60) {
      await elapse(60_000);
      await watch.write(bookmark('11'));
    }
    expect(watch.isOpen).toBe(true);
    expect(await server.awaitRequest()).toBe(10_000);
  });

  it('that is never answered counts as a failure', async () => {
    await page('10', []);
    expect(await nextRequest()).toBe('watch 10');
    expect(informer.status.error?.message).toBe('cannot watch pods in namespace ns: no answer came in 30 s');
  });
});

describe('a failure', () => {
  it.each([401, 403, 404, 503])('with %d is retried for ever at a capped delay, and reported once', async (code) => {
    let wait = 0;
    for (let attempt = 0; attempt < 50; attempt++) {
      await server.last.refuse(code);
      wait = await server.awaitRequest();
    }
    expect(wait).toBe(10_000);
    expect(statuses.slice(1)).toMatchObject([{ phase: 'retrying', synced: false, error: { status: code } }]);
    await startWatching();
    expect(informer.status).toStrictEqual({ phase: 'watching', synced: true });
  });

  it('is retried after a jittered delay', async () => {
    jitter = 0.5;
    await server.last.cut();
    expect(await server.awaitRequest()).toBe(150);
  });

  it('with Retry-After is not retried sooner', async () => {
    await server.last.refuse(429, {}, { 'retry-after': '45' });
    expect(await server.awaitRequest()).toBeGreaterThanOrEqual(45_000);
  });

  it('of the connection never costs a list', async () => {
    await startWatching();
    for (let attempt = 0; attempt < 10; attempt++) {
      await server.last.cut();
      expect(await nextRequest()).toBe('watch 10');
    }
  });
});

describe.each([
  {
    type: 'JSON',
    headers: {},
    added: (name: string, version: string) => Buffer.from(`${JSON.stringify(event('ADDED', pod(name, version)))}\n`),
    corrupt: '{"type": "ADDED", "obj\0\n',
    nameless: event('ADDED', {}),
  },
  {
    type: 'protobuf',
    headers: PROTOBUF,
    added: (name: string, version: string) => frame('ADDED', podMessage(name, version)),
    corrupt: frame('ADDED', Buffer.from([0x0a, 0x7f])),
    nameless: frame('ADDED', message({})),
  },
])('a bad $type frame', ({ headers, added, corrupt, nameless }) => {
  const half = () => server.last.write(added('b', '12').subarray(0, 30));
  const faults: [string, () => Promise<unknown>][] = [
    ['is corrupt', () => server.last.write(corrupt, added('c', '13'))],
    ['lacks a name', () => server.last.write(nameless, added('c', '13'))],
    ['ends early', () => half().then(() => server.last.end())],
    ['is cut off', () => half().then(() => server.last.cut())],
    ['stalls', half],
  ];

  it.each(faults)('that %s reconnects from the last good version and loses nothing', async (_how, fault) => {
    await startWatching([], headers);
    await server.last.write(added('a', '11'));
    await fault();
    expect(await server.awaitRequest()).toBeLessThan(30_000);
    expect([lastRequest(), informer.status.error?.name]).toEqual(['watch 11', 'DecodeError']);
    await server.last.open(200, headers);
    await server.last.write(added('b', '12'), added('c', '13'));
    expect([...store.in('ns').keys()]).toEqual(['a', 'b', 'c']);
  });

  it.each(faults)('that %s every time leads to a list', async (_how, fault) => {
    await page('10', []);
    const requests = [];
    for (let attempt = 0; attempt < 3; attempt++) {
      await server.last.open(200, headers);
      await fault();
      requests.push(await nextRequest());
    }
    expect(requests).toEqual(['watch 10', 'watch 10', 'list']);
  });
});

describe('stop', () => {
  it.each([
    ['listing', async () => {}],
    ['opening a watch', () => page('10', [])],
    ['watching', () => startWatching()],
    ['backing off', () => server.last.cut()],
  ])('leaves no timer or request while %s', async (_phase, reach) => {
    await reach();
    informer.stop();
    expect(vi.getTimerCount()).toBe(0);
    await elapse();
    expect([vi.getTimerCount(), server.last.isOpen, statuses.at(-1)?.phase]).toEqual([0, false, 'stopped']);
  });

  it('from a listener halts a page', async () => {
    store.subscribe(() => informer.stop());
    await page('10', [pod('a', '1'), pod('b', '2')]);
    expect([changes, informer.status]).toEqual([['+a@'], { phase: 'stopped', synced: false }]);
  });

  it('from a listener halts a chunk of events', async () => {
    await startWatching([], PROTOBUF);
    store.subscribe(() => informer.stop());
    await server.last.write(
      Buffer.concat([frame('ADDED', podMessage('a', '11')), frame('ADDED', podMessage('b', '12'))]),
    );
    expect(changes).toEqual(['+uid-a@11']);
  });

  it('and start again runs one loop, beginning with a list', async () => {
    await startWatching();
    informer.stop();
    informer.start();
    informer.start();
    await elapse(1000);
    expect([server.exchanges.length, lastRequest()]).toEqual([3, 'list']);
  });
});
