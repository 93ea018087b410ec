import { describe, expect, it } from 'vitest';
import { hintFaults } from './hint-faults.ts';
import { type Json, MANAGED_BY, POD_SLICES, SERVICE_NAME } from './snapshot.ts';

const node = (zone?: string, cpu = '4', labels = {}, ready = 'True') => ({
  metadata: { labels: { 'topology.kubernetes.io/zone': zone, ...labels } },
  status: { allocatable: { cpu }, conditions: [{ type: 'Ready', status: ready }] },
});
const THREE_ZONES = [node('a'), node('b'), node('c', '4000m')];
const AUTO = { annotations: { 'service.kubernetes.io/topology-mode': 'Auto' } };

/** `a>b@n` runs on Node n in zone a, hinted to zone b and Node n. `_` has no zone; `!` is unready; `|` parts slices. */
function faults(layout: string, { annotations, trafficDistribution }: Json, nodes: Json[] = THREE_ZONES): string[] {
  const endpointslices = layout.split(' | ').map((slice) => ({
    metadata: { namespace: 'ns', labels: { [SERVICE_NAME]: 'web', [MANAGED_BY]: POD_SLICES } },
    addressType: 'IPv4',
    endpoints: slice.split(' ').map((word) => {
      const [, unready, zone, forZone, forNode] = /^(!)?(?:_|(\w))(?:>(\w))?(?:@(\w))?$/.exec(word)!;
      const hints = { forZones: forZone ? [{ name: forZone }] : [], forNodes: forNode ? [{ name: forNode }] : [] };
      return { addresses: [word], conditions: { ready: !unready }, nodeName: 'n', zone, hints };
    }),
  }));
  const spec = { selector: { app: 'web' }, trafficDistribution };
  const services = [{ metadata: { namespace: 'ns', name: 'web', annotations }, spec }];
  return hintFaults({ services, nodes, endpointslices, pods: [], endpoints: [] });
}

describe('hints under trafficDistribution', () => {
  it.each([
    [undefined, 'a b', 'a>a b'],
    ['PreferClose', 'a>a _ !b', 'a>a _ !b>b'],
    ['PreferSameZone', 'a>a b>b', 'a>a b>a'],
    ['PreferSameNode', 'a>a@n _@n', 'a>a _@n'],
  ])('with %s are "%s" and not "%s"', (trafficDistribution, right, wrong) => {
    expect(faults(right, { trafficDistribution })).toEqual([]);
    expect(faults(wrong, { trafficDistribution })).toHaveLength(1);
  });
});

describe('topology-aware hints', () => {
  it('are off in three equal zones at 1, 2, 4, 5, 8 and 11 endpoints only', () => {
    const sizes = Array.from({ length: 20 }, (_, i) => i + 1);
    const off = sizes.filter((n) => faults(Array(n).fill('a').join(' '), AUTO).length === 0);
    expect(off).toEqual([1, 2, 4, 5, 8, 11]);
  });

  it.each([
    ['any split within the bounds', 'a>a a>a a>b a>b a>b | a>c a>c', 'a>a a>a a>a a>a a>b | a>c a>c', THREE_ZONES],
    ['every ready endpoint hinted', 'a>a b>b c>c !a', 'a>a b>b c !a', THREE_ZONES],
    ['no Node hints', 'a>a b>b c>c', 'a>a@n b>b c>c', THREE_ZONES],
    ['none with too few endpoints', 'a b', 'a>a b>b', THREE_ZONES],
    ['none beside an endpoint without a zone', 'a b _', 'a>a b>b _', THREE_ZONES],
    ['none beside a Node without a zone', 'a b c', 'a>a b>b c>c', [...THREE_ZONES, node()]],
    ['none beside a Node without CPU', 'a b c', 'a>a b>b c>c', [...THREE_ZONES, node('a', '0')]],
    ['none in a single zone', 'a a', 'a>a a>a', [node('a')]],
    ['weighted by CPU', 'a>a a>a b>a b>b', 'a>a a>a b>b b>b', [node('a', '3'), node('b', '1')]],
    ['blind to unready Nodes', 'a>a b>b c>c', 'a b c', [...THREE_ZONES, node(undefined, '4', {}, 'False')]],
    [
      'blind to masters',
      'a>a b>b c>c',
      'a b c',
      [...THREE_ZONES, node('d', '4', { 'node-role.kubernetes.io/master': '' })],
    ],
    ['never lent to a zone without capacity', 'a>a b>b d>d', 'a>d b>b d>d', THREE_ZONES],
    [
      'above the bound only where no move is worth it',
      'a>a a>a a>a a>a a>a a>a',
      'a>a a>a a>a a>a a>b a>b',
      [node('a', '19'), node('b', '1')],
    ],
  ])('must be %s', (_, right, wrong, nodes) => {
    expect(faults(right, AUTO, nodes)).toEqual([]);
    expect(faults(wrong, AUTO, nodes)).toHaveLength(1);
  });

  it('overrule trafficDistribution even when they are off', () => {
    expect(faults('a b', { ...AUTO, trafficDistribution: 'PreferClose' })).toEqual([]);
    expect(faults('a>a b>b', { ...AUTO, trafficDistribution: 'PreferClose' })).toHaveLength(1);
  });
});
