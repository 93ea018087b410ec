import { checkSelector, parseLabelSelector } from '../../base/label-selector.ts';
import { MultiMap } from '../../base/multi-map.ts';
import { isReady } from '../../endpoints/slices/endpoint-identity.ts';
import { MANAGED_BY_LABEL, SERVICE_NAME_LABEL, SLICE_MANAGERS } from '../../endpoints/slices/slice-labels.ts';
import { ENDPOINTS_MANAGER } from '../../endpoints/subsets/endpoints-labels.ts';
import { managerOf } from '../../endpoints/subsets/frozen-endpoints.ts';
import { SELECTOR_ANNOTATION } from '../../explain/check/selector.ts';
import { FIELD_MANAGER } from '../../kube/api-client.ts';
import { ELECTION_DEFAULTS } from '../../kube/election/election-options.ts';
import type { Lease } from '../../kube/election/lease.ts';
import { type Kind, objectKey, type SubjectName, type View } from '../../kube/kind.ts';
import type { EndpointSlice } from '../../kube/kinds/endpoint-slice.ts';
import type { Endpoints } from '../../kube/kinds/endpoints.ts';
import type { Service } from '../../kube/kinds/service.ts';
import { lastWritersOf } from '../../kube/wire/last-writers.ts';
import type { ActorType } from '../../runtime/actor-type.ts';
import { finalizerOf } from '../../runtime/finalizer.ts';
import { type Survey } from './survey.ts';
import { FINALIZER_PREFIX } from '../../runtime/finalizer.ts';

/** Which troupe is leaving. */
export interface Installation {
  readonly types: readonly ActorType[];
  /** Only some of its types leave. */
  readonly partly: boolean;
  /** As far as it was named. Without that, any troupe's Lease is taken for its own. */
  readonly lease: Partial<SubjectName>;
}

export interface Loss extends SubjectName {
  /** Its ready endpoints now, and afterwards. */
  readonly ready: number;
  readonly left: number;
  readonly loses: 'all' | 'some' | 'fallback';
  /** A `spec.selector` that says the same as its annotation, if there is one. */
  readonly selector?: Readonly<Record<string, string>>;
}

export interface Finalized {
  readonly kind: Kind;
  readonly object: View;
  readonly names: readonly string[];
}

export interface Departure {
  /** Its Leases that are still renewed. */
  readonly running: readonly Lease[];
  /** The Leases of other troupes, whose slices look the same, if it has not been said which types leave. */
  readonly rivals: readonly Lease[];
  readonly slices: readonly EndpointSlice[];
  readonly endpoints: readonly Endpoints[];
  readonly finalized: readonly Finalized[];
  /** Written in a stock controller's place and under its name, and so the stock controller's to go on with. */
  readonly handedBack: readonly (EndpointSlice | Endpoints)[];
  /** Some troupe's, but not known to be this one's. */
  readonly kept: {
    readonly slices: readonly EndpointSlice[];
    readonly endpoints: readonly Endpoints[];
    readonly finalized: readonly Finalized[];
  };
  /** Kept too: without them, a later install would take its machines' steps again. */
  readonly states: readonly View[];
  readonly losses: readonly Loss[];
}

/** An object is removed only if it carries the label of one of the types, and that is no stock controller's. */
export function departureOf(survey: Survey, { types, partly, lease }: Installation): Departure {
  const managers = types
    .filter(({ replaces }) => !replaces)
    .flatMap(({ owns }) => Object.values(owns).flatMap(({ manager, borrowed }) => (!borrowed && manager) || []));
  const managerOfSlice = ({ metadata }: EndpointSlice): string => metadata.labels[MANAGED_BY_LABEL] ?? '';
  const slices = survey.slices.filter((slice) => managers.includes(managerOfSlice(slice)) && !isSpent(slice));
  const endpoints = survey.endpoints.filter((object) => managers.includes(managerOf(object)) && !isSpent(object));
  const written = survey.slices.filter((slice) => !managers.includes(managerOfSlice(slice)) && isByTroupe(slice));
  const isStock = (slice: EndpointSlice): boolean => SLICE_MANAGERS.includes(managerOfSlice(slice));
  const isStockEndpoints = (object: Endpoints): boolean => managerOf(object) === ENDPOINTS_MANAGER;
  const writtenEndpoints = survey.endpoints.filter(
    (object) => !managers.includes(managerOf(object)) && isByTroupe(object),
  );

  const live = survey.leases.filter(
    (each) => isLive(each, survey.at) && (isTroupes(each) || each.metadata.name === lease.name),
  );
  const running = live.filter(
    ({ metadata: { name, namespace } }) =>
      name === (lease.name ?? name) && namespace === (lease.namespace ?? namespace),
  );
  // Another troupe's finalizers look the same, and it has yet to do their clean-up.
  const alone = !partly && live.length === running.length && !survey.unread.has('leases.coordination.k8s.io');
  const isOwn = (name: string): boolean => alone || types.some((type) => finalizerOf(type) === name);
  const finalized = (own: boolean): Finalized[] =>
    survey.finalized.flatMap(({ kind, object }) => {
      const all = object.metadata.finalizers ?? [];
      const names = all.filter((name) => name.startsWith(FINALIZER_PREFIX) && isOwn(name) === own);
      return names.length > 0 ? [{ kind, object, names }] : [];
    });

  return {
    running,
    rivals: partly || slices.length + endpoints.length === 0 ? [] : live.filter((each) => !running.includes(each)),
    slices,
    endpoints,
    finalized: finalized(true),
    handedBack: partly ? [] : [...written.filter(isStock), ...writtenEndpoints.filter(isStockEndpoints)],
    kept: {
      slices: written.filter((slice) => !isStock(slice)),
      endpoints: writtenEndpoints.filter((object) => !isStockEndpoints(object)),
      finalized: finalized(false),
    },
    states: survey.states,
    losses: lossesOf(survey, new Set(slices), types),
  };
}

function isByTroupe({ metadata }: View): boolean {
  return lastWritersOf(metadata)?.managers.includes(FIELD_MANAGER) ?? false;
}

/** Deleted and empty: only someone's finalizer keeps it. */
function isSpent(object: EndpointSlice | Endpoints): boolean {
  const { length } = 'subsets' in object ? object.subsets : object.endpoints;
  return object.metadata.deletionTimestamp !== undefined && length === 0;
}

function isTroupes({ metadata: { name, annotations = {} } }: Lease): boolean {
  return (
    name.startsWith(ELECTION_DEFAULTS.name) ||
    Object.keys(annotations).some((key) => key.startsWith('kube-troupe.dev/'))
  );
}

function isLive(
  { spec: { holderIdentity, renewTime = '', leaseDurationSeconds = 0 } = {} }: Lease,
  now: number,
): boolean {
  return Boolean(holderIdentity) && Date.parse(renewTime) + leaseDurationSeconds * 1000 > now;
}

function lossesOf(
  { services, slices }: Survey,
  removed: ReadonlySet<EndpointSlice>,
  types: readonly ActorType[],
): Loss[] {
  const byService = new MultiMap<EndpointSlice>();
  for (const slice of slices) {
    byService.add(objectKey(slice.metadata.namespace, slice.metadata.labels[SERVICE_NAME_LABEL] ?? ''), slice);
  }
  const fallback = types.find(({ name }) => name === 'fallback');
  return services.flatMap((service): Loss[] => {
    const { namespace, name } = service.metadata;
    const all = [...byService.get(objectKey(namespace, name))];
    const stay = all.filter((slice) => !removed.has(slice));
    const loss = { namespace, name, ready: readyIn(all), left: readyIn(stay) };
    if (loss.left === 0 && stay.length < all.length)
      return [{ ...loss, loses: 'all', selector: plainSelectorOf(service) }];
    if (loss.left < loss.ready) return [{ ...loss, loses: 'some' }];
    return fallback?.filter?.(service) ? [{ ...loss, loses: 'fallback' }] : [];
  });
}

/** One endpoint may be in a slice of each family and port set. */
function readyIn(slices: readonly EndpointSlice[]): number {
  const ready = slices.flatMap(({ endpoints }) => endpoints.filter(isReady));
  return new Set(ready.map(({ targetRef, addresses }) => targetRef?.name ?? addresses[0])).size;
}

function plainSelectorOf({ metadata, spec }: Service): Loss['selector'] {
  const text = metadata.annotations?.[SELECTOR_ANNOTATION];
  if (spec.selector || !text?.trim() || checkSelector(text)) return undefined;
  const terms = parseLabelSelector(text);
  const selector = Object.fromEntries(terms.map(({ key, values: [value = ''] }) => [key, value]));
  const plain = terms.every(({ key, operator, values }) => operator === 'In' && values.join() === selector[key]);
  return plain ? selector : undefined;
}
