// Tier 0 is a CatalogService's `spec.workloads`, and the tiers after it are its `spec.backups`.
import { type DesiredCondition, matchesSelector } from 'kube-troupe';
import type { CatalogService, Workload, WorkloadSelector } from './kinds.ts';

/** On a CatalogService: each new value asks once for the first ready tier, at once. */
export const FAILBACK_ANNOTATION = 'kube-troupe.dev/failback';

export function tiersOf({ spec }: CatalogService): WorkloadSelector[] {
  const { workloads, backups = [] } = spec ?? {};
  return workloads?.names?.length || workloads?.prefixes?.length ? [workloads, ...backups] : [];
}

/** The first that selects it. */
export function tierOf(service: CatalogService, { metadata: { name, labels } }: Workload): number | undefined {
  const tier = tiersOf(service).findIndex(
    ({ names = [], prefixes = [], selector = {} }) =>
      (prefixes.some((prefix) => name.startsWith(prefix)) || names.includes(name)) && matchesSelector(selector, labels),
  );
  return tier < 0 ? undefined : tier;
}

/** The field that selects it. */
export function tierName(tier: number): string {
  return tier === 0 ? 'workloads' : `backups[${tier - 1}]`;
}

export function tierNamed(name: string | undefined): number | undefined {
  const [, backup] = /^backups\[(\d+)\]$/.exec(name ?? '') ?? [];
  return name === 'workloads' ? 0 : backup === undefined ? undefined : Number(backup) + 1;
}

export interface TierFacts {
  /** By tier: whether it has a ready Workload, and whether one still waits for its first probe or DNS answer. */
  readonly ready: readonly boolean[];
  readonly pending: readonly boolean[];
  /** The tier that has the traffic, or had it last. Undefined if none ever has. */
  readonly current: number | undefined;
  readonly manual: boolean;
  /** Someone has asked for the way back. */
  readonly asked: boolean;
  /** The tier that has stayed ready for the hold. */
  readonly due: number | undefined;
}

export interface TierChoice extends Pick<TierFacts, 'current' | 'manual'> {
  readonly serving: number | undefined;
  /** An earlier tier that is ready, and waits for the hold or to be asked for. */
  readonly awaited: number | undefined;
}

export function chooseTier(facts: TierFacts): TierChoice {
  const { current, manual, ready } = facts;
  const [first, serving] = [ready.indexOf(true), servingTier(facts)];
  return { current, manual, serving, awaited: first >= 0 && first < (serving ?? 0) ? first : undefined };
}

function servingTier({ ready, pending, current, manual, asked, due }: TierFacts): number | undefined {
  const first = ready.indexOf(true);
  if (first < 0) return current;
  // A backup must not win a new Service only because its first probe was quicker.
  if (current === undefined) return pending.slice(0, first).includes(true) ? undefined : first;
  if (asked || (first === due && !manual)) return first;
  if (ready[current]) return current;
  if (!manual) return first;
  // An earlier tier has missed what was written since, so it is no cure for an outage either.
  const next = ready.indexOf(true, current);
  return next < 0 ? current : next;
}

export function failedOverCondition({ serving = 0, awaited, manual }: TierChoice): DesiredCondition {
  const type = 'FailedOver';
  if (serving === 0) return { type, status: false, reason: 'NotFailedOver' };
  const serves = `the traffic goes to spec.${tierName(serving)}`;
  if (awaited === undefined)
    return { type, status: true, reason: 'EarlierTiersUnready', message: `${serves}, as no earlier tier is ready` };
  const until = manual ? `the annotation ${FAILBACK_ANNOTATION} gets a new value` : 'that has lasted for the hold';
  const message = `${serves}; spec.${tierName(awaited)} is ready, and takes it once ${until}`;
  return { type, status: true, reason: manual ? 'AwaitingFailback' : 'AwaitingHold', message };
}
