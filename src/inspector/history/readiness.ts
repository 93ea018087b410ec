import { isReady } from '../../endpoints/slices/endpoint-identity.ts';
import { type Changeset, isEmpty, type Plan } from '../../kube/changeset.ts';
import type { Kind, View } from '../../kube/kind.ts';
import { type Endpoint, type EndpointSlice, endpointSliceKind } from '../../kube/kinds/endpoint-slice.ts';
import { type Endpoints, endpointsKind } from '../../kube/kinds/endpoints.ts';
import { selectedPods } from '../../observe/outages/backends-of.ts';
import { hasTraffic } from '../../observe/outages/traffic-of.ts';
import type { Actor } from '../../runtime/actor/actor.ts';
import type { ActorType } from '../../runtime/actor-type.ts';
import type { ActorId, Bus } from '../../runtime/bus.ts';

/** A Pod counts once, whatever its addresses, and not at all while it terminates. */
export interface Ready {
  readonly ready: number;
  readonly total: number;
}

export function publishes({ owns }: ActorType): boolean {
  return Object.values(owns).some(({ kind }) => kind === endpointSliceKind || kind === endpointsKind);
}

export function nameOf({ targetRef, addresses }: Pick<Endpoint, 'targetRef' | 'addresses'>): string {
  return targetRef?.name || (addresses[0] ?? '');
}

/** How many of each actor's endpoints are ready, as it has last planned them. They are counted only when asked for. */
export class Readiness {
  /** The plans that have not been written, as in shadow mode. */
  readonly #unwritten = new WeakMap<ActorId, Plan>();
  readonly #counted = new WeakMap<ActorId, Ready>();

  constructor(bus: Bus) {
    bus.on('plan', ({ actor, plan }) => this.#note(actor, isEmpty(plan) ? undefined : plan));
    bus.on('write', ({ actor, error }) => error ?? this.#note(actor, undefined));
  }

  /** The same object until the actor plans or writes. Undefined for a type without endpoints. */
  of(actor: Actor): Ready | undefined {
    let counts = this.#counted.get(actor.id);
    if (!counts && publishes(actor.type))
      this.#counted.set(actor.id, (counts = count(actor, this.#unwritten.get(actor.id))));
    return counts;
  }

  #note(actor: ActorId, plan: Plan | undefined): void {
    this.#counted.delete(actor);
    if (plan) this.#unwritten.set(actor, plan);
    else this.#unwritten.delete(actor);
  }
}

function count(actor: Actor, plan: Plan = {}): Ready {
  const backends = new Map<string, boolean>();
  for (const [name, { kind }] of Object.entries(actor.type.owns)) {
    for (const endpoint of planned(actor.objectsOf(name), plan[name]).flatMap((object) => endpointsIn(kind, object))) {
      const [backend, ready] = [nameOf(endpoint), isReady(endpoint)];
      if (ready || !endpoint.conditions.terminating) backends.set(backend, ready || backends.get(backend) === true);
    }
  }
  // A Pod that has no address yet is in no slice.
  for (const { metadata, finished, terminating } of hasTraffic(actor.type) ? selectedPods(actor) : []) {
    if (!finished && !terminating && !backends.has(metadata.name)) backends.set(metadata.name, false);
  }
  return { ready: [...backends.values()].filter(Boolean).length, total: backends.size };
}

function planned(objects: readonly View[], { create = [], update = [], delete: gone = [] }: Changeset = {}): object[] {
  const replaced = new Set([...gone, ...update.map(({ before }) => before)].map(({ metadata }) => metadata.name));
  return [
    ...objects.filter(({ metadata }) => !replaced.has(metadata.name)),
    ...update.map(({ after }) => after),
    ...create,
  ];
}

function endpointsIn(kind: Kind, object: object): readonly Endpoint[] {
  if (kind === endpointSliceKind) return (object as Partial<EndpointSlice>).endpoints ?? [];
  const { subsets = [] } = kind === endpointsKind ? (object as Partial<Endpoints>) : {};
  return subsets.flatMap(({ addresses, notReadyAddresses }) =>
    [addresses, notReadyAddresses].flatMap((list) =>
      list.map(({ ip, targetRef }) => ({ addresses: [ip], targetRef, conditions: { ready: list === addresses } })),
    ),
  );
}
