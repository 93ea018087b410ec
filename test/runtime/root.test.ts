import { describe, expect, test } from 'vitest';
import { endpointSliceType } from '../../actors/endpointslice/index.ts';
import { children, defineActor, serviceKind } from '../../src/index.ts';
import { aNode, aPod, aService } from '../../src/testing.ts';
import { aWidget, partKind, refusing, start, widgetKind } from '../define/rig.ts';

/** A Service with two Pods, at rest. */
async function serving(type = endpointSliceType(), options = {}) {
  const { bed, cluster, crashes } = start(type, options);
  for (const object of [aNode('node-1'), aPod('web-1'), aPod('web-2'), aService('web')]) cluster.create(object);
  await bed.settle();
  await bed.clock.advance(1000);
  const events: string[] = [];
  bed.runtime.bus.on('root', ({ event }) => events.push(event));
  const states = () => bed.runtime.status.state.replaceAll('running.', '').split(',');
  return { bed, cluster, crashes, events, states };
}

describe("the root's chart", () => {
  test("shows a Pod's change in the router and the writer, and hears once of a burst", async () => {
    const { bed, cluster, events, states } = await serving();
    const atRest = states();
    expect(atRest).toEqual(
      expect.arrayContaining(['informers.watching', 'router.idle', 'pools.ready', 'writer.gate.open']),
    );
    for (const ready of [false, true, false, true, false]) {
      cluster.apply(aPod('web-1', { ready }));
      expect(await bed.settle()).toHaveLength(1);
    }
    expect(events).toEqual(['changed', 'ordered']);
    expect(states().filter((state) => !atRest.includes(state))).toEqual(['router.routing', 'writer.order.writing']);
    await bed.clock.advance(1000);
    expect(states()).toEqual(atRest);
  });

  test('shows no write while the gate is closed', async () => {
    const { bed, cluster, events, states } = await serving(undefined, { mode: 'shadow' });
    cluster.apply(aPod('web-1', { ready: false }));
    await bed.settle();
    expect(events).toEqual(['changed']);
    expect(states()).toContain('writer.gate.closed');
  });

  test('hears of each slice that is recycled', async () => {
    const { bed, cluster, events, states } = await serving(endpointSliceType({ maxEndpointsPerSlice: 1 }));
    cluster.apply(aService('web', { ports: [{ name: 'other', port: 81 }] }));
    expect((await bed.settle()).map(({ verb }) => verb)).toEqual(['update', 'update']);
    expect(events.filter((event) => event === 'recycled')).toHaveLength(2);
    expect(states()).toContain('writer.recycling.reusing');
  });

  test('shows a plan that is refused for the limit', async () => {
    const type = endpointSliceType({ maxEndpointsPerSlice: 3 });
    // It packs three to a slice, and the writer is told to allow two.
    const stricter = endpointSliceType({ maxEndpointsPerSlice: 2 }).owns.slices;
    const order = (changeset) => stricter.order(changeset);
    const owns = { ...type.owns, slices: { ...type.owns.slices, order } };
    const { bed, cluster, crashes, states } = await serving({ ...type, owns });
    cluster.create(aPod('web-3'));
    await bed.clock.flush();
    expect(crashes).toEqual(['default/web: a slice of 3 endpoints is over the limit of 2']);
    expect(states()).toContain('writer.limit.refusing');
    expect(cluster.list('EndpointSlice').map(({ endpoints }) => endpoints.length)).toEqual([2]);
  });

  test('shows an informer that fails, until it watches again', async () => {
    let down = false;
    const intercept = refusing(({ path }) => down && path.includes('/nodes') && 503);
    const { bed, cluster, states } = await serving(undefined, { intercept });
    down = true;
    cluster.breakWatches();
    await bed.clock.advance(5000);
    expect(states()).toContain('informers.retrying');
    down = false;
    await bed.settle();
    expect(states()).toContain('informers.watching');
  });
});

describe('a pool', () => {
  function widgets(settings, absent: string[] = []) {
    const type = defineActor({
      name: 'widget',
      subject: widgetKind,
      owns: { parts: children(partKind) },
      desired: ({ subject }) => ({ parts: [{ metadata: { name: subject.metadata.name } }] }),
      ...settings,
    });
    const intercept = refusing(({ path }) => absent.some((plural) => path.includes(`/${plural}`)) && 404);
    const { bed, cluster } = start(type, { intercept });
    const warnings: string[] = [];
    bed.runtime.bus.on('warning', ({ error }) => warnings.push(error.message));
    cluster.create(aWidget('a'));
    /** The phase, the process's readiness and the number of Parts, after this long. */
    const after = async (ms: number) => {
      await bed.clock.advance(ms);
      const { types, ready } = bed.runtime.status;
      return [types[0].phase, ready, cluster.list('Part').length];
    };
    return { bed, cluster, warnings, after };
  }

  test('of an optional type is dormant without its CRDs, waits if only some come, and runs with all', async () => {
    const absent = ['widgets', 'parts'];
    const { bed, warnings, after } = widgets({ optional: true }, absent);
    expect(await after(60_000)).toEqual(['dormant', true, 0]);
    expect(bed.runtime.status.state).toContain('informers.watching');
    absent.shift();
    expect([await after(20_000), warnings]).toEqual([['dormant', true, 0], []]);
    expect([await after(30_000), warnings]).toEqual([['waiting', false, 0], ['install the CRD of parts.example.com']]);
    absent.shift();
    expect(await after(20_000)).toEqual(['running', true, 1]);
  });

  test('that loses a CRD writes nothing until it is back', async () => {
    const absent: string[] = [];
    const { cluster, after } = widgets({ optional: true }, absent);
    expect(await after(1000)).toEqual(['running', true, 1]);
    absent.push('widgets');
    cluster.breakWatches();
    await after(5000);
    cluster.delete('Part', 'default', 'a');
    expect(await after(5000)).toEqual(['running', true, 0]);
    expect(await after(30_000)).toEqual(['waiting', false, 0]);
    absent.pop();
    expect(await after(20_000)).toEqual(['running', true, 1]);
  });

  test('writes nothing while it is vetoed, and catches up afterwards', async () => {
    const veto = { kind: serviceKind, reason: 'a rival is installed', applies: () => true };
    const { bed, cluster, warnings, after } = widgets({ veto });
    expect(await after(1000)).toEqual(['running', true, 1]);
    cluster.create(aService('rival'));
    await after(0);
    cluster.create(aWidget('b'));
    expect(await after(1000)).toEqual(['waiting', false, 1]);
    expect([bed.runtime.status.types[0].veto, warnings]).toEqual([veto.reason, [veto.reason]]);
    cluster.delete('Service', 'default', 'rival');
    expect(await after(1000)).toEqual(['running', true, 2]);
  });
});
