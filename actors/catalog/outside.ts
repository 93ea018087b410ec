import type { View } from 'kube-troupe';
import type { Input } from 'kube-troupe/unstable';
import type { Dialer } from './dial.ts';
import type { DnsLookup } from './follow-name.ts';
import type { GuardFor } from './guard-input.ts';
import type { ProbeSlots } from './probe-slots.ts';

/** How the catalog's types reach beyond the cluster, and what they may reach. */
export interface Outside {
  readonly guard: Input<View, GuardFor>;
  readonly dialer: Dialer;
  readonly slots: ProbeSlots;
  readonly lookup: DnsLookup;
}
