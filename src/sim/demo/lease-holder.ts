import type { Clock } from '../../base/clock.ts';
import type { EmbeddedCluster } from '../embedded-cluster.ts';
import { DEMO_NAMESPACE } from './demo-services.ts';
import type { PodWorkload } from './pod-workload.ts';

const LEASE_SECONDS = 4;
const RENEW_MS = 2000;

/** Plays the leader election of a workload's Pods: one renews a Lease while it is ready, and another takes it once it lapses. */
export class LeaseHolder {
  holder = '';
  readonly #name: string;
  readonly #pods: PodWorkload;
  readonly #cluster: EmbeddedCluster;
  readonly #clock: Clock;
  #renewedAt = -Infinity;

  constructor(name: string, pods: PodWorkload, cluster: EmbeddedCluster, clock: Clock) {
    this.#name = name;
    this.#pods = pods;
    this.#cluster = cluster;
    this.#clock = clock;
  }

  step(): void {
    const [now, ready] = [this.#clock.now(), this.#pods.ready];
    const age = now - this.#renewedAt;
    // The successor is a little late, so that the Lease is seen to be vacant.
    if (!ready.includes(this.holder) && age > LEASE_SECONDS * 1000 + RENEW_MS) this.holder = ready[0] ?? '';
    if (!ready.includes(this.holder) || age < RENEW_MS) return;
    this.#renewedAt = now;
    const renewTime = new Date(now).toISOString().replace('Z', '000Z');
    this.#cluster.apply({
      apiVersion: 'coordination.k8s.io/v1',
      kind: 'Lease',
      metadata: { namespace: DEMO_NAMESPACE, name: this.#name },
      spec: { holderIdentity: this.holder, renewTime, leaseDurationSeconds: LEASE_SECONDS },
    });
  }
}
