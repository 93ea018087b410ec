import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

/** A TCP relay on loopback, in front of an API server on loopback. TLS passes through it untouched. */
export class FaultProxy {
  url = '';
  /** How many have been opened. */
  connections = 0;
  #swallowing = false;
  readonly #links = new Set<{ near: Socket; far?: Socket }>();
  readonly #server = createServer((near) => this.#accept(near));

  private constructor(private readonly port: number) {}

  static async start(serverUrl: string): Promise<FaultProxy> {
    const proxy = new FaultProxy(Number(new URL(serverUrl).port));
    await once(proxy.#server.listen(0, '127.0.0.1'), 'listening');
    proxy.url = `https://127.0.0.1:${(proxy.#server.address() as AddressInfo).port}`;
    return proxy;
  }

  /** Open connections fall silent for good, with neither a FIN nor a reset, and so do new ones until `heal`. */
  blackHole(): void {
    this.#swallowing = true;
    for (const link of this.#links) {
      const { near, far } = link;
      link.far = undefined;
      near.unpipe().resume();
      far?.unpipe().destroy();
    }
  }

  /** New connections work again. */
  heal(): void {
    this.#swallowing = false;
  }

  /** Resets the open connections. */
  reset(): void {
    for (const { near } of this.#links) near.resetAndDestroy();
  }

  stop(): void {
    this.#server.close();
    for (const { near } of this.#links) near.destroy();
  }

  #accept(near: Socket): void {
    this.connections++;
    const link = { near, far: this.#swallowing ? undefined : connect(this.port, '127.0.0.1') };
    this.#links.add(link);
    near.setNoDelay().on('error', () => {});
    near.on('close', () => {
      this.#links.delete(link);
      link.far?.destroy();
    });
    if (!link.far) return void near.resume();
    link.far.setNoDelay().on('error', () => {});
    link.far.on('close', () => link.far && near.destroy());
    near.pipe(link.far).pipe(near);
  }
}
