import { expect, it } from 'vitest';
import { wantsGzip } from '../../../src/kube/connection/wants-gzip.ts';

const [far, near] = ['https://cluster.example', 'https://127.0.0.1:6443'];

it.each([
  [{ server: far }, true],
  [{ server: far, disableCompression: true }, false],
  [{ server: far, inPod: true }, false],
  [{ server: near }, false],
  [{ server: near, disableCompression: false }, true],
  [{ server: near, proxy: new URL('http://proxy.example') }, true],
])('whether lists from %j come in gzip: %s', (target, wanted) => {
  expect(wantsGzip(target)).toBe(wanted);
});
