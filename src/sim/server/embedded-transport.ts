import type { Transport, TransportRequest, TransportResponse } from '../../kube/transport.ts';
import type { Clock } from '../../base/clock.ts';
import { Exchange } from './exchange.ts';
import type { HttpApi } from './http-api.ts';

/** One client's connection. A request takes a turn of the clock to arrive; one aborted before then has no effect. */
export class EmbeddedTransport implements Transport {
  readonly #api: HttpApi;
  readonly #clock: Clock;
  readonly #exchanges = new Set<Exchange>();
  #closed = false;

  constructor(api: HttpApi, clock: Clock) {
    this.#api = api;
    this.#clock = clock;
  }

  send(request: TransportRequest): Promise<TransportResponse> {
    const { signal } = request;
    if (this.#closed) return Promise.reject(new Error('the transport is closed'));
    if (signal?.aborted) return Promise.reject(signal.reason);
    const exchange = new Exchange(this.#clock);
    const abort = (): void => exchange.fail(signal?.reason);
    signal?.addEventListener('abort', abort);
    this.#exchanges.add(exchange);
    exchange.whenOver(() => {
      signal?.removeEventListener('abort', abort);
      this.#exchanges.delete(exchange);
    });
    this.#clock.defer(() => {
      if (!exchange.over) this.#api.serve(request, exchange);
    });
    return exchange.response;
  }

  close(): void {
    this.#closed = true;
    for (const exchange of this.#exchanges) exchange.fail(new Error('the transport is closed'));
  }
}
