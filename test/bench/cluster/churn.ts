import type { Api } from '../../cluster/harness/api.ts';
import { range, ZONES } from './layout.ts';

const NODES = 12;
const PODS = 5;

/** Each kind of Service in turn, so that every built-in type that needs no CRD has work. */
const FLAVOURS = ['plain', 'hinted', 'annotated', 'hand-made'] as const;

/** Services that come, change and go, while their number stays the same. No name, label or address comes twice. */
export class Churn {
  /** Requests made so far. */
  changes = 0;
  #services = 0;
  #pods = 0;
  readonly #live: { name: string; pods: string[] }[] = [];

  constructor(
    private readonly api: Api,
    private readonly namespace: string,
  ) {}

  get services(): number {
    return this.#services;
  }

  async fill(services: number): Promise<void> {
    for (const n of range(NODES)) await this.api.createNode({ name: `node-${n}`, zone: ZONES[n % ZONES.length] });
    while (this.#live.length < services) await this.#addService();
  }

  /** Replaces the oldest Service, and gives another a flapping Pod, a new Pod and an edit by hand. */
  async step(): Promise<void> {
    const { api, namespace } = this;
    await this.#addService();
    await this.#removeOldest();
    const { name, pods } = this.#live[this.#live.length >> 1]!;
    const oldest = pods.shift();
    if (oldest) {
      for (const ready of [false, true]) await this.#count(api.setPod(namespace, oldest, { ready }));
      pods.push(await this.#addPod(name));
      await this.#count(api.delete('pods', namespace, oldest, { gracePeriodSeconds: 30 }));
      await this.#count(api.delete('pods', namespace, oldest));
    }
    const [slice] = await api.slicesOf(namespace, name);
    // It may have been recycled in the meantime.
    if (slice) await this.#count(api.delete('endpointslices', namespace, slice.metadata.name)).catch(() => {});
  }

  async empty(): Promise<void> {
    while (this.#live.length > 0) await this.#removeOldest();
  }

  async #addService(): Promise<void> {
    const { api, namespace } = this;
    const name = `service-${++this.#services}`;
    const flavour = FLAVOURS[this.#services % FLAVOURS.length];
    const annotations = {
      ...(flavour === 'hinted' && { 'service.kubernetes.io/topology-mode': 'Auto' }),
      ...(flavour === 'annotated' && { 'kube-troupe.dev/selector': `app in (${name})` }),
    };
    const spec = flavour === 'plain' || flavour === 'hinted' ? {} : { selector: undefined };
    await this.#count(api.createService(namespace, name, spec, { annotations }));
    const pods: string[] = [];
    if (flavour === 'hand-made') {
      const subsets = [{ addresses: [{ ip: this.#nextIp() }], ports: [{ name: 'http', port: 8080 }] }];
      await this.#count(api.create('endpoints', namespace, { metadata: { name }, subsets }));
    } else pods.push(...(await Promise.all(range(PODS).map(() => this.#addPod(name)))));
    this.#live.push({ name, pods });
  }

  async #addPod(app: string): Promise<string> {
    const ips = [this.#nextIp()];
    const [name, node] = [`pod-${this.#pods}`, `node-${this.#pods % NODES}`];
    this.changes++;
    await this.#count(this.api.createPod(this.namespace, { name, node, ips, labels: { app, instance: name } }));
    return name;
  }

  async #removeOldest(): Promise<void> {
    const { name, pods } = this.#live.shift()!;
    await this.#count(this.api.delete('services', this.namespace, name));
    await Promise.all(pods.map((pod) => this.#count(this.api.delete('pods', this.namespace, pod))));
  }

  #nextIp(): string {
    const n = ++this.#pods;
    return `10.${100 + (n >> 16)}.${(n >> 8) & 255}.${n & 255}`;
  }

  #count<T>(request: Promise<T>): Promise<T> {
    this.changes++;
    return request;
  }
}
