import { expect, test } from 'vitest';
import { endpointSliceType, fallbackType, mirroringType, selectorType } from '../../actors/index.ts';
import { explainActor } from '../../src/explain/explain-actor.ts';
import { aNode, anEndpoints, aPod, aService } from '../../src/testing.ts';
import { start } from '../define/rig.ts';
import { MANAGED_BY, SERVICE_NAME } from '../oracle/snapshot.ts';

const FALLBACK = 'kube-troupe.dev/fallback';
const HOLD = 'kube-troupe.dev/fallback-hold';

/** Each Service has one Pod, `NAME-1`. `web` falls back to `sorry`. */
async function falling(services = {}, options = {}) {
  const rig = start([endpointSliceType(), mirroringType(), selectorType(), fallbackType()], options);
  const { bed, cluster } = rig;
  cluster.create(aNode('node-1'));
  const all = { web: { to: 'sorry' }, sorry: {}, ...services };
  for (const [name, { to, annotations, ips, ...rest }] of Object.entries<any>(all)) {
    cluster.create(aService(name, { annotations: { ...(to && { [FALLBACK]: to }), ...annotations }, ...rest }));
    cluster.create(aPod(`${name}-1`, { ips }));
  }
  await bed.settle();
  const slices = (name = 'web') =>
    cluster.list<any>('EndpointSlice').filter(({ metadata }) => metadata.labels[SERVICE_NAME] === name);
  const covers = (name?) => slices(name).filter(({ metadata }) => metadata.labels[MANAGED_BY].startsWith('fallback'));
  const named = (some, condition) =>
    some
      .flatMap(({ endpoints }) => endpoints ?? [])
      .filter(({ conditions }) => conditions[condition])
      .map(({ targetRef, addresses }) => targetRef?.name ?? addresses[0])
      .sort();
  const actor = (name = 'web') => bed.runtime.pools.get('fallback').actors.get(`default/${name}`);
  const flip = (name, ready) => cluster.apply(aPod(`${name}-1`, { ready, ips: all[name].ips }));
  return {
    ...rig,
    covers,
    flip,
    ready: (name?) => named(slices(name), 'ready'),
    serving: () => named(slices(), 'serving'),
    state: (name?) => actor(name).ownState.replace('fallback.', ''),
    findings: async () => (await explainActor(actor(), bed.runtime.caches)).findings,
    set: (name, ready) => (flip(name, ready), bed.settle()),
    annotate: (annotations) => (
      cluster.patch('Service', 'default', 'web', { metadata: { annotations } }), bed.settle()
    ),
  };
}

test('it switches at once, and back after the hold, with an endpoint after every write of the way back', async () => {
  const { bed, cluster, set, ready, serving, state, covers, reasons, findings } = await falling({
    sorry: { ports: [{ name: 'http', port: 8000, targetPort: 9090 }] },
  });
  expect([ready(), state(), await findings()]).toEqual([['web-1'], 'standingBy', []]);
  await set('web', false);
  expect([ready(), state()]).toEqual([['sorry-1'], 'covering']);
  expect(covers()[0].ports).toEqual([{ name: 'http', protocol: 'TCP', port: 9090 }]);
  expect(await findings()).toMatchObject([{ reason: 'FallbackActive', severity: 'warning' }]);

  const fewest = [];
  cluster.onChange(() => fewest.push(serving().length));
  await set('web', true);
  await bed.advance(9900);
  expect([ready(), state()]).toEqual([['sorry-1', 'web-1'], 'holding']);
  await bed.advance(200);
  expect([ready(), covers(), state()]).toEqual([['web-1'], [], 'standingBy']);
  expect(Math.min(...fewest)).toBe(1);
  expect(reasons()).toEqual(['FailedOver', 'FailedBack']);
});

test('a flapping Pod costs the fallback no write, and each flap starts the hold anew', async () => {
  const { bed, set, covers, ready } = await falling();
  await set('web', false);
  const before = covers();
  for (let n = 0; n < 4; n++) {
    await set('web', n % 2 === 1);
    await bed.advance(8000);
  }
  expect(covers()).toEqual(before);
  await bed.advance(2100);
  expect(ready()).toEqual(['web-1']);
});

test('a new Service with ready Pods has no hold', async () => {
  const { bed, cluster, ready } = await falling();
  cluster.create(aPod('new-1'));
  cluster.create(aService('new', { annotations: { [FALLBACK]: 'sorry' } }));
  await bed.settle();
  expect(ready('new')).toEqual(['new-1']);
});

test('the hold can be set, also while it runs', async () => {
  const { bed, set, annotate, state } = await falling({ web: { to: 'sorry', annotations: { [HOLD]: '1h' } } });
  await set('web', false);
  await set('web', true);
  await bed.advance(600_000);
  expect(state()).toBe('holding');
  await annotate({ [HOLD]: '0s' });
  await bed.advance(1);
  expect(state()).toBe('standingBy');
});

test.each(['restart', 'failOver'])('a %s writes nothing, and cuts no hold short', async (how) => {
  const { bed, set, state, ready } = await falling();
  const again = async () => (await bed[how](), (await bed.settle()).filter(({ kind }) => kind === 'EndpointSlice'));
  await set('web', false);
  expect([await again(), state()]).toEqual([[], 'covering']);
  await set('web', true);
  await bed.advance(8000);
  expect([await again(), state()]).toEqual([[], 'holding']);
  await bed.advance(10_100);
  expect(ready()).toEqual(['web-1']);
});

test('a watch that is behind at the end of the hold leaves the fallback as the last resort', async () => {
  let held;
  const intercept = (transport) => ({
    close: () => transport.close(),
    async send(request) {
      const response = await transport.send(request);
      if (!/endpointslices.*watch=/.test(request.path)) return response;
      const read = (onChunk) => response.read((chunk) => (held ? held.push(() => onChunk(chunk)) : onChunk(chunk)));
      return { ...response, read };
    },
  });
  const { bed, set, flip, serving, ready } = await falling({}, { intercept });
  await set('web', false);
  await set('web', true);
  held = [];
  flip('web', false);
  await bed.advance(20_000);
  expect([ready(), serving()]).toEqual([[], ['sorry-1']]);
  const late = held;
  held = undefined;
  for (const deliver of late) deliver();
  await bed.settle();
  expect(ready()).toEqual(['sorry-1']);
});

test('it follows the fallback, and one that comes only after the recovery gets nothing', async () => {
  const { set, ready, state } = await falling();
  await set('web', false);
  await set('sorry', false);
  expect([ready(), state()]).toEqual([[], 'uncovered']);
  await set('web', true);
  await set('sorry', true);
  expect([ready(), state()]).toEqual([['web-1'], 'standingBy']);
});

test("a chain is followed to a mirrored Service, and comes back with each link's hold", async () => {
  const { bed, cluster, set, ready } = await falling({ sorry: { to: 'vms' }, vms: { selector: null } });
  const subsets = [{ addresses: [{ ip: '192.0.2.1', hostname: 'a' }], ports: [{ name: 'http', port: 80 }] }];
  cluster.create(anEndpoints('vms', { subsets }));
  await set('web', false);
  expect(ready()).toEqual(['sorry-1']);
  await set('sorry', false);
  expect(ready()).toEqual(['192.0.2.1']);
  await set('sorry', true);
  expect(ready()).toEqual(['192.0.2.1', 'sorry-1']);
  await bed.advance(10_100);
  expect(ready()).toEqual(['sorry-1']);
});

test('two Services that name each other cover for each other, and keep no dead address alive', async () => {
  const { set, ready, reasons } = await falling({ sorry: { to: 'web' } });
  expect(reasons()).toEqual(['FallbackCycle', 'FallbackCycle']);
  await set('web', false);
  expect(ready()).toEqual(['sorry-1']);
  await set('sorry', false);
  expect([ready(), ready('sorry')]).toEqual([[], []]);
});

const HTTP = { name: 'http', port: 80 };
const LONG = Object.fromEntries(Array.from({ length: 9 }, (_, n) => [`s${n}`, n < 8 ? { to: `s${n + 1}` } : {}]));

test.each([
  ['FallbackNotFound', { web: { to: 'other/sorry' } }, []],
  ['FallbackCycle', { web: { to: 'web' } }, []],
  ['FallbackChainTooLong', { web: { to: 's0' }, ...LONG }, ['s0-1']],
  ['FallbackPortMismatch', { sorry: { ports: [{ name: 'web', port: 80 }] } }, []],
  ['FallbackPortMismatch', { sorry: { ports: [{ ...HTTP, protocol: 'UDP' }] } }, []],
  ['FallbackPortMismatch', { web: { to: 'sorry', ports: [HTTP, { name: 'admin', port: 81 }] } }, ['sorry-1']],
  ['FallbackFamilyMismatch', { sorry: { ipFamilies: ['IPv6'], ips: ['fd00::1'] } }, []],
  ['FallbackIgnored', { sorry: { type: 'ExternalName' } }, []],
  ['InvalidFallbackHold', { web: { to: 'sorry', annotations: { [HOLD]: 'soon' } } }, ['sorry-1']],
])('%s is told before the fallback is needed (%#)', async (reason, services, covering) => {
  const { cluster, findings, set, ready } = await falling(services);
  const about = cluster.list<any>('Event').filter(({ involvedObject }) => involvedObject.name === 'web');
  expect(about).toContainEqual(expect.objectContaining({ type: 'Warning', reason }));
  expect(await findings()).toMatchObject([{ severity: 'warning', reason }]);
  await set('web', false);
  expect(ready()).toEqual(covering);
});

test('its slices go with the annotation, or with the fallback', async () => {
  const { bed, cluster, set, annotate, covers } = await falling();
  await set('web', false);
  await annotate({ [FALLBACK]: null });
  expect(covers()).toEqual([]);
  await annotate({ [FALLBACK]: 'sorry' });
  expect(covers()).toHaveLength(1);
  cluster.delete('Service', 'default', 'sorry');
  await bed.settle();
  expect(covers()).toEqual([]);
});

test("a Service that stands by does not wake for its fallback's Pods, and one without the annotation has no actor", async () => {
  const { bed, set } = await falling();
  const planned = [];
  bed.runtime.bus.on('plan', ({ actor }) => planned.push(actor.type));
  await set('sorry', false);
  expect(planned).toEqual(['endpointslice']);
  expect([...bed.runtime.pools.get('fallback').actors.keys()]).toEqual(['default/web']);
});

test('in shadow mode nothing is covered, and the state says so', async () => {
  const { bed, cluster, state, covers } = await falling({ web: { to: 'sorry', selector: null } }, { mode: 'shadow' });
  const metadata = { name: 'sorry-x', namespace: 'default', labels: { [SERVICE_NAME]: 'sorry' } };
  const content = { addressType: 'IPv4', ports: [HTTP], endpoints: [{ addresses: ['192.0.2.1'] }] };
  cluster.create({ apiVersion: 'discovery.k8s.io/v1', kind: 'EndpointSlice', metadata, ...content });
  await bed.settle();
  expect([state(), covers()]).toEqual(['switching', []]);
});

test.each([
  [9090, ['FallbackPortMismatch']],
  [8080, []],
])("a headless Service's clients use its own port, and the fallback's is %d", async (targetPort, warned) => {
  const { reasons } = await falling({
    web: { to: 'sorry', headless: true, ports: [{ ...HTTP, targetPort: 8080 }] },
    sorry: { ports: [{ ...HTTP, targetPort }] },
  });
  expect(reasons()).toEqual(warned);
});

test('a fallback that publishes unready addresses lends only those that serve', async () => {
  const { set, ready } = await falling({ sorry: { to: 'last', publishNotReadyAddresses: true }, last: {} });
  await set('web', false);
  expect(ready()).toEqual(['sorry-1']);
  await set('sorry', false);
  expect(ready()).toEqual(['last-1']);
});
