import { randomUUID } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { differences } from './differences.ts';
import { type Json, MANAGED_BY, POD_SLICES, SERVICE_NAME, type Snapshot, TRIGGER_TIME } from './snapshot.ts';

/** Service `web` with two Pods in one slice. Every call has UIDs and a slice name of its own. */
function cluster(): Snapshot {
  const object = (name: string) => ({ metadata: { namespace: 'ns', name, uid: randomUUID() } });
  const service = { ...object('web'), spec: { selector: { app: 'web' } } };
  const pods = [object('p1'), object('p2')];
  const targets = pods.map(({ metadata }, i) => ({ ip: `10.0.0.${i + 1}`, targetRef: { kind: 'Pod', ...metadata } }));
  const ports = () => [80, 81].map((port) => ({ name: `p${port}`, port }));
  const slice = {
    metadata: {
      ...object(`web-${randomUUID()}`).metadata,
      labels: { [SERVICE_NAME]: 'web', [MANAGED_BY]: POD_SLICES },
      ownerReferences: [{ kind: 'Service', name: 'web', uid: service.metadata.uid }],
    },
    addressType: 'IPv4',
    ports: ports(),
    endpoints: targets.map(({ ip, targetRef }) => ({ addresses: [ip], conditions: { ready: true }, targetRef })),
  };
  const endpoints = { ...object('web'), subsets: [{ ports: ports(), addresses: structuredClone(targets) }] };
  return { services: [service], pods, nodes: [], endpoints: [endpoints], endpointslices: [slice] };
}

type Edit = (parts: { slice: Json; slices: Json[]; subset: Json; legacy: Json }) => unknown;

function differencesAfter(edit: Edit): string[] {
  const edited = cluster();
  const [slices, legacy] = [edited.endpointslices, edited.endpoints[0]];
  edit({ slice: slices[0], slices, subset: legacy.subsets[0], legacy });
  return differences(cluster(), edited);
}

describe('equivalence', () => {
  it.each<[string, Edit]>([
    ['UIDs and generated names', () => {}],
    ['the order of endpoints and ports', ({ slice }) => [slice.endpoints.reverse(), slice.ports.reverse()]],
    ['the order within a subset', ({ subset }) => [subset.addresses.reverse(), subset.ports.reverse()]],
    ['packing', ({ slice, slices }) => slices.push({ ...slice, endpoints: [slice.endpoints.pop()] })],
    ['the trigger time', ({ slice }) => (slice.metadata.annotations = { [TRIGGER_TIME]: 'now' })],
    [
      'the spelling of nothing',
      ({ slice, subset }) => [(slice.metadata.finalizers = []), (subset.notReadyAddresses = null)],
    ],
  ])('ignores %s', (_, edit) => {
    expect(differencesAfter(edit)).toEqual([]);
  });

  it.each<[string, Edit]>([
    ['a missing endpoint', ({ slice }) => slice.endpoints.pop()],
    ['a duplicate endpoint', ({ slice, slices }) => slices.push({ ...slice, endpoints: [slice.endpoints[0]] })],
    ['a stray empty slice', ({ slice, slices }) => slices.push({ ...slice, endpoints: null })],
    ['a condition that is false, not unset', ({ slice }) => (slice.endpoints[0].conditions.terminating = false)],
    ['a zone', ({ slice }) => (slice.endpoints[0].zone = 'a')],
    ['a port', ({ slice }) => (slice.ports[0].appProtocol = 'h2c')],
    ['the family', ({ slice }) => (slice.addressType = 'IPv6')],
    ['an empty label', ({ slice }) => (slice.metadata.labels.constructor = '')],
    ['an annotation', ({ slice }) => (slice.metadata.annotations = { note: 'x' })],
    ['a finalizer', ({ slice }) => (slice.metadata.finalizers = ['example.test/hold'])],
    ['an owner that is gone', ({ slice }) => (slice.metadata.ownerReferences[0].uid = randomUUID())],
    ['a Pod that is gone', ({ slice }) => (slice.endpoints[0].targetRef.uid = randomUUID())],
    ['a hint that nothing asks for', ({ slice }) => (slice.endpoints[0].hints = { forZones: [{ name: 'a' }] })],
    ['readiness in an Endpoints', ({ subset }) => (subset.notReadyAddresses = [subset.addresses.pop()])],
    ['a label of an Endpoints', ({ legacy }) => (legacy.metadata.labels = { a: 'b' })],
    ['a split subset', ({ legacy, subset }) => legacy.subsets.push({ ...subset, addresses: [subset.addresses.pop()] })],
  ])('notices %s', (_, edit) => {
    expect(differencesAfter(edit)).not.toEqual([]);
  });
});
