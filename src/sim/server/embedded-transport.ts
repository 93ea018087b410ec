import type { Transport, TransportRequest, TransportResponse } from '../../kube/transport.ts';
import type { Clock } from '../../base/clock.ts';
import type { HttpApi } from './http-api.ts';
import { ReplyStream } from './reply-stream.ts';

/** One client's connection. A request takes a turn of the clock to arrive; one aborted before then has no effect. */
export class EmbeddedTransport implements Transport {
  readonly #api: HttpApi;
  readonly #clock: Clock;
  readonly #replies = new Set<ReplyStream>();
  #closed = false;

  constructor(api: HttpApi, clock: Clock) {
    this.#api = api;
    this.#clock = clock;
  }

  send(request: TransportRequest): Promise<TransportResponse> {
    const { signal } = request;
    if (this.#closed) return Promise.reject(new Error('the transport is closed'));
    if (signal?.aborted) return Promise.reject(signal.reason);
    const reply = new ReplyStream(this.#clock, signal);
    this.#replies.add(reply);
    reply.whenOver(() => this.#replies.delete(reply));
    this.#clock.defer(() => {
      if (reply.exchange.isOpen) this.#api.serve(request, reply);
    });
    // This server turns no request away.
    return reply.exchange.answered as Promise<TransportResponse>;
  }

  close(): void {
    this.#closed = true;
    for (const { exchange } of this.#replies) exchange.fail(new Error('the transport is closed'));
  }
}
