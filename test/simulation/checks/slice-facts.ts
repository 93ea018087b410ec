import { type Json, MANAGED_BY, SERVICE_NAME } from '../../oracle/snapshot.ts';
import type { Sight } from '../history.ts';
import type { Due, SliceModel } from '../part.ts';

type Entries = Due['entries'];

export const portText = ({ name, protocol, port, appProtocol }: Json) =>
  `${name ?? ''}:${port}/${protocol ?? 'TCP'}${appProtocol ? `/${appProtocol}` : ''}`;

export const familyOf = (address: string) => (address.includes(':') ? 'IPv6' : 'IPv4');

/** One manager's slices for a Service. */
export function slicesOf(sight: Sight, managedBy: string, namespace: string, name: string): Json[] {
  return sight
    .list('EndpointSlice', namespace)
    .filter(({ metadata: { labels } }) => labels?.[SERVICE_NAME] === name && labels[MANAGED_BY] === managedBy);
}

export function entriesOf(slice: Json): Entries {
  return (slice?.endpoints ?? []).map((endpoint) => ({ ports: slice.ports ?? [], endpoint }));
}

/** All that a consumer sees of each endpoint, hints aside. */
export function factsOf(entries: Entries, { anyPortSets }: SliceModel): string[] {
  return entries.flatMap(({ ports, endpoint: { addresses, conditions, hostname, nodeName, zone, targetRef } }) => {
    const state = [conditions?.ready, conditions?.serving, conditions?.terminating, hostname, nodeName, zone];
    const text = `${addresses} ${targetRef?.name ?? ''} ${targetRef?.uid ?? ''} ${JSON.stringify(state)}`;
    const offered = ports.map(portText).sort();
    return anyPortSets && ports.length > 0 ? offered.map((port) => `${port} ${text}`) : [`[${offered.join()}] ${text}`];
  });
}

/** Where traffic can go: each ready address, once for its target and once for each port. */
export function routesOf(entries: Entries): Set<string> {
  return new Set(
    entries
      .filter(({ endpoint }) => endpoint.conditions?.ready !== false)
      .flatMap(({ ports, endpoint: { addresses, targetRef } }) =>
        [`of ${targetRef?.name}`, ...ports.map(portText)].map((way) => `${addresses[0]} ${way}`),
      ),
  );
}

/** The lines that one list has more often than the other. */
export function mismatches(found: readonly string[], due: readonly string[]): string[] {
  const balance = new Map<string, number>();
  for (const line of found) balance.set(line, (balance.get(line) ?? 0) + 1);
  for (const line of due) balance.set(line, (balance.get(line) ?? 0) - 1);
  return [...balance].flatMap(([line, n]) => (n === 0 ? [] : [`${n > 0 ? 'has too many of' : 'lacks'} ${line}`]));
}

/** A map as text, whatever its order. */
export const mapText = (map: object = {}) =>
  JSON.stringify(
    Object.entries(map)
      .filter(([, value]) => value !== undefined)
      .sort(([a], [b]) => (a < b ? -1 : 1)),
  );
