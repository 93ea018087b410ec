import { type Json, MANAGED_BY, POD_SLICES, SERVICE_NAME } from '../../oracle/snapshot.ts';
import type { Sight, Versions } from '../history.ts';
import type { Due, SliceModel } from '../part.ts';
import { Violation } from '../violation.ts';
import type { World } from '../world.ts';
import { checkForeignMetadata } from './foreign-metadata.ts';
import { onlyFollows } from './frozen.ts';
import { entriesOf, factsOf, familyOf, portText, routesOf, slicesOf } from './slice-facts.ts';
import type { Write } from './write.ts';

/** Whether the test holds for what is due in some view of the cluster that the write's author may have had. */
type MayHaveSeen = (test: (due: Due | undefined) => boolean) => boolean;

const empties = ({ before, after }: Write): boolean => before?.metadata.finalizers?.length && !after.endpoints?.length;

/** No Pod becomes ready, and the owners stay. */
function readiesNothing({ before, after }: Write): boolean {
  const ready = (slice: Json) =>
    entriesOf(slice).flatMap(({ endpoint }) => (endpoint.conditions?.ready === false ? [] : [endpoint.targetRef?.uid]));
  const owners = (slice: Json) => JSON.stringify(slice.metadata.ownerReferences);
  return !before || (owners(before) === owners(after) && ready(after).every((uid) => ready(before).includes(uid)));
}

/** The invariants that hold after every write to a slice. */
export class SliceWrites {
  readonly #world: World;
  /** For each route, the version at which a copy of it last changed in a way that no plan could allow for. */
  readonly #shakenAt = new Map<string, number>();

  constructor(world: World) {
    this.#world = world;
  }

  /**
   * An object was changed by an outsider, or by a request that outlived its connection. Kubernetes has no precondition
   * on a second object, so until the watch shows this, a plan may count on a copy that is gone.
   */
  noteUnforeseeable(before: Json): void {
    if (before?.kind !== 'EndpointSlice') return;
    for (const route of routesOf(entriesOf(before))) this.#shakenAt.set(route, this.#world.cluster.version);
  }

  check(write: Write): void {
    const { parts, history, settings } = this.#world;
    const { before, after } = write;
    const { namespace, name: slice, labels = {} } = (before ?? after).metadata;
    const name = labels[SERVICE_NAME];
    const part = parts.find(({ slices }) => slices && slices.managedBy === labels[MANAGED_BY]);
    const taken = after && [SERVICE_NAME, MANAGED_BY].some((key) => after.metadata.labels?.[key] !== labels[key]);
    if (!taken && labels[MANAGED_BY] === POD_SLICES && before && this.#isAdopted(write)) return;
    if (!part || taken) throw new Violation('ownership', `${slice} belongs to ${labels[MANAGED_BY]} and ${name}`);

    const told = write.told(part.name, namespace, name);
    const inputs = part.reads.filter((kind) => kind !== 'EndpointSlice' || part.slices.readsSlices);
    const dueIn = (sight: Sight) => part.slices.due(sight, namespace, name, settings.flags);
    const mayHaveSeen: MayHaveSeen = (test) => history.some(inputs, told, namespace, (sight) => test(dueIn(sight)));
    if (write.call.verb !== 'delete' && (after.endpoints?.length ?? 0) > settings.flags.limit) {
      throw new Violation('limit', `${slice} has ${after.endpoints.length} endpoints, over ${settings.flags.limit}`);
    }
    checkForeignMetadata(write, !part.slices.exactAnnotations);
    if (write.call.verb !== 'delete' && !empties(write)) {
      if (this.#follows(write, told, part.slices.frozen)) return;
      if (!(write.threw(part.name, namespace, name) && readiesNothing(write)))
        this.#checkContent(write, part.slices, mayHaveSeen);
    }
    const held = write.call.verb === 'delete' && after?.endpoints?.length;
    if (held) throw new Violation('no-dead-address', `${slice} is deleted, and a finalizer keeps its endpoints`);
    if (before) this.#checkStaysReady(write, told, mayHaveSeen, write.threw(part.name, namespace, name));
  }

  /** A Service that has opted in lets us remove the stock slices, or keep them true. */
  #isAdopted(write: Write): boolean {
    const { parts, history } = this.#world;
    const { namespace, labels } = write.before.metadata;
    return parts.some(({ name, adopts }) => {
      const told = write.told(name, namespace, labels[SERVICE_NAME]);
      const optedIn = (sight: Sight) => adopts(sight.get('Service', namespace, labels[SERVICE_NAME]));
      if (!adopts || !history.some(['Service'], told, namespace, optedIn)) return false;
      return write.call.verb === 'delete' || empties(write) || this.#follows(write, told, adopts);
    });
  }

  #follows(write: Write, told: Versions, frozen: SliceModel['frozen']): boolean {
    const { history } = this.#world;
    const { namespace, labels } = write.after.metadata;
    const serviceIn = (sight: Sight) => {
      const service = sight.get('Service', namespace, labels[SERVICE_NAME]);
      return service && frozen?.(service) ? service : undefined;
    };
    return (
      history.some(['Service'], told, namespace, serviceIn) &&
      history.some(['Service', 'Pod'], told, namespace, (sight) => {
        return serviceIn(sight) && onlyFollows(write, sight, serviceIn(sight), this.#world);
      })
    );
  }

  #checkContent({ before, after }: Write, model: SliceModel, mayHaveSeen: MayHaveSeen): void {
    const { name, ownerReferences = [] } = after.metadata;
    const entries = entriesOf(after);
    const owns = ({ metadata }: Json, owner: Json) =>
      metadata.ownerReferences?.some(({ uid }) => uid === owner?.metadata.uid);
    if (!mayHaveSeen((due) => owns(after, due?.owner) && (!before || owns(before, due.owner)))) {
      throw new Violation('ownership', `${name} is written, and its owners are ${JSON.stringify(ownerReferences)}`);
    }
    const strays = entries.filter(({ endpoint }) => familyOf(endpoint.addresses[0]) !== after.addressType);
    let unfounded = factsOf(entries, model);
    // A slice whose successors were refused may keep its ports, if it takes in nothing.
    const held = new Set(entriesOf(before).map(({ endpoint }) => endpoint.addresses[0]));
    const mended =
      String(before?.ports?.map(portText) ?? []) === String(after.ports?.map(portText) ?? []) &&
      entries.every(({ endpoint }) => held.has(endpoint.addresses[0]));
    const founded = mayHaveSeen((due) => {
      const allowed = [...(due?.entries ?? []), ...(due?.alsoAllowed ?? []), ...(due?.meanwhile ?? [])];
      const inPlace = mended ? allowed.map(({ endpoint }) => ({ ports: after.ports ?? [], endpoint })) : [];
      const facts = new Set(factsOf([...allowed, ...inPlace], model));
      unfounded = unfounded.filter((fact) => !facts.has(fact));
      return unfounded.length === 0;
    });
    if (!founded || strays.length > 0) {
      throw new Violation('well-formed', [`${name} holds what does not belong in it`, ...unfounded]);
    }
  }

  #checkStaysReady({ before, after }: Write, told: Versions, mayHaveSeen: MayHaveSeen, threw: boolean): void {
    const { namespace, labels } = before.metadata;
    // While a type throws no Pod joins, not even the namesake of one that is gone.
    const lives = ({ endpoint: { targetRef } }: Json) =>
      targetRef?.kind !== 'Pod' ||
      this.#world.history.now.get('Pod', namespace, targetRef.name)?.metadata.uid === targetRef.uid;
    const siblings = slicesOf(this.#world.history.now, labels[MANAGED_BY], namespace, labels[SERVICE_NAME]);
    const left = routesOf(siblings.flatMap(entriesOf));
    let lost = [...routesOf(entriesOf(before).filter((entry) => !threw || lives(entry)))].filter(
      (route) => !left.has(route) && (this.#shakenAt.get(route) ?? 0) <= told.EndpointSlice,
    );
    // An address that turns unready on these ports cannot be kept ready here for the sake of others.
    const kept = String(before.ports?.map(portText)) === String(after?.ports?.map(portText)) ? entriesOf(after) : [];
    lost = lost.filter((route) => !kept.some(({ endpoint }) => route.startsWith(`${endpoint.addresses[0]} of `)));
    if (lost.length === 0) return;
    const excused = mayHaveSeen((due) => {
      const routes = routesOf((!due?.undecided && due?.entries) || []);
      lost = lost.filter((route) => routes.has(route));
      return lost.length === 0;
    });
    if (!excused)
      throw new Violation('stays-ready', `no slice of ${labels[SERVICE_NAME]} has ${lost.join(', ')} any more`);
  }
}
