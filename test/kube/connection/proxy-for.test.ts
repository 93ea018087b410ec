import { expect, it } from 'vitest';
import { proxyFor } from '../../../src/kube/connection/proxy-for.ts';

it.each([
  ['', 'api.corp.test', false],
  ['*', 'api.corp.test', true],
  ['other.test, CORP.test', 'api.corp.test', true],
  ['corp.test', 'corp.test', true],
  ['corp.test', 'megacorp.test', false],
  ['.corp.test', 'corp.test', false],
  ['*.corp.test', 'api.corp.test', true],
  ['corp.test:443', 'corp.test', true],
  ['corp.test:443', 'corp.test:6443', false],
  ['10.96.0.0/12', '10.100.0.1', true],
  ['10.96.0.0/12', '10.112.0.1', false],
  ['10.96.0.0/99,10.96.0.0/', '10.96.0.0', false],
  ['10.96.0.1:6443', '10.96.0.1:6443', true],
  ['0.1', '10.96.0.1', false],
  ['fd00::/8', '[fd00::1]', true],
  ['[fd00:0::1]:443', '[fd00::1]', true],
  ['', 'localhost', true],
  ['', '127.0.0.2', true],
  ['', '127.corp.test', false],
])('with NO_PROXY=%j, going direct to %s is %s', (rules, host, isDirect) => {
  const proxy = proxyFor(new URL(`https://${host}`), { HTTPS_PROXY: 'proxy.test', NO_PROXY: rules });
  expect(proxy?.host).toBe(isDirect ? undefined : 'proxy.test');
});

it("takes the variable of the server's scheme, in either case", () => {
  const env = { https_proxy: 'secure.test', HTTP_PROXY: 'plain.test' };
  expect(proxyFor(new URL('https://a.test'), env).host).toBe('secure.test');
  expect(proxyFor(new URL('http://a.test'), env).host).toBe('plain.test');
});
