import type { View } from '../kube/kind.ts';

/** What endpoint rules need of a Pod. Its metadata has the five common fields only. */
export interface Pod extends View {
  /** Empty while unscheduled. */
  readonly nodeName: string;
  readonly hostname: string;
  readonly subdomain: string;
  /** `status.podIPs`, as written. */
  readonly ips: readonly string[];
  /** The phase is `Succeeded` or `Failed`. */
  readonly finished: boolean;
  /** It has a deletionTimestamp. */
  readonly terminating: boolean;
  /** The `Ready` condition is `True`. */
  readonly ready: boolean;
  /** The `Ready` condition's lastTransitionTime in epoch seconds, or 0. */
  readonly readyChangedAt: number;
  /** The named ports of the containers, then those of the sidecars. Pods with equal ports mostly share the array. */
  readonly ports: readonly NamedPort[];
}

export interface NamedPort {
  readonly name: string;
  readonly protocol: string;
  readonly port: number;
}
