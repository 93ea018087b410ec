import { ApiError } from '../../kube/api-error.ts';
import { endpointSliceKind } from '../../kube/kinds/endpoint-slice.ts';
import type { ObservedRuntime } from '../../observe/observed-runtime.ts';

/** How long all watches may be quiet before the server is asked, and how long it then has to answer. */
export const PULSE = { quietMs: 2000, patienceMs: 3000 } as const;

/**
 * Tells a quiet cluster from a connection that has gone silent, which the transport is slow to give up. It asks discovery,
 * and only when it is taken, so it costs nothing while nobody looks.
 */
export class Pulse {
  readonly #runtime: ObservedRuntime;
  readonly #onAnswer: () => void;
  #answeredAt = -Infinity;
  /** When the first question since the server's last word was put. */
  #askedAt: number | undefined;
  #question: AbortController | undefined;

  constructor(runtime: ObservedRuntime, onAnswer: () => void) {
    this.#runtime = runtime;
    this.#onAnswer = onAnswer;
  }

  /** For how many milliseconds an answer has been awaited, if that is too long. */
  take(): number | undefined {
    const { clock, caches } = this.#runtime;
    const now = clock.monotonic();
    const heardAt = caches.sources.reduce(
      (last, { informer }) => Math.max(last, informer.reflector.lastHeardAt),
      this.#answeredAt,
    );
    if (heardAt > (this.#askedAt ?? Infinity)) this.#hear();
    if (!this.#question && now - heardAt >= PULSE.quietMs) void this.#ask(now);
    const waitedMs = now - (this.#askedAt ?? now);
    return waitedMs >= PULSE.patienceMs ? waitedMs : undefined;
  }

  async #ask(now: number): Promise<void> {
    const question = (this.#question = new AbortController());
    this.#askedAt ??= now;
    const answered = await this.#runtime.reader.serves(endpointSliceKind, question.signal).then(
      () => true,
      (error: unknown) => error instanceof ApiError,
    );
    if (this.#question !== question) return;
    this.#question = undefined;
    if (answered) this.#hear();
  }

  #hear(): void {
    this.#question?.abort();
    [this.#question, this.#askedAt, this.#answeredAt] = [undefined, undefined, this.#runtime.clock.monotonic()];
    this.#onAnswer();
  }
}
