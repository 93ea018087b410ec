/** Why a Service lacks ready endpoints. The texts hold cluster data, unescaped. */
export interface ServiceCause {
  /** One CamelCase word. */
  readonly reason: string;
  /** A clause, such as `container app was OOMKilled (3 Pods)`. */
  readonly message: string;
  /** A sentence. */
  readonly cure?: string;
  /** Where the fault is not the Service's own: the zones that are down, and the Nodes in other zones. */
  readonly places?: Places;
}

export interface Places {
  readonly zones: readonly string[];
  readonly nodes: readonly string[];
}

/** A time in which a Service that should serve had no ready endpoint. Times are in epoch milliseconds. */
export interface Outage {
  readonly namespace: string;
  readonly service: string;
  readonly since: number;
  /** As it was at the start, unless that showed no fault and a later look did. */
  readonly cause: ServiceCause;
  /** Something else takes the Service's traffic, or did when the outage ended. */
  readonly covered: boolean;
  readonly end?: { readonly how: 'recovered' | 'emptied' | 'deleted'; readonly downSeconds: number };
}

export type OutageChange = 'began' | 'explained' | 'covered' | 'uncovered' | 'ended';
