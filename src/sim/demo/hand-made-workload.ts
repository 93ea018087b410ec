import { anEndpoints } from '../builders.ts';
import type { EmbeddedCluster } from '../embedded-cluster.ts';
import { DEMO_NAMESPACE, type DemoService } from './demo-services.ts';
import type { Workload } from './workload.ts';

/** Plays the administrator who lists machines outside the cluster in an Endpoints object. */
export class HandMadeWorkload implements Workload {
  replicas: number;
  revision = 1;
  badRevision: number | undefined;
  readonly #name: string;
  readonly #cluster: EmbeddedCluster;
  /** The revision of each machine, which is part of its address. */
  #machines: number[] = [];
  #unreadySteps = 0;

  constructor({ name, replicas }: DemoService, cluster: EmbeddedCluster) {
    this.replicas = replicas;
    this.#name = name;
    this.#cluster = cluster;
  }

  populate(): void {
    this.step();
  }

  step(): void {
    this.#machines = Array.from({ length: this.replicas }, (_, index) => this.#machines[index] ?? this.revision);
    const outdated = this.#machines.findIndex((revision) => revision !== this.revision);
    if (outdated >= 0) this.#machines.fill(this.revision, outdated, outdated + Math.ceil(this.replicas / 12));
    this.#unreadySteps = Math.max(0, this.#unreadySteps - 1);
    const addresses = this.#addresses().map((ip) => ({ ip }));
    const failing = this.#machines.every((revision) => revision === this.badRevision);
    const notReadyAddresses = addresses.splice(0, failing ? Infinity : this.#unreadySteps > 0 ? 1 : 0);
    const subsets = this.replicas > 0 ? [{ addresses, notReadyAddresses, ports: [{ name: 'http', port: 8080 }] }] : [];
    this.#cluster.apply(anEndpoints(this.#name, { namespace: DEMO_NAMESPACE, subsets }));
  }

  stumble(steps: number): string | undefined {
    this.#unreadySteps = steps;
    return this.#addresses()[0];
  }

  #addresses(): string[] {
    return this.#machines.map(
      (revision, index) => `172.${16 + (revision % 16)}.${(index + 1) >> 8}.${(index + 1) & 255}`,
    );
  }
}
