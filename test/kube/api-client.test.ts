import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { InputError } from '../../src/base/input-error.ts';
import { endpointSliceKind } from '../../src/kube/kinds/endpoint-slice.ts';
import { nodeKind } from '../../src/kube/kinds/node.ts';
import { podKind } from '../../src/kube/kinds/pod.ts';
import { ApiClient } from '../../src/kube/api-client.ts';
import { readPatience } from '../../src/kube/read-patience.ts';
import { systemClock } from '../../src/base/clock.ts';
import { elapse, PROTOBUF, ScriptedTransport } from './scripted-transport.ts';
import { envelope, message, podMessage } from './wire/encode.ts';

let server: ScriptedTransport;
let client: ApiClient;

beforeEach(() => {
  vi.useFakeTimers({ now: Date.UTC(2025, 0, 1) });
  server = new ScriptedTransport();
  client = new ApiClient(server, systemClock);
});
afterEach(() => void vi.useRealTimers());

const failure = (call: Promise<unknown>) => call.catch((error) => error);
const page = (names: string[], token?: string) => ({
  metadata: { resourceVersion: '7', continue: token },
  items: names.map((name) => ({ metadata: { name } })),
});
const slice = endpointSliceKind.fromJson({
  metadata: { namespace: 'ns', generateName: 'web-' },
  addressType: 'IPv4',
  endpoints: [{ addresses: ['10.0.0.1'] }],
});

describe('reads', () => {
  it('a list in protobuf hands over its items as they arrive, each once', async () => {
    const bytes = envelope(
      message({ 1: message({ 2: '9' }), 2: ['a', 'b', 'c'].map((name) => podMessage(name, '1')) }),
    );
    const batches = [];
    const scan = client.scan(podKind, {}, (items, first) =>
      batches.push([items.map((pod) => pod.metadata.name), first]),
    );
    await elapse();
    await server.last.open(200, PROTOBUF);
    await server.last.write(bytes.subarray(0, bytes.length >> 1));
    expect(batches).toEqual([[['a'], true]]);
    await server.last.write(bytes.subarray(bytes.length >> 1));
    await server.last.end();
    expect([await scan, batches[1], batches.flatMap(([names]) => names)]).toEqual([
      '9',
      [['b', 'c'], false],
      ['a', 'b', 'c'],
    ]);
  });

  it('decode by the content type of the reply', async () => {
    const first = client.get(podKind, 'ns', 'p');
    await server.last.reply(envelope(podMessage('p', '1')), 200, PROTOBUF);
    const second = client.get(podKind, 'ns', 'p');
    await server.last.reply({ metadata: { name: 'p' }, spec: { nodeName: 'node-2' } });
    expect([(await first)?.nodeName, (await second)?.nodeName]).toEqual(['node-1', 'node-2']);
    expect(vi.getTimerCount()).toBe(0);
  });

  it('give undefined for a missing object', async () => {
    const pod = client.get(podKind, 'ns', 'p');
    await server.last.refuse(404);
    expect(await pod).toBeUndefined();
  });

  it('page through a consistent list, with the selectors on every page', async () => {
    const list = client.list(podKind, { namespace: 'ns', labelSelector: 'a=b&c', fieldSelector: 'x!=y' });
    await server.last.reply(page(['a'], 'to+ken'));
    await server.last.reply(page(['b']));
    const query = { limit: '500', labelSelector: 'a=b&c', fieldSelector: 'x!=y' };
    expect(server.exchanges.map((exchange) => exchange.query)).toEqual([query, { ...query, continue: 'to+ken' }]);
    expect(await list).toMatchObject({ items: page(['a', 'b']).items, resourceVersion: '7' });
  });

  describe('that read ahead', () => {
    /** Sends the page all but its last byte. */
    async function begin(names: string[], token = '') {
      const exchange = server.last;
      const items = names.map((name) => podMessage(name, '1'));
      const bytes = envelope(message({ 1: message({ 2: '9', 3: token }), 2: items }));
      await exchange.open(200, PROTOBUF);
      await exchange.write(bytes.subarray(0, -1));
      return { exchange, finish: () => exchange.write(bytes.subarray(-1)).then(() => exchange.end()) };
    }
    const tokens = () => server.exchanges.map(({ query }) => query.continue);

    it('ask for the next page before this one has ended', async () => {
      const list = client.list(podKind, { readsAhead: true });
      const first = await begin(['a', 'b'], 'two');
      expect(tokens()).toEqual([undefined, 'two']);
      await server.last.open(200, PROTOBUF);
      await first.finish();
      await (await begin(['c', 'd'], 'three')).finish();
      await (await begin(['e'])).finish();
      expect(tokens()).toEqual([undefined, 'two', 'three']);
      expect((await list).items.map(({ metadata }) => metadata.name).join('')).toBe('abcde');
    });

    it('fail with a page that is cut, and deliver nothing of the next', async () => {
      const names = [];
      const onItems = (items) => names.push(...items.map(({ metadata }) => metadata.name));
      const scan = failure(client.scan(podKind, { readsAhead: true }, onItems));
      const first = await begin(['a', 'b'], 'two');
      await server.last.open(200, PROTOBUF);
      await first.exchange.cut();
      await (await begin(['c', 'd'], 'three')).finish();
      expect([(await scan).message, tokens().length, vi.getTimerCount()]).toEqual(['connection reset', 2, 0]);
      expect(names).not.toContain('c');
    });

    it('give each page its whole time on a slow link', async () => {
      const list = client.list(podKind, { readsAhead: true });
      const first = await begin(['a', 'b'], 'two');
      await server.last.open(200, PROTOBUF);
      await vi.advanceTimersByTimeAsync(40_000);
      await first.finish();
      const second = await begin(['c']);
      await vi.advanceTimersByTimeAsync(40_000);
      await second.finish();
      expect((await list).items.map(({ metadata }) => metadata.name).join('')).toBe('abc');
      expect([tokens(), vi.getTimerCount()]).toEqual([[undefined, 'two', 'two'], 0]);
    });

    it('do so only when told to', async () => {
      void client.list(podKind);
      await begin(['a'], 'two');
      expect(tokens()).toHaveLength(1);
    });
  });

  it('start a list again when its continue token expires, but not for ever', async () => {
    const expire = async () => {
      await server.last.reply(page(['void'], 'token'));
      await server.last.refuse(410);
    };
    const list = client.list(podKind, {});
    await expire();
    await server.last.reply(page(['b']));
    expect(await list).toMatchObject({ items: page(['b']).items });

    const hopeless = failure(client.list(podKind, {}));
    for (let round = 0; round < 3; round++) await expire();
    expect(await hopeless).toMatchObject({ status: 410 });
  });

  it.each([{}, '<html>Sign in</html>', page([''])])('do not take %j for a list', async (body) => {
    const error = failure(client.list(podKind, {}));
    await server.last.reply(body);
    expect(await error).toMatchObject({ name: 'DecodeError', message: expect.stringMatching(/^cannot list pods: /) });
  });
});

describe('paths', () => {
  it('encode each segment, and leave out the namespace of a cluster-scoped kind', () => {
    void client.patch(podKind, 'a/b', 'c?d#%', {}, 'status');
    void client.get(nodeKind, 'ignored', 'n');
    void client.list(endpointSliceKind, {});
    expect(server.exchanges.map(({ url }) => url.pathname)).toEqual([
      '/api/v1/namespaces/a%2Fb/pods/c%3Fd%23%25/status',
      '/api/v1/nodes/n',
      '/apis/discovery.k8s.io/v1/endpointslices',
    ]);
  });

  it.each([
    ['ns', ''],
    ['ns', '..'],
    ['', 'p'],
  ])('never address something else for namespace "%s" and name "%s"', async (namespace, name) => {
    await expect(client.delete(podKind, namespace, name)).rejects.toThrow(InputError);
    expect(server.exchanges).toEqual([]);
  });
});

describe('writes', () => {
  it.each([{}, { endpoints: [{ addresses: ['10.0.0.1'] }] }])('of a slice read only metadata from %j', async (rest) => {
    const created = client.create(endpointSliceKind, slice);
    const metadata = { namespace: 'ns', name: 'web-1', uid: 'u', resourceVersion: '5', generation: 1 };
    await server.last.reply({ ...rest, metadata: { ...metadata, managedFields: [{}] } }, 201);
    expect(server.last.request.accept).toContain('as=PartialObjectMetadata');
    expect(await created).toStrictEqual({ ...slice, metadata: { ...slice.metadata, ...metadata, labels: {} } });
    expect((await created).endpoints).toBe(slice.endpoints);
  });

  it('name the field manager, and carry preconditions', () => {
    const preconditions = { uid: 'u', resourceVersion: '5' };
    void client.create(endpointSliceKind, slice);
    void client.update(endpointSliceKind, { ...slice, metadata: { namespace: 'ns', name: 's' } });
    void client.patch(endpointSliceKind, 'ns', 's', {});
    void client.delete(endpointSliceKind, 'ns', 's', preconditions);
    expect(server.exchanges.map(({ request, query }) => `${request.method} ${query.fieldManager}`)).toEqual(
      ['POST', 'PUT', 'PATCH', 'DELETE'].map((method) => `${method} kube-troupe`),
    );
    expect(server.last.body).toMatchObject({ preconditions });
  });

  it('are not retried', async () => {
    const reset = new Error('reset');
    const error = failure(client.create(endpointSliceKind, slice));
    await server.last.cut(reset);
    expect(await error).toBe(reset);
    expect([server.exchanges.length, vi.getTimerCount()]).toEqual([1, 0]);
  });

  it.each(['headers', 'body'])('give up when the %s never come', async (missing) => {
    const error = failure(client.create(endpointSliceKind, slice));
    if (missing === 'body') await server.last.open(201);
    await elapse(35_000);
    expect((await error).message).toBe('cannot create EndpointSlice ns/web-: no full answer came in 35 s');
    expect(server.last.isOpen).toBe(false);
  });
});

describe('a refusal', () => {
  const refused = async (body: unknown, status: number, headers = {}) => {
    const error = failure(client.create(endpointSliceKind, slice));
    await server.last.reply(body, status, headers);
    return await error;
  };

  it('is one short line, whatever the server says', async () => {
    const { message } = await refused({ reason: 'Invalid', message: `bad\n\u001b[2Jvalue ${'x'.repeat(9000)}` }, 422);
    expect(message).toMatch(/^cannot create EndpointSlice ns\/web-: bad \[2Jvalue x{1,1000}\.{3} \(422 Invalid\)$/);
  });

  it('does not blame RBAC for a quota', async () => {
    const { message } = await refused({ reason: 'Forbidden', message: 'is forbidden: exceeded quota: q' }, 403);
    expect(message).toBe('cannot create EndpointSlice ns/web-: is forbidden: exceeded quota: q (403 Forbidden)');
  });

  it.each([
    ['text/html', '<h1>Oops</h1>', 'the server refused (502 Bad Gateway)'],
    ['text/plain', 'no upstream\n', 'no upstream (502 Bad Gateway)'],
    [PROTOBUF['content-type'], 'k8s', 'the server refused (502 Bad Gateway)'],
  ])('keeps its status when the body is %s and no Status', async (type, body, cause) => {
    expect(await refused(body, 502, { 'content-type': type })).toMatchObject({
      status: 502,
      message: `cannot create EndpointSlice ns/web-: ${cause}`,
    });
  });

  it.each([
    [{ 'retry-after': '3' }, {}, 3000],
    [{ 'retry-after': 'Wed, 01 Jan 2025 00:00:04 GMT' }, {}, 4000],
    [{}, { retryAfterSeconds: 5 }, 5000],
    [{ 'retry-after': '99999999999' }, {}, 600_000],
    [{ 'retry-after': 'later' }, {}, undefined],
  ])('says how long to wait for headers %j and details %j', async (headers, details, ms) => {
    expect((await refused({ details }, 429, headers)).retryAfterMs).toBe(ms);
  });
});

describe('a busy server', () => {
  const busy = (seconds: number, code = 429) => server.last.refuse(code, {}, { 'retry-after': `${seconds}` });

  it("fails a runtime's read at once", async () => {
    const reading = failure(client.list(podKind));
    await busy(1);
    expect([(await reading).status, vi.getTimerCount()]).toEqual([429, 0]);
  });

  describe('and a command that answers once', () => {
    beforeEach(() => void (readPatience.onWait = vi.fn<() => void>()));
    afterEach(() => void (readPatience.onWait = undefined));

    it('has the refused page sent again when the server said', async () => {
      const listing = client.list(podKind);
      await server.last.reply(page(['a'], 'next'));
      await busy(70);
      expect(await server.awaitRequest()).toBe(70_000);
      await busy(2, 503);
      expect([await server.awaitRequest(), server.last.query.continue]).toEqual([2000, 'next']);
      await server.last.reply(page(['b']));
      expect((await listing).items.map(({ metadata }) => metadata.name)).toEqual(['a', 'b']);
      expect(readPatience.onWait).toHaveBeenCalledTimes(2);
    });

    it.each([
      [0, 11],
      [50, 3],
      [600, 1],
    ])('gives up on Retry-After: %i at request %i', async (seconds, requests) => {
      const reading = failure(client.get(podKind, 'ns', 'a'));
      for (await busy(seconds); vi.getTimerCount() > 0; await busy(seconds)) await server.awaitRequest();
      expect([(await reading).status, server.exchanges.length]).toEqual([429, requests]);
    });

    it('has no write sent again', async () => {
      const writing = failure(client.create(endpointSliceKind, slice));
      await busy(1);
      expect([(await writing).status, vi.getTimerCount()]).toEqual([429, 0]);
    });
  });
});
