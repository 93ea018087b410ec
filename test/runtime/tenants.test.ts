import { expect, onTestFinished, test } from 'vitest';
import { endpointSliceType } from '../../actors/endpointslice/index.ts';
import { endpointsType } from '../../actors/endpoints/index.ts';
import { aNode, aPod, aService, TestBed } from '../../src/testing.ts';

const refusal = (status, message, headers = {}) => ({
  status,
  headers: { 'content-type': 'application/json', ...headers },
  read: async (onChunk) => onChunk(Buffer.from(JSON.stringify({ kind: 'Status', code: status, message }))),
});

/** `gate.answer` may answer a request in the server's place. */
function bedWith(types = [endpointSliceType({ maxEndpointsPerSlice: 2 })], options = {}) {
  const gate: any = { answer: () => undefined };
  const intercept = (transport) => ({
    send: async (request) => (await gate.answer(request)) ?? transport.send(request),
  });
  const bed = new TestBed(types, { intercept, ...options });
  onTestFinished(() => bed.stop());
  bed.cluster.create(aNode('node-1'));
  const deploy = (name, namespace, pods = 1) => {
    for (let n = 0; n < pods; n++) bed.cluster.create(aPod(`${name}-${n}`, { namespace }));
    bed.cluster.create(aService(name, { namespace }));
  };
  const listed = (namespace) =>
    bed.cluster
      .list<any>('EndpointSlice', namespace)
      .flatMap(({ ports, endpoints }) => (endpoints ?? []).map(({ targetRef }) => `${targetRef.name}:${ports[0].port}`))
      .sort((a, b) => a.localeCompare(b));
  const reasons = (namespace) => [...new Set(bed.cluster.list<any>('Event', namespace).map(({ reason }) => reason))];
  return { bed, gate, deploy, listed, reasons, clock: bed.clock, cluster: bed.cluster };
}

const isSliceWrite = ({ method, path }) => method !== 'GET' && path.includes('/endpointslices');

test("a webhook's Retry-After holds up neither the writes nor the Events of another namespace", async () => {
  const { bed, gate, clock, cluster, deploy, listed, reasons } = bedWith();
  let refused = 0;
  gate.answer = (request) =>
    request.method !== 'GET' && request.path.includes('/hostile/')
      ? (refused += Number(isSliceWrite(request))) &&
        refusal(429, 'admission webhook "a.example" denied the request', { 'retry-after': '600' })
      : undefined;
  deploy('web', 'hostile');
  await clock.advance(1000);
  deploy('web', 'calm');
  cluster.create(aPod('web-9', { namespace: 'calm', node: 'gone' }));
  cluster.create(aPod('web-1', { namespace: 'hostile' }));
  await clock.advance(1000);
  expect([listed('calm'), reasons('calm'), refused]).toEqual([['web-0:8080'], ['FailedToUpdateEndpointSlices'], 1]);
  gate.answer = () => undefined;
  await clock.advance(30_000);
  expect([listed('hostile'), await bed.settle().then(() => refused)]).toEqual([['web-0:8080', 'web-1:8080'], 1]);
});

test('against a server that takes two writes at once, few are turned away, and all are made in good time', async () => {
  const { bed, gate, clock, cluster, deploy } = bedWith();
  await bed.settle();
  const troubles = [];
  bed.runtime.bus.on('trouble', ({ reason }) => troubles.push(reason));
  let [seats, refused] = [2, 0];
  gate.answer = async (request) => {
    if (!isSliceWrite(request)) return undefined;
    if (seats === 0) return ++refused && refusal(429, 'Too many requests', { 'retry-after': '1' });
    seats--;
    await new Promise((resolve) => clock.setTimeout(resolve, 10));
    seats++;
    return undefined;
  };
  for (let n = 0; n < 200; n++) deploy(`s${n}`, `team-${n % 10}`);
  await clock.advance(2500);
  expect([cluster.list('EndpointSlice').length, troubles]).toEqual([200, ['Throttled']]);
  expect(refused).toBeLessThan(40);
});

test.each([
  [403, 'exceeded quota: slices'],
  [500, 'failed calling webhook "a.example": context deadline exceeded'],
  [429, 'admission webhook "a.example" denied the request'],
])('while creates get a %d, a new port and a dead Pod are written in place', async (status, message) => {
  const { bed, gate, clock, cluster, deploy, listed } = bedWith();
  // Made in two rounds, the slices hold other pairs than a new packing would.
  deploy('web', 'shop', 0);
  for (const round of [
    [0, 2],
    [1, 3],
    [4, 5],
  ]) {
    for (const n of round) cluster.create(aPod(`web-${n}`, { namespace: 'shop' }));
    await bed.settle();
  }
  gate.answer = (request) =>
    isSliceWrite(request) && request.method === 'POST' ? refusal(status, message) : undefined;
  await bed.restart(() => {
    cluster.patch('Service', 'shop', 'web', { spec: { ports: [{ name: 'http', port: 80, targetPort: 9090 }] } });
    cluster.delete('Pod', 'shop', 'web-5', { gracePeriodSeconds: 0 });
  });
  await clock.advance(100);
  expect(listed('shop')).toEqual([0, 1, 2, 3, 4].map((n) => `web-${n}:9090`));
  expect(cluster.list('Event', 'shop')).toMatchObject([{ message: expect.stringContaining(message) }]);
  await bed.settle();
});

test('an update that is refused for its newcomer is made again without it', async () => {
  const { bed, gate, clock, cluster, deploy, listed } = bedWith();
  deploy('web', 'shop', 2);
  await bed.settle();
  gate.answer = (request) =>
    isSliceWrite(request) && String(request.body).includes('web-7')
      ? refusal(403, 'admission webhook "a.example" denied the request')
      : undefined;
  cluster.delete('Pod', 'shop', 'web-0', { gracePeriodSeconds: 0 });
  cluster.create(aPod('web-7', { namespace: 'shop' }));
  await clock.advance(100);
  expect(listed('shop')).toEqual(['web-1:8080']);
});

test('a namespace that may not be read at the start stops no other, and starts once it may', async () => {
  const { bed, gate, clock, deploy, listed } = bedWith(undefined, { namespaces: ['lost', 'calm'] });
  for (const namespace of ['lost', 'calm']) deploy('web', namespace);
  await bed.settle();
  gate.answer = ({ path }) => (path.includes('/lost/pods') ? refusal(403, 'forbidden') : undefined);
  await bed.restart(() => ['lost', 'calm'].forEach((namespace) => deploy('api', namespace)));
  await clock.advance(500);
  const both = ['api-0:8080', 'web-0:8080'];
  expect([listed('calm'), listed('lost'), bed.runtime.status.ready]).toEqual([both, ['web-0:8080'], true]);
  gate.answer = () => undefined;
  await bed.settle();
  expect(listed('lost')).toEqual(both);
});

test('a plan for many Pods lets another Service go first, and loses no change that comes meanwhile', async () => {
  const { bed, clock, cluster, deploy, listed } = bedWith([
    endpointSliceType({ maxEndpointsPerSlice: 1000 }),
    endpointsType(),
  ]);
  deploy('small', 'calm', 0);
  for (let n = 0; n < 5200; n++)
    cluster.create(aPod(`big-${n}`, { ip: `10.1.${n >> 8}.${n & 255}`, node: n === 3 ? 'gone' : 'node-1' }));
  await bed.settle();
  const plans = [];
  bed.runtime.bus.on('plan', ({ actor }) => actor.type === 'endpointslice' && plans.push(actor.key));
  bed.runtime.bus.on('transition', ({ actor, to }) => {
    if (to !== 'syncing.consulting' || actor.type !== 'endpointslice' || cluster.get('Pod', 'calm', 'small-0')) return;
    cluster.create(aPod('small-0', { namespace: 'calm' }));
    cluster.delete('Pod', 'default', 'big-0', { gracePeriodSeconds: 0 });
  });
  cluster.create(aService('big'));
  await bed.settle();
  await clock.advance(100);
  expect([plans[0], listed('default').length]).toEqual(['calm/small', 5198]);
  expect(cluster.list<any>('Event', 'default').map(({ message }) => message)).toContain(
    'Left out: Pod big-3 is on Node gone, which does not exist',
  );
});

test('a held namespace keeps no actor for a Service that is gone', async () => {
  const { bed, gate, clock, cluster } = bedWith(undefined, { namespaces: ['lost', 'calm'] });
  await bed.settle();
  gate.answer = ({ path }) => (path.includes('/lost/pods') ? refusal(403, 'forbidden') : undefined);
  await bed.restart();
  await clock.advance(500);
  for (let n = 0; n < 100; n++) {
    cluster.create(aService(`s${n}`, { namespace: 'lost' }));
    await clock.advance(10);
    cluster.delete('Service', 'lost', `s${n}`);
    await clock.advance(10);
  }
  await clock.advance(5000);
  expect(bed.runtime.pools.get('endpointslice').actors.size).toBe(0);
});

test.each([
  [500, 'Internal error occurred: resource quota evaluation timed out'],
  [504, 'Timeout: request did not complete within requested timeout'],
  [409, 'Operation cannot be fulfilled on resourcequotas "q": the object has been modified'],
])('while creates get a %d, a dead Pod is still removed', async (status, message) => {
  const { bed, gate, clock, cluster, deploy, listed } = bedWith();
  deploy('web', 'shop', 2);
  await bed.settle();
  gate.answer = (request) =>
    isSliceWrite(request) && request.method === 'POST' ? refusal(status, message) : undefined;
  for (const n of [5, 6, 7]) cluster.create(aPod(`web-${n}`, { namespace: 'shop' }));
  await clock.advance(100);
  cluster.delete('Pod', 'shop', 'web-0', { gracePeriodSeconds: 0 });
  await clock.advance(120_000);
  expect(listed('shop')).not.toContain('web-0:8080');
});

test('an update that gets a 429 for its newcomer is made again without it', async () => {
  const { bed, gate, clock, cluster, deploy, listed } = bedWith();
  deploy('web', 'shop', 2);
  await bed.settle();
  gate.answer = (request) =>
    isSliceWrite(request) && String(request.body).includes('web-7')
      ? refusal(429, 'admission webhook "a.example" denied the request')
      : undefined;
  cluster.delete('Pod', 'shop', 'web-0', { gracePeriodSeconds: 0 });
  cluster.create(aPod('web-7', { namespace: 'shop' }));
  await clock.advance(300_000);
  expect(listed('shop')).toEqual(['web-1:8080']);
});
