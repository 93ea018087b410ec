import type { ActorScope, Metric } from 'kube-troupe';
import type { Problem } from './destinations.ts';
import type { Resolution } from './kinds.ts';

const gauge = (name: string, help: string, ...labels: string[]): Metric => ({
  type: 'gauge',
  name: `troupe_catalog_${name}`,
  help,
  labels,
});

/** Each has series only for what is amiss, so a healthy catalog of any size has none. */
export const metrics = {
  holding: gauge(
    'holding_last_good',
    '1 for each CatalogService whose endpoints stay ready although no probe gets an answer.',
    'catalog_service',
  ),
  tier: gauge('serving_backup', 'Which backup of a CatalogService serves: 1 for the first.', 'catalog_service'),
  unhealthy: gauge('unhealthy_workloads', '1 for each Workload that is not Passing.', 'workload', 'health'),
  refused: gauge('refused_addresses', 'The addresses of an object that may not be published.', 'kind', 'object'),
  stale: gauge('stale_names', 'The DNS names of an object whose latest look-up failed.', 'kind', 'object'),
  reports: gauge(
    'faulty_reports',
    '1 for each HealthStatus that has expired or has no target.',
    'health_status',
    'reason',
  ),
} satisfies Record<string, Metric>;

export function measureAddresses(
  { namespace, name, measure }: Pick<ActorScope, 'namespace' | 'name' | 'measure'>,
  kind: 'Workload' | 'ServiceEndpoints',
  problems: readonly Problem[],
  resolved: readonly Resolution[] | null,
): void {
  const labels = { kind, object: `${namespace}/${name}` };
  measure(metrics.refused, problems.filter(({ reason }) => reason === 'AddressRefused').length, labels);
  measure(metrics.stale, resolved?.filter(({ error }) => error).length ?? 0, labels);
}
