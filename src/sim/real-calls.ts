import { within } from '../base/within.ts';

/** Or a type that makes one call after another would hold time still for ever. */
const TIME_OUTS_A_RUN = 10;

/** The promises of types' code that have yet to end, and which may be waiting for the world outside virtual time. */
export class RealCalls {
  readonly #pending = new Set<Promise<unknown>>();
  readonly #timeoutMs: number;

  constructor(timeoutMs: number) {
    this.#timeoutMs = timeoutMs;
  }

  add(call: Promise<unknown>): void {
    const ended: Promise<unknown> = Promise.allSettled([call]).then(() => this.#pending.delete(ended));
    this.#pending.add(ended);
  }

  /**
   * For one run of the clock: waits in real time until a call ends, or gives undefined if none is under way. Calls
   * that outlast the time-out are taken to hang, or to wait for virtual time, and that run then waits for no more.
   */
  pauses(): () => Promise<unknown> | undefined {
    const until = performance.now() + TIME_OUTS_A_RUN * this.#timeoutMs;
    let givenUp = false;
    return () => {
      if (givenUp || performance.now() >= until) this.#pending.clear();
      if (this.#pending.size === 0) return undefined;
      return within(this.#timeoutMs, Promise.race(this.#pending), 'no call ended').catch(() => (givenUp = true));
    };
  }
}
