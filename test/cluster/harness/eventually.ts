import { setTimeout as sleep } from 'node:timers/promises';

export interface WaitOptions {
  /** Milliseconds; only there to catch a hang. Default: KUBE_TROUPE_WAIT_MS, else 60,000. */
  timeout?: number;
  /** Longest pause between attempts, in milliseconds. Default 250. */
  interval?: number;
  /** Ends the wait early, with the signal's reason. */
  signal?: AbortSignal;
}

/** Repeats `attempt` until it neither throws nor returns `false`. At the time-out, throws the last failure. */
export async function eventually<T>(attempt: () => T | Promise<T>, options: WaitOptions = {}): Promise<T> {
  const { timeout = Number(process.env.KUBE_TROUPE_WAIT_MS ?? 60_000), interval = 250, signal } = options;
  const deadline = Date.now() + timeout;
  for (let pause = 10; ; pause = Math.min(pause * 2, interval)) {
    try {
      const result = await attempt();
      if (result === false) throw new Error(`Still false after ${timeout} ms: ${attempt.toString()}`);
      return result;
    } catch (error) {
      signal?.throwIfAborted();
      if (Date.now() > deadline) throw error;
    }
    await sleep(pause);
  }
}
