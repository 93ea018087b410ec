import type { Explanation, Finding, Row } from 'kube-troupe';
import type { CatalogService } from './kinds.ts';
import type { ServiceView } from './service-view.ts';
import { failedOverCondition, tierName, tiersOf } from './tiers.ts';

/** Adds to an explanation what the tiers have to do with it. */
export function withTiers(said: Explanation, service: CatalogService, { members, choice }: ServiceView): Explanation {
  const all = [...members.all];
  const waiting = new Map(all.flatMap((member) => (members.standsBy(member) ? [[member.name, member.tier]] : [])));
  const rows = said.rows?.map((row): Row => {
    const tier = waiting.get(row.name);
    if (tier === undefined) return row;
    return {
      ...row,
      reason: 'StandingBy',
      message: `${row.message} Its tier, spec.${tierName(tier)}, does not serve.`,
    };
  });
  const { status: failedOver, message = '' } = failedOverCondition(choice);
  const onBackup: Finding = { severity: 'warning', reason: 'FailedOver', message: `T${message.slice(1)}.` };
  const unfit = tiersOf(service).flatMap((_, tier): Finding[] => {
    const isEmpty = !all.some((member) => member.tier === tier);
    // Without a status, no probe has run yet.
    if (tier === 0 || members.tiers.ready[tier] || !(isEmpty || service.status)) return [];
    const why = isEmpty ? 'selects no Workload that an earlier tier does not' : 'has no ready Workload';
    return [
      {
        severity: 'warning',
        reason: 'BackupUnready',
        message: `spec.${tierName(tier)} ${why}, so it cannot take over.`,
      },
    ];
  });
  return { ...said, rows, findings: [...(said.findings ?? []), ...(failedOver ? [onBackup] : []), ...unfit] };
}
