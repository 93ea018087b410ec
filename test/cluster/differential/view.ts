import { type Json, MANAGED_BY, POD_SLICES, SERVICE_NAME, type Snapshot } from '../../oracle/snapshot.ts';

const portsOf = (ports?: Json[]): string[] => (ports ?? []).map(({ name = '', port }) => `${name}:${port}`).sort();

/** Short readings of one cluster's snapshot, for a scenario to state what it expects. */
export class View {
  constructor(readonly snapshot: Snapshot) {}

  slices(service: string, manager = POD_SLICES): Json[] {
    return this.snapshot.endpointslices.filter(
      ({ metadata: { labels } }) => labels?.[SERVICE_NAME] === service && labels[MANAGED_BY] === manager,
    );
  }

  /** How many endpoints each slice holds, fullest first. */
  sizes(service: string, manager?: string): number[] {
    return this.slices(service, manager)
      .map(({ endpoints }) => endpoints?.length ?? 0)
      .sort((a, b) => b - a);
  }

  /** Each endpoint under its Pod's name. For single-stack Services. */
  byPod(service: string): Record<string, Json> {
    const endpoints = this.slices(service).flatMap((slice) => slice.endpoints ?? []);
    return Object.fromEntries(endpoints.map((endpoint) => [endpoint.targetRef.name, endpoint]));
  }

  /** Such as `{ 'IPv4 http:8080': ['10.0.0.1', '10.0.0.2 unready'] }`. */
  groups(service: string, manager?: string): Record<string, string[]> {
    const groups: Record<string, string[]> = {};
    for (const { addressType, ports, endpoints } of this.slices(service, manager)) {
      const group = (groups[[addressType, ...portsOf(ports)].join(' ')] ??= []);
      for (const { addresses, conditions } of endpoints ?? []) {
        group.push(`${addresses.join()}${conditions.ready ? '' : ' unready'}`);
      }
      group.sort();
    }
    return groups;
  }

  /** How many endpoints are hinted to each zone, both families together. */
  hintCounts(service: string): Record<string, number> {
    const counts: Record<string, number> = {};
    for (const { hints } of this.slices(service).flatMap((slice) => slice.endpoints ?? [])) {
      for (const { name } of hints?.forZones ?? []) counts[name] = (counts[name] ?? 0) + 1;
    }
    return counts;
  }

  /** The Endpoints object. */
  legacy(name: string): Json {
    return this.snapshot.endpoints.find(({ metadata }) => metadata.name === name);
  }

  /** Its subsets, such as `{ 'http:8080': ['10.0.0.1', '10.0.0.2 unready'] }`, addresses in their stored order. */
  subsets(name: string): Record<string, string[]> {
    const entries = (this.legacy(name).subsets ?? []).map(({ ports, addresses = [], notReadyAddresses = [] }: Json) => [
      portsOf(ports).join(' '),
      [...addresses.map(({ ip }: Json) => ip), ...notReadyAddresses.map(({ ip }: Json) => `${ip} unready`)],
    ]);
    return Object.fromEntries(entries);
  }
}
