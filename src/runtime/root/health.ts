import { ApiError } from '../../kube/api-error.ts';
import type { Kind } from '../../kube/kind.ts';
import { resourceName, watchKey } from '../../kube/resource-name.ts';
import { isAtLeast } from '../../kube/resource-version.ts';
import type { Clock } from '../../base/clock.ts';
import type { Bus, BusEvents } from '../bus.ts';
import type { Caches, WatchStatus } from './caches.ts';
import type { Pool } from './pool.ts';

/** Twice the longest wait after which a watch or a request is given up and made again. */
export const STUCK_MS = 180_000;

export interface HealthParts {
  readonly clock: Clock;
  readonly bus: Bus;
  readonly caches: Caches;
  readonly pools: ReadonlyMap<string, Pool>;
}

/**
 * Finds what a restart might cure: a watch or the writer that gets nowhere while another watch shows that the server can
 * be reached. An outage is no such thing, and neither is a refusal, so neither restarts every replica at once.
 */
export class Health {
  readonly #parts: HealthParts;
  readonly #open = new Set<string>();
  /** Since when some watch has always been open. */
  #reachableSince = 0;
  /** The run of writes that got no answer, if no answer has come since. */
  #unanswered: { readonly since: number; last: number } | undefined;
  /** When each type last finished a write, made or not. */
  readonly #lastWrite = new Map<string, number>();
  /** For each kind, one write of ours that its watch must come to show. */
  readonly #probes = new Map<Kind, { readonly namespace: string; readonly version: string; readonly at: number }>();

  constructor(parts: HealthParts) {
    this.#parts = parts;
    parts.bus.on('watch', this.#onWatch).on('write', this.#onWrite);
  }

  /** One line for each thing that is stuck. */
  get faults(): string[] {
    const now = this.#parts.clock.monotonic();
    if (this.#open.size === 0 || now - this.#reachableSince < STUCK_MS) return [];
    const faults = this.#parts.caches.watches.flatMap((watch) => this.#faultOf(watch, now) ?? []);
    const { since = now, last = now } = this.#unanswered ?? {};
    if (last - since >= STUCK_MS && now - last < STUCK_MS) faults.push('writes get no answer');
    for (const { type, queue } of this.#parts.pools.values()) {
      const idleMs = now - (this.#lastWrite.get(type.name) ?? -Infinity);
      const stuck = queue.stats.runningMs.some((ms) => Math.min(ms, idleMs) >= STUCK_MS + type.timeoutMs);
      if (stuck) faults.push(`an actor of the type ${type.name} does not finish its sync`);
    }
    return faults;
  }

  #faultOf({ kind, namespace, ageMs, error }: WatchStatus, now: number): string | undefined {
    if (error instanceof ApiError) return undefined;
    const watch = `the watch of ${resourceName(kind)}${namespace && ` in ${namespace}`}`;
    if (ageMs >= STUCK_MS) return `${watch} gets no answer`;
    const probe = this.#probes.get(kind);
    const late = probe && ['', probe.namespace].includes(namespace) && now - probe.at >= STUCK_MS;
    return late && !this.#shown(kind) ? `${watch} does not show what was written` : undefined;
  }

  #shown(kind: Kind): boolean {
    const probe = this.#probes.get(kind);
    return !probe || isAtLeast(this.#parts.caches.storeOf(kind).versionOf(probe.namespace), probe.version);
  }

  readonly #onWatch: BusEvents['watch'] = ({ kind, namespace, status: { phase, error } }) => {
    const key = watchKey({ kind, namespace });
    const now = this.#parts.clock.monotonic();
    if (this.#open.size === 0) this.#reachableSince = now;
    if (phase === 'watching') this.#open.add(key);
    else this.#open.delete(key);
    // A watch that was refused for a while has yet to be given its chance, and a list shows all that there is.
    if (error instanceof ApiError || phase === 'listing') this.#probes.delete(kind);
  };

  readonly #onWrite: BusEvents['write'] = ({ actor, kind, write, version, error }) => {
    const at = this.#parts.clock.monotonic();
    this.#lastWrite.set(actor.type, at);
    if (!error || error instanceof ApiError) this.#unanswered = undefined;
    else if (this.#unanswered && at - this.#unanswered.last < STUCK_MS) this.#unanswered.last = at;
    else this.#unanswered = { since: at, last: at };
    if (!version || !this.#shown(kind)) return;
    this.#probes.set(kind, { namespace: write.after?.metadata.namespace ?? '', version, at });
  };
}
