import { Agent, type OutgoingHttpHeaders, request as startRequest } from 'node:http';
import type { Socket } from 'node:net';
import type { TransportRequest, TransportResponse } from '../transport.ts';
import { type Channel, type Lane, laneOf } from './channel.ts';
import { TCP_KEEP_ALIVE_MS } from './open-tcp.ts';
import { Exchange } from '../exchange.ts';
import { explainFailure } from './explain-failure.ts';

/** Below the idle limits of common proxies, so that a request seldom meets a socket that is being closed. */
const IDLE_MS = 30_000;
/** More handshakes at once would fill the server's backlog, and keep a write's waiting. */
const BULK_DIALS = 32;

/** Kept-alive HTTP/1.1 sockets, one for each exchange under way. */
export class Http1Channel implements Channel {
  readonly #server: string;
  readonly #host: string;
  readonly #prefix: string;
  readonly #agents: Readonly<Record<Lane, Agent>>;
  readonly #onClose: (channel: Channel) => void;
  readonly #exchanges = new Set<Exchange>();
  /** The socket on which the version was negotiated, until a request takes it. */
  #first: Socket | undefined;
  #isRetired = false;

  constructor(server: string, first: Socket, dial: () => Promise<Socket>, onClose: (channel: Channel) => void) {
    const { host, pathname } = new URL(server);
    this.#server = server;
    this.#host = host;
    this.#prefix = pathname.replace(/\/$/, '');
    this.#first = first;
    this.#onClose = onClose;
    this.#agents = { bulk: this.#agent(dial, BULK_DIALS), prompt: this.#agent(dial, Infinity) };
  }

  room(): number {
    return this.#isRetired ? 0 : Infinity;
  }

  send(request: TransportRequest, headers: OutgoingHttpHeaders): Promise<TransportResponse | undefined> {
    headers.host = this.#host;
    // Node gives the body of a DELETE no length of its own accord.
    if (request.body !== undefined) headers['content-length'] = Buffer.byteLength(request.body);
    const path = this.#prefix + request.path;
    const outgoing = startRequest({ agent: this.#agents[laneOf(request)], method: request.method, path, headers });
    const leave = (): void => {
      this.#exchanges.delete(exchange);
      if (this.#isRetired) this.retire();
    };
    const exchange = new Exchange(request.signal, () => {
      outgoing.destroy();
      leave();
    });
    const fail = (error: Error): void => exchange.fail(explainFailure(this.#server, error));
    this.#exchanges.add(exchange);
    outgoing.on('error', (error: NodeJS.ErrnoException) => {
      // The server may have closed a kept socket just as it was taken. Only a read is sure to do no harm twice.
      const isStale = outgoing.reusedSocket && exchange.status === 0 && /^E(CONNRESET|PIPE)$/.test(error.code ?? '');
      if (!isStale || request.method !== 'GET') return fail(error);
      exchange.finish();
      leave();
    });
    outgoing.on('response', (answer) => {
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
    this.#isRetired = true;
    if (this.#exchanges.size > 0) return;
    this.#first?.destroy();
    for (const agent of Object.values(this.#agents)) agent.destroy();
    this.#onClose(this);
  }

  destroy(error: Error): void {
    for (const exchange of this.#exchanges) exchange.fail(explainFailure(this.#server, error));
    this.retire();
  }

  /** A pool that dials at most `limit` sockets at a time. */
  #agent(dial: () => Promise<Socket>, limit: number): Agent {
    type Done = (error: unknown, socket?: Socket) => void;
    const waiting: Done[] = [];
    let dialling = 0;
    const isClosed = (): boolean => this.#isRetired && this.#exchanges.size === 0;
    const dialNext = (): void => {
      const done = dialling < limit && !isClosed() && waiting.shift();
      if (!done) return;
      dialling++;
      void dial()
        .then((socket) => (isClosed() ? socket.destroy() : done(null, socket)), done)
        .finally(() => {
          dialling--;
          dialNext();
        });
    };
    const createConnection = (_options: unknown, done: Done): Socket | void => {
      const spare = this.#first;
      this.#first = undefined;
      if (spare?.writable) return spare;
      waiting.push(done);
      dialNext();
    };
    const agent = new Agent({ keepAlive: true, keepAliveMsecs: TCP_KEEP_ALIVE_MS, timeout: IDLE_MS });
    return Object.assign(agent, { createConnection });
  }
}
