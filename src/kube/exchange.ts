import type { TransportResponse } from './transport.ts';

/** A stream of bytes that holds them back until it has a listener. */
export interface Body {
  on(event: 'data', listener: (chunk: Buffer) => void): unknown;
}

/** One request's progress, whatever carries it. The first of `finish` and `fail` settles it. */
export class Exchange implements TransportResponse {
  status = 0;
  headers: TransportResponse['headers'] = {};
  /** Resolves with the headers, or with nothing if the server turned the request away unprocessed. */
  readonly answered: Promise<TransportResponse | undefined>;
  readonly #cancel: () => void;
  readonly #signal: AbortSignal | undefined;
  readonly #onAbort = (): void => this.fail(this.#signal?.reason);
  /** Of `answered` until the headers are in, then of `read`. */
  #resolve: ((response?: TransportResponse) => void) | undefined;
  #reject: ((error: unknown) => void) | undefined;
  #body: Body | undefined;
  #state: 'open' | 'finished' | 'failed' = 'open';
  #error: unknown;
  #received = 0;

  constructor(signal: AbortSignal | undefined, cancel: () => void) {
    this.#cancel = cancel;
    this.answered = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
    this.#signal = signal;
    signal?.addEventListener('abort', this.#onAbort);
  }

  get isOpen(): boolean {
    return this.#state === 'open';
  }

  /** Whether fewer bytes were read than the headers promised. */
  get isShort(): boolean {
    return this.#received < Number(this.headers['content-length']);
  }

  answer(status: number, headers: TransportResponse['headers'], body: Body): void {
    this.status = status;
    this.headers = headers;
    this.#body = body;
    this.#resolve?.(this);
  }

  read(onChunk: (chunk: Buffer) => void): Promise<void> {
    if (this.#state === 'finished') return Promise.resolve();
    if (this.#state === 'failed') return Promise.reject(this.#error);
    return new Promise((resolve, reject) => {
      this.#resolve = resolve as () => void;
      this.#reject = reject;
      this.#body?.on('data', (chunk: Buffer) => {
        if (this.#state !== 'open') return;
        this.#received += chunk.length;
        try {
          onChunk(chunk);
        } catch (error) {
          this.fail(error);
        }
      });
    });
  }

  /** The body has ended; or, before any answer, the request was turned away. */
  finish(): void {
    if (this.#state !== 'open') return;
    this.#state = 'finished';
    this.#signal?.removeEventListener('abort', this.#onAbort);
    this.#resolve?.();
  }

  fail(error: unknown): void {
    if (this.#state !== 'open') return;
    this.#state = 'failed';
    this.#error = error;
    this.#signal?.removeEventListener('abort', this.#onAbort);
    this.#reject?.(error);
    this.#cancel();
  }
}
