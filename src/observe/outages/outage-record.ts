import type { Outage, OutageChange } from '../../endpoints/outage.ts';
import type { Kind } from '../../kube/kind.ts';
import { isAtLeast } from '../../kube/resource-version.ts';
import type { Actor } from '../../runtime/actor/actor.ts';
import type { ActorId } from '../../runtime/bus.ts';
import type { Pool } from '../../runtime/root/pool.ts';
import type { Runtime } from '../../runtime/root/runtime.ts';
import { selectedPods, slicesOf } from './backends-of.ts';
import { Causes, type Diagnosis } from './causes.ts';
import { measuresOf } from './outage-metrics.ts';
import { canCover, hasTraffic, isCovering, mergedTraffic, type Traffic, trafficOf } from './traffic-of.ts';

/** How one Service stands, by the `traffic` regions of all actors with its key. */
export interface ServiceRecord {
  readonly traffic: Traffic;
  /** The state before; `unknown` for a Service that was there when troupe started, and undefined for a new one. */
  readonly before: Traffic | 'unknown' | undefined;
  /** When `traffic` was entered, or first seen, in epoch milliseconds. */
  readonly since: number;
  /** It has had a ready endpoint, or may have had one before troupe started. */
  readonly started: boolean;
  /** When it was seen to stop serving. It is forgotten once the Service has been scaled to zero. */
  readonly fellAt?: number;
  readonly outage?: Outage;
}

type Entry = { -readonly [K in keyof ServiceRecord]: ServiceRecord[K] } & {
  /** The outage's start in monotonic time. */
  beganAt?: number;
  /** A later look may find a fault that the outage's cause does not show. */
  unexplained?: boolean;
  /** When it was last seen with a draining Pod, while `empty`. */
  drainingAt?: number;
};

export const KEPT_OUTAGES = 200;
/** A Deployment's default progress deadline. */
export const START_MS = 600_000;
/** A Service is not scaled to zero if an endpoint follows its last one within this long. */
export const REFILL_MS = 5000;
/** A change of a Pod's containers wakes no actor, so Services that wait for one are looked at again, and many less often. */
const RECHECK = { leastMs: 1000, msEach: 5 } as const;

const serves = (traffic: Traffic | undefined): boolean => traffic === 'serving' || traffic === 'degraded';

/**
 * Follows the `traffic` regions, and puts each outage on the bus. One begins when a Service that served goes `down`, also
 * by way of `empty` while its Pods are replaced. A Service that goes there from zero, or is found there, is starting: that
 * is an outage only if it has served before, and then shows a fault or outlasts `START_MS`. None begins while a watch that
 * the Service depends on is broken.
 */
export class OutageRecord {
  readonly causes: Causes;
  readonly #runtime: Runtime;
  readonly #pools: readonly Pool[];
  readonly #services = new Map<string, Entry>();
  readonly #notServing = new Map<string, Entry>();
  readonly #ended: Outage[] = [];
  /** By subject kind, the version of its first lists. */
  readonly #listedAt = new Map<Kind, string>();
  readonly #listed = new Set<string>();
  readonly #changed = new Set<string>();
  /** Those of `#changed` with an actor that tells its state for the first time. */
  readonly #firstHeard = new Set<string>();
  readonly #undecided = new Set<string>();
  #timer: unknown;
  #stopped = false;

  /** Make it before the runtime starts. */
  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.causes = new Causes(runtime);
    this.#pools = [...runtime.pools.values()].filter(({ type }) => hasTraffic(type) || canCover(type));
    const { bus, caches } = runtime;
    const follow = (event: 'region' | 'retire' | 'spawn' | 'transition', pools: readonly Pool[]): void => {
      const names = new Set(pools.map(({ type }) => type.name));
      if (names.size === 0) return;
      bus.on(event, ({ actor, from }: { actor: ActorId; from?: string }) => {
        if (names.has(actor.type)) this.#note(actor.key, event === 'spawn' || from === '');
      });
    };
    // The steps of `states` are a region's, and those of a `machine` are transitions.
    const machines = this.#pools.filter(({ type }) => !type.desired);
    const others = this.#pools.filter(({ type }) => type.desired);
    follow('region', others);
    follow('spawn', machines);
    follow('transition', machines);
    follow('retire', this.#pools);
    bus.on('root', ({ to }) => to === 'resigning' && this.#stop());
    bus.on('watch', ({ kind, namespace, status }) => {
      const source = `${kind.apiVersion} ${kind.kind} ${namespace}`;
      if (!status.synced || this.#listed.has(source)) return;
      this.#listed.add(source);
      this.#listedAt.set(kind, caches.storeOf(kind).newestVersion);
    });
  }

  /** By `namespace/name`. */
  get services(): ReadonlyMap<string, ServiceRecord> {
    return this.#services;
  }

  /** The few of `services` that are in another state. */
  get notServing(): ReadonlyMap<string, ServiceRecord> {
    return this.#notServing;
  }

  /** The latest `KEPT_OUTAGES` that have ended, in the order of their ends. */
  get ended(): readonly Outage[] {
    return this.#ended;
  }

  /** The Service's actor that has the worst traffic, if that is `down` or `degraded`. */
  culpritOf(key: string): Actor | undefined {
    const actors = this.#actorsOf(key);
    return actors.find((it) => trafficOf(it) === 'down') ?? actors.find((it) => trafficOf(it) === 'degraded');
  }

  #actorsOf(key: string): Actor[] {
    return this.#pools.flatMap(({ actors }) => actors.get(key) ?? []);
  }

  /** The actor is still deciding, and so is looked at once it has. */
  #note(key: string, first: boolean): void {
    if (this.#changed.size === 0) queueMicrotask(() => this.#reviewAll(this.#changed));
    this.#changed.add(key);
    if (first) this.#firstHeard.add(key);
  }

  #reviewAll(keys: Set<string>): void {
    const due = [...keys];
    keys.clear();
    if (this.#stopped) return;
    for (const key of due) this.#review(key);
    const { clock } = this.#runtime;
    if (this.#undecided.size === 0) this.#disarm();
    else {
      const again = (): void => {
        this.#timer = undefined;
        this.#reviewAll(this.#undecided);
      };
      this.#timer ??= clock.setTimeout(again, Math.max(RECHECK.leastMs, RECHECK.msEach * this.#undecided.size));
    }
  }

  #review(key: string): void {
    const actors = this.#actorsOf(key);
    const [traffic, last] = [mergedTraffic(actors), this.#services.get(key)];
    const first = this.#firstHeard.delete(key);
    this.#undecided.delete(key);
    const entry = last?.traffic === traffic || !traffic ? last : this.#enter(traffic, last, first ? actors : []);
    if (entry && traffic !== 'down' && (entry.outage || entry.fellAt !== undefined)) {
      if (traffic === 'empty' && this.#mayRefill(entry, actors)) this.#undecided.add(key);
      else {
        entry.fellAt = undefined;
        const exists = actors.some(({ subject }) => subject);
        if (entry.outage)
          this.#end(entry, entry.outage, serves(traffic) ? 'recovered' : exists ? 'emptied' : 'deleted');
      }
    }
    if (entry && traffic && traffic !== 'serving') this.#notServing.set(key, entry);
    else this.#notServing.delete(key);
    if (!traffic || !entry) return void this.#services.delete(key);
    this.#services.set(key, entry);
    // Pods that a lost Node cannot let go are all that an outage from before troupe's start may have left.
    const foundEmpty = traffic === 'empty' && entry.before === 'unknown';
    const culprit = foundEmpty ? actors.find((it) => this.causes.isStranded(it)) : this.culpritOf(key);
    if (foundEmpty && culprit) entry.started = true;
    if (!entry.outage && (serves(traffic) || !culprit || !entry.started)) return;

    const covered = actors.some(isCovering);
    if (culprit && !entry.outage) this.#begin(entry, culprit, covered);
    else if (culprit && entry.outage && entry.unexplained) this.#explain(entry, entry.outage, this.causes.of(culprit));
    const { outage } = entry;
    if (outage && outage.covered !== covered)
      this.#tell(entry, covered ? 'covered' : 'uncovered', { ...outage, covered });
    if (!outage || entry.unexplained) this.#undecided.add(key);
  }

  #enter(traffic: Traffic, last: Entry | undefined, newcomers: readonly Actor[]): Entry {
    const wasListed = ({ type, subject }: Actor): boolean =>
      subject !== undefined && isAtLeast(this.#listedAt.get(type.subject) ?? '', subject.metadata.resourceVersion);
    const now = this.#runtime.clock.now();
    const fellAt = serves(traffic) ? undefined : serves(last?.traffic) ? now : last?.fellAt;
    const before = fellAt === undefined && newcomers.some(wasListed) ? 'unknown' : last?.traffic;
    const started = serves(traffic) || last?.started === true || (before === 'unknown' && traffic === 'down');
    return { ...last, traffic, before, since: now, started, fellAt };
  }

  /** A StatefulSet makes a Pod again only once the old one is gone, which on a lost Node may be never. */
  #mayRefill(entry: Entry, actors: readonly Actor[]): boolean {
    const now = this.#runtime.clock.now();
    const drains = (actor: Actor): boolean => selectedPods(actor).some((pod) => pod.terminating && !pod.finished);
    if (now - entry.since < START_MS && actors.some(drains)) entry.drainingAt = now;
    const soon = now - Math.max(entry.since, entry.drainingAt ?? 0) < REFILL_MS;
    return soon || (entry.outage !== undefined && actors.some((it) => this.causes.isStranded(it)));
  }

  #begin(entry: Entry, culprit: Actor, covered: boolean): void {
    const { clock, caches } = this.#runtime;
    const { type, namespace, name: service } = culprit;
    const blind = caches.sources.some(
      (source) =>
        source.informer.status.phase !== 'watching' &&
        (source.namespace === '' || source.namespace === namespace) &&
        type.kinds.includes(source.kind),
    );
    if (blind) return;
    const { cause, shows, unreadySince = Infinity } = this.causes.of(culprit);
    const found = entry.before === 'unknown';
    const fell = entry.fellAt !== undefined;
    const since = entry.fellAt ?? (found ? Math.min(entry.since, unreadySince) : entry.since);
    const downMs = Math.max(0, clock.now() - since);
    // Backends other than Pods do not tell their past, but slices from before troupe's start do.
    if (found && shows === 'other') entry.started = slicesOf(culprit).some(({ endpoints }) => endpoints.length > 0);
    const hadServed = found && (shows === 'other' || this.causes.isStranded(culprit));
    const failed = shows === 'fault' || hadServed || downMs >= START_MS;
    if (!entry.started || !(fell || failed)) return;
    [entry.beganAt, entry.unexplained] = [clock.monotonic() - downMs, shows === 'wait'];
    const replaced = fell && entry.before === 'empty' && shows === 'wait';
    const message = replaced ? `its last ready Pod was removed; ${cause.message}` : cause.message;
    this.#tell(entry, 'began', { namespace, service, since, cause: { ...cause, message }, covered });
  }

  #explain(entry: Entry, outage: Outage, { cause, shows }: Diagnosis): void {
    // The scheduler speaks a moment after a Pod is made.
    const unplaced = cause.reason === 'Unschedulable' && outage.cause.reason !== cause.reason;
    if (shows !== 'fault' && !unplaced) return;
    entry.unexplained = unplaced;
    this.#tell(entry, 'explained', { ...outage, cause });
  }

  #end(entry: Entry, outage: Outage, how: NonNullable<Outage['end']>['how']): void {
    const downSeconds = Math.round(this.#runtime.clock.monotonic() - (entry.beganAt ?? 0)) / 1000;
    const ended = { ...outage, end: { how, downSeconds } };
    if (this.#ended.push(ended) > KEPT_OUTAGES) this.#ended.shift();
    this.#tell(entry, 'ended', ended);
  }

  #tell(entry: Entry, change: OutageChange, outage: Outage): void {
    const { bus } = this.#runtime;
    entry.outage = outage.end ? undefined : outage;
    for (const measure of measuresOf(change, outage)) bus.emit('measure', measure);
    bus.emit('outage', { change, outage });
  }

  /** No outage ends by our going. */
  #stop(): void {
    this.#stopped = true;
    this.#disarm();
  }

  #disarm(): void {
    this.#runtime.clock.clearTimeout(this.#timer);
    this.#timer = undefined;
  }
}
