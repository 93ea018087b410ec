import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTcpServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { dial } from '../../../actors/catalog/dial.ts';

async function serve(handler, create = createServer) {
  const server = create(handler);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections?.());
  const { port } = server.address();
  const probe = (http) =>
    new Promise((resolve) =>
      dial({ ip: '127.0.0.1', port, http: http && { path: '/', headers: [], ...http } }, resolve),
    );
  return { server, port, probe };
}

test('a TCP check passes while something listens', async () => {
  const { server, probe } = await serve(() => {});
  expect(await probe()).toBeUndefined();
  await once(server.close(), 'close');
  expect(await probe()).toBe('ECONNREFUSED');
});

test.each([
  [200, undefined],
  [300, undefined],
  [404, 'HTTP 404'],
  [503, 'HTTP 503'],
])('HTTP %i gives %s and waits for no body', async (status, failure) => {
  const seen = [];
  const { probe } = await serve(({ url, headers }, response) => {
    seen.push([url, headers.host.split(':')[0], headers['x-token']]);
    response.writeHead(status, 'secret', { location: '/elsewhere' }).write('a secret without end');
  });
  expect(
    await probe({ path: '/health?a=1', dnsName: 'db.example.com', headers: [{ name: 'X-Token', value: 't' }] }),
  ).toBe(failure);
  expect(seen).toEqual([['/health?a=1', 'db.example.com', 't']]);
});

test.each([
  ['HTTP/1.1 200 OK\r\n\n', undefined],
  ['HTTP/1.1 200 OK\n\n', undefined],
  ['HTTP/1.0 200\nContent-Type: text/plain\n\nfine\n', undefined],
  ['HTTP/1.1 200 OK\r\nContent-Length: 2\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n', undefined],
  ['HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 200 OK\r\n\r\n', undefined],
  ['HTTP/1.1 302 Found\r\n\r\n', undefined],
  ['HTTP/1.1 503 No\n\n', 'HTTP 503'],
  ['HTTP/1.1 101 Switching\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n', 'HTTP 101'],
  ['HTTP/1.1 200 OK\r\n', 'ECONNRESET'],
])("a script's reply %j gives %s", async (reply, failure) => {
  const { probe } = await serve(
    (socket) => socket.on('error', () => {}).once('data', () => socket.end(reply)),
    createTcpServer,
  );
  expect(await probe({})).toBe(failure);
});

test('large headers pass', async () => {
  const { probe } = await serve((_, response) => response.setHeader('x-large', 'x'.repeat(50_000)).end());
  expect(await probe({})).toBeUndefined();
});

test('Accept is sent unless it is replaced or emptied, and a header may repeat', async () => {
  let seen;
  const { probe } = await serve((request, response) => ((seen = request.headersDistinct), response.end()));
  const sent = async (...pairs) => (await probe({ headers: pairs.map(([name, value]) => ({ name, value })) }), seen);
  expect(await sent()).toMatchObject({ accept: ['*/*'], 'user-agent': [expect.stringMatching(/^kube-probe\//)] });
  expect(await sent(['accept', 'text/plain'], ['X-Role', 'a'], ['x-role', 'b'], ['Host', 'db'])).toMatchObject({
    accept: ['text/plain'],
    'x-role': ['a', 'b'],
    host: ['db'],
  });
  expect(Object.keys(await sent(['Accept', ''], ['User-Agent', '']))).toEqual(['host', 'connection']);
});

test.each([
  ['/dead', 'HTTP 503', ['/dead']],
  ['alive?a=1', undefined, ['/alive?a=1']],
  ['http://127.0.0.1:PORT/dead', 'HTTP 503', ['/dead']],
  ['http://db.example.com:PORT/dead', 'HTTP 503', ['/dead']],
  ['http://localhost:PORT/dead', undefined, []],
  ['//127.0.0.2:PORT/dead', undefined, []],
  ['ftp://127.0.0.1:PORT/', 'HTTP 302 to another protocol', []],
  ['http://[', 'HTTP 302 to a malformed location', []],
  ['/', 'stopped after 10 redirects', Array(9).fill('/')],
])('a redirect to %s gives %s, and stays on the address', async (location, failure, followed) => {
  const seen = [];
  const { port, probe } = await serve(({ url }, response) => {
    seen.push(url);
    const status = { '/': 302, '/dead': 503 }[url] ?? 200;
    response.writeHead(status, { location: location.replace('PORT', port) }).end();
  });
  expect([await probe({ dnsName: 'db.example.com' }), seen]).toEqual([failure, ['/', ...followed]]);
});

test('a failure is a code, which quotes nothing of the peer', async () => {
  const { probe } = await serve((request) => request.socket.end('secret\r\n'));
  expect(await probe({})).toMatch(/^HPE_[A-Z_]+$/);
  expect(await probe({ tls: true })).toMatch(/^[A-Z_]+$/);
  expect(await probe({ headers: [{ name: 'bad name', value: '' }] })).toBe('ERR_INVALID_HTTP_TOKEN');
});
