import { ApiError } from '../../kube/api-error.ts';
import { BoundedCache } from '../../kube/bounded-cache.ts';
import type { Clock } from '../../base/clock.ts';

/** Longer than any retry's wait, so a fault that lasts stays known. */
const FORGOTTEN_MS = 5 * 60_000;
const CAUSES_PER_HOLDER = 8;
const LONGEST_CAUSE = 1000;

/** An error's message without the call that met it, so that all who meet one fault agree on it. */
export function causeOf(error: Error): string {
  if (!(error instanceof ApiError)) return structuredClone(error.message.slice(0, LONGEST_CAUSE));
  return error.message.replace(/^cannot .*?: /, '').replace(/; grant it with a Role in namespace .*/, '');
}

/** Tells a new fault from one that has been logged. Its memory is bounded. */
export class FaultMemory {
  readonly #clock: Clock;
  readonly #lastMet = new BoundedCache<{ at: number }>(2 ** 22);
  /** The causes that each watch has met since it last worked. */
  readonly #held = new Map<string, readonly string[]>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Notes a fault whose end nobody reports. True unless it is held, or was met in the last five minutes. */
  meet(cause: string): boolean {
    const last = this.#lastMet.get(cause) ?? this.#lastMet.add(cause, { at: -Infinity });
    const sinceMs = this.#clock.monotonic() - last.at;
    last.at = this.#clock.monotonic();
    return sinceMs > FORGOTTEN_MS && !this.#isHeld(cause);
  }

  /** Notes a fault that lasts until `release`. True if nobody held it. */
  hold(holder: string, cause: string): boolean {
    const isNew = !this.#isHeld(cause);
    const earlier = (this.#held.get(holder) ?? []).filter((other) => other !== cause);
    this.#held.set(holder, [cause, ...earlier].slice(0, CAUSES_PER_HOLDER));
    return isNew;
  }

  /** True if that ended a fault: the holder was the last to have it. */
  release(holder: string): boolean {
    const causes = this.#held.get(holder) ?? [];
    this.#held.delete(holder);
    return causes.length > 0 && !causes.some((cause) => this.#isHeld(cause));
  }

  #isHeld(cause: string): boolean {
    for (const causes of this.#held.values()) if (causes.includes(cause)) return true;
    return false;
  }
}
