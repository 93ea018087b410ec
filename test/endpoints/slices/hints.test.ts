import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { planMoves } from '../../../src/endpoints/slices/hints/plan-moves.ts';
import { Tally } from '../../../src/base/tally.ts';
import { AUTO, Rig, type Settings } from './rig.ts';

/** Each letter of `zones` is a Node in the zone of its name, and each of `pods` a Pod on that Node. */
function cluster(zones: string, pods: string, settings: Settings = { annotations: AUTO }): Rig {
  const rig = new Rig(settings, Object.fromEntries(zones.split('').map((zone) => [zone, { zone }])));
  pods.split('').forEach((node, id) => rig.setPod(id, { node }));
  rig.sync();
  return rig;
}

/** The hinted zones, sorted; `-` for an endpoint without. */
const hinted = ({ endpoints }: Rig) =>
  endpoints
    .map(({ hints }) => hints?.forZones?.[0]?.name ?? '-')
    .sort()
    .join('');
const obstacle = (rig: Rig) => rig.plan().families[0]?.hintObstacle;

describe('hints in proportion to capacity', () => {
  it.each([
    { zones: 'ab', off: [1, 3, 5] },
    { zones: 'abc', off: [1, 2, 4, 5, 8, 11] },
  ])('are off among the equal zones $zones at exactly $off endpoints', ({ zones, off }) => {
    const sizes = Array.from({ length: 30 }, (_, index) => index + 1);
    expect(sizes.filter((size) => hinted(cluster(zones, zones.repeat(size).slice(0, size))).includes('-'))).toEqual(
      off,
    );
  });

  it('lend endpoints to the zones that lack them', () => {
    expect(hinted(cluster('abc', 'aaaaaaa'))).toBe('aaabbcc');
  });

  it('follow CPU, and ignore unready and control-plane Nodes', () => {
    const rig = cluster('ab', 'aaaabbbb');
    rig.setNode('unready', { zone: 'b', cpu: 64, ready: false });
    rig.setNode('plane', { labels: { 'node-role.kubernetes.io/control-plane': '' } });
    rig.setNode('master', { zone: 'c', labels: { 'node-role.kubernetes.io/master': 'x' } });
    expect(rig.sync()).toEqual([]);
    rig.setNode('a', { zone: 'a', cpu: 12 });
    expect([rig.sync(), hinted(rig)]).toEqual([['update'], 'aaaaaabb']);
  });

  it.each([
    [{}, 'topology.kubernetes.io/zone'],
    [{ zone: 'a', cpu: 0 }, 'allocatable CPU'],
  ])('go while a Node is %o, and return after it', (node, lack) => {
    const rig = cluster('ab', 'abab');
    rig.sync();
    rig.setNode('odd', node);
    expect([rig.sync(), hinted(rig), obstacle(rig)]).toEqual([
      ['update'],
      '----',
      expect.stringContaining(`${lack}, and odd`),
    ]);
    rig.setNode('odd', undefined);
    expect([rig.sync(), hinted(rig), obstacle(rig)]).toEqual([['update'], 'aabb', undefined]);
  });

  it('say why they are off', () => {
    expect(obstacle(cluster('a', 'aaaa'))).toContain('2 zones or more');
    expect(obstacle(cluster('abc', 'abca'))).toMatch(/^4 ready endpoints .* 6 can$/);
    const rig = cluster('ab', 'ababab', { annotations: AUTO, publishNotReadyAddresses: true });
    rig.setPod(0, { node: 'absent' });
    expect(obstacle(rig)).toContain('missing for 1 of 6');
  });

  it("follow a Node's new zone", () => {
    const rig = cluster('ab', 'abab');
    rig.setNode('b', { zone: 'c' });
    rig.sync();
    expect([hinted(rig), rig.endpoints.map(({ zone }) => zone).join('')]).toEqual(['aacc', 'acac']);
  });

  it('count and hint ready endpoints only', () => {
    const rig = cluster('ab', 'ababa');
    rig.setPod(4, { node: 'a', ready: false });
    rig.sync();
    expect(hinted(rig)).toBe('-aabb');
  });

  it('keep a lent endpoint with its borrower when its slice is rewritten', () => {
    const rig = cluster('abc', 'aaaaaaaaa');
    const before = rig.endpoints.map(({ hints }) => hints);
    rig.configure({ labels: { new: 'label' } });
    expect([rig.sync(), rig.endpoints.map(({ hints }) => hints)]).toEqual([['update'], before]);
  });

  it('come to rest with an endpoint in a zone without capacity', () => {
    const rig = cluster('abc', 'aaabbbc');
    rig.setNode('c', { zone: 'c', ready: false });
    rig.sync();
    expect([hinted(rig), rig.sync(), rig.sync(rig.planFromScratch(rig.store))]).toEqual(['aaabbbc', [], []]);
  });

  it('are redone when a zone that holds endpoints loses its capacity, as its share goes to the others', () => {
    const rig = cluster('abc', 'aaaaaabbc');
    expect(hinted(rig)).toBe('aaabbbccc');
    rig.setNode('c', { zone: 'c', ready: false });
    expect([rig.sync(), hinted(rig), rig.sync()]).toEqual([['update'], 'aaaabbbbc', []]);
  });

  it.each([
    [{ 'service.kubernetes.io/topology-mode': 'auto' }, 'ab'],
    [{ 'service.kubernetes.io/topology-mode': 'AUTO' }, '--'],
    [{ 'service.kubernetes.io/topology-aware-hints': 'Auto' }, 'ab'],
    [{ 'service.kubernetes.io/topology-aware-hints': 'Disabled', ...AUTO }, '--'],
  ])('under %o are %s', (annotations, hints) => {
    expect(hinted(cluster('ab', 'ab', { annotations }))).toBe(hints);
  });

  it('plan the same moves in bulk as one at a time', () => {
    const zone = fc.record({ count: fc.nat(60), target: fc.nat(240).map((quarters) => quarters / 4) });
    fc.assert(
      fc.property(fc.array(zone, { minLength: 2, maxLength: 6 }), (zones) => {
        const surpluses = zones.map(({ count, target }) => count - target);
        const expected = { owes: new Tally(), owed: new Tally() };
        for (;;) {
          const [most, least] = [Math.max(...surpluses), Math.min(...surpluses)];
          if (most < 0.5 || -least < 0.5 || (most < 1 && -least < 1)) break;
          const [giver, taker] = [surpluses.indexOf(most), surpluses.indexOf(least)];
          [surpluses[giver], surpluses[taker]] = [most - 1, least + 1];
          expected.owes.add(`${giver}`, 1);
          expected.owed.add(`${taker}`, 1);
        }
        const counts = new Tally(zones.map(({ count }, index) => [`${index}`, count]));
        const quotas = new Map(zones.map(({ target }, index) => [`${index}`, { target, max: Infinity }]));
        expect(planMoves(counts, quotas)).toEqual(expected);
      }),
      { seed: 1, numRuns: 2000 },
    );
  });
});

describe('trafficDistribution', () => {
  const [forZones, forNodes] = [[{ name: 'a' }], [{ name: 'a' }]];

  it.each([
    ['PreferClose', { forZones }, undefined],
    ['PreferSameZone', { forZones }, undefined],
    ['PreferSameNode', { forZones, forNodes }, { forNodes: [{ name: 'zoneless' }] }],
    ['SomethingNewer', undefined, undefined],
  ])('%s hints the ready endpoints by where they run', (trafficDistribution, withZone, withoutZone) => {
    const rig = cluster('a', 'a', { trafficDistribution });
    rig.setNode('zoneless', {});
    rig.setPod(1, { node: 'zoneless' });
    rig.setPod(2, { node: 'a', ready: false });
    rig.sync();
    expect([...rig.endpoints.map(({ hints }) => hints), rig.sync()]).toEqual([withZone, withoutZone, undefined, []]);
  });

  it('takes its hints along when it is unset', () => {
    const rig = cluster('ab', 'ab', { trafficDistribution: 'PreferSameNode' });
    rig.configure({ trafficDistribution: undefined });
    expect([rig.sync(), rig.endpoints.map(({ hints }) => hints)]).toEqual([['update'], [undefined, undefined]]);
  });

  it('yields to the annotation, leaving no Node hints, even when that gives up', () => {
    const rig = cluster('ab', 'ab', { trafficDistribution: 'PreferSameNode' });
    rig.configure({ annotations: AUTO });
    rig.sync();
    expect(rig.endpoints.map(({ hints }) => hints)).toEqual([{ forZones }, { forZones: [{ name: 'b' }] }]);
    rig.setPod(2, { node: 'a' });
    rig.sync();
    expect(hinted(rig)).toBe('---');
  });
});
