import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readToken } from '../../src/inspector/read-token.ts';
import { admits } from '../../src/inspector/server/access.ts';
import { ASSETS } from '../../src/inspector/server/assets.ts';
import { scratch } from '../explain/files/scratch.ts';
import { ask } from './ask.ts';
import { served } from './rig.ts';

const PATHS = [...ASSETS.keys(), '/api/stream'].map((path) => path.slice(1));
const ELSEWHERE = { host: 'troupe.example:8086' };
const statuses = (url: string, headers?) =>
  Promise.all(PATHS.map(async (path) => (await ask(url + path, headers)).status));

test.each([
  ['127.0.0.1', 'localhost:8086', true],
  ['::ffff:127.0.0.1', '127.0.0.1:9000', true],
  ['::1', '[::1]:8086', true],
  ['127.0.0.1', 'LOCALHOST', true],
  ['192.0.2.7', 'localhost:8086', false],
  ['2001:db8::1', '[::1]:8086', false],
  [undefined, 'localhost', false],
  ['127.0.0.1', undefined, false],
  ['127.0.0.1', 'localhost.example', false],
  ['127.0.0.1', '127.0.0.1.example:8086', false],
  ['127.0.0.1', '192.0.2.7:8086', false],
])('a peer at %s that names the host %s is local: %s', (address, host, local) => {
  expect(admits({ socket: { remoteAddress: address, localAddress: '127.0.0.1' }, headers: { host } }, undefined)).toBe(
    local,
  );
});

test.each([
  'Forwarded',
  'X-Forwarded-For',
  'X-Forwarded-Proto',
  'X-Real-IP',
  'Via',
  'X-Envoy-Internal',
  'l5d-client-id',
])('a loopback request that a proxy has marked with %s is refused', async (header) => {
  const { url } = await served();
  expect(await statuses(url, { [header]: '192.0.2.7' })).toEqual(PATHS.map(() => 403));
});

test('every route serves a local caller, under a strict policy, and gives anyone else 403', async () => {
  const { url } = await served();
  expect(await statuses(url)).toEqual(PATHS.map(() => 200));
  expect(await statuses(url, { ...ELSEWHERE, authorization: 'Bearer undefined' })).toEqual(PATHS.map(() => 403));
  const { headers } = await ask(url);
  expect(headers['content-security-policy']).toMatch(/^default-src 'none'; script-src 'self';/);
  expect(headers['content-security-policy']).not.toMatch(/unsafe|\*|:/);
  expect((await ask(url, { 'if-none-match': headers.etag })).status).toBe(304);
  expect((await ask(`${url}assets/../../package.json`)).status).toBe(404);
});

test('everyone needs a token that is set, as a bearer token or by way of a cookie', async () => {
  const { url } = await served(undefined, { token: 'a+b/c=' });
  expect(await statuses(url, { ...ELSEWHERE, authorization: 'Bearer a+b/c=' })).toEqual(PATHS.map(() => 200));
  for (const wrong of [{}, { authorization: 'Bearer a+b/c' }, { cookie: 'troupe-inspector=' }]) {
    expect(await statuses(url, { ...ELSEWHERE, ...wrong })).toEqual(PATHS.map(() => 403));
  }
  expect((await ask(`${url}?token=wrong`, ELSEWHERE)).status).toBe(403);
  const { status, headers } = await ask(`${url}?token=a+b/c=`, ELSEWHERE);
  const [pair, ...attributes] = headers['set-cookie'][0].split('; ');
  expect([status, headers.location, attributes]).toEqual([303, './', ['HttpOnly', 'SameSite=Lax']]);
  expect(await statuses(url, { ...ELSEWHERE, cookie: `other=1; ${pair}` })).toEqual(PATHS.map(() => 200));
  expect(await statuses(url)).toEqual(PATHS.map(() => 403));
  expect(await statuses(url, { cookie: pair, 'x-forwarded-for': '192.0.2.7' })).toEqual(PATHS.map(() => 200));
});

test('without the demo it is read-only', async () => {
  const { url } = await served();
  const answer = await ask(`${url}api/demo`, { 'content-type': 'application/json' }, 'POST', '{"action":"breakWatch"}');
  expect(answer).toMatchObject({ status: 405, text: 'the inspector is read-only\n' });
});

test('a token file reads the same however it was saved, and a bad one is refused without being quoted', () => {
  const good = { plain: 'abc', crlf: '\uFEFFabc\r\n', wide: Buffer.from('\uFEFFabc\r\n', 'utf16le') };
  const folder = scratch({ ...good, empty: '\n', two: 'hunter2\nhunter3' });
  for (const name of Object.keys(good)) expect(readToken(join(folder, name))).toBe('abc');
  expect(() => readToken(join(folder, 'empty'))).toThrow('is empty');
  expect(() => readToken(join(folder, 'absent'))).toThrow('does not exist');
  expect(() => readToken(join(folder, 'two'))).toThrow(/^(?!.*hunter).*is not one word/);
});
