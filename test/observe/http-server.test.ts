import { expect, it, onTestFinished } from 'vitest';
import { HttpServer } from '../../src/observe/server/http-server.ts';
import { sendText } from '../../src/observe/server/send-text.ts';

async function start() {
  const errors = [];
  const server = new HttpServer((error) => errors.push(error.message));
  onTestFinished(() => server.close());
  return { server, errors, url: await server.listen({ host: '127.0.0.1', port: 0 }) };
}

it('holds a request until its routes are in, then offers it to each in turn', async () => {
  const { server, url } = await start();
  const early = fetch(`${url}/b?c`);
  server.add(async () => false);
  server.add((_request, response, { pathname }) => (sendText(response, 200, pathname), true));
  server.open();
  expect(await (await early).text()).toBe('//b\n');
});

it('answers 404 where no route does, and 500 without the cause where one throws', async () => {
  const { server, url, errors } = await start();
  server.add((_request, _response, { pathname }) => pathname === '/bad' && Promise.reject(new Error('secret')));
  server.open();
  const failed = await fetch(`${url}bad`);
  expect([failed.status, (await fetch(url)).status, errors]).toEqual([500, 404, ['secret']]);
  expect(await failed.text()).not.toContain('secret');
});

it('does not wait for an endless response when it closes', async () => {
  const { server, url } = await start();
  server.add((_request, response) => response.write('a') || true);
  server.open();
  const response = await fetch(url);
  await server.close();
  await expect(response.text()).rejects.toThrow();
});

it('lets go of a text that the client does not read', async () => {
  const { server, url } = await start();
  const answered = new Promise((resolve) =>
    server.add((_request, response) => (sendText(response, 200, 'a'.repeat(2 ** 25)), resolve(response.socket), true)),
  );
  server.open();
  const [response, socket] = await Promise.all([fetch(url), answered]);
  expect(socket.timeout).toBe(30_000);
  socket.setTimeout(1);
  await new Promise((resolve) => socket.on('close', resolve));
  await expect(response.text()).rejects.toThrow();
});
