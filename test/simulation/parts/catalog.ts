import { isDeepStrictEqual } from 'node:util';
import { catalogTypes } from '../../../actors/catalog/index.ts';
import type { Json } from '../../oracle/snapshot.ts';
import { familyOf, mismatches } from '../checks/slice-facts.ts';
import { isClosing } from '../checks/is-closing.ts';
import type { Part } from '../part.ts';
import { Violation } from '../violation.ts';
import type { World } from '../world.ts';
import {
  CATALOG,
  catalogDue,
  checkOf,
  chosenBy,
  hasExpired,
  healthOf,
  ipsOf,
  isAllowed,
  isOwnService,
  reportedHealth,
  servingTier,
  TIER_NAMES,
} from './catalog-model.ts';
import { addRack, applyCatalogService, applyWorkload, CATALOG_OPERATIONS, DNS_NAME } from './catalog-operations.ts';

const READS = [
  'CatalogService',
  'Workload',
  'CatalogNode',
  'HealthStatus',
  'ServiceEndpoints',
  'Service',
  'EndpointSlice',
  'Pod',
  'Node',
];

function workloadFaults({ history: { now }, outside, now: time }: World, workload: Json): string[] {
  const { spec, status } = workload;
  const follows = spec.addresses.some(({ host }) => host === DNS_NAME);
  const [resolved] = status?.resolved ?? [];
  const checked = spec.checks ? ipsOf(workload) : [];
  return [
    ...mismatches([status?.health], [healthOf(now, workload).health]),
    ...mismatches(resolved?.ips ?? [], follows ? [...new Set(outside.answers)] : []),
    ...(follows && (resolved?.error || time < outside.dnsFailsUntil) ? ['has yet to see DNS recover'] : []),
    ...checked.filter((ip) => checkOf(workload, ip)?.passing !== !outside.down.has(ip)).map((ip) => `misjudges ${ip}`),
    ...((status?.checks?.length ?? 0) > checked.length ? ['keeps the verdict of a check that is gone'] : []),
  ];
}

function serviceFaults({ history: { now } }: World, owner: Json): string[] {
  const { namespace, name, uid } = owner.metadata;
  const [service, listing] = ['Service', 'ServiceEndpoints'].map((kind) => now.get(kind, namespace, name));
  if (!service) return ['has no Service'];
  const served = ({ spec }) => owner.spec.ports.some(({ targetPort }) => spec.ports[targetPort]);
  const byHand = listing && !listing.metadata.labels?.[`${CATALOG}/managed`];
  const listed = listing && !byHand ? listing.spec.endpoints : [];
  // A headless Service is declared without ports, so those that an outsider adds stay.
  const numbered = owner.spec.ports.some(({ virtualPort }) => virtualPort);
  const own = isOwnService(service) && !isClosing(now, service);
  // The status waits for a Service that is terminating to be replaced.
  const tier = owner.spec.backups && !isClosing(now, service) && TIER_NAMES[servingTier(now, owner)];
  return [
    ...(tier && tier !== owner.status?.servingTier ? [`does not name ${tier} as serving`] : []),
    ...(own && service.metadata.ownerReferences[0].uid !== uid ? ["has its predecessor's Service"] : []),
    ...mismatches(
      own && numbered ? (service.spec.ports ?? []).map(({ name, port }) => `the port ${name} ${port}`) : [],
      own
        ? owner.spec.ports.filter((it) => it.virtualPort).map((it) => `the port ${it.targetPort} ${it.virtualPort}`)
        : [],
    ),
    ...mismatches(
      listed.map(({ targetRef, healthStatus }) => `the entry ${targetRef.uid} ${healthStatus}`),
      (byHand ? [] : chosenBy(now, owner))
        .filter(served)
        .map((it) => `the entry ${it.metadata.uid} ${healthOf(now, it).health}`),
    ),
  ];
}

export const catalog: Part = {
  name: 'catalog',
  share: 0.15,
  types: ({ limit }, world, clock) =>
    catalogTypes({
      maxEndpointsPerSlice: limit,
      allowCidrs: ['198.51.100.0/24', '2001:db8:c::/48'],
      concurrentProbes: 2,
      dialer({ ip }, done) {
        world.guard(() => {
          if (!isAllowed(ip)) throw new Violation('ownership', `${ip} is probed, and is outside the allowed ranges`);
        });
        // A dead IPv6 address says nothing, and a dead IPv4 address refuses.
        const dead = world.outside.down.has(ip);
        if (!dead || familyOf(ip) === 'IPv4') clock.defer(() => done(dead ? 'ECONNREFUSED' : undefined));
        return () => {};
      },
      async lookup(_, family) {
        if (world.now < world.outside.dnsFailsUntil) throw Object.assign(new Error('no answer'), { code: 'ETIMEOUT' });
        return world.outside.answers
          .filter((ip) => familyOf(ip) === `IPv${family}`)
          .map((address) => ({ address, ttl: 6 }));
      },
    }),
  reads: READS,
  writes: {
    Service: READS,
    CatalogService: READS,
    ServiceEndpoints: ['ServiceEndpoints'],
    Workload: ['Workload', 'CatalogNode', 'HealthStatus', 'Service', 'Pod', 'Node'],
    CatalogNode: ['CatalogNode', 'HealthStatus'],
    HealthStatus: ['HealthStatus', 'Workload', 'CatalogNode'],
  },
  inputs: ['CatalogNode', 'HealthStatus', 'Workload', 'CatalogService', 'ServiceEndpoints'],
  populate(world) {
    addRack(world);
    for (let n = world.dice.between(1, 4); n > 0; n--) applyWorkload(world);
    applyCatalogService(world);
  },
  operations: CATALOG_OPERATIONS,
  slices: { managedBy: CATALOG, due: catalogDue },
  checkWrite({ before, after }) {
    const { kind, metadata } = before ?? after;
    const handWritten =
      kind === 'ServiceEndpoints' &&
      !metadata.labels?.[`${CATALOG}/managed`] &&
      !isDeepStrictEqual(before?.spec, after?.spec);
    if (handWritten || (kind === 'Service' && !isOwnService(before))) {
      throw new Violation('ownership', `the ${kind} ${metadata.name} is someone else's`);
    }
  },
  faults(world) {
    const { now } = world.history;
    const judges = {
      Workload: workloadFaults,
      CatalogService: serviceFaults,
      HealthStatus: (_, report) => (report.spec.ttlSeconds && !hasExpired(report) ? ['has yet to expire'] : []),
      CatalogNode: (_, node) => mismatches([node.status?.health], [reportedHealth(now, node)]),
    };
    return Object.entries(judges).flatMap(([kind, judge]) =>
      now
        .list(kind)
        .filter((object) => kind !== 'CatalogService' || !isClosing(now, object))
        .flatMap((object) => judge(world, object).map((fault) => `the ${kind} ${object.metadata.name} ${fault}`)),
    );
  },
};
