import { Agent, type OutgoingHttpHeaders, request as startRequest } from 'node:http';
import type { Socket } from 'node:net';
import type { TransportRequest, TransportResponse } from '../transport.ts';
import type { Channel } from './channel.ts';
import { TCP_KEEP_ALIVE_MS } from './dial.ts';
import { Exchange } from '../exchange.ts';
import { explainFailure } from './explain-failure.ts';

/** Below the idle limits of common proxies, so that a request seldom meets a socket that is being closed. */
const IDLE_MS = 30_000;

/** Kept-alive HTTP/1.1 sockets, one for each exchange under way. */
export class Http1Channel implements Channel {
  hasRoom = true;
  readonly #server: string;
  readonly #host: string;
  readonly #prefix: string;
  readonly #agent = new Agent({ keepAlive: true, keepAliveMsecs: TCP_KEEP_ALIVE_MS, timeout: IDLE_MS });
  readonly #onClose: (channel: Channel) => void;
  readonly #exchanges = new Set<Exchange>();
  /** The socket on which the version was negotiated, until a request takes it. */
  #first: Socket | undefined;

  constructor(server: string, first: Socket, dial: () => Promise<Socket>, onClose: (channel: Channel) => void) {
    const { host, pathname } = new URL(server);
    this.#server = server;
    this.#host = host;
    this.#prefix = pathname.replace(/\/$/, '');
    this.#first = first;
    this.#onClose = onClose;
    const createConnection = (_options: unknown, done: (error: unknown, socket?: Socket) => void): Socket | void => {
      const spare = this.#first;
      this.#first = undefined;
      if (spare?.writable) return spare;
      dial().then((socket) => (this.hasRoom || this.#exchanges.size > 0 ? done(null, socket) : socket.destroy()), done);
    };
    Object.assign(this.#agent, { createConnection });
  }

  send(request: TransportRequest, headers: OutgoingHttpHeaders): Promise<TransportResponse | undefined> {
    headers.host = this.#host;
    // Node gives the body of a DELETE no length of its own accord.
    if (request.body !== undefined) headers['content-length'] = Buffer.byteLength(request.body);
    const path = this.#prefix + request.path;
    const outgoing = startRequest({ agent: this.#agent, method: request.method, path, headers });
    const leave = (): void => {
      this.#exchanges.delete(exchange);
      if (!this.hasRoom) this.retire();
    };
    const exchange = new Exchange(request.signal, () => {
      outgoing.destroy();
      leave();
    });
    const fail = (error: Error): void => exchange.fail(explainFailure(this.#server, error));
    this.#exchanges.add(exchange);
    outgoing.on('error', fail).on('response', (answer) => {
      answer.on('error', fail).on('end', () => {
        exchange.finish();
        leave();
      });
      exchange.answer(answer.statusCode ?? 0, answer.headers, answer);
    });
    outgoing.end(request.body);
    return exchange.answered;
  }

  retire(): void {
    this.hasRoom = false;
    if (this.#exchanges.size > 0) return;
    this.#first?.destroy();
    this.#agent.destroy();
    this.#onClose(this);
  }

  destroy(error: Error): void {
    for (const exchange of this.#exchanges) exchange.fail(explainFailure(this.#server, error));
    this.retire();
  }
}
