import { defineActor, defineKind, serviceKind } from 'kube-troupe';
import { aNode, aPod, aService, TestBed } from 'kube-troupe/testing';
import { describe, expect, it } from 'vitest';
import leader from '../../actors/examples/leader.ts';
import { endpointSliceType } from '../../actors/endpointslice/index.ts';
import { holdEvents } from '../../src/cli/hold-events.ts';
import { checkMetrics } from '../../src/observe/metrics/check-metrics.ts';
import { runtimeMetrics } from '../../src/observe/metrics/runtime-metrics.ts';
import { Metrics } from '../cluster/harness/metrics.ts';

/** Subscribes only at the first scrape, so every test also shows that nothing before it is lost. */
function start(types, options?) {
  const bed = new TestBed(types, options);
  const subscribe = holdEvents(bed.runtime.bus);
  let metrics;
  const scrape = async () => {
    if (!metrics) subscribe((metrics = runtimeMetrics(bed.runtime)).listeners);
    return new Metrics(await metrics.registry.metrics());
  };
  return { bed, scrape };
}

const measuring = (name, metrics, desired = () => {}) =>
  defineActor({ name, subject: serviceKind, metrics, desired: (scope) => (desired(scope), {}) });

describe('metrics', () => {
  it('count what happened, under the stock names', async () => {
    const { bed, scrape } = start(endpointSliceType({ maxEndpointsPerSlice: 2 }));
    for (const object of [aNode('node-1'), aService('web'), ...['web-1', 'web-2', 'web-3'].map((name) => aPod(name))]) {
      bed.cluster.create(object);
    }
    await bed.settle();
    await scrape();
    bed.cluster.apply(aPod('web-1', { ready: false }));
    await bed.settle();
    await bed.clock.advance(3000);

    const metrics = await scrape();
    const queue = { name: 'endpoint_slice' };
    expect({
      creates: metrics.sum('endpoint_slice_controller_changes', { operation: 'create' }),
      updates: metrics.sum('troupe_writes_total', { verb: 'update', result: 'ok' }),
      endpoints: metrics.sum('endpoint_slice_controller_endpoints_desired'),
      slices: metrics.sum('endpoint_slice_controller_num_endpoint_slices'),
      idle: metrics.sum('troupe_actors', { type: 'endpointslice', state: 'idle' }),
      pods: metrics.sum('troupe_cache_objects', { resource: 'pods' }),
      watches: metrics.sum('troupe_watch_up'),
    }).toEqual({ creates: 2, updates: 1, endpoints: 3, slices: 2, idle: 1, pods: 3, watches: 4 });
    const turns = [
      'workqueue_adds_total',
      'workqueue_queue_duration_seconds_count',
      'workqueue_work_duration_seconds_count',
    ];
    expect(turns.map((name) => metrics.sum(name, queue))).toEqual([2, 2, 2]);
    expect(metrics.sum('troupe_queue_wait_seconds_count')).toBe(2);
    expect(metrics.sum('troupe_watch_age_seconds', { resource: 'pods' })).toBeGreaterThanOrEqual(3);
    expect(metrics.sum('process_resident_memory_bytes')).toBeGreaterThan(0);
  });

  it('keep no series for what is gone', async () => {
    const share = { type: 'gauge', name: 'share', help: 'h', labels: ['of'] };
    const sharing = measuring('sharing', [share], ({ name, measure }) =>
      measure(share, name.length / 10, { of: '"\n' }),
    );
    const { bed, scrape } = start([endpointSliceType(), sharing]);
    const names = ['a', 'bb', 'ccc'];
    for (const name of names) bed.cluster.create(aService(name, { trafficDistribution: 'PreferClose' }));
    const live = async () => {
      await bed.settle();
      return (await scrape()).samples.filter(({ name }) => /^share|_by_traffic_distribution|^troupe_actors/.test(name));
    };
    expect((await live()).map(({ value }) => value)).toEqual([3, 3, 3, expect.closeTo(0.6)]);
    for (const name of names) bed.cluster.delete('Service', 'default', name);
    expect(await live()).toEqual([]);
  });

  it.each(['replace', 'shadow'])("count actors in each of their type's own regions, in %s mode", async (mode) => {
    const { bed, scrape } = start(endpointSliceType(), { mode });
    const names = ['a', 'b', 'c'];
    for (const object of [aNode('node-1'), ...names.map((name) => aService(name))]) bed.cluster.create(object);
    for (const name of names) bed.cluster.create(aPod(`${name}-1`, { ready: name === 'a' }));
    const states = async () => {
      await bed.settle();
      const samples = (await scrape()).samples.filter(({ name }) => name === 'troupe_actor_states');
      return samples.map(({ labels, value }) => `${labels.type} ${labels.state} ${value}`).sort();
    };
    expect(await states()).toEqual([
      'endpointslice source.selecting 3',
      'endpointslice traffic.down 2',
      'endpointslice traffic.serving 1',
    ]);
    for (const name of names) bed.cluster.delete('Service', 'default', name);
    expect(await states()).toEqual([]);
  });

  it('show crashed actors and their restarts', async () => {
    const { bed, scrape } = start(measuring('faulty', [], () => JSON.parse('')));
    let crashes = 0;
    bed.runtime.bus.on('crash', () => crashes++);
    bed.cluster.create(aService('web'));
    await bed.clock.advance(10_000);
    const metrics = await scrape();
    expect(crashes).toBeGreaterThan(1);
    expect(metrics.sum('troupe_actor_restarts_total', { type: 'faulty' })).toBe(crashes);
    expect(metrics.sum('troupe_actors', { state: 'crashed' })).toBe(1);
  });

  it('count the failed retries of a type with a machine of its own', async () => {
    const intercept = (transport) => ({
      send: (request) => (request.method === 'GET' ? transport.send(request) : Promise.reject(new Error('no route'))),
    });
    const { bed, scrape } = start(leader, { intercept });
    const failed = async () => (await scrape()).sum('troupe_write_failed_retries_total', { type: 'leader' });
    bed.cluster.create(aService('db', { selector: null, annotations: { 'example.com/lease': 'lock' } }));
    bed.cluster.create(aPod('db-0'));
    const renewTime = new Date(bed.clock.now()).toISOString().replace('Z', '000Z');
    const spec = { holderIdentity: 'db-0', renewTime, leaseDurationSeconds: 3600 };
    bed.cluster.apply({ apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata: { name: 'lock' }, spec });
    await bed.clock.advance(600_000);
    const before = await failed();
    await bed.clock.advance(120_000);
    expect(await failed()).toBeGreaterThan(before);
  });

  it('show a broken watch of an empty cache as down, and none of a kind that is not served', async () => {
    let broken = false;
    const notFound = { status: 404, headers: {}, read: async () => {} };
    const intercept = (transport) => ({
      async send(request) {
        if (request.path.includes('example.test')) return notFound;
        return broken ? Promise.reject(new Error('no route')) : transport.send(request);
      },
    });
    const subject = defineKind({ apiVersion: 'example.test/v1', kind: 'Machine', plural: 'machines' });
    const optional = defineActor({ name: 'machines', subject, optional: true, desired: () => ({}) });
    const { bed, scrape } = start([measuring('idle', []), optional], { intercept });
    await bed.clock.advance(1000);
    broken = true;
    bed.cluster.breakWatches();
    await bed.clock.advance(5000);
    expect((await scrape()).samples.filter(({ name }) => name === 'troupe_watch_up')).toMatchObject([
      { labels: { resource: 'services' }, value: 0 },
    ]);
  });

  it("survive a type's bad measurement", async () => {
    const size = { type: 'gauge', name: 'size', help: 'h' };
    const samples = { a: [Number.NaN], b: [1, { undeclared: 'x' }], c: [7] };
    const { bed, scrape } = start(measuring('sloppy', [size], ({ name, measure }) => measure(size, ...samples[name])));
    for (const name of Object.keys(samples)) bed.cluster.create(aService(name));
    await bed.settle();
    expect((await scrape()).sum('size')).toBe(7);
  });

  it.each([
    [{ name: 'a-b' }, 'use only letters'],
    [{ name: 'workqueue_depth' }, "the runtime's"],
    [{ labels: ['a b'] }, "cannot be a label's name"],
    [{ type: 'histogram', buckets: [2, 1] }, 'must rise'],
    [{ name: 'shared', type: 'gauge' }, 'first declares it otherwise'],
  ])('refuse the declaration %j at the start', (fields, cause) => {
    const shared = { type: 'counter', name: 'shared', help: 'h' };
    const types = [
      measuring('first', [shared]),
      measuring('second', [{ ...shared }, { ...shared, name: 'own', ...fields }]),
    ];
    expect(() => checkMetrics(types)).toThrow(cause);
  });
});
