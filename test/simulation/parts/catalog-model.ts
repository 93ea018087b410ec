import type { Json } from '../../oracle/snapshot.ts';
import type { Sight } from '../history.ts';
import type { Due } from '../part.ts';

export const CATALOG = 'catalog.kube-troupe.dev';
export const JOIN = 'kube-troupe.dev/catalog';
export const FAILBACK = 'kube-troupe.dev/failback';
const HEALTHS = ['Passing', 'Warning', 'Critical', 'Maintenance'];

const worst = (healths: string[]) => HEALTHS[Math.max(0, ...healths.map((health) => HEALTHS.indexOf(health)))];
const takesTraffic = (health = 'Passing') => health === 'Passing' || health === 'Warning';

export const isAllowed = (ip: string) => ip.startsWith('198.51.100.') || ip.startsWith('2001:db8:c::');

/** The addresses that may be published, by the DNS answers in the status. */
export function ipsOf({ spec, status }: Json): string[] {
  const resolve = ({ host }) =>
    host.endsWith('.example') ? (status?.resolved?.find((it) => it.host === host)?.ips ?? []) : [host];
  return [...new Set<string>(spec.addresses.flatMap(resolve))].filter(isAllowed);
}

/** The verdict of the Workload's one check on an address. A ready Workload that has just got its check stays ready. */
export function checkOf({ metadata, spec, status }: Json, ip: string): Json {
  const healthy = status?.conditions?.find(({ type }) => type === 'Healthy');
  const justChecked = healthy && !status.checks && healthy.observedGeneration !== metadata.generation;
  if (justChecked && takesTraffic(healthy.reason)) return { passing: true };
  const target = `tcp://${ip.includes(':') ? `[${ip}]` : ip}:${spec.checks[0].tcpSocket.port}`;
  return status?.checks?.find((check) => check.target === target);
}

export const hasExpired = ({ metadata, spec, status }: Json): boolean =>
  Boolean(
    spec.ttlSeconds &&
      status?.conditions?.some((it) => it.reason === 'Expired' && it.observedGeneration === metadata.generation),
  );

export function reportedHealth(sight: Sight, { kind, metadata: { namespace, name } }: Json): string {
  const reports = sight.list('HealthStatus', namespace);
  return worst(
    reports
      .filter(({ spec: { targetRef } }) => targetRef.kind === kind && targetRef.name === name)
      .flatMap((report) => [report.spec.status, hasExpired(report) ? 'Critical' : 'Passing']),
  );
}

export function healthOf(sight: Sight, workload: Json): { health: string; ready: string[] } {
  const { nodeName, maintenance, checks } = workload.spec;
  const node = nodeName && sight.get('CatalogNode', workload.metadata.namespace, nodeName);
  const ofNode = node ? reportedHealth(sight, node) : nodeName ? 'Critical' : 'Passing';
  const told = worst([maintenance ? 'Maintenance' : 'Passing', reportedHealth(sight, workload), ofNode]);
  const ips = ipsOf(workload);
  const passing = ips.filter((ip) => !checks || checkOf(workload, ip)?.passing);
  const probed = checks && passing.length === 0 ? 'Critical' : passing.length < ips.length ? 'Warning' : 'Passing';
  return { health: worst([told, probed]), ready: takesTraffic(told) ? passing : [] };
}

const tiersOf = ({ spec }: Json): Json[] => (spec.workloads ? [spec.workloads, ...(spec.backups ?? [])] : []);

function tierOf(owner: Json, { metadata: { name, labels } }: Json): number {
  return tiersOf(owner).findIndex(
    ({ prefixes = [], names = [], selector }) =>
      (names.includes(name) || prefixes.some((prefix) => name.startsWith(prefix))) &&
      (!selector || labels?.tier === selector.matchLabels.tier),
  );
}

export function chosenBy(sight: Sight, owner: Json): Json[] {
  return sight.list('Workload', owner.metadata.namespace).filter((workload) => tierOf(owner, workload) >= 0);
}

const isPending = (workload: Json): boolean =>
  (workload.spec.checks && ipsOf(workload).some((ip) => !checkOf(workload, ip))) ||
  (workload.spec.addresses.some(({ host }) => host.endsWith('.example')) && !workload.status?.resolved);

export const TIER_NAMES = ['workloads', 'backups[0]', 'backups[1]'];

/** The tier that serves at rest: the first ready one, but with a manual way back none before the status' own. -1 for none. */
export function servingTier(sight: Sight, owner: Json): number {
  const { metadata, spec, status } = owner;
  const asked = metadata.annotations?.[FAILBACK] && metadata.annotations[FAILBACK] !== status?.observedFailback;
  const stored = TIER_NAMES.slice(0, tiersOf(owner).length).indexOf(status?.servingTier);
  const least = spec.failback?.policy === 'Manual' && !asked ? stored : 0;
  // A new one waits for its Workloads' first results.
  if (spec.backups && stored < 0 && chosenBy(sight, owner).some(isPending)) return -1;
  const ready = chosenBy(sight, owner)
    .filter((it) => spec.ports.some(({ targetPort }) => it.spec.ports[targetPort]) && healthOf(sight, it).ready[0])
    .map((it) => tierOf(owner, it));
  return ready.sort((a, b) => a - b).find((tier) => tier >= least) ?? -1;
}

export const isOwnService = (service?: Json) =>
  !service || service.metadata.ownerReferences?.[0]?.kind === 'CatalogService';

export function catalogDue(sight: Sight, namespace: string, name: string): Due | undefined {
  const owner = sight.get('CatalogService', namespace, name);
  if (!owner) return undefined;
  const service = sight.get('Service', namespace, name);
  const own = isOwnService(service);
  if (!own && service.metadata.annotations?.[JOIN] !== 'true') return { entries: [] };
  const headless = own
    ? owner.spec.ports.every(({ virtualPort }) => !virtualPort)
    : (service.spec.clusterIP ?? 'None') === 'None';
  const entriesFor = ({ ports: offered, locality }: Json, ip: string, ready: boolean, targetRef?: Json) => {
    const ports = owner.spec.ports.flatMap(({ targetPort }) =>
      offered[targetPort] ? [{ name: targetPort, ...offered[targetPort] }] : [],
    );
    const conditions = { ready, serving: ready, terminating: false };
    const endpoint = {
      addresses: [ip],
      conditions,
      zone: locality?.zone,
      targetRef,
      hostname: headless ? targetRef?.name : undefined,
    };
    return ports.length > 0 ? [{ ports, endpoint }] : [];
  };
  const due = { owner, labels: { 'service.kubernetes.io/headless': headless ? '' : undefined } };

  if (!owner.spec.workloads) {
    const listing = sight.get('ServiceEndpoints', namespace, name);
    const written = listing?.metadata.labels?.[`${CATALOG}/managed`] ? [] : (listing?.spec.endpoints ?? []);
    const entries = written.flatMap((spec) =>
      ipsOf({ spec }).flatMap((ip) => entriesFor(spec, ip, takesTraffic(spec.healthStatus))),
    );
    return { ...due, entries };
  }
  const workloads = chosenBy(sight, owner);
  const entriesIf = (isReady: (workload: Json, ip: string) => boolean) =>
    workloads.flatMap((it) => ipsOf(it).flatMap((ip) => entriesFor(it.spec, ip, isReady(it, ip), it.metadata)));
  const isHealthy = (workload: Json, ip: string) => healthOf(sight, workload).ready.includes(ip);
  const serving = servingTier(sight, owner);
  const entries = entriesIf((workload, ip) => tierOf(owner, workload) === serving && isHealthy(workload, ip));
  const meanwhile = owner.spec.backups && [...entriesIf(isHealthy), ...entriesIf(() => false)];
  const verdicts = workloads.flatMap((it) => (it.spec.checks ? ipsOf(it).flatMap((ip) => checkOf(it, ip) ?? []) : []));
  const dark =
    entriesIf(isHealthy).every(({ endpoint }) => !endpoint.conditions.ready) &&
    verdicts.every(({ message }) => message?.startsWith('no answer'));
  // Which endpoints were the last good ones depends on the past.
  const held =
    dark && owner.spec.whenAllProbesFail !== 'Withdraw' ? entriesIf(({ spec }) => Boolean(spec.checks)) : undefined;
  const manual = owner.spec.failback?.policy === 'Manual';
  const judged = owner.status?.conditions?.some((it: Json) => it.observedGeneration === owner.metadata.generation);
  // After an edit, the traffic stays with the Workloads that had it, which only the process knows.
  return { ...due, entries, alsoAllowed: held, meanwhile, unrepeatable: manual, undecided: manual && !judged };
}
