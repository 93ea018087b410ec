import { Tally } from '../../base/tally.ts';
import type { Outage, Places } from '../../endpoints/outage.ts';
import { placesText } from '../../endpoints/places-text.ts';
import type { ObservedRuntime } from '../../observe/observed-runtime.ts';
import type { RuntimeStatus } from '../../runtime/root/runtime.ts';
import type { History } from '../history/history.ts';
import type { Front, ServiceSummary, Standing } from './frame.ts';
import type { ServiceSummaries } from './service-summaries.ts';
import { troubledActors } from './troubled-actors.ts';

const WORST_FIRST: readonly Standing[] = ['down', 'covered', 'degraded', 'starting', 'empty'];
/** So many of the worst Services are diagnosed. */
export const DIAGNOSED = 200;
const SHOWN = { alone: 50, inGroup: 12, outages: 60, actors: 20 } as const;
export const NEWLY_EMPTY_MS = 3_600_000;
/** Causes are found again less often where there are many. */
const STALE_MS_EACH = 100;

export function frontView(
  runtime: ObservedRuntime,
  history: History,
  summaries: ServiceSummaries,
  status: RuntimeStatus,
): Front {
  const now = runtime.clock.now();
  const counts = new Tally();
  const lasting: Outage[] = [];
  const ailing: { key: string; rank: number; share: number; total: number; since: number }[] = [];
  const { services, notServing } = runtime.outages;
  counts.add('serving', services.size - notServing.size);
  for (const [key, record] of notServing) {
    const standing = summaries.standingOf(key, record);
    const emptied = standing === 'empty' && record.started && now - record.since < NEWLY_EMPTY_MS;
    counts.add(standing, 1);
    if (!WORST_FIRST.includes(standing) || (standing === 'empty' && !emptied)) continue;
    const { ready, total } = summaries.readyOf(key);
    if (record.outage) lasting.push(record.outage);
    ailing.push({
      key,
      rank: WORST_FIRST.indexOf(standing),
      share: ready / (total || 1),
      total,
      since: (record.outage ?? record).since,
    });
  }
  ailing.sort((a, b) => a.rank - b.rank || a.share - b.share || b.total - a.total || a.since - b.since);
  const worst = ailing.slice(0, DIAGNOSED);
  const outages = [...lasting.sort((a, b) => b.since - a.since), ...runtime.outages.ended.toReversed()];
  const [troubled, troubledCount] = troubledActors(runtime, history, SHOWN.actors);
  return {
    view: 'front',
    counts: Object.fromEntries(counts),
    groups: grouped(worst.map(({ key }) => summaries.of(key, STALE_MS_EACH * worst.length))),
    unlisted: ailing.length - worst.length,
    outages: outages.slice(0, SHOWN.outages),
    outageCount: outages.length,
    gaps: history.gaps.all,
    startedAt: history.epoch,
    troubled,
    troubledCount,
    waiting: status.types.flatMap(({ name, phase }) => (phase === 'waiting' ? name : [])),
  };
}

/** Services that have a zone or a Node in common are one group, which stands where its worst would. */
function grouped(services: readonly ServiceSummary[]): Front['groups'] {
  const touches = (a: Places, b: Places): boolean =>
    a.zones.some((zone) => b.zones.includes(zone)) || a.nodes.some((node) => b.nodes.includes(node));
  let clusters: { places: Places; members: ServiceSummary[] }[] = [];
  for (const service of services) {
    const { places } = service.cause ?? {};
    if (!places) continue;
    const joined = [...clusters.filter((it) => touches(it.places, places)), { places, members: [service] }];
    const union = (field: keyof Places): string[] => [...new Set(joined.flatMap((it) => it.places[field]))].sort();
    const members = joined.flatMap((it) => it.members);
    clusters = [
      ...clusters.filter((it) => !joined.includes(it)),
      { places: { zones: union('zones'), nodes: union('nodes') }, members },
    ];
  }

  const groups: { shared?: string; members: ServiceSummary[] }[] = [];
  for (const service of services) {
    const cluster = clusters.find(({ members }) => members.length > 1 && members.includes(service));
    const shared = cluster && placesText(cluster.places);
    const last = groups.at(-1);
    const group = shared ? groups.find((it) => it.shared === shared) : last?.shared ? undefined : last;
    if (group) group.members.push(service);
    else groups.push({ shared, members: [service] });
  }
  return groups.map(({ shared, members }) => ({
    shared,
    size: members.length,
    services: members.slice(0, shared ? SHOWN.inGroup : SHOWN.alone),
  }));
}
