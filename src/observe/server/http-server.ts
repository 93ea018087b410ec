import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { InputError } from '../../base/input-error.ts';
import { sendText } from './send-text.ts';

/** Answers the request and returns true, or leaves it to the next route. Only `url`'s path and query are the client's. */
export type Route = (request: IncomingMessage, response: ServerResponse, url: URL) => boolean | Promise<boolean>;

const LISTEN_FAULTS: Readonly<Record<string, string>> = {
  EADDRINUSE: 'the port is in use',
  EACCES: 'this user may not open that port',
  EADDRNOTAVAIL: "the address is not this machine's",
  ENOTFOUND: 'the name does not resolve',
  EAI_AGAIN: 'the name does not resolve',
};

/** Offers each request to its routes, in the order in which they were added. */
export class HttpServer {
  readonly #routes: Route[] = [];
  readonly #server = createServer((request, response) => void this.#answer(request, response));
  readonly #onError: (error: unknown) => void;
  #open = (): void => {};
  readonly #opened = new Promise<void>((resolve) => (this.#open = resolve));

  /** `onError` hears what a route threw; the client gets a 500. */
  constructor(onError: (error: unknown) => void) {
    this.#onError = onError;
  }

  add(route: Route): void {
    this.#routes.push(route);
  }

  /** Requests wait for this, so that the port can be taken before the routes are loaded. */
  open(): void {
    this.#open();
  }

  /** Resolves with a URL to open. An empty host is every interface, and port 0 any free one. */
  async listen({ host, port }: { readonly host: string; readonly port: number }): Promise<string> {
    try {
      await once(this.#server.listen({ host: host || undefined, port }), 'listening');
    } catch (cause) {
      const { code = '', message } = cause as NodeJS.ErrnoException;
      const fault = LISTEN_FAULTS[code] ?? message;
      throw new InputError(`cannot listen on ${join(host, port)}: ${fault}; choose another with --listen`, { cause });
    }
    this.#server.on('error', this.#onError);
    const bound = this.#server.address() as AddressInfo;
    return `http://${join(['::', '0.0.0.0'].includes(bound.address) ? '127.0.0.1' : bound.address, bound.port)}/`;
  }

  /** Cuts the responses that are still open, such as event streams. */
  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.#server.close(resolve));
    this.#server.closeAllConnections();
    await closed;
  }

  async #answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!request.url?.startsWith('/')) return sendText(response, 400, 'the request names no path');
    await this.#opened;
    try {
      const url = new URL(`http://localhost${request.url}`);
      for (const route of this.#routes) if (await route(request, response, url)) return;
      sendText(response, 404, 'not found');
    } catch (error) {
      this.#onError(error);
      if (response.headersSent) response.destroy();
      else sendText(response, 500, 'the request failed; the log has the cause');
    }
  }
}

function join(host: string, port: number): string {
  return `${isIPv6(host) ? `[${host}]` : host}:${port}`;
}
