import type { Clock } from '../base/clock.ts';
import { type ApiCall, failureOf, pathOf } from './api-call.ts';
import type { Kind, View } from './kind.ts';
import { readRefusal, refusal } from './refusal.ts';
import { bothSelectors, selectorParameters } from './selects.ts';
import type { Transport } from './transport.ts';
import { acceptFor, codecOf } from './wire/media-types.ts';
import type { ChunkJoiner } from './wire/chunk-joiner.ts';
import type { WatchEvent, WatchFailure } from './wire/codec.ts';
import { DecodeError } from './wire/decode-error.ts';

export interface WatchOptions<V> {
  /** Empty for all. */
  readonly namespace: string;
  readonly fieldSelector?: string;
  /** The first event is the first change after this version. */
  readonly resourceVersion: string;
  /** When the server should end the watch. */
  readonly timeoutSeconds: number;
  readonly signal: AbortSignal;
  /** The server has accepted the watch. */
  onOpen(): void;
  onEvent(event: WatchEvent<V>): void;
}

const CHECK_EVERY_MS = 5000;
const HEADERS_MS = 30_000;
/** Bookmarks come about once a minute. A server may also send none, so silence ends a watch without an error. */
const SILENCE_MS = 90_000;
/** A frame whose length is corrupt would swallow the frames after it. */
const FRAME_MS = 15_000;
const OVERTIME_MS = 10_000;

/** One watch request, with the watchdog that ends it when the server does not. */
export class WatchStream<V extends View> {
  readonly #kind: Kind<V>;
  readonly #options: WatchOptions<V>;
  readonly #clock: Clock;
  readonly #call: ApiCall;
  readonly #exchange = new AbortController();
  readonly #startedAt: number;
  /** When the headers came, a frame ended, or a frame began after a pause. */
  #progressAt: number;
  #frames: ChunkJoiner | undefined;
  #timer: unknown;

  constructor(kind: Kind<V>, options: WatchOptions<V>, clock: Clock) {
    this.#kind = kind;
    this.#options = options;
    this.#clock = clock;
    this.#call = { verb: 'watch', resource: kind, namespace: options.namespace };
    this.#startedAt = this.#progressAt = clock.monotonic();
  }

  async run(transport: Transport): Promise<void> {
    const { signal } = this.#options;
    if (signal.aborted) return;
    const cancel = (): void => {
      this.#clock.clearTimeout(this.#timer);
      this.#exchange.abort();
    };
    signal.addEventListener('abort', cancel);
    this.#patrol();
    try {
      await this.#read(transport);
    } catch (error) {
      if (signal.aborted) return;
      if (error instanceof DecodeError) throw new DecodeError(failureOf(this.#call, error.message), { cause: error });
      throw error;
    } finally {
      this.#clock.clearTimeout(this.#timer);
      signal.removeEventListener('abort', cancel);
    }
  }

  async #read(transport: Transport): Promise<void> {
    const { signal } = this.#exchange;
    const { resourceVersion, timeoutSeconds, fieldSelector } = this.#options;
    const query = `watch=true&allowWatchBookmarks=true&resourceVersion=${encodeURIComponent(resourceVersion)}`;
    const selector = selectorParameters(bothSelectors(this.#kind, { fieldSelector }));
    const path = `${pathOf(this.#call)}?${query}&timeoutSeconds=${timeoutSeconds}${selector}`;
    const response = await transport
      .send({ method: 'GET', path, accept: acceptFor(this.#kind), signal })
      .catch((error) => {
        throw signal.aborted ? new Error(failureOf(this.#call, `no answer came in ${HEADERS_MS / 1000} s`)) : error;
      });
    if (response.status !== 200) throw await readRefusal(this.#call, response, this.#clock.now());

    let delivering = false;
    const frames = codecOf(response).events(this.#kind, (event) => this.#deliver(event));
    this.#frames = frames;
    this.#progressAt = this.#clock.monotonic();
    if (!signal.aborted) this.#options.onOpen();
    try {
      await response.read((chunk) => {
        if (!frames.midFrame) this.#progressAt = this.#clock.monotonic();
        delivering = true;
        frames.push(chunk);
        delivering = false;
      });
    } catch (error) {
      if (delivering || !(signal.aborted || frames.midFrame)) throw error;
    }
    if (frames.midFrame) throw new DecodeError('the stream broke off in the middle of a frame');
  }

  #deliver(event: WatchEvent<V> | WatchFailure): void {
    if (this.#exchange.signal.aborted) return;
    if (event.type === 'ERROR') throw refusal(this.#call, event.status);
    if (event.resourceVersion === '' || (event.type !== 'BOOKMARK' && event.view.metadata.name === '')) {
      throw new DecodeError('a watch event lacks its name or resourceVersion');
    }
    this.#progressAt = this.#clock.monotonic();
    this.#options.onEvent(event);
  }

  #patrol(): void {
    const now = this.#clock.monotonic();
    const patience = this.#frames ? (this.#frames.midFrame ? FRAME_MS : SILENCE_MS) : HEADERS_MS;
    const overdue = now - this.#startedAt >= this.#options.timeoutSeconds * 1000 + OVERTIME_MS;
    if (overdue || now - this.#progressAt >= patience) this.#exchange.abort();
    else this.#timer = this.#clock.setTimeout(() => this.#patrol(), CHECK_EVERY_MS);
  }
}
