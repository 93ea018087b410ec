import { firstFew } from '../../base/first-few.ts';
import { isReady } from '../../endpoints/slices/endpoint-identity.ts';
import { MANAGED_BY_LABEL } from '../../endpoints/slices/slice-labels.ts';
import { SEVERITIES } from '../../explain/check/problem.ts';
import { routeKinds } from '../../explain/kinds/route.ts';
import type { EndpointSlice } from '../../kube/kinds/endpoint-slice.ts';
import type { Service } from '../../kube/kinds/service.ts';
import type { Finding, Row } from '../../runtime/explanation.ts';
import { clip } from '../clip.ts';
import { nameOf } from '../history/readiness.ts';
import type { ActorDetail, Path, Stage, Stop } from './frame.ts';
import { portsOf } from './summarise-owned.ts';
import type { Survey } from './surveys.ts';

const STOPS_SHOWN = 5;
const FINDINGS_SHOWN = 20;
const SERVICE = 'service';
/** These are about a Service, but what is to be mended is behind it. */
const OF_BACKENDS = ['NoReadyEndpoints', 'NoPodsSelected', 'SelectorTooBroad', 'NoWorkloads', 'NetworkPolicyBlocks'];

export interface PathFacts {
  readonly name: string;
  readonly service: Service | undefined;
  readonly slices: readonly EndpointSlice[];
  /** The candidates, as the Service's main actor explains them. */
  readonly rows: readonly Row[];
  readonly actor: ActorDetail | undefined;
  readonly survey: Survey | undefined;
}

type Backend = Pick<Row, 'name' | 'ready' | 'reason'> & { readonly message?: string };

/** From route to Service to slices to Pods, with each finding at the object that it is about. */
export function pathOf(facts: PathFacts): Path {
  const routes = routeStops(facts.survey);
  const slices = fewest(facts.slices.toSorted(byName).map(sliceStop), 'slices');
  const sliceIds = new Set(slices.map(({ id }) => id));
  const backends = fewest(
    backendStops(facts, (id) => (sliceIds.has(id) ? id : 'more slices')),
    'causes',
  );
  const kinds = new Set(facts.slices.flatMap(({ endpoints: [first] }) => (first ? (first.targetRef?.kind ?? '') : [])));
  const [kind = facts.service?.spec.selector && 'Pod'] = kinds;
  const stages: Stage[] = [
    { title: 'Routes', stops: routes },
    { title: 'Service', stops: [serviceStop(facts, routes)] },
    { title: 'EndpointSlices', stops: slices.length > 0 ? slices : [absent('no slices', 'None', [SERVICE])] },
    {
      title: kind && kinds.size <= 1 ? `${clip(kind)}s` : 'Endpoints',
      stops: backends.length > 0 ? backends : [absent('no backends', 'None')],
    },
  ];

  const [, , firstSlice, firstBackend] = stages.map(({ stops }) => stops[0]?.id ?? SERVICE);
  const ids = new Set(stages.flatMap(({ stops }) => stops.map(({ id }) => id)));
  const { problems = [], unread = [] } = facts.survey ?? {};
  const { explanation, differences = [] } = facts.actor ?? {};
  const said = new Set([...problems.map(({ reason }) => reason), ...(differences.length > 0 ? ['Drift'] : [])]);
  const all: (Finding & { object?: { kind: string; name: string } })[] = [
    ...problems,
    ...differences.map((message) => ({ reason: 'Drift', severity: 'error' as const, message })),
    ...(explanation?.findings ?? []).filter(({ reason }) => !said.has(reason)),
    ...(unread.length > 0
      ? [
          {
            reason: 'NotRead',
            message: `troupe cannot list ${unread.join(', ')}, so they are left out of account.`,
            cure: 'troupe check reads them with your own rights.',
          },
        ]
      : []),
  ];
  const findings = all.map(({ reason, message, severity = 'info', cure, object }) => {
    const own = object && `${object.kind} ${object.name}`;
    const stage = OF_BACKENDS.includes(reason) ? firstBackend : reason === 'Drift' ? firstSlice : undefined;
    return { reason, severity, cure, message: clip(message), at: own && ids.has(own) ? own : (stage ?? SERVICE) };
  });
  findings.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  return { stages, findings: findings.slice(0, FINDINGS_SHOWN) };
}

function routeStops(survey: Survey | undefined): Stop[] {
  const { routes = [], unread = [], reading = false } = survey ?? {};
  const stops = routes.map(({ kind, name }) => ({ id: `${kind} ${name}`, name, lines: [kind], from: [] }));
  if (stops.length > 0) return fewest(stops, 'routes');
  if (reading) return [absent('no routes', 'Reading…')];
  if (routeKinds.some(({ plural }) => unread.includes(plural)))
    return [{ ...absent('no routes', 'Unknown'), lines: ['troupe cannot list them'] }];
  return [{ ...absent('no routes', 'None'), lines: ['in its namespace'] }];
}

function serviceStop({ name, service }: PathFacts, routes: readonly Stop[]): Stop {
  const from = routes.flatMap((route) => (route.absent ? [] : route.id));
  if (!service) return { ...absent(SERVICE, name, from), lines: ['It does not exist'] };
  const { type, clusterIP, ports, selector = {} } = service.spec;
  const pairs = Object.entries(selector).map((pair) => pair.join('='));
  const lines = [
    clusterIP === 'None' ? 'headless' : `${type} ${clusterIP}`,
    firstFew(
      ports.map(({ port, targetPort }) => `${port} → ${targetPort}`),
      4,
    ).join(', '),
    pairs.length > 0 ? `selects ${pairs.join(',')}` : '',
  ];
  return { id: SERVICE, name, lines: lines.filter(Boolean).map(clip), from };
}

function sliceStop({ metadata, addressType, ports, endpoints }: EndpointSlice): Stop {
  const manager = metadata.labels[MANAGED_BY_LABEL];
  return {
    id: `EndpointSlice ${metadata.name}`,
    name: metadata.name,
    lines: [
      `${addressType} · ${portsOf(ports)}`,
      ...(manager && !manager.endsWith('.k8s.io') ? [`by ${manager}`] : []),
    ],
    ready: { ready: endpoints.filter(isReady).length, total: endpoints.length },
    from: [SERVICE],
  };
}

/** One for each reason, those that take no traffic first. */
function backendStops({ slices, rows }: PathFacts, stopOf: (slice: string) => string): Stop[] {
  const backends = new Map<string, Backend>(rows.map((row) => [row.name, row]));
  const listedIn = new Map<string, string[]>();
  for (const { metadata, endpoints } of slices) {
    for (const endpoint of endpoints) {
      const [name, ready] = [nameOf(endpoint), isReady(endpoint)];
      if (!backends.has(name)) backends.set(name, { name, ready, reason: ready ? 'Ready' : 'NotReady' });
      listedIn.set(name, [...(listedIn.get(name) ?? []), stopOf(`EndpointSlice ${metadata.name}`)]);
    }
  }
  const groups = new Map<string, Backend[]>();
  for (const backend of backends.values()) {
    // A Pod that nearly matches matters only where none does.
    if (backend.reason === 'SelectorNearMiss' && listedIn.size > 0) continue;
    const key = `${backend.reason} ${backend.ready} ${causeIn(backend).split(': ', 1)[0]}`;
    if (!groups.get(key)?.push(backend)) groups.set(key, [backend]);
  }
  const stops = [...groups].map(([id, members]): Stop & Required<Pick<Stop, 'ready'>> => {
    const [first] = members as [Backend];
    const [{ reason, ready }, cause] = [first, clip(causeIn(first))];
    const names = firstFew(
      members.map(({ name }) => name),
      2,
    ).join(', ');
    return {
      id,
      ...(cause && reason === 'NotReady'
        ? { name: cause, lines: [names] }
        : { name: reason, lines: [cause, names].filter(Boolean) }),
      ready: { ready: ready ? members.length : 0, total: members.length },
      from: [...new Set(members.flatMap(({ name }) => listedIn.get(name) ?? []))],
    };
  });
  return stops.sort((a, b) => a.ready.ready - b.ready.ready || b.ready.total - a.ready.total);
}

/** A Pod's row begins with its addresses. */
function causeIn({ ready, message = '' }: Backend): string {
  return ready ? '' : message.replace(/^[\da-f.:, ]+: /, '');
}

/** The first few, and one stop for the rest. */
function fewest(stops: readonly Stop[], noun: string): Stop[] {
  if (stops.length <= STOPS_SHOWN) return [...stops];
  const rest = stops.slice(STOPS_SHOWN - 1);
  const sum = (field: 'ready' | 'total'): number => rest.reduce((n, { ready }) => n + (ready?.[field] ?? 0), 0);
  const more: Stop = {
    id: `more ${noun}`,
    name: `${rest.length} more ${noun}`,
    lines: [],
    ready: rest[0]?.ready && { ready: sum('ready'), total: sum('total') },
    from: [...new Set(rest.flatMap(({ from }) => from))],
  };
  return [...stops.slice(0, STOPS_SHOWN - 1), more];
}

function absent(id: string, name: string, from: readonly string[] = []): Stop {
  return { id, name, lines: [], absent: true, from };
}

function byName(a: EndpointSlice, b: EndpointSlice): number {
  return a.metadata.name < b.metadata.name ? -1 : 1;
}
