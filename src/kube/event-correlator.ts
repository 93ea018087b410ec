import type { ObjectReference } from './kinds/object-reference.ts';
import type { Clock } from '../base/clock.ts';
import { BoundedCache } from './bounded-cache.ts';
import { TokenBucket } from '../base/token-bucket.ts';

/** Something that happened to an object. */
export interface Occurrence {
  /** The Event's `source.component`. */
  readonly component: string;
  readonly about: ObjectReference;
  readonly type: 'Normal' | 'Warning';
  readonly reason: string;
  readonly message: string;
}

/** The occurrences that share one Event object. */
export interface EventSeries {
  readonly name: string;
  /** Drops what is remembered of it, for when its object is gone. */
  readonly forget: () => void;
  /** Limits the writes for all series of this object, component and type. */
  readonly allowance: TokenBucket;
  readonly firstAt: number;
  lastAt: number;
  latest: Occurrence;
  count: number;
  /** The Event is believed to exist on the server. */
  stored: boolean;
}

const PER_OBJECT = { burst: 25, refillMs: 300_000 };
/** From this many different messages with one reason, and no long pause, they share an Event. */
const COMBINE_FROM = 10;
const COMBINE_WINDOW_MS = 600_000;
const COMBINED_PREFIX = '(combined from similar events): ';
const MAX_MESSAGE_BYTES = 1024;
const MAX_NAME_LENGTH = 253;

/** Decides which Event an occurrence counts towards. Its memory is bounded: a forgotten series starts anew. */
export class EventCorrelator {
  readonly #clock: Clock;
  readonly #series = new BoundedCache<EventSeries>(2 ** 21);
  readonly #variety = new BoundedCache<{ messages: number; lastAt: number }>(2 ** 20);
  readonly #allowances = new BoundedCache<TokenBucket>(2 ** 20);
  #lastStamp = 0n;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  count(occurrence: Occurrence): EventSeries {
    const { component, about, type, reason } = occurrence;
    const { apiVersion, kind, namespace, name, uid } = about;
    const object = JSON.stringify([component, type, apiVersion, kind, namespace, name, uid]);
    const similar = object + JSON.stringify([reason, about.fieldPath]);
    let message = cut(occurrence.message);
    let key = `${similar}=${message}`;
    if (!this.#series.get(key) && this.#isOneTooMany(similar)) {
      message = cut(COMBINED_PREFIX + message);
      key = similar;
    }
    const now = this.#clock.now();
    const series =
      this.#series.get(key) ??
      this.#series.add(key, {
        name: this.#nameFor(about, now),
        forget: () => {
          this.#series.delete(key);
          this.#variety.delete(similar);
          this.#allowances.delete(object);
        },
        allowance: this.#allowances.get(object) ?? this.#allowances.add(object, new TokenBucket(PER_OBJECT)),
        firstAt: now,
        lastAt: now,
        latest: occurrence,
        count: 0,
        stored: false,
      });
    series.count++;
    series.lastAt = now;
    series.latest = { component, about, type, reason, message };
    return series;
  }

  /** Counts a message that has no series of its own. */
  #isOneTooMany(similar: string): boolean {
    const now = this.#clock.monotonic();
    const variety = this.#variety.get(similar) ?? this.#variety.add(similar, { messages: 0, lastAt: now });
    if (now - variety.lastAt > COMBINE_WINDOW_MS) variety.messages = 0;
    variety.lastAt = now;
    return ++variety.messages >= COMBINE_FROM;
  }

  /** By convention, the object's name and the time in hexadecimal nanoseconds. */
  #nameFor({ name = '' }: ObjectReference, now: number): string {
    const stamp = BigInt(Math.floor(now)) * 1_000_000n;
    this.#lastStamp = stamp > this.#lastStamp ? stamp : this.#lastStamp + 1n;
    const suffix = `.${this.#lastStamp.toString(16)}`;
    return (name.slice(0, MAX_NAME_LENGTH - suffix.length).replace(/[.-]+$/, '') || 'event') + suffix;
  }
}

/** Cuts between characters, and copies, so that a long original is not retained. */
function cut(message: string): string {
  if (Buffer.byteLength(message) <= MAX_MESSAGE_BYTES) return message;
  const bytes = Buffer.alloc(MAX_MESSAGE_BYTES - 3);
  return `${bytes.toString('utf8', 0, bytes.write(message))}...`;
}
