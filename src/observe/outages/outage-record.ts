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
  readonly outage?: Outage;
}

type Entry = { -readonly [K in keyof ServiceRecord]: ServiceRecord[K] } & {
  /** The outage's start in monotonic time. */
  beganAt?: number;
  /** A later look may find a fault that the outage's cause does not show. */
  unexplained?: boolean;
};

export const KEPT_OUTAGES = 200;
/** A Deployment's default progress deadline. */
export const START_MS = 600_000;
/** How long an outage outlasts its Service's last endpoint, in case another takes its place. */
export const REFILL_MS = 5000;
/** A change of a Pod's containers wakes no actor, so Services that wait for one are looked at again, and many less often. */
const RECHECK = { leastMs: 1000, msEach: 5 } as const;

/**
 * Follows the `traffic` regions, and puts each outage on the bus. One begins when a Service that served goes `down`. A
 * Service that goes there from `empty`, or is found there, is starting: that is an outage only if it has served before,
 * and then shows a fault or outlasts `START_MS`. None begins while a watch that the Service depends on is broken.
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
    if (entry?.outage && traffic !== 'down') {
      const how =
        traffic && traffic !== 'empty' ? 'recovered' : actors.some(({ subject }) => subject) ? 'emptied' : 'deleted';
      if (traffic === 'empty' && this.#mayRefill(entry, actors)) this.#undecided.add(key);
      else this.#end(entry, entry.outage, how);
    }
    if (entry && traffic && traffic !== 'serving') this.#notServing.set(key, entry);
    else this.#notServing.delete(key);
    if (!traffic || !entry) return void this.#services.delete(key);
    this.#services.set(key, entry);
    const culprit = traffic === 'down' && this.culpritOf(key);
    if (!culprit || !entry.started) return;

    const covered = actors.some(isCovering);
    if (!entry.outage) this.#begin(entry, culprit, covered);
    else if (entry.unexplained) this.#explain(entry, entry.outage, this.causes.of(culprit));
    const { outage } = entry;
    if (outage && outage.covered !== covered)
      this.#tell(entry, covered ? 'covered' : 'uncovered', { ...outage, covered });
    if (!outage || entry.unexplained) this.#undecided.add(key);
  }

  #enter(traffic: Traffic, last: Entry | undefined, newcomers: readonly Actor[]): Entry {
    const wasListed = ({ type, subject }: Actor): boolean =>
      subject !== undefined && isAtLeast(this.#listedAt.get(type.subject) ?? '', subject.metadata.resourceVersion);
    const before = newcomers.some(wasListed) ? 'unknown' : last?.traffic;
    const serves = traffic === 'serving' || traffic === 'degraded';
    const started = serves || last?.started === true || (before === 'unknown' && traffic === 'down');
    return { ...last, traffic, before, since: this.#runtime.clock.now(), started };
  }

  /** Deleting a failed Pod ends no outage, and neither does the eviction of Pods that a lost Node cannot let go. */
  #mayRefill({ since }: Entry, actors: readonly Actor[]): boolean {
    const stranded = (actor: Actor): boolean =>
      selectedPods(actor).length > 0 && this.causes.of(actor).cause.reason === 'NodeNotReady';
    return this.#runtime.clock.now() - since < REFILL_MS || actors.some(stranded);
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
    const since = found ? Math.min(entry.since, unreadySince) : entry.since;
    const fell = entry.before === 'serving' || entry.before === 'degraded';
    const downMs = Math.max(0, clock.now() - since);
    // Backends other than Pods do not tell their past, but slices from before troupe's start do.
    if (found && shows === 'other') entry.started = slicesOf(culprit).some(({ endpoints }) => endpoints.length > 0);
    const failed = shows === 'fault' || (found && shows === 'other') || downMs >= START_MS;
    if (!entry.started || !(fell || failed)) return;
    [entry.beganAt, entry.unexplained] = [clock.monotonic() - downMs, shows === 'wait'];
    this.#tell(entry, 'began', { namespace, service, since, cause, covered });
  }

  #explain(entry: Entry, outage: Outage, { cause, shows }: Diagnosis): void {
    if (shows !== 'fault') return;
    entry.unexplained = false;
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
