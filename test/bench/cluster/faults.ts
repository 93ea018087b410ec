// What must hold before a figure counts. Each function gives a line per fault.
import { type Json, MANAGED_BY, MIRRORED_SLICES, POD_SLICES, SERVICE_NAME } from '../../oracle/snapshot.ts';
import type { Layout } from './layout.ts';

/** The readiness of every Pod that exists, by number. */
export type Readiness = ReadonlyMap<number, boolean>;

const SLICE_LIMIT = 100;
const ENDPOINTS_LIMIT = 1000;

export const managedBy = (manager: string) => (slice: Json) => slice.metadata.labels?.[MANAGED_BY] === manager;
const portsOf = (ports?: Json[]) => (ports ?? []).map(({ name, port }) => `${name}:${port}`).join();

function mismatches(due: string[], found: string[]): string[] {
  const missing = new Set(due);
  const surplus = found.filter((line) => !missing.delete(line));
  return [...[...missing].map((line) => `missing: ${line}`), ...surplus.map((line) => `surplus: ${line}`)];
}

/** Every Pod is in one slice of its Service, with the right fields, and nothing else is. */
export function sliceFaults(layout: Layout, readiness: Readiness, all: Json[]): string[] {
  const slices = all.filter(managedBy(POD_SLICES));
  const due = [...readiness].map(([n, ready]) => {
    const { namespace, service, name, ip, node, zone } = layout.pod(n);
    return `${namespace}/${service} of ${service} http:8080 ${name} ${ip} ${node} ${zone} ready=${ready}`;
  });
  const found = slices.flatMap(({ metadata: { namespace, labels, ownerReferences }, ports, endpoints }) => {
    const group = `${namespace}/${labels[SERVICE_NAME]} of ${ownerReferences?.[0]?.name} ${portsOf(ports)}`;
    if (!endpoints?.length || endpoints.length > SLICE_LIMIT) return `${group}: a slice of ${endpoints?.length ?? 0}`;
    return endpoints.map(
      ({ targetRef, addresses, nodeName, zone, conditions }: Json) =>
        `${group} ${targetRef?.name} ${addresses} ${nodeName} ${zone} ready=${conditions.ready}`,
    );
  });
  return mismatches(due, found);
}

/** Each Service's Endpoints holds its Pods, or over capacity 1,000 of them, the ready ones first. */
export function endpointsFaults(layout: Layout, readiness: Readiness, objects: Json[]): string[] {
  const due = new Map<string, { ready: Set<string>; unready: Set<string> }>();
  for (const [n, ready] of readiness) {
    const { service, ip } = layout.pod(n);
    if (!due.has(service)) due.set(service, { ready: new Set(), unready: new Set() });
    due.get(service)![ready ? 'ready' : 'unready'].add(ip);
  }
  const subsets = new Map<string, Json>(objects.map(({ metadata, subsets }) => [metadata.name, subsets?.[0]]));
  return [...due].flatMap(([service, { ready, unready }]) => {
    const { addresses = [], notReadyAddresses = [], ports } = subsets.get(service) ?? {};
    const holds = (list: Json[], ips: Set<string>, room: number) =>
      list.length === Math.min(ips.size, room) && list.every(({ ip }) => ips.delete(ip));
    const isRight =
      portsOf(ports) === 'http:8080' &&
      holds(addresses, ready, ENDPOINTS_LIMIT) &&
      holds(notReadyAddresses, unready, ENDPOINTS_LIMIT - addresses.length);
    return isRight ? [] : [`the Endpoints of ${service} are wrong`];
  });
}

/** The mirrored slices hold the addresses of the hand-made Endpoints. */
export function mirrorFaults(handMade: Json[], slices: Json[]): string[] {
  return mismatches(
    handMade.flatMap(({ metadata, subsets }) => subsets[0].addresses.map(({ ip }: Json) => `${metadata.name} ${ip}`)),
    slices
      .filter(managedBy(MIRRORED_SLICES))
      .flatMap(({ metadata, endpoints }) =>
        (endpoints ?? []).map(({ addresses }: Json) => `${metadata.labels[SERVICE_NAME]} ${addresses}`),
      ),
  );
}

export function requireNone(faults: string[]): void {
  if (faults.length === 0) return;
  throw new Error(
    `No figure is reported, as the result has ${faults.length} faults:\n${faults.slice(0, 10).join('\n')}`,
  );
}
