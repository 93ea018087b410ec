import { setMaxListeners } from 'node:events';
import { jsonKind } from './kinds/json-kind.ts';
import { type Clock, sleep } from '../base/clock.ts';
import type { ApiClient } from './api-client.ts';
import { ApiError } from './api-error.ts';
import { EventCorrelator, type EventSeries, type Occurrence } from './event-correlator.ts';
import { TokenBucket } from '../base/token-bucket.ts';
import { timestamp } from './wire/timestamp.ts';
import { asError } from '../base/as-error.ts';

export interface EventRecorderOptions {
  readonly client: ApiClient;
  readonly clock: Clock;
  /** Asked right before each request. If false, the Event is dropped. */
  mayWrite(): boolean;
  /** Told of each Event that was given up, and once of each overflow of the queue. It must not throw. */
  onError(error: Error): void;
}

const eventKind = jsonKind({ apiVersion: 'v1', kind: 'Event', plural: 'events', namespaced: true });

const OVERALL = { burst: 100, refillMs: 50 };
const MAX_QUEUED = 2000;
const ATTEMPTS = 3;
const RETRY_MS = 2000;
/** An Event is not worth holding up its namespace's others for longer. */
const LONGEST_WAIT_MS = 10_000;

/**
 * Writes core/v1 Events in the background and at best effort, one at a time in each namespace. A repeat raises the
 * count of its Event. What an object's rate limit holds back is counted, and shows in the next write that it allows.
 */
export class EventRecorder {
  readonly #options: EventRecorderOptions;
  readonly #correlator: EventCorrelator;
  readonly #allowance = new TokenBucket(OVERALL);
  /** By namespace, while it is being drained. None takes more room than it leaves. */
  readonly #queues = new Map<string, Set<EventSeries>>();
  readonly #stopped = new AbortController();
  #queued = 0;
  #overflowed = false;

  constructor(options: EventRecorderOptions) {
    this.#options = options;
    this.#correlator = new EventCorrelator(options.clock);
    setMaxListeners(0, this.#stopped.signal);
  }

  /** Never throws and never waits. */
  record(event: Occurrence): Pick<EventSeries, 'forget'> {
    const series = this.#correlator.count(event);
    const { namespace = '' } = event.about;
    const queue = this.#queues.get(namespace) ?? new Set();
    if (this.#stopped.signal.aborted || queue.has(series)) return series;
    if (queue.size >= MAX_QUEUED - this.#queued) {
      if (!this.#overflowed) this.#options.onError(new Error(`dropping Events: ${this.#queued} wait to be written`));
      this.#overflowed = true;
    } else if (series.allowance.take(this.#options.clock.monotonic()) === 0) {
      queue.add(series);
      this.#queued++;
      if (!this.#queues.has(namespace)) void this.#drain(namespace, queue);
    }
    return series;
  }

  /** Drops what is queued. A request under way is left to finish. */
  stop(): void {
    this.#stopped.abort();
    for (const queue of this.#queues.values()) queue.clear();
  }

  async #drain(namespace: string, queue: Set<EventSeries>): Promise<void> {
    const { clock } = this.#options;
    this.#queues.set(namespace, queue);
    // The caller goes on first, and its repeats join the first write.
    await Promise.resolve();
    for (const series of queue) {
      const waitMs = this.#allowance.reserve(clock.monotonic());
      if (waitMs > 0) await sleep(clock, waitMs, this.#stopped.signal);
      queue.delete(series);
      this.#queued--;
      await this.#deliver(series);
    }
    this.#queues.delete(namespace);
    this.#overflowed &&= this.#queued > 0;
  }

  async #deliver(series: EventSeries): Promise<void> {
    const { signal } = this.#stopped;
    for (let attempt = 1; ; attempt++) {
      try {
        if (!signal.aborted && this.#options.mayWrite()) await this.#write(series);
        return;
      } catch (error) {
        const refused = error instanceof ApiError ? error : undefined;
        if (signal.aborted || refused?.hasCause('NamespaceTerminating')) return;
        // The Event has expired, or a create whose reply was lost has landed.
        const misjudged = refused?.status === (series.stored ? 404 : 409);
        const passing =
          !refused ||
          ((refused.status === 429 || refused.status >= 500) && (refused.retryAfterMs ?? 0) <= LONGEST_WAIT_MS);
        if (misjudged) series.stored = !series.stored;
        if (attempt === ATTEMPTS || !(misjudged || passing)) {
          this.#options.onError(asError(error));
          return;
        }
        if (passing) await sleep(this.#options.clock, refused?.retryAfterMs ?? RETRY_MS * attempt, signal);
      }
    }
  }

  async #write(series: EventSeries): Promise<void> {
    const { client } = this.#options;
    const { component, about, type, reason, message } = series.latest;
    // The server files the Events of cluster-scoped objects here.
    const namespace = about.namespace || 'default';
    const progress = { message, count: series.count, lastTimestamp: timestamp(series.lastAt) };
    if (series.stored) {
      await client.patch(eventKind, namespace, series.name, progress);
      return;
    }
    const event = {
      apiVersion: 'v1',
      kind: 'Event',
      metadata: { namespace, name: series.name },
      involvedObject: about,
      source: { component },
      reportingComponent: component,
      type,
      reason,
      firstTimestamp: timestamp(series.firstAt),
      ...progress,
    };
    await client.create(eventKind, event);
    series.stored = true;
  }
}
