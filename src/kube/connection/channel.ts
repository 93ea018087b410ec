import type { OutgoingHttpHeaders } from 'node:http';
import type { TransportRequest, TransportResponse } from '../transport.ts';

/** Lists and watches, which are long and may come in thousands, never take what other requests need to start at once. */
export type Lane = 'bulk' | 'prompt';

/** Only reads of a collection have a query. */
export function laneOf({ method, path }: TransportRequest): Lane {
  return method === 'GET' && path.includes('?') ? 'bulk' : 'prompt';
}

/** A way to the server in one HTTP version: an HTTP/2 session, or a pool of HTTP/1.1 sockets. */
export interface Channel {
  /** How many more exchanges it can start at once. */
  room(lane: Lane): number;
  /** Takes `headers` over. Resolves with nothing if the server turned the request away, and it is safe to resend. */
  send(request: TransportRequest, headers: OutgoingHttpHeaders): Promise<TransportResponse | undefined>;
  /** Takes no more exchanges, and closes once those under way have ended. */
  retire(): void;
  /** Fails the exchanges under way. */
  destroy(error: Error): void;
}
