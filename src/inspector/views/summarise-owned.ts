import type { EndpointPort } from '../../kube/kinds/endpoint-port.ts';
import { type EndpointSlice, endpointSliceKind } from '../../kube/kinds/endpoint-slice.ts';
import { type Endpoints, endpointsKind } from '../../kube/kinds/endpoints.ts';
import type { Kind, View } from '../../kube/kind.ts';
import type { Actor } from '../../runtime/actor/actor.ts';
import { clip } from '../clip.ts';
import { type Condition, conditionOf } from '../condition-of.ts';
import type { OwnedSummary, TrackedObject } from './frame.ts';

const OBJECTS_SHOWN = 100;

/** The actor's objects as its trackers have them, own writes included. */
export function summariseOwned(actor: Actor): OwnedSummary[] {
  const now = actor.clock.monotonic();
  return Object.entries(actor.type.owns).map(([ownedName, { kind, limit }]) => {
    const tracker = actor.trackerOf(ownedName);
    const expected = tracker.expectations();
    const ages = new Map(expected.map(({ name, since }) => [name, Math.round(now - since)]));
    const objects = tracker.objects().sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1));
    const present = objects.slice(0, OBJECTS_SHOWN).map((object): TrackedObject => {
      const { name, uid, generation, resourceVersion } = object.metadata;
      const forMs = ages.get(name);
      const awaited = forMs === undefined ? undefined : ({ what: 'write', forMs } as const);
      return { name, uid, generation, resourceVersion, awaited, content: contentOf(kind, object) };
    });
    const gone = expected
      .filter(({ object }) => !object)
      .map(({ name, version }): TrackedObject => {
        return { name, uid: '', resourceVersion: version, awaited: { what: 'deletion', forMs: ages.get(name) ?? 0 } };
      });
    const shown = [...present, ...gone].slice(0, OBJECTS_SHOWN);
    return { kind: kind.kind, limit, inDoubt: tracker.inDoubt, total: objects.length + gone.length, objects: shown };
  });
}

function contentOf(kind: Kind, object: View): TrackedObject['content'] {
  if (kind === endpointsKind) {
    const { subsets } = object as Endpoints;
    const sum = (list: 'addresses' | 'notReadyAddresses'): number =>
      subsets.reduce((n, subset) => n + subset[list].length, 0);
    const counts = { ready: sum('addresses'), 'not ready': sum('notReadyAddresses') };
    return { about: portsOf(subsets.flatMap(({ ports }) => ports)), zones: [{ name: '', counts }] };
  }
  if (kind !== endpointSliceKind) return undefined;
  const { addressType, ports, endpoints } = object as EndpointSlice;
  const zones = new Map<string, Partial<Record<Condition, number>>>();
  for (const endpoint of endpoints) {
    const [zone, condition] = [endpoint.zone ?? '', conditionOf(endpoint)];
    const counts = zones.get(zone) ?? {};
    counts[condition] = (counts[condition] ?? 0) + 1;
    zones.set(zone, counts);
  }
  return {
    about: `${addressType} · ${portsOf(ports)}`,
    zones: [...zones.keys()].sort().map((name) => ({ name, counts: zones.get(name) ?? {} })),
  };
}

export function portsOf(ports: readonly EndpointPort[]): string {
  return clip(ports.map(({ name, port }) => [name, port].filter(Boolean).join(':')).join(', ')) || 'no ports';
}
