import { once } from 'node:events';
import type { OutgoingHttpHeaders } from 'node:http';
import { type ClientHttp2Session, type ClientHttp2Stream, connect, constants } from 'node:http2';
import type { Socket } from 'node:net';
import type { Clock } from '../../base/clock.ts';
import type { TransportRequest, TransportResponse } from '../transport.ts';
import type { Channel, Lane } from './channel.ts';
import { Exchange } from '../exchange.ts';
import { explainFailure } from './explain-failure.ts';

/** The default window of 64 KiB would cost a list one round trip for every dozen Pods. */
const STREAM_WINDOW = 8 << 20;
const SESSION_WINDOW = 1 << 30;
/** In megabytes. Node's default of 10 makes it refuse answers while large bodies wait to be sent. */
const SESSION_MEMORY = 1024;
/** Of the server's limit on streams. */
const BULK_SHARE = 0.8;
const LAST_STREAM_ID = 2 ** 31 - 1;
/** A period of silence earns a PING, and one more ends the session. */
const HEALTH_PERIOD_MS = 15_000;

const CUT_SHORT = 'the answer was cut short; if this goes on, check the server and what lies between';

/** One HTTP/2 session. */
export class Http2Channel implements Channel {
  readonly #server: string;
  readonly #prefix: string;
  readonly #socket: Socket;
  readonly #session: ClientHttp2Session;
  readonly #clock: Clock;
  readonly #onClose: (channel: Channel) => void;
  readonly #exchanges = new Set<Exchange>();
  #maxStreams = 0;
  #lastAccepted = LAST_STREAM_ID;
  #isRetired = false;
  #failure: Error | undefined;
  #healthTimer: unknown;

  constructor(server: string, socket: Socket, clock: Clock, onClose: (channel: Channel) => void) {
    const { origin } = new URL(server);
    this.#server = server;
    this.#prefix = server.replace(/^\w+:\/\/[^/]+/, '');
    this.#socket = socket;
    this.#clock = clock;
    this.#onClose = onClose;
    this.#session = connect(origin, {
      createConnection: () => socket,
      maxSessionMemory: SESSION_MEMORY,
      settings: { enablePush: false, initialWindowSize: STREAM_WINDOW },
    });
    this.#session
      .on('remoteSettings', ({ maxConcurrentStreams = Infinity }) => {
        this.#maxStreams = Math.max(1, maxConcurrentStreams);
      })
      .on('goaway', (_code, lastAccepted) => {
        this.#lastAccepted = lastAccepted;
        this.#isRetired = true;
      })
      .on('error', (error: Error) => this.destroy(error))
      .on('close', () => this.destroy(new Error(CUT_SHORT)));
    this.#watchHealth(socket.bytesRead, false);
  }

  /** Resolves once the server has stated its limits. */
  async ready(): Promise<void> {
    await Promise.race([once(this.#session, 'remoteSettings'), once(this.#session, 'close')]);
    if (this.room('prompt') === 0)
      throw new Error('it closed the connection at once; check that it is not shutting down');
    this.#session.setLocalWindowSize(SESSION_WINDOW);
  }

  room(lane: Lane): number {
    if (this.#isRetired || this.#session.closed || this.#session.destroyed) return 0;
    const limit = lane === 'bulk' ? Math.ceil(this.#maxStreams * BULK_SHARE) : this.#maxStreams;
    return Math.max(0, limit - this.#exchanges.size);
  }

  send(request: TransportRequest, headers: OutgoingHttpHeaders): Promise<TransportResponse | undefined> {
    headers[':method'] = request.method;
    headers[':path'] = this.#prefix + request.path;
    // Node 20 makes four hidden classes for each request that has options, and only a DELETE needs them for its body.
    const stream = this.#session.request(headers, request.method === 'DELETE' ? { endStream: false } : undefined);
    const exchange = new Exchange(request.signal, () => cancel(stream));
    this.#exchanges.add(exchange);
    let failure: Error | undefined;
    stream.on('response', (answer) => exchange.answer(answer[':status'] ?? 0, answer, stream));
    stream.on('error', (error: Error) => {
      failure = error;
    });
    // Node also ends the body of a stream that was reset or lost its connection.
    stream.on('end', () => {
      if (exchange.status === 0) return;
      if (stream.rstCode || exchange.isShort) this.#settle(exchange, stream, failure);
      else exchange.finish();
    });
    stream.on('close', () => {
      this.#settle(exchange, stream, failure);
      this.#exchanges.delete(exchange);
      if (this.#isRetired) this.retire();
    });
    if (request.method !== 'GET') stream.end(request.body);
    if (stream.id === LAST_STREAM_ID) this.retire();
    return exchange.answered;
  }

  retire(): void {
    this.#isRetired = true;
    if (this.#exchanges.size === 0) this.destroy(new Error(CUT_SHORT));
  }

  destroy(error: Error): void {
    if (this.#failure) return;
    this.#failure = error;
    this.#clock.clearTimeout(this.#healthTimer);
    this.#session.destroy(error, constants.NGHTTP2_NO_ERROR);
    // The session would wait for a silent peer to close its side.
    this.#socket.destroy();
    this.#onClose(this);
  }

  /** Ends an exchange whose stream did not bring a whole answer. */
  #settle(exchange: Exchange, stream: ClientHttp2Stream, failure: Error | undefined): void {
    if (!exchange.isOpen) return;
    const isRefused = stream.rstCode === constants.NGHTTP2_REFUSED_STREAM || (stream.id ?? 0) > this.#lastAccepted;
    if (isRefused && exchange.status === 0) exchange.finish();
    else exchange.fail(explainFailure(this.#server, this.#failure ?? failure ?? new Error(CUT_SHORT)));
  }

  /** Any byte is a sign of life, as the answer to a PING may be queued behind a long list. */
  #watchHealth(bytesRead: number, hasPinged: boolean): void {
    this.#healthTimer = this.#clock.setTimeout(() => {
      const isSilent = this.#socket.bytesRead === bytesRead;
      if (isSilent && (hasPinged || this.#exchanges.size === 0 || this.#session.destroyed)) {
        this.destroy(
          new Error('the connection went silent; if this goes on, check the network and its load balancers'),
        );
        return;
      }
      if (isSilent) this.#session.ping(() => {});
      this.#watchHealth(this.#socket.bytesRead, isSilent);
    }, HEALTH_PERIOD_MS);
  }
}

function cancel(stream: ClientHttp2Stream): void {
  stream.close(constants.NGHTTP2_CANCEL);
  // A stream with unread data would never close.
  stream.resume();
}
