import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer, get, type Server } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { type ControlPlane, eventually, type Program, startControlPlane, type Troupe } from '../control-plane.ts';
import { describeBehindKubeProxy, startKubeProxy } from '../harness/kube-proxy.ts';
import { addAddresses } from '../harness/netns.ts';
import { leaderOf, SHORT_LEASE, startReplica } from './replicas.ts';
import { POD_RANGE, Rollout } from './rollout.ts';

const REPLICAS = 4;

/** Asks the ClusterIP over a new connection, again and again. */
class Client {
  readonly answers = new Map<string, number>();
  readonly failures: string[] = [];
  #running = true;
  readonly #done: Promise<void>;

  constructor(clusterIp: string) {
    this.#done = (async () => {
      while (this.#running) {
        await ask(clusterIp).then(
          (backend) => this.answers.set(backend, (this.answers.get(backend) ?? 0) + 1),
          (error) => this.failures.push(error.message),
        );
        await sleep(5);
      }
    })();
  }

  stop(): Promise<void> {
    this.#running = false;
    return this.#done;
  }
}

async function ask(host: string): Promise<string> {
  const [response] = await once(get({ host, agent: false, signal: AbortSignal.timeout(30_000) }), 'response');
  return (await response.toArray()).join('');
}

function suite() {
  let plane: ControlPlane;
  let proxy: Program;
  let rollout: Rollout;
  let client: Client;
  let stock: Program;
  let replicas: Troupe[];
  const backends = new Map<string, Server>();

  const isRouted = async (address: string) =>
    (await promisify(execFile)('nft', ['list', 'ruleset'])).stdout.includes(`${address}:8080`);
  const hooks = {
    async started(address: string) {
      const server = createServer((_, response) => response.end(address));
      backends.set(address, server);
      await once(server.listen(8080, address), 'listening');
    },
    // As a preStop hook would, it serves until the Node no longer sends it anything.
    async stopping(address: string) {
      await proxy.until(async () => !(await isRouted(address)));
      const seen = client.failures.length + total();
      await eventually(() => client.failures.length + total() > seen);
      backends.get(address)!.close();
    },
  };
  const total = () => [...client.answers.values()].reduce((sum, count) => sum + count, 0);

  /** Replaces one Pod, doing `meanwhile` when its successor has just turned ready. */
  async function replacePod(meanwhile?: () => Promise<unknown>) {
    const address = await rollout.add();
    await meanwhile?.();
    await proxy.until(() => client.answers.has(address));
    await rollout.removeOldest();
  }
  const start = () => startReplica(plane, rollout.namespace, ...SHORT_LEASE);

  beforeAll(async () => {
    addAddresses(POD_RANGE);
    plane = await startControlPlane();
    stock = await plane.startStock({ args: ['--max-endpoints-per-slice=3'] });
    proxy = await startKubeProxy(plane);
    rollout = await Rollout.start(plane.api, REPLICAS, hooks);
    for (const address of rollout.ips) await proxy.until(() => isRouted(address));
    client = new Client(rollout.clusterIp);
  });
  afterAll(async () => {
    await client?.stop();
    for (const server of backends.values()) server.close();
    await proxy?.kill();
    await plane?.stop();
  });

  it('through a takeover from the stock controllers', async () => {
    await replacePod();
    replicas = [await start()];
    await leaderOf(replicas);
    await replacePod();
    await replacePod(() => stock.stop());
    await rollout.published();
    expect(client.failures).toEqual([]);
  });

  it('through a rolling update', async () => {
    for (let n = 0; n < REPLICAS; n++) await replacePod();
    expect(client.failures).toEqual([]);
  });

  it.each(['stop', 'kill'] as const)('through a failover by %s', async (how) => {
    replicas.push(await start());
    const leader = await leaderOf(replicas);
    await replacePod(() => leader[how]());
    await replacePod();
    expect(client.failures).toEqual([]);
  });

  it('through the way back', async () => {
    stock = await plane.startStock({ args: ['--max-endpoints-per-slice=3'] });
    await replacePod();
    await replacePod(() => Promise.all(replicas.map((troupe) => troupe.stop())));
    await replacePod();
    await rollout.published();
    expect(client.failures).toEqual([]);
    console.log(`${total()} requests were answered by ${client.answers.size} Pods.`);
  });

  it('but does when no controller follows a Pod that ends', async () => {
    await stock.stop();
    backends.get(rollout.ips[0])!.close();
    await eventually(() => expect(client.failures).toContainEqual(expect.stringContaining('ECONNREFUSED')));
  });
}

describeBehindKubeProxy('a client sees no failed request', import.meta.url, suite);
