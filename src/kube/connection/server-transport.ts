import { addAbortListener, setMaxListeners } from 'node:events';
import type { OutgoingHttpHeaders } from 'node:http';
import type { Socket } from 'node:net';
import type { TLSSocket } from 'node:tls';
import manifest from '../../../package.json' with { type: 'json' };
import type { Clock } from '../../base/clock.ts';
import type { Transport, TransportRequest, TransportResponse } from '../transport.ts';
import { type Channel, type Lane, laneOf } from './channel.ts';
import { ConnectionError } from './connection-error.ts';
import type { Credential, Credentials } from './credentials.ts';
import { dial } from './dial.ts';
import { explainFailure } from './explain-failure.ts';
import { gunzipped } from './gunzipped.ts';
import { Http1Channel } from './http1-channel.ts';
import { Http2Channel } from './http2-channel.ts';
import type { Target } from './target.ts';
import { wantsGzip } from './wants-gzip.ts';

const USER_AGENT = `kube-troupe/${manifest.version}`;
/** For all of DNS, TCP, the proxy, TLS and the HTTP/2 greeting. */
const CONNECT_TIMEOUT_MS = 15_000;
const MAX_REFUSALS = 5;
const MAX_REJECTION_BYTES = 2 ** 20;

/**
 * The transport to a real server. It dials on demand, and again when its channels are full, so that no request waits
 * for another. It resends a write only if the server is known not to have processed it.
 * undici, even bundled, would add 60 ms and 9 MiB to every start.
 */
export class ServerTransport implements Transport {
  readonly #target: Target;
  readonly #credentials: Credentials;
  readonly #clock: Clock;
  /** Each with the client certificate that it presented. */
  readonly #channels = new Map<Channel, string | undefined>();
  readonly #closed = new AbortController();
  /** The latest dial under way, and how many requests wait for it. */
  #opening: { readonly done: Promise<void>; waiters: number } | undefined;
  /** How many requests the last channel had room for when it opened. */
  #roomOfNew = Infinity;

  constructor(target: Target, credentials: Credentials, clock: Clock) {
    this.#target = target;
    this.#credentials = credentials;
    this.#clock = clock;
    // Each socket that is being dialled listens.
    setMaxListeners(0, this.#closed.signal);
  }

  async send(request: TransportRequest): Promise<TransportResponse> {
    const { signal } = request;
    const lane = laneOf(request);
    let refusals = 0;
    let isRenewed = false;
    for (;;) {
      this.#throwIfEnded(signal);
      const credential = this.#credentials.fresh() ?? (await this.#wait(this.#credentials.reload(), signal));
      let channel: Channel | undefined;
      while (!(channel = this.#pick(lane, signal))) await this.#wait(this.#open(), signal);
      const response = await channel.send(request, this.#headers(request, credential));

      if (response === undefined) {
        if (++refusals < MAX_REFUSALS) continue;
        throw explainFailure(this.#target.server, new Error('it keeps turning requests away; check its health'));
      }
      if (response.status !== 401 || isRenewed) return gunzipped(response, signal);
      // The server hangs up on a stranger, maybe long before a plugin has run.
      const rejection = await buffered(gunzipped(response, signal));
      if (!(await this.#wait(this.#credentials.replace(credential), signal))) return rejection;
      isRenewed = true;
    }
  }

  close(): void {
    const error = new ConnectionError(`the connection to ${this.#target.server} was closed`);
    this.#closed.abort(error);
    this.#credentials.close();
    for (const channel of this.#channels.keys()) channel.destroy(error);
  }

  #throwIfEnded(signal: AbortSignal | undefined): void {
    signal?.throwIfAborted();
    this.#closed.signal.throwIfAborted();
  }

  #pick(lane: Lane, signal: AbortSignal | undefined): Channel | undefined {
    this.#throwIfEnded(signal);
    for (const [channel, cert] of this.#channels) {
      if (cert !== this.#credentials.cert) channel.retire();
      else if (channel.room(lane) > 0) return channel;
    }
    return undefined;
  }

  #headers(request: TransportRequest, { authorization }: Credential): OutgoingHttpHeaders {
    const { accept, contentType } = request;
    const headers: OutgoingHttpHeaders = { accept, 'user-agent': USER_AGENT };
    if (contentType) headers['content-type'] = contentType;
    if (isList(request) && wantsGzip(this.#target)) headers['accept-encoding'] = 'gzip';
    if (authorization) headers.authorization = authorization;
    return Object.assign(headers, this.#target.user.impersonation);
  }

  /** Waits for work that other requests share, so aborting ends the wait and not the work. */
  #wait<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
    return new Promise((resolve, reject) => {
      const listener = signal && addAbortListener(signal, () => reject(signal.reason));
      const explain = (error: unknown): void =>
        reject(this.#closed.signal.reason ?? explainFailure(this.#target.server, error));
      void work.then(resolve, explain).finally(() => listener?.[Symbol.dispose]());
    });
  }

  /** Joins the dial under way if its channel is likely to have room, so that a crowd's channels open side by side. */
  #open(): Promise<void> {
    if (!this.#opening || this.#opening.waiters >= this.#roomOfNew) {
      const done: Promise<void> = this.#addChannel().finally(() => {
        if (this.#opening?.done === done) this.#opening = undefined;
      });
      this.#opening = { done, waiters: 0 };
    }
    this.#opening.waiters++;
    return this.#opening.done;
  }

  #addChannel(): Promise<void> {
    return this.#attempt(async (credential, signal) => {
      const { server } = this.#target;
      const socket = await dial(this.#target, credential, ['h2', 'http/1.1'], signal);
      const forget = (closed: Channel): void => void this.#channels.delete(closed);
      const redial = (): Promise<Socket> =>
        this.#attempt((latest, limit) => dial(this.#target, latest, ['http/1.1'], limit));
      const channel =
        (socket as TLSSocket).alpnProtocol === 'h2'
          ? new Http2Channel(server, socket, this.#clock, forget)
          : new Http1Channel(server, socket, redial, forget);
      this.#channels.set(channel, credential.cert);
      if (channel instanceof Http2Channel) await channel.ready();
      this.#roomOfNew = channel.room('bulk');
    });
  }

  /** Runs the steps of connecting under a signal that aborts if they fail, take too long, or the transport closes. */
  async #attempt<T>(steps: (credential: Credential, signal: AbortSignal) => Promise<T>): Promise<T> {
    const credential = await this.#credentials.forNewConnection();
    const closed = this.#closed.signal;
    closed.throwIfAborted();
    const attempt = new AbortController();
    const timeOut = (): void => attempt.abort(Object.assign(new Error('timed out'), { code: 'ETIMEDOUT' }));
    const timer = this.#clock.setTimeout(timeOut, CONNECT_TIMEOUT_MS);
    const listener = addAbortListener(closed, () => attempt.abort(closed.reason));
    try {
      return await steps(credential, attempt.signal);
    } catch (error) {
      attempt.abort(error);
      throw error instanceof ConnectionError ? error : attempt.signal.reason;
    } finally {
      this.#clock.clearTimeout(timer);
      listener[Symbol.dispose]();
    }
  }
}

/** A watch's events are small, and must not wait in a compressor. */
function isList(request: TransportRequest): boolean {
  return laneOf(request) === 'bulk' && !/[?&]watch=/.test(request.path);
}

async function buffered(response: TransportResponse): Promise<TransportResponse> {
  const chunks: Buffer[] = [];
  let size = 0;
  await response.read((chunk) => (size += chunk.length) <= MAX_REJECTION_BYTES && chunks.push(chunk));
  const read: TransportResponse['read'] = async (onChunk) => chunks.forEach((chunk) => onChunk(chunk));
  return { status: response.status, headers: response.headers, read };
}
