import type { TransportResponse } from '../../kube/transport.ts';
import type { Clock } from '../../base/clock.ts';

interface Reader {
  readonly onChunk: (chunk: Buffer) => void;
  readonly resolve: () => void;
  readonly reject: (error: unknown) => void;
}

/** The server's end of one request. What it writes reaches the client in a later turn of the clock. */
export class Exchange {
  readonly response: Promise<TransportResponse>;
  readonly #clock: Clock;
  readonly #cleanUps: (() => void)[] = [];
  #answer: ((response: TransportResponse) => void) | undefined;
  #refuse: ((error: unknown) => void) | undefined;
  #reader: Reader | undefined;
  #unsent = '';
  #ended = false;
  #failure: { readonly error: unknown } | undefined;
  #scheduled = false;
  #over = false;

  constructor(clock: Clock) {
    this.#clock = clock;
    this.response = new Promise((resolve, reject) => {
      this.#answer = resolve;
      this.#refuse = reject;
    });
  }

  /** The body has been delivered in full, or the exchange has failed. */
  get over(): boolean {
    return this.#over;
  }

  whenOver(cleanUp: () => void): void {
    this.#cleanUps.push(cleanUp);
  }

  /** Sends the headers. */
  begin(status: number): void {
    this.#answer?.({
      status,
      headers: { 'content-type': 'application/json' },
      read: (onChunk) =>
        new Promise((resolve, reject) => {
          if (this.#reader) throw new Error('the body has already been read');
          if (this.#failure) throw this.#failure.error;
          this.#reader = { onChunk, resolve, reject };
          this.#schedule();
        }),
    });
  }

  /** Adds a line of JSON to the body. */
  write(value: unknown): void {
    if (this.#ended || this.#over) return;
    this.#unsent += `${JSON.stringify(value)}\n`;
    this.#schedule();
  }

  end(): void {
    this.#ended = true;
    this.#schedule();
  }

  /** Cuts the exchange short. What has not been delivered is lost. */
  fail(error: unknown): void {
    if (this.#over) return;
    this.#failure = { error };
    this.#refuse?.(error);
    this.#reader?.reject(error);
    this.#finish();
  }

  #schedule(): void {
    const reader = this.#reader;
    if (!reader || this.#scheduled) return;
    this.#scheduled = true;
    this.#clock.defer(() => this.#deliver(reader));
  }

  #deliver(reader: Reader): void {
    this.#scheduled = false;
    if (this.#over) return;
    const chunk = this.#unsent;
    const last = this.#ended;
    this.#unsent = '';
    try {
      if (chunk) reader.onChunk(Buffer.from(chunk));
    } catch (error) {
      this.fail(error);
    }
    if (!last) return;
    reader.resolve();
    this.#finish();
  }

  #finish(): void {
    this.#over = true;
    this.#unsent = '';
    for (const cleanUp of this.#cleanUps.splice(0)) cleanUp();
  }
}
