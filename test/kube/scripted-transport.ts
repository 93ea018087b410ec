import { vi } from 'vitest';
import type { Transport, TransportRequest, TransportResponse } from '../../src/kube/transport.ts';

export const PROTOBUF = { 'content-type': 'application/vnd.kubernetes.protobuf' };

/** Lets promises run, and `ms` pass on vitest's fake clock. */
export const elapse = (ms = 0) => vi.advanceTimersByTimeAsync(ms);

/** A request that the test answers by hand. Each step returns once the client has dealt with it. */
export class ScriptedExchange {
  readonly url: URL;
  readonly answered: Promise<TransportResponse>;
  isOpen = true;
  #answer!: (response: TransportResponse) => void;
  #finish = () => {};
  #fail!: (error: unknown) => void;
  #onChunk = (_chunk: Buffer) => {};

  constructor(readonly request: TransportRequest) {
    this.url = new URL(request.path, 'http://scripted.invalid');
    this.answered = new Promise((resolve, reject) => {
      this.#answer = resolve;
      this.#fail = reject;
    });
    request.signal?.addEventListener('abort', () => this.#break(request.signal?.reason));
  }

  get query() {
    return Object.fromEntries(this.url.searchParams);
  }

  get body() {
    return JSON.parse(String(this.request.body));
  }

  async open(status = 200, headers = {}) {
    this.#answer({
      status,
      headers: { 'content-type': 'application/json', ...headers },
      read: (onChunk) =>
        new Promise((resolve, reject) => {
          this.#onChunk = onChunk;
          this.#finish = resolve;
          this.#fail = reject;
        }),
    });
    await elapse();
  }

  /** An object goes as a line of JSON. */
  async write(...chunks: unknown[]) {
    for (const chunk of chunks) {
      const bytes = typeof chunk === 'string' || Buffer.isBuffer(chunk) ? chunk : `${JSON.stringify(chunk)}\n`;
      try {
        if (this.isOpen) this.#onChunk(Buffer.from(bytes));
      } catch (error) {
        this.#break(error);
      }
    }
    await elapse();
  }

  async end() {
    this.isOpen = false;
    this.#finish();
    await elapse();
  }

  async reply(body: unknown, status = 200, headers = {}) {
    await this.open(status, headers);
    await this.write(body);
    await this.end();
  }

  refuse(code: number, status = {}, headers = {}) {
    return this.reply({ kind: 'Status', code, ...status }, code, headers);
  }

  async cut(error = new Error('connection reset')) {
    this.#break(error);
    await elapse();
  }

  #break(error: unknown) {
    this.isOpen = false;
    this.#fail(error);
  }
}

export class ScriptedTransport implements Transport {
  readonly exchanges: ScriptedExchange[] = [];

  get last() {
    return this.exchanges.at(-1)!;
  }

  send(request: TransportRequest) {
    this.exchanges.push(new ScriptedExchange(request));
    return this.last.answered;
  }

  /** Runs the clock to the next request, and gives the milliseconds that took. */
  async awaitRequest() {
    const { length } = this.exchanges;
    const from = Date.now();
    while (this.exchanges.length === length) {
      if (vi.getTimerCount() === 0) throw new Error('No request is coming');
      await vi.advanceTimersToNextTimerAsync();
    }
    return Date.now() - from;
  }

  close() {}
}
