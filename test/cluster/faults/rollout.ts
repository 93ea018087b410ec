import { deepStrictEqual } from 'node:assert';
import type { Api, Json } from '../harness/api.ts';
import { eventually } from '../harness/eventually.ts';

/** What a test does around each Pod's life, such as serving on its address. */
export interface PodHooks {
  started?(ip: string): Promise<void>;
  /** The Pod is terminating. It is deleted once this resolves. */
  stopping?(ip: string): Promise<void>;
}

/** The Service `web` in a namespace of its own, with Pods that are replaced as a Deployment would. */
export class Rollout {
  clusterIp = '';
  /** The running Pods' numbers, oldest first. */
  readonly #pods: number[] = [];
  #made = 0;

  private constructor(
    private readonly api: Api,
    readonly namespace: string,
    private readonly hooks: PodHooks,
  ) {}

  /** The Node `n1` must exist. */
  static async start(api: Api, replicas: number, hooks: PodHooks = {}): Promise<Rollout> {
    const rollout = new Rollout(api, await api.createNamespace(), hooks);
    rollout.clusterIp = (await api.createService(rollout.namespace, 'web')).spec.clusterIP;
    while (rollout.#pods.length < replicas) await rollout.add();
    return rollout;
  }

  /** Of the Pods that are ready and not terminating. */
  get ips(): string[] {
    return this.#pods.map(ipOf).sort();
  }

  async add(): Promise<string> {
    const n = ++this.#made;
    await this.hooks.started?.(ipOf(n));
    this.#pods.push(n);
    await this.api.createPod(this.namespace, { name: `web-${n}`, labels: { app: 'web' }, node: 'n1', ips: [ipOf(n)] });
    return ipOf(n);
  }

  async removeOldest(): Promise<void> {
    const n = this.#pods.shift()!;
    await this.api.delete('pods', this.namespace, `web-${n}`, { gracePeriodSeconds: 30 });
    await this.hooks.stopping?.(ipOf(n));
    await this.api.delete('pods', this.namespace, `web-${n}`);
  }

  async step(): Promise<void> {
    await this.add();
    await this.removeOldest();
  }

  /** Waits until the slices and the Endpoints list exactly the running Pods, once each. */
  published(timeout?: number): Promise<void> {
    return eventually(
      async () => {
        const endpoints = (await this.api.slicesOf(this.namespace, 'web')).flatMap((slice) => slice.endpoints ?? []);
        deepStrictEqual(endpoints.map(({ addresses }): string => addresses[0]).sort(), this.ips);
        deepStrictEqual(
          endpoints.filter(({ conditions }) => !conditions.ready),
          [],
        );
        const { subsets = [] } = await this.api.get('endpoints', this.namespace, 'web');
        deepStrictEqual(subsets.flatMap(({ addresses = [] }) => addresses.map(({ ip }) => ip)).sort(), this.ips);
      },
      { timeout },
    );
  }

  /** Follows every version of the slices. The list fills with each running Pod that was published and then was not. */
  async watchForDrops(): Promise<string[]> {
    const drops: string[] = [];
    const slices = new Map<string, Json>();
    const ready = () =>
      [...slices.values()]
        .flatMap((slice) => slice.endpoints ?? [])
        .flatMap(({ addresses, conditions }) => (conditions.ready ? addresses : []));
    const { initial } = await this.api.watch('endpointslices', this.namespace, ({ type, object }) => {
      const before = ready();
      if (type === 'DELETED') slices.delete(object.metadata.name);
      else slices.set(object.metadata.name, object);
      const after = ready();
      drops.push(...before.filter((ip) => !after.includes(ip) && this.ips.includes(ip)));
    });
    for (const slice of initial) if (!slices.has(slice.metadata.name)) slices.set(slice.metadata.name, slice);
    return drops;
  }
}

export const POD_RANGE = '10.1.0.0/16';

function ipOf(n: number): string {
  return `10.1.${Math.floor(n / 250)}.${1 + (n % 250)}`;
}
