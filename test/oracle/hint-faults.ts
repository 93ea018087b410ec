import { isDeepStrictEqual } from 'node:util';
import { type Json, MANAGED_BY, POD_SLICES, SERVICE_NAME, type Snapshot } from './snapshot.ts';
import { zoneBalanceFault } from './zone-balance-fault.ts';

const isReady = (endpoint: Json): boolean => endpoint.conditions?.ready === true;
const names = (hints?: Json[] | null): string[] => (hints ?? []).map(({ name }) => name);
const hintsOf = ({ hints }: Json) => ({ zones: names(hints?.forZones), nodes: names(hints?.forNodes) });

function isTopologyAware({ metadata: { annotations } }: Json): boolean {
  const older = annotations?.['service.kubernetes.io/topology-aware-hints'];
  return ['Auto', 'auto'].includes(older ?? annotations?.['service.kubernetes.io/topology-mode']);
}

/** The hints that the endpoint must have. Zone hints under the annotation are judged per family, so any pass here. */
function dueHints(service: Json, endpoint: Json): ReturnType<typeof hintsOf> {
  if (!isReady(endpoint)) return { zones: [], nodes: [] };
  if (isTopologyAware(service)) return { zones: hintsOf(endpoint).zones, nodes: [] };
  const distribution = service.spec.trafficDistribution;
  const byZone = ['PreferClose', 'PreferSameZone', 'PreferSameNode'].includes(distribution);
  return {
    zones: byZone && endpoint.zone ? [endpoint.zone] : [],
    nodes: distribution === 'PreferSameNode' && endpoint.nodeName ? [endpoint.nodeName] : [],
  };
}

function faultsOf(service: Json, slices: Json[], nodes: Json[]): string[] {
  const faults: string[] = [];
  for (const endpoint of slices.flatMap((slice) => slice.endpoints ?? [])) {
    const [found, due] = [hintsOf(endpoint), dueHints(service, endpoint)];
    if (isDeepStrictEqual(found, due)) continue;
    faults.push(`${endpoint.addresses[0]} has hints ${JSON.stringify(found)}, not ${JSON.stringify(due)}`);
  }
  if (!isTopologyAware(service)) return faults;
  for (const family of new Set<string>(slices.map((slice) => slice.addressType))) {
    const placements = slices
      .filter((slice) => slice.addressType === family)
      .map((slice) => (slice.endpoints ?? []).filter(isReady))
      .map((ready) => ready.map((endpoint: Json) => ({ zone: endpoint.zone, hinted: hintsOf(endpoint).zones })));
    const fault = zoneBalanceFault(placements, nodes);
    if (fault) faults.push(`${family} ${fault}`);
  }
  return faults;
}

/**
 * The hints that the topology annotation or `trafficDistribution` would not leave alone, a line each.
 * Slices that nobody maintains (the Service is gone, has no selector or is an ExternalName) are not judged.
 */
export function hintFaults({ services, nodes, endpointslices }: Snapshot): string[] {
  return services
    .filter(({ spec }) => spec.type !== 'ExternalName' && Object.keys(spec.selector ?? {}).length > 0)
    .flatMap((service) => {
      const { namespace, name } = service.metadata;
      const slices = endpointslices.filter(
        ({ metadata }) =>
          metadata.namespace === namespace &&
          metadata.labels?.[SERVICE_NAME] === name &&
          metadata.labels[MANAGED_BY] === POD_SLICES &&
          !metadata.deletionTimestamp,
      );
      return faultsOf(service, slices, nodes).map((fault) => `${namespace}/${name}: ${fault}`);
    });
}
