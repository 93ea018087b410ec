import { getEventListeners, once } from 'node:events';
import { constants } from 'node:http2';
import { gzipSync } from 'node:zlib';
import { describe, expect, it, vi } from 'vitest';
import { ConnectionError } from '../../../src/kube/connection/connection-error.ts';
import { DecodeError } from '../../../src/kube/wire/decode-error.ts';
import { httpProxy } from './mock-proxy.ts';
import { echo, mockServer, PROTOCOLS } from './mock-server.ts';
import { steppedClock } from './rig.ts';

const until = (check) => vi.waitFor(check, { timeout: 60_000, interval: 5 });
const ignore = () => {};

/** `/watch` sends a line and stays open; `/hang` never answers. */
function streaming(request, response) {
  if (request.url.startsWith('/watch')) response.write('event\n');
  else if (request.url !== '/hang') void echo(request, response);
}

describe.each(PROTOCOLS)('over %s', (protocol) => {
  async function setUp(handle = streaming) {
    const server = await mockServer({ protocol, handle });
    const clock = steppedClock();
    return { server, clock, ...(await server.client({ token: 't' }, {}, { clock })) };
  }

  it.each(['POST', 'DELETE'])('a %s arrives whole, under the path prefix', async (method) => {
    const server = await mockServer({ protocol });
    const { call } = await server.client({ token: 't' }, { server: `${server.url}/k8s/` });
    const answer = await call('/api?a=%20', { method, contentType: 'text/plain', body: 'héllo' });
    expect(answer.json()).toMatchObject({
      method,
      url: '/k8s/api?a=%20',
      httpVersion: protocol === 'h2' ? '2.0' : '1.1',
      body: 'héllo',
      headers: {
        [protocol === 'h2' ? ':authority' : 'host']: `127.0.0.1:${server.port}`,
        accept: 'application/json',
        authorization: 'Bearer t',
        'content-type': 'text/plain',
        'user-agent': expect.stringMatching(/^kube-troupe\/\d+\.\d+\.\d+/),
      },
    });
  });

  it('requests in a row share one connection, and leave no listener on their signal', async () => {
    const { server, call } = await setUp();
    const { signal } = new AbortController();
    for (let count = 0; count < 5; count++) await call('/', { signal });
    expect(server.sockets).toHaveLength(1);
    expect(getEventListeners(signal, 'abort')).toEqual([]);
  });

  it.each([0, 5, 20 << 20])('a body of %i bytes can be read late', async (size) => {
    const { start, call } = await setUp((request, response) =>
      response.end(Buffer.alloc(request.url === '/' ? size : 0)),
    );
    const response = await start();
    await call('/meanwhile');
    let received = 0;
    await response.read((chunk) => (received += chunk.length));
    expect(received).toBe(size);
  });

  it('aborting rejects send or read with the reason, and cancels on the server', async () => {
    const { server, start, call } = await setUp();
    const stop = new AbortController();
    const reading = (await start('/watch', { signal: stop.signal })).read(ignore);
    const sending = start('/hang', { signal: stop.signal });
    await until(() => expect(server.requests).toHaveLength(2));
    const cancelled = server.requests.map((request) => new Promise((resolve) => request.on('close', resolve)));
    stop.abort('enough');
    const outcomes = await Promise.allSettled([reading, sending, start('/', { signal: stop.signal })]);
    expect(outcomes.map(({ reason }) => reason)).toEqual(['enough', 'enough', 'enough']);
    await Promise.all(cancelled);
    expect((await call()).status).toBe(200);
  });

  it('what onChunk throws rejects read and cancels on the server', async () => {
    const { server, start } = await setUp();
    const response = await start('/watch');
    const cancelled = new Promise((resolve) => server.requests[0].on('close', resolve));
    await expect(response.read(() => JSON.parse('{'))).rejects.toThrow(SyntaxError);
    await cancelled;
  });

  it.each(['destroy', 'end'])('a body is an error when the server cuts it short by %s', async (cut) => {
    const server = await mockServer({ protocol, handle: streaming });
    const proxy = await httpProxy(server.port);
    const { start } = await server.client({}, { 'proxy-url': proxy.url });
    const response = await start('/watch');
    await expect(response.read(() => proxy.sockets[0][cut]())).rejects.toThrow(ConnectionError);
  });

  it('a request that may have been processed is not resent', async () => {
    const { server, call } = await setUp(() => server.sockets[0].destroy());
    await expect(call('/', { method: 'POST', body: '{}' })).rejects.toThrow(ConnectionError);
    expect(server.requests).toHaveLength(1);
  });

  it('a write waits neither for a crowd of watches nor for slow writes', async () => {
    const server = await mockServer({ protocol, handle: streaming, settings: { maxConcurrentStreams: 10 } });
    const { start, call } = await server.client();
    await call();
    const watches = Promise.all(Array.from({ length: 300 }, () => start('/watch?watch=true')));
    for (let count = 0; count < 20; count++) start('/hang', { method: 'PUT', body: '{}' }).catch(ignore);
    expect((await call('/', { method: 'PUT', body: '{}' })).status).toBe(200);
    expect(await watches).toHaveLength(300);
    expect(server.sockets.length).toBeLessThanOrEqual(protocol === 'h2' ? 45 : 321);
  });

  it('a write goes ahead while no new connection can be made for watches', async () => {
    const server = await mockServer({ protocol, handle: streaming, settings: { maxConcurrentStreams: 10 } });
    const proxy = await httpProxy(server.port);
    const { start, call } = await server.client({}, { 'proxy-url': proxy.url });
    await call();
    proxy.stall();
    for (let count = 0; count < 100; count++) start('/watch?watch=true').catch(ignore);
    // Side by side: the sessions for the other 92, or as many sockets as may be dialled at once.
    await until(() => expect(proxy.sockets).toHaveLength(1 + (protocol === 'h2' ? 12 : 32)));
    expect((await call('/', { method: 'PUT', body: '{}' })).status).toBe(200);
  });

  it('only a list asks for gzip, and on loopback only if disable-compression is false', async () => {
    const { server, ...plain } = await setUp();
    const { call } = await server.client({}, { 'disable-compression': false });
    const answers = [call('/a?limit=1'), call('/a?watch=true'), call('/a/b'), plain.call('/a?limit=1')];
    const asked = (await Promise.all(answers)).map((answer) => answer.json().headers['accept-encoding']);
    expect(asked).toEqual(['gzip', undefined, undefined, undefined]);
  });

  it('gzip is inflated in chunks, and a short or corrupt body is an error', async () => {
    const whole = gzipSync('pod '.repeat(1e6));
    const bodies = { '/': whole, '/short': whole.subarray(0, -9), '/corrupt': Buffer.from('not gzip') };
    const { start, call } = await setUp(({ url }, response) =>
      response.writeHead(200, { 'content-encoding': 'gzip' }).end(bodies[url]),
    );
    const sizes = [];
    await (await start()).read(({ length }) => sizes.push(length));
    expect([sizes.reduce((a, b) => a + b), Math.max(...sizes) <= 2 ** 18]).toEqual([4e6, true]);
    for (const path of ['/short', '/corrupt']) await expect(call(path)).rejects.toThrow(DecodeError);
    await expect((await start()).read(() => JSON.parse('{'))).rejects.toThrow(SyntaxError);
    const stop = new AbortController();
    await expect((await start('/', { signal: stop.signal })).read(() => stop.abort('enough'))).rejects.toBe('enough');
  });

  it('the next request after a restart reconnects', async () => {
    const { server, start, call } = await setUp();
    const watching = (await start('/watch')).read(ignore);
    await Promise.all([server.stop(), expect(watching).rejects.toThrow(ConnectionError)]);
    await expect(call()).rejects.toThrow(`cannot reach ${server.url}: the connection was refused; check`);
    await mockServer({ protocol, port: server.port });
    expect((await call()).status).toBe(200);
  });

  it('closing fails what is under way and what comes later, and leaves no socket or timer', async () => {
    const { server, clock, transport, start } = await setUp();
    const pending = [(await start('/watch')).read(ignore), start('/hang')];
    await until(() => expect(server.requests).toHaveLength(2));
    transport.close();
    for (const { reason } of await Promise.allSettled([...pending, start()])) {
      expect(reason).toEqual(new ConnectionError(`the connection to ${server.url} was closed`));
    }
    await until(() => expect(server.sockets.filter((socket) => !socket.destroyed)).toEqual([]));
    expect(clock.timers.size).toBe(0);
  });
});

it.each([
  ['GET', 200],
  ['POST', 'ConnectionError'],
])('a %s that meets a kept HTTP/1.1 socket as it closes ends in %s', async (method, outcome) => {
  const server = await mockServer({
    protocol: 'https',
    handle: (request, response, count) => (count === 2 ? request.socket.destroy() : echo(request, response)),
  });
  const { call } = await server.client();
  await call();
  expect(
    await call('/', { method }).then(
      ({ status }) => status,
      ({ name }) => name,
    ),
  ).toBe(outcome);
});

describe('an HTTP/2 session', () => {
  it('is joined by others when watches take all its streams', async () => {
    const server = await mockServer({ handle: streaming, settings: { maxConcurrentStreams: 3 } });
    const { start, call } = await server.client();
    await Promise.all(Array.from({ length: 9 }, () => start('/watch')));
    expect((await call()).status).toBe(200);
    expect(server.sockets).toHaveLength(4);
  });

  it('gets its streams back from cancelled exchanges, unread ones included', async () => {
    const server = await mockServer({ handle: streaming, settings: { maxConcurrentStreams: 3 } });
    const { start, call } = await server.client();
    for (let count = 0; count < 10; count++) {
      const stop = new AbortController();
      await start('/watch', { signal: stop.signal });
      await call();
      stop.abort();
    }
    expect(server.sockets).toHaveLength(1);
  });

  it('finishes its watches after GOAWAY, while new requests take a new session', async () => {
    const watches = [];
    const server = await mockServer({ handle: (_, response) => watches.push(response) && response.write('a') });
    const { start } = await server.client();
    let body = '';
    const watching = (await start()).read((chunk) => (body += chunk));
    server.sessions[0].goaway();
    await start();
    watches[0].end('b');
    await watching;
    expect([body, server.sessions.length]).toEqual(['ab', 2]);
  });

  it.each([constants.NGHTTP2_NO_ERROR, constants.NGHTTP2_ENHANCE_YOUR_CALM])(
    'has a write resent that GOAWAY with code %i names as unprocessed',
    async (code) => {
      const server = await mockServer({
        handle: (request, response, count) =>
          count === 2 ? request.stream.session.goaway(code, 1) : echo(request, response),
      });
      const { call } = await server.client();
      await call();
      expect((await call('/', { method: 'POST', body: 'x' })).json().body).toBe('x');
      expect(server.requests).toHaveLength(3);
    },
  );

  it('has a refused stream resent, but not for ever', async () => {
    const server = await mockServer({ handle: ({ stream }) => stream.close(constants.NGHTTP2_REFUSED_STREAM) });
    await expect((await server.client()).call()).rejects.toThrow('keeps turning requests away');
    expect(server.requests).toHaveLength(5);
  });

  it.each([constants.NGHTTP2_INTERNAL_ERROR, constants.NGHTTP2_NO_ERROR])(
    'reports a body that a reset with code %i left short',
    async (code) => {
      const server = await mockServer({
        handle: (_, reply) => reply.writeHead(200, { 'content-length': 9 }).write('a'),
      });
      const response = await (await server.client()).start();
      const reset = () => server.requests[0].stream.destroy(code ? new Error('reset') : undefined);
      await expect(response.read(reset)).rejects.toThrow(ConnectionError);
    },
  );

  it('lives while PINGs are answered, and fails its exchanges once they are not', async () => {
    const server = await mockServer({ handle: streaming });
    const proxy = await httpProxy(server.port);
    const clock = steppedClock();
    const { start, call } = await server.client({}, { 'proxy-url': proxy.url }, { clock });
    const watching = (await start('/watch')).read(ignore);
    for (let round = 0; round < 3; round++) {
      clock.step(15_000);
      clock.step(15_000);
      await once(server.sessions[0], 'ping');
      await call();
    }
    expect(server.sessions).toHaveLength(1);

    proxy.sockets[0].unpipe();
    for (let period = 0; period < 3; period++) clock.step(15_000);
    await expect(watching).rejects.toThrow('went silent');
    expect((await call()).status).toBe(200);
  });
});
