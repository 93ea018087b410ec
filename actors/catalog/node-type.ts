import { type ActorType, defineActor, status } from 'kube-troupe';
import { healthyCondition, reportedHealth, targetOf } from './health.ts';
import { catalogNodeKind, healthStatusKind } from './kinds.ts';
import type { Outside } from './outside.ts';

/** Shows each CatalogNode's health in its status. */
export function nodeType({ veto }: Outside): ActorType {
  return defineActor({
    name: 'catalog-node',
    group: 'catalog',
    optional: true,
    veto,
    subject: catalogNodeKind,
    inputs: ({ referring }) => ({ reports: referring(healthStatusKind, { target: targetOf('CatalogNode') }) }),
    owns: { status: status(catalogNodeKind) },
    desired({ inputs }) {
      const verdict = reportedHealth(inputs.reports);
      return { status: { health: verdict.health, conditions: [healthyCondition(verdict)] } };
    },
  });
}
