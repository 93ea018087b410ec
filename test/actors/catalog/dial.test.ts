import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { dial } from '../../../actors/catalog/dial.ts';

async function serve(handler) {
  const server = createServer(handler);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  const probe = (http) =>
    new Promise((resolve) =>
      dial({ ip: '127.0.0.1', port, http: http && { path: '/', headers: [], ...http } }, resolve),
    );
  return { server, probe };
}

test('a TCP check passes while something listens', async () => {
  const { server, probe } = await serve(() => {});
  expect(await probe()).toBeUndefined();
  await once(server.close(), 'close');
  expect(await probe()).toBe('ECONNREFUSED');
});

test.each([
  [200, undefined],
  [302, undefined],
  [404, 'HTTP 404'],
  [503, 'HTTP 503'],
])('HTTP %i gives %s, follows no redirect and waits for no body', async (status, failure) => {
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

test('a failure is a code, which quotes nothing of the peer', async () => {
  const { probe } = await serve((request) => request.socket.end('secret\r\n'));
  expect(await probe({})).toMatch(/^HPE_[A-Z_]+$/);
  expect(await probe({ tls: true })).toMatch(/^[A-Z_]+$/);
  expect(await probe({ headers: [{ name: 'bad name', value: '' }] })).toBe('ERR_INVALID_HTTP_TOKEN');
});
