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
const MAX_QUEUED = 1000;
const ATTEMPTS = 3;
const RETRY_MS = 2000;

/**
 * Writes core/v1 Events in the background, one at a time and at best effort. A repeat raises the count of its Event.
 * What an object's rate limit holds back is counted, and shows in the next write that it allows.
 */
export class EventRecorder {
  readonly #options: EventRecorderOptions;
  readonly #correlator: EventCorrelator;
  readonly #allowance = new TokenBucket(OVERALL);
  readonly #queue = new Set<EventSeries>();
  readonly #stopped = new AbortController();
  #draining = false;
  #overflowed = false;

  constructor(options: EventRecorderOptions) {
    this.#options = options;
    this.#correlator = new EventCorrelator(options.clock);
  }

  /** Never throws and never waits. */
  record(event: Occurrence): Pick<EventSeries, 'forget'> {
    const series = this.#correlator.count(event);
    if (this.#stopped.signal.aborted || this.#queue.has(series)) return series;
    if (this.#queue.size >= MAX_QUEUED) {
      if (!this.#overflowed) this.#options.onError(new Error(`dropping Events: ${MAX_QUEUED} wait to be written`));
      this.#overflowed = true;
    } else if (series.allowance.take(this.#options.clock.monotonic()) === 0) {
      this.#queue.add(series);
      if (!this.#draining) void this.#drain();
    }
    return series;
  }

  /** Drops what is queued. A request under way is left to finish. */
  stop(): void {
    this.#stopped.abort();
    this.#queue.clear();
  }

  async #drain(): Promise<void> {
    const { clock } = this.#options;
    this.#draining = true;
    // The caller goes on first, and its repeats join the first write.
    await Promise.resolve();
    for (const series of this.#queue) {
      while (!this.#stopped.signal.aborted) {
        const waitMs = this.#allowance.take(clock.monotonic());
        if (waitMs === 0) break;
        await sleep(clock, waitMs, this.#stopped.signal);
      }
      this.#queue.delete(series);
      await this.#deliver(series);
    }
    this.#draining = false;
    this.#overflowed = false;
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
        const passing = !refused || refused.status === 429 || refused.status >= 500;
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
