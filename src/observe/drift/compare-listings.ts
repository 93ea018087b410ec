import type { Endpoint } from '../../kube/kinds/endpoint-slice.ts';
import { isReady, sameEndpointState } from '../../endpoints/slices/endpoint-identity.ts';
import { portSetKey } from '../../endpoints/slices/port-set.ts';
import type { DriftKind, Finding } from '../../endpoints/difference.ts';
import type { Listing } from './listings.ts';
import { portText } from '../../kube/kinds/endpoint-port.ts';

interface Sides {
  readonly published: Listing[];
  readonly wanted: Listing[];
}

export interface ListingComparison {
  readonly findings: Finding[];
  /** Endpoints that are hinted to one zone and would be to another. That is wrong only if nothing else causes it. */
  readonly rehinted: Finding[];
}

/**
 * Compares endpoints, whichever objects list them. `unchanged` gives the listings that are both published and wanted,
 * of which only those of these first addresses are needed.
 */
export function compareListings(
  published: readonly Listing[],
  wanted: readonly Listing[],
  unchanged: (addresses: ReadonlySet<string | undefined>) => Listing[],
): ListingComparison {
  const byName = new Map<string, Sides>();
  const add = (listing: Listing, side: keyof Sides): void => {
    const name = nameOf(listing.endpoint);
    let sides = byName.get(name);
    if (!sides) byName.set(name, (sides = { published: [], wanted: [] }));
    sides[side].push(listing);
  };
  for (const listing of published) add(listing, 'published');
  for (const listing of wanted) add(listing, 'wanted');
  for (const [name, sides] of byName) if (plainlyEqual(sides)) byName.delete(name);

  const comparison: ListingComparison = { findings: [], rehinted: [] };
  if (byName.size === 0) return comparison;
  const addresses = [...byName.values()].map((sides) => (sides.published[0] ?? sides.wanted[0])?.endpoint.addresses[0]);
  for (const listing of unchanged(new Set(addresses))) {
    const sides = byName.get(nameOf(listing.endpoint));
    sides?.published.push(listing);
    sides?.wanted.push(listing);
  }
  for (const [name, sides] of byName) judge(name, sides, comparison);
  return comparison;
}

function judge(name: string, { published, wanted }: Sides, { findings, rehinted }: ListingComparison): void {
  if (published.length === 0) {
    const state = wanted.some(({ endpoint }) => isReady(endpoint)) ? 'is ready but' : 'is not ready, and is';
    return void findings.push({ kind: 'MissingAddress', key: name, message: `${name} ${state} not published` });
  }
  if (wanted.length === 0) {
    const message = `${name} is published as ${textOf(published, conditionsOf)}, and should not be published`;
    return void findings.push({ kind: 'DeadAddress', key: name, message });
  }
  const differ = (kind: DriftKind, verb: string, describe: Describe, into = findings): boolean => {
    const [is, should] = [textOf(published, describe), textOf(wanted, describe)];
    if (is !== should)
      into.push({ kind, key: `${name} ${is}`, message: `${name} is published ${verb} ${is} instead of ${should}` });
    return is !== should;
  };
  const wrongPorts = differ('WrongPort', 'on', portsOf);
  // Hand-made addresses can be ready on one port and not on another.
  const wrongState =
    differ('WrongCondition', 'as', conditionsOf) || (!wrongPorts && differ('WrongCondition', 'as', conditionsByPort));
  const wrongTarget = differ('WrongTarget', 'with', targetOf);
  const wrongZone = differ('WrongZone', 'in', ({ endpoint: { zone } }) => [zone ? `zone ${zone}` : 'no zone']);
  // Hints follow from all of those.
  if (wrongState || wrongTarget || wrongZone) return;
  const sameSort = textOf(published, hintsBeyondZoneChoice) === textOf(wanted, hintsBeyondZoneChoice);
  differ('WrongHints', 'with', hintsOf, sameSort ? rehinted : findings);
}

/** Spares the many endpoints that a plan only carries along from being described. */
function plainlyEqual({ published, wanted }: Sides): boolean {
  return (
    published.length === wanted.length &&
    published.every(({ endpoint, ports }, at) => {
      const other = wanted[at];
      if (!other || endpoint.hints !== other.endpoint.hints || endpoint.hostname !== other.endpoint.hostname)
        return false;
      return portSetKey(ports) === portSetKey(other.ports) && sameEndpointState(endpoint, other.endpoint);
    })
  );
}

function nameOf({ addresses, targetRef, hostname }: Endpoint): string {
  const address = addresses.length === 1 ? addresses[0] : addresses.toSorted().join();
  if (targetRef?.name) return `${address} (${targetRef.kind ?? 'object'} ${targetRef.name})`;
  return hostname ? `${address} (${hostname})` : `${address}`;
}

type Describe = (listing: Listing) => string[];

/** Equal for two sides that say the same, in however many listings. */
function textOf(listings: readonly Listing[], describe: Describe): string {
  return [...new Set(listings.flatMap(describe))].sort().join(' and ');
}

function portsOf({ ports }: Listing): string[] {
  return ports.length === 0 ? ['no port'] : ports.map(portText);
}

/** Consumers take an unset `serving` as `ready`, and an unset `terminating` as false. */
function conditionsOf({ endpoint }: Listing): string[] {
  const ready = isReady(endpoint);
  const { serving = ready, terminating } = endpoint.conditions;
  const servingNote = serving === ready ? '' : `, ${serving ? '' : 'not '}serving`;
  return [`${ready ? 'ready' : 'not ready'}${servingNote}${terminating ? ', terminating' : ''}`];
}

function conditionsByPort(listing: Listing): string[] {
  return portsOf(listing).map((port) => `${conditionsOf(listing).join()} on ${port}`);
}

function targetOf({ endpoint: { hostname, nodeName, targetRef } }: Listing): string[] {
  const parts = [
    hostname && `hostname ${hostname}`,
    nodeName && `Node ${nodeName}`,
    targetRef?.uid && `UID ${targetRef.uid}`,
  ];
  return [parts.filter(Boolean).join(', ') || 'no hostname, Node or UID'];
}

function hintsOf({ endpoint: { hints } }: Listing): string[] {
  const zones = hints?.forZones?.map(({ name }) => `a hint for zone ${name}`) ?? [];
  const nodes = hints?.forNodes?.map(({ name }) => `a hint for Node ${name}`) ?? [];
  return zones.length + nodes.length === 0 ? ['no hints'] : [...zones, ...nodes];
}

function hintsBeyondZoneChoice({ endpoint: { hints } }: Listing): string[] {
  return [`${hints?.forZones?.length ?? 0} ${hints?.forNodes?.map(({ name }) => name).join() ?? ''}`];
}
