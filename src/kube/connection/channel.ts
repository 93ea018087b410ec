import type { OutgoingHttpHeaders } from 'node:http';
import type { TransportRequest, TransportResponse } from '../transport.ts';

/** A way to the server in one HTTP version: an HTTP/2 session, or a pool of HTTP/1.1 sockets. */
export interface Channel {
  /** Whether it can start another exchange at once. */
  readonly hasRoom: boolean;
  /** Takes `headers` over. Resolves with nothing if the server turned the request away unprocessed. */
  send(request: TransportRequest, headers: OutgoingHttpHeaders): Promise<TransportResponse | undefined>;
  /** Takes no more exchanges, and closes once those under way have ended. */
  retire(): void;
  /** Fails the exchanges under way. */
  destroy(error: Error): void;
}
