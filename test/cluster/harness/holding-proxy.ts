import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { Agent, request } from 'node:https';
import type { AddressInfo } from 'node:net';
import type { ControlPlane } from './control-plane.ts';
import type { User } from './credentials.ts';

export interface Hold {
  /** Settles once something is being held. */
  reached: Promise<void>;
  release(): void;
}

/** A plain HTTP front for the API server that can hold traffic back, to force an order of events. */
export class HoldingProxy {
  kubeconfig = '';
  readonly #holds = new Set<{ part: string; line: RegExp; wait(): Promise<void> }>();
  readonly #agent: Agent;
  readonly #server = createServer((from, to) => void this.#forward(from, to).catch(() => to.destroy()));

  private constructor(
    private readonly plane: ControlPlane,
    private readonly user: User,
  ) {
    this.#agent = new Agent({ ca: plane.ca, keepAlive: true });
  }

  /** Every request is made as `user`. */
  static async start(plane: ControlPlane, user: User): Promise<HoldingProxy> {
    const proxy = new HoldingProxy(plane, user);
    await once(proxy.#server.listen(0, '127.0.0.1'), 'listening');
    const server = `http://127.0.0.1:${(proxy.#server.address() as AddressInfo).port}`;
    proxy.kubeconfig = plane.kubeconfigFor({}, { server, 'certificate-authority-data': undefined });
    return proxy;
  }

  /** Holds the requests whose `METHOD /path?query` matches, or their replies. An open watch is a reply. */
  hold(part: 'request' | 'reply', line: RegExp): Hold {
    let reach!: () => void;
    let open!: () => void;
    const reached = new Promise<void>((resolve) => (reach = resolve));
    const opened = new Promise<void>((resolve) => (open = resolve));
    const wait = () => {
      reach();
      return opened;
    };
    const hold = { part, line, wait };
    this.#holds.add(hold);
    return {
      reached,
      release: () => {
        this.#holds.delete(hold);
        open();
      },
    };
  }

  stop(): void {
    this.#server.close().closeAllConnections();
    this.#agent.destroy();
  }

  async #forward(from: IncomingMessage, to: ServerResponse): Promise<void> {
    const pass = async (part: string) => {
      for (const hold of this.#holds) {
        if (hold.part === part && hold.line.test(`${from.method} ${from.url}`)) await hold.wait();
      }
    };
    await pass('request');
    const headers = { ...from.headers, authorization: `Bearer ${this.plane.credentials.tokens[this.user]}` };
    const upstream = request(this.plane.url, { path: from.url, method: from.method, headers, agent: this.#agent });
    upstream.on('error', () => to.destroy());
    to.on('close', () => to.writableEnded || upstream.destroy());
    const [reply] = (await once(from.pipe(upstream), 'response')) as [IncomingMessage];
    await pass('reply');
    to.writeHead(reply.statusCode!, reply.headers).flushHeaders();
    for await (const chunk of reply) {
      await pass('reply');
      to.write(chunk);
    }
    to.end();
  }
}
