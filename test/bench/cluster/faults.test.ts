import { describe, expect, it } from 'vitest';
import { type Json, MANAGED_BY, MIRRORED_SLICES, POD_SLICES, SERVICE_NAME } from '../../oracle/snapshot.ts';
import { endpointsFaults, mirrorFaults, sliceFaults } from './faults.ts';
import { Layout } from './layout.ts';

const layout = new Layout({ nodes: 3, namespaces: 1, services: 1, podsPerService: 2 });
const readiness = new Map([
  [0, true],
  [1, false],
]);
const { name, namespace } = layout.service(0);
const ports = [{ name: 'http', port: 8080 }];

const rightSlice = (): Json => ({
  metadata: { namespace, labels: { [SERVICE_NAME]: name, [MANAGED_BY]: POD_SLICES }, ownerReferences: [{ name }] },
  ports,
  endpoints: [...readiness].map(([n, ready]) => {
    const { name, ip, node, zone } = layout.pod(n);
    return { targetRef: { name }, addresses: [ip], nodeName: node, zone, conditions: { ready } };
  }),
});

describe('a benchmark reports no figure', () => {
  it.for<[string, (slice: Json) => unknown]>([
    ['a missing endpoint', ({ endpoints }) => endpoints.pop()],
    ['a duplicate', ({ endpoints }) => endpoints.push(endpoints[0])],
    ['stale readiness', ({ endpoints }) => (endpoints[1].conditions.ready = true)],
    ['a wrong zone', ({ endpoints }) => (endpoints[0].zone = 'other')],
    ['no port', (slice) => (slice.ports = null)],
    ['no owner', ({ metadata }) => delete metadata.ownerReferences],
  ])('for a slice with %s', ([, spoil]) => {
    const slice = rightSlice();
    expect(sliceFaults(layout, readiness, [slice])).toEqual([]);
    spoil(slice);
    expect(sliceFaults(layout, readiness, [slice])).not.toEqual([]);
  });

  it('for an Endpoints that is stale or missing', () => {
    const [first, second] = [0, 1].map((n) => ({ ip: layout.pod(n).ip }));
    const faults = (subset: Json) =>
      endpointsFaults(layout, readiness, [{ metadata: { name }, subsets: [{ ports, ...subset }] }]);
    expect(faults({ addresses: [first], notReadyAddresses: [second] })).toEqual([]);
    expect(faults({ addresses: [first, second] })).toHaveLength(1);
    expect(endpointsFaults(layout, readiness, [])).toHaveLength(1);
  });

  it('for a missing mirror', () => {
    const handMade = [{ metadata: { name }, subsets: [{ addresses: [{ ip: '10.0.0.1' }] }] }];
    const labels = { [SERVICE_NAME]: name, [MANAGED_BY]: MIRRORED_SLICES };
    expect(mirrorFaults(handMade, [{ metadata: { labels }, endpoints: [{ addresses: ['10.0.0.1'] }] }])).toEqual([]);
    expect(mirrorFaults(handMade, [])).toHaveLength(1);
  });
});
