import type { TransportResponse } from '../../../src/kube/transport.ts';
import type { Clock } from '../../../src/base/clock.ts';

/** The client's end of one request. What is sent down it arrives in order, each piece when its delay is over. */
export class Reply {
  readonly response: Promise<TransportResponse>;
  /** Nothing more arrives, and no error either. */
  silent = false;
  over = false;
  readonly #network: Clock;
  readonly #client: Clock;
  readonly #onOver: () => void;
  readonly #queue: { dueAt: number; arrive: () => void }[] = [];
  #answer: (response: TransportResponse) => void;
  #fail: (error: unknown) => void;
  #onChunk: (chunk: Buffer) => void;
  #onEnd: () => void;

  constructor(network: Clock, client: Clock, onOver: () => void) {
    this.#network = network;
    this.#client = client;
    this.#onOver = onOver;
    this.response = new Promise((resolve, reject) => {
      this.#answer = resolve;
      this.#fail = reject;
    });
  }

  head(status: number, delayMs: number, headers = {}): void {
    this.#send(delayMs, () => {
      const body = new Promise<void>((resolve, reject) => {
        this.#onEnd = resolve;
        this.#fail = reject;
      });
      // A client that has given up never reads.
      body.catch(() => {});
      const read = (onChunk) => {
        this.#onChunk = onChunk;
        return body;
      };
      this.#answer({ status, headers: { 'content-type': 'application/json', ...headers }, read });
    });
  }

  /** `onTaken` follows once the client has taken the text without complaint. */
  chunk(text: string, delayMs: number, onTaken?: () => void): void {
    this.#send(delayMs, () => {
      try {
        this.#onChunk(Buffer.from(text));
      } catch (error) {
        return this.abort(error);
      }
      onTaken?.();
    });
  }

  end(onTaken?: () => void): void {
    this.#send(0, () => {
      this.#onEnd();
      onTaken?.();
      this.vanish();
    });
  }

  reset(delayMs: number): void {
    this.#send(delayMs, () => this.abort(new Error('read ECONNRESET')));
  }

  /** The client's own doing, so it takes effect at once. */
  abort(error: unknown): void {
    this.#fail(error);
    this.vanish();
  }

  /** Ends the exchange without a word to the client. */
  vanish(): void {
    if (this.over) return;
    this.over = true;
    this.#onOver();
  }

  #send(delayMs: number, arrive: () => void): void {
    if (this.over || this.silent) return;
    if (this.#queue.push({ dueAt: this.#network.monotonic() + delayMs, arrive }) === 1) this.#awaitNext();
  }

  #awaitNext(): void {
    const deliver = () => {
      if (this.over) return;
      this.#queue[0].arrive();
      this.#queue.shift();
      if (this.#queue.length > 0) this.#awaitNext();
    };
    const waitMs = this.#queue[0].dueAt - this.#network.monotonic();
    if (waitMs > 0) this.#network.setTimeout(() => this.#client.defer(deliver), waitMs);
    else this.#client.defer(deliver);
  }
}
