import type { ServiceCause } from '../../endpoints/outage.ts';
import { endpointSliceKind } from '../../kube/kinds/endpoint-slice.ts';
import { serviceKind } from '../../kube/kinds/service.ts';
import type { ObservedRuntime } from '../../observe/observed-runtime.ts';
import type { ServiceRecord } from '../../observe/outages/outage-record.ts';
import { canCover, hasTraffic } from '../../observe/outages/traffic-of.ts';
import type { Actor } from '../../runtime/actor/actor.ts';
import type { ActorType } from '../../runtime/actor-type.ts';
import type { Pool } from '../../runtime/root/pool.ts';
import { clip } from '../clip.ts';
import type { History } from '../history/history.ts';
import { publishes, type Ready } from '../history/readiness.ts';
import type { ServiceSummary, Standing } from './frame.ts';

/** Its actors have the keys of the Services that they are about. */
export function servesServices(type: ActorType): boolean {
  return type.subject === serviceKind || hasTraffic(type) || canCover(type);
}

export function standingOf(record: ServiceRecord | undefined): Standing {
  if (record?.outage) return record.outage.covered ? 'covered' : 'down';
  if (record?.traffic !== 'down') return record?.traffic ?? 'unfollowed';
  return record.fellAt === undefined ? 'starting' : 'down';
}

/** How each Service stands, whichever types serve it. All viewers share it. */
export class ServiceSummaries {
  readonly #runtime: ObservedRuntime;
  readonly #history: History;
  readonly #pools: readonly Pool[];
  /** A fallback's endpoints are not the Service's own. An Endpoints object repeats the slices, if there are any. */
  readonly #counting: readonly Pool[];
  /** They publish slices, and do not say how those stand. */
  readonly #unfollowed: readonly Pool[];
  /** By the culprit's counts, which are new after each of its plans. */
  readonly #causes = new WeakMap<object, { readonly at: number; readonly cause: ServiceCause }>();

  constructor(runtime: ObservedRuntime, history: History) {
    this.#runtime = runtime;
    this.#history = history;
    this.#pools = [...runtime.pools.values()].filter(({ type }) => servesServices(type));
    const own = this.#pools.filter(({ type }) => publishes(type) && (hasTraffic(type) || !canCover(type)));
    const slicing = own.filter(({ type }) => Object.values(type.owns).some(({ kind }) => kind === endpointSliceKind));
    this.#counting = slicing.length > 0 ? slicing : own;
    this.#unfollowed = slicing.filter(({ type }) => !hasTraffic(type));
  }

  standingOf(key: string, record = this.#runtime.outages.services.get(key)): Standing {
    const standing = standingOf(record);
    const elsewhere =
      standing === 'empty' && this.#unfollowed.some(({ actors }) => actors.has(key)) && this.readyOf(key).total > 0;
    return elsewhere ? 'unfollowed' : standing;
  }

  actorsOf(key: string): Actor[] {
    return this.#pools.flatMap(({ actors }) => actors.get(key) ?? []);
  }

  readyOf(key: string): Ready {
    const sum = { ready: 0, total: 0 };
    for (const { actors } of this.#counting) {
      const actor = actors.get(key);
      const counts = actor && this.#history.readiness.of(actor);
      sum.ready += counts?.ready ?? 0;
      sum.total += counts?.total ?? 0;
    }
    return sum;
  }

  /** Its cause may be `staleMs` behind those changes that wake no actor. */
  of(key: string, staleMs: number): ServiceSummary {
    const record = this.#runtime.outages.services.get(key);
    const counts = this.readyOf(key);
    const standing = this.standingOf(key, record);
    if (!record || standing === 'unfollowed') return { key, standing, ...counts };
    const since = record.outage?.since ?? record.since;
    const orEarlier = record.before === 'unknown' && since === record.since;
    const cause =
      this.#causeOf(key, staleMs) ?? (standing === 'empty' && record.started ? EMPTIED : record.outage?.cause);
    return { key, standing, ...counts, since, orEarlier, cause };
  }

  #causeOf(key: string, staleMs: number): ServiceCause | undefined {
    const { outages, clock } = this.#runtime;
    const culprit = outages.culpritOf(key);
    if (!culprit) return undefined;
    const [version, now] = [this.#history.readiness.of(culprit) ?? {}, clock.monotonic()];
    const last = this.#causes.get(version);
    if (last && now - last.at < staleMs) return last.cause;
    const found = outages.causes.of(culprit).cause;
    const cause = { ...found, message: clip(found.message) };
    this.#causes.set(version, { at: now, cause });
    return cause;
  }
}

const EMPTIED: ServiceCause = {
  reason: 'NoEndpoints',
  message: 'it has no endpoints left: it was scaled to zero, or nothing matches it any more',
};
