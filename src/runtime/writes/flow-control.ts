import { setMaxListeners } from 'node:events';
import { type Clock, LONGEST_TIMER_MS, sleep } from '../../base/clock.ts';
import { TokenBucket } from '../../base/token-bucket.ts';

export interface Rate {
  /** Requests a second; 0 or less means no limit. */
  readonly qps: number;
  readonly burst: number;
}

/** The limit doubles each time that this passes without a refusal. */
const DOUBLING_MS = 2000;
/** With no answer for this long, one more request goes, so that slow ones cannot fill a small limit. */
const STALL_MS = 100;
/** A refusal this long after the last one is news. */
const FORGOTTEN_MS = 60_000;

/** Keeps requests to a rate, and to as many at once as the server has lately taken. Callers are served in order. */
export class FlowControl {
  readonly #clock: Clock;
  readonly #tokens: TokenBucket;
  readonly #stopped = new AbortController();
  readonly #waiting: (() => void)[] = [];
  #inFlight = 0;
  #cut = { to: Infinity, at: -Infinity };
  #stall: unknown;

  constructor({ qps, burst }: Rate, clock: Clock) {
    this.#clock = clock;
    this.#tokens = new TokenBucket({ burst, refillMs: qps > 0 ? 1000 / qps : 0 });
    // One listener for each waiting actor is no leak.
    setMaxListeners(0, this.#stopped.signal);
  }

  /** Resolves when one request may be sent. `leave` must follow. */
  async enter(): Promise<void> {
    const [clock, { signal }] = [this.#clock, this.#stopped];
    for (let ms = this.#tokens.reserve(clock.monotonic()); ms > 0 && !signal.aborted; ms -= LONGEST_TIMER_MS) {
      await sleep(clock, Math.min(LONGEST_TIMER_MS, ms), signal);
    }
    if (this.#waiting.length === 0 && this.#inFlight < this.#limit) this.#inFlight++;
    else {
      await new Promise<void>((resolve) => {
        if (this.#waiting.push(resolve) === 1) this.#release();
      });
    }
  }

  /** The server has turned away a request that has yet to leave, for its load. Returns whether that is news. */
  slowDown(): boolean {
    const [at, last] = [this.#clock.monotonic(), this.#cut.at];
    this.#cut = { to: Math.max(1, Math.min(this.#limit, this.#inFlight - 1)), at };
    return at - last > FORGOTTEN_MS;
  }

  leave(): void {
    this.#inFlight--;
    if (this.#waiting.length > 0) this.#release();
  }

  /** Ends every wait. */
  stop(): void {
    this.#stopped.abort();
    this.#cut = { to: Infinity, at: -Infinity };
    this.#release();
  }

  get #limit(): number {
    const { to, at } = this.#cut;
    return to === Infinity ? to : to * 2 ** Math.floor((this.#clock.monotonic() - at) / DOUBLING_MS);
  }

  #release(least = 0): void {
    const next = this.#waiting.splice(0, Math.max(least, this.#limit - this.#inFlight));
    this.#inFlight += next.length;
    for (const go of next) go();
    this.#clock.clearTimeout(this.#stall);
    this.#stall = this.#waiting.length > 0 ? this.#clock.setTimeout(() => this.#release(1), STALL_MS) : undefined;
  }
}
