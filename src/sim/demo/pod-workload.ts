import type { Clock, Random } from '../../base/clock.ts';
import { aPod } from '../builders.ts';
import type { EmbeddedCluster } from '../embedded-cluster.ts';
import { pick } from '../pick.ts';
import { randomSuffix } from '../random-suffix.ts';
import type { DemoNodes } from './demo-nodes.ts';
import { DEMO_NAMESPACE, type DemoService } from './demo-services.ts';
import type { Workload } from './workload.ts';

interface Replica {
  readonly name: string;
  readonly node: string;
  readonly revision: number;
  readonly ips: readonly string[];
  ready: boolean;
  /** Its container has run out of memory, and does so at each restart. */
  killed?: boolean;
  /** Steps until it is ready, once its Node is up. */
  warmUp: number;
}

const RUNNING = { state: { running: {} } };
const OOM_KILLED = {
  state: { waiting: { reason: 'CrashLoopBackOff' } },
  lastState: { terminated: { reason: 'OOMKilled', exitCode: 137 } },
};

export interface Surroundings {
  readonly cluster: EmbeddedCluster;
  readonly nodes: DemoNodes;
  readonly clock: Clock;
  readonly random: Random;
}

/** Plays Deployment, scheduler and kubelet for one Service. An old Pod goes only when a new one is ready. */
export class PodWorkload implements Workload {
  replicas: number;
  revision = 1;
  badRevision: number | undefined;
  readonly #service: DemoService;
  readonly #subnet: number;
  readonly #around: Surroundings;
  /** Oldest first. */
  #running: Replica[] = [];
  #terminating: Replica[] = [];
  #lastHost = 0;

  /** `subnet`, below 256, keeps this workload's addresses apart from the others'. */
  constructor(service: DemoService, subnet: number, around: Surroundings) {
    this.replicas = service.replicas;
    this.#service = service;
    this.#subnet = subnet;
    this.#around = around;
  }

  /** The names of the Pods that are. */
  get ready(): string[] {
    return this.#running.flatMap(({ name, ready }) => (ready ? name : []));
  }

  populate(): void {
    while (this.#running.length < this.replicas) this.#add(0);
  }

  step(): void {
    const { cluster, nodes } = this.#around;
    for (const { name } of this.#terminating) cluster.delete('Pod', DEMO_NAMESPACE, name, { gracePeriodSeconds: 0 });
    const up = nodes.ready;
    const pace = Math.ceil(Math.max(this.replicas, this.#running.length) / 8);
    // A bad revision passes its probes, and fails only under the whole load.
    if (this.#running.every(({ revision }) => revision === this.badRevision)) {
      for (const replica of this.#running.filter(({ killed }) => !killed).slice(0, pace)) replica.killed = true;
    }
    for (const replica of this.#running) {
      replica.warmUp = Math.max(0, replica.warmUp - 1);
      this.#setReady(replica, replica.warmUp === 0 && !replica.killed && up.includes(replica.node));
    }

    const current = this.#running.filter(({ revision }) => revision === this.revision);
    const starting = current.filter(({ warmUp }) => warmUp > 0).length;
    const missing = Math.min(this.replicas - current.length, pace - starting);
    const surplus = Math.min(pace, this.#running.length - starting - this.replicas);
    this.#terminating = this.#running.splice(0, Math.max(0, surplus));
    for (const { name } of this.#terminating) cluster.delete('Pod', DEMO_NAMESPACE, name);
    for (let added = 0; added < missing && up.length > 0; added++) this.#add(2);
  }

  stumble(steps: number, name?: string): string | undefined {
    const ready = this.#running.filter((replica) => replica.ready && (!name || replica.name === name));
    const replica = pick(ready, this.#around.random);
    if (!replica) return undefined;
    replica.warmUp = steps;
    this.#setReady(replica, false);
    return replica.name;
  }

  #add(warmUp: number): void {
    const load = (node: string): number =>
      this.#running.filter((replica) => replica.node === node && replica.revision === this.revision).length;
    const node = this.#around.nodes.ready.reduce((best, next) => (load(next) < load(best) ? next : best));
    const name = this.#freeName();
    const replica = { name, node, revision: this.revision, ips: this.#freeAddresses(), ready: warmUp === 0, warmUp };
    this.#running.push(replica);
    this.#publish(replica);
  }

  #freeName(): string {
    const name = `${this.#service.name}-${randomSuffix(this.#around.random)}`;
    return this.#around.cluster.get('Pod', DEMO_NAMESPACE, name) ? this.#freeName() : name;
  }

  #freeAddresses(): string[] {
    const host = (this.#lastHost = (this.#lastHost % 60_000) + 1);
    const ipv4 = `10.${this.#subnet}.${host >> 8}.${host & 255}`;
    if (this.#running.some(({ ips }) => ips[0] === ipv4)) return this.#freeAddresses();
    const dualStack = this.#service.options.ipFamilies?.includes('IPv6');
    return dualStack ? [ipv4, `fd00:${this.#subnet}::${host.toString(16)}`] : [ipv4];
  }

  #setReady(replica: Replica, ready: boolean): void {
    if (replica.ready === ready) return;
    replica.ready = ready;
    this.#publish(replica);
  }

  #publish({ name, node, revision, ips, ready, killed }: Replica): void {
    const { cluster, clock } = this.#around;
    const { name: app, options } = this.#service;
    const labels = { app, revision: String(revision) };
    const dns = options.headless ? { hostname: name, subdomain: app } : {};
    const pod = aPod(name, { namespace: DEMO_NAMESPACE, labels, node, ips, ready, readySince: clock.now(), ...dns });
    const containerStatuses = ready ? undefined : [{ name: 'app', ready, ...(killed ? OOM_KILLED : RUNNING) }];
    cluster.apply({ ...pod, status: { ...pod.status, containerStatuses } });
  }
}
