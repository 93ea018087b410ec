import type { ActorType } from 'kube-troupe';
import type { Dialer } from './dial.ts';
import type { DnsLookup } from './follow-name.ts';
import type { guardInput } from './guard-input.ts';
import type { ProbeSlots } from './probe-slots.ts';

/** How the catalog's types reach beyond the cluster, and what they may reach. */
export interface Outside {
  readonly guard: ReturnType<typeof guardInput>;
  readonly veto: ActorType['veto'];
  readonly dialer: Dialer;
  readonly slots: ProbeSlots;
  readonly lookup: DnsLookup;
}
