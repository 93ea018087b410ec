import type { Clock } from '../../base/clock.ts';
import { type Body, Exchange } from '../../kube/exchange.ts';

/** The server's end of one request. What it writes reaches the client in a later turn of the clock. */
export class ReplyStream implements Body {
  /** The client's end. Failing it loses what has not been delivered. */
  readonly exchange: Exchange;
  readonly #clock: Clock;
  readonly #cleanUps: (() => void)[] = [];
  #onData: ((chunk: Buffer) => void) | undefined;
  #unsent = '';
  #ended = false;
  #scheduled = false;

  constructor(clock: Clock, signal: AbortSignal | undefined) {
    this.#clock = clock;
    this.exchange = new Exchange(signal, () => this.#cleanUp());
  }

  /** For when the body has been delivered in full, or the exchange has failed. */
  whenOver(cleanUp: () => void): void {
    this.#cleanUps.push(cleanUp);
  }

  /** Sends the headers. */
  begin(status: number): void {
    this.exchange.answer(status, { 'content-type': 'application/json' }, this);
  }

  /** Adds a line of JSON to the body. */
  write(value: unknown): void {
    if (this.#ended) return;
    this.#unsent += `${JSON.stringify(value)}\n`;
    this.#schedule();
  }

  end(): void {
    this.#ended = true;
    this.#schedule();
  }

  on(_event: 'data', listener: (chunk: Buffer) => void): void {
    if (this.#onData) throw new Error('the body has already been read');
    this.#onData = listener;
    this.#schedule();
  }

  #schedule(): void {
    if (!this.#onData || this.#scheduled) return;
    this.#scheduled = true;
    this.#clock.defer(() => {
      const [chunk, last] = [this.#unsent, this.#ended];
      [this.#unsent, this.#scheduled] = ['', false];
      if (chunk) this.#onData?.(Buffer.from(chunk));
      if (!last) return;
      this.exchange.finish();
      this.#cleanUp();
    });
  }

  #cleanUp(): void {
    for (const cleanUp of this.#cleanUps.splice(0)) cleanUp();
  }
}
