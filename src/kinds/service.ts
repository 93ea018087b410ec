import type { Labels, View } from '../kube/kind.ts';

/** A Service without its status. Its metadata has every field that `Metadata` names. */
export interface Service extends View {
  readonly spec: {
    readonly type: string;
    /** Absent when the Service has none, or an empty one. */
    readonly selector?: Labels;
    /** `None` for a headless Service; empty if unset. */
    readonly clusterIP: string;
    readonly ipFamilies: readonly string[];
    readonly ports: readonly ServicePort[];
    readonly publishNotReadyAddresses: boolean;
    readonly trafficDistribution?: string;
  };
}

export interface ServicePort {
  /** May be empty. */
  readonly name: string;
  readonly protocol: string;
  readonly port: number;
  /** `port` when unset. */
  readonly targetPort: number | string;
  readonly appProtocol?: string;
}
