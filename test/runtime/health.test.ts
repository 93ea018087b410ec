import { expect, onTestFinished, test } from 'vitest';
import { endpointSliceType } from '../../actors/endpointslice/index.ts';
import { aNode, aPod, aService, TestBed } from '../../src/testing.ts';

const MINUTE = 60_000;

const hang = ({ signal }) => new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));
const refuse = (status) => async () => ({ status, headers: {}, read: async () => {} });
const mute = async (request) => ({
  status: 200,
  headers: { 'content-type': 'application/json' },
  read: () => hang(request),
});

/** `fail(pattern, answer)` decides the requests whose `METHOD path` matches, open watches included. */
async function start() {
  let fault;
  const intercept = (direct) => ({
    close: () => direct.close(),
    send: (request) =>
      fault?.pattern.test(`${request.method} ${request.path}`) ? fault.answer(request) : direct.send(request),
  });
  const bed = new TestBed(endpointSliceType(), { intercept });
  onTestFinished(() => bed.stop());
  for (const object of [aNode('node-1'), aService('web')]) bed.cluster.create(object);
  await bed.settle();
  const fail = (pattern?, answer?) => {
    fault = pattern && { pattern, answer };
    bed.cluster.breakWatches();
  };
  const faultsAfter = async (ms) => {
    await bed.clock.advance(ms);
    return bed.runtime.health.faults;
  };
  return { bed, fail, faultsAfter };
}

test('a quiet cluster is healthy', async () => {
  const { bed, faultsAfter } = await start();
  bed.cluster.create(aPod('web-0'));
  for (let n = 0; n < 30; n++) expect(await faultsAfter(MINUTE)).toEqual([]);
});

test('one watch that gets no answer while the others do is a fault, until it works again', async () => {
  const { fail, faultsAfter } = await start();
  fail(/\/pods/, hang);
  expect(await faultsAfter(2 * MINUTE)).toEqual([]);
  expect(await faultsAfter(2 * MINUTE)).toEqual(['the watch of pods gets no answer']);
  fail();
  expect(await faultsAfter(MINUTE)).toEqual([]);
});

test('a watch that is accepted and never shows our writes is a fault', async () => {
  const { bed, fail, faultsAfter } = await start();
  fail(/endpointslices\?watch/, mute);
  await faultsAfter(1000);
  bed.cluster.create(aPod('web-0'));
  expect(await faultsAfter(4 * MINUTE)).toEqual([
    'the watch of endpointslices.discovery.k8s.io does not show what was written',
  ]);
});

test('writes that get no answer while watches do are a fault', async () => {
  const { bed, fail, faultsAfter } = await start();
  fail(/^PUT/, hang);
  bed.cluster.create(aPod('web-0'));
  expect(await faultsAfter(6 * MINUTE)).toEqual(['writes get no answer']);
  fail();
  expect(await faultsAfter(2 * MINUTE)).toEqual([]);
});

test('a turn that outlives every deadline is a fault', async () => {
  const { bed, fail, faultsAfter } = await start();
  fail(/^PUT/, () => new Promise(() => {}));
  bed.cluster.create(aPod('web-0'));
  expect(await faultsAfter(4 * MINUTE)).toEqual(['an actor of the type endpointslice does not finish its sync']);
});

test('an outage is no fault, nor is any moment of the recovery', async () => {
  const { bed, fail, faultsAfter } = await start();
  fail(/./, hang);
  bed.cluster.create(aPod('web-0'));
  for (let n = 0; n < 20; n++) expect(await faultsAfter(MINUTE)).toEqual([]);
  fail();
  for (let n = 0; n < 300; n++) expect(await faultsAfter(1000)).toEqual([]);
});

test.each([403, 429, 503])('a refusal with %d is no fault, as a restart would not cure it', async (status) => {
  const { bed, fail, faultsAfter } = await start();
  fail(/\/nodes|^PUT/, refuse(status));
  bed.cluster.create(aPod('web-0'));
  expect(await faultsAfter(10 * MINUTE)).toEqual([]);
});
