import { type Service, serviceKind } from '../../kube/kinds/service.ts';
import type { Finding, Severity } from '../../runtime/explanation.ts';
import { type RouteBackend, routeKinds } from '../kinds/route.ts';
import { isTypo, looksLike } from '../look-alike.ts';
import { some } from '../wording.ts';
import type { World } from '../world.ts';
import { MOST_CANDIDATES, type Namespace } from './namespace.ts';
import { about, type Problem } from './problem.ts';

/** `BackendNotFound` and `BackendPortNotFound`, for the namespace's Ingresses and Gateway API routes. */
export function routes(namespace: Namespace, world: World): Problem[] {
  const all = routeKinds.flatMap((kind) => namespace.all(kind).map((route) => ({ kind: kind.kind, ...route })));
  const routed = new Set(all.flatMap(({ backends }) => backends.map(({ name }) => name)));
  const unrouted =
    all.length === 0 ? [] : namespace.all(serviceKind).filter(({ metadata }) => !routed.has(metadata.name));
  return all.flatMap(({ kind, metadata, backends }) => {
    const distinct = new Map(backends.map((backend) => [JSON.stringify(backend), backend]));
    return [...distinct.values()].flatMap((backend) => {
      const where = backend.namespace || metadata.namespace;
      if (world.hasRead?.(where) === false) return [];
      const service = world.knows(serviceKind) ? world.storeOf(serviceKind).get(where, backend.name) : undefined;
      if (service) return about(kind, metadata, portFindings(backend, service), service.metadata);
      const candidates = where === metadata.namespace ? [unrouted, namespace.all(serviceKind)] : [[], []];
      const [free = [], others = []] = candidates.map((each) => each.slice(0, MOST_CANDIDATES));
      const { severity, meant } = guess(backend, free, others);
      const finding: Finding = {
        severity: world.fromFiles ? severity : 'error',
        reason: 'BackendNotFound',
        message: `It routes to the Service ${where}/${backend.name}, which ${world.fromFiles ? 'is not in the input' : 'does not exist'}.${meant ? ` Did you mean ${meant.metadata.name}?` : ''}`,
        cure: "Correct the backend's name, or create that Service.",
      };
      return about(kind, metadata, [finding], meant?.metadata);
    });
  });
}

/** Files may lack a Service that exists. It is a fault if one that is there, and gets no other route, was plainly meant. */
function guess(
  backend: RouteBackend,
  unrouted: readonly Service[],
  all: readonly Service[],
): { severity: Severity; meant?: Service } {
  const alike = ({ metadata }: Service): boolean => looksLike(metadata.name, backend.name);
  const fits = (service: Service): boolean => hasPort(service, backend);
  // api-v2 is no slip for api-v1, nor for api.
  const stem = (name: string): string => name.replace(/-?v?\d+/g, '');
  const sure = unrouted
    .filter(({ metadata }) => stem(metadata.name) !== stem(backend.name))
    .find((each) => isTypo(each.metadata.name, backend.name) || (alike(each) && fits(each)));
  if (sure) return { severity: 'error', meant: sure };
  const likely =
    all.find(({ metadata }) => isTypo(metadata.name, backend.name)) ??
    unrouted.find(alike) ??
    (unrouted.length === 1 ? unrouted.find(fits) : undefined);
  return likely ? { severity: 'warning', meant: likely } : { severity: 'info', meant: all.find(alike) };
}

function hasPort({ spec }: Service, { port, protocol }: RouteBackend): boolean {
  return spec.ports.some((each) => each.protocol === protocol && (each.port === port || each.name === port));
}

function portFindings(backend: RouteBackend, service: Service): Finding[] {
  const { metadata, spec } = service;
  if (backend.port === undefined || spec.type === 'ExternalName' || hasPort(service, backend)) return [];
  const has = spec.ports.map(({ name, port, protocol }) => {
    const number = protocol === backend.protocol ? String(port) : `${port}/${protocol}`;
    return name ? `${name} (${number})` : number;
  });
  const target = spec.ports.find(
    ({ targetPort, protocol }) => targetPort === backend.port && protocol === backend.protocol,
  );
  return [
    {
      severity: 'error',
      reason: 'BackendPortNotFound',
      message: `It routes to port ${JSON.stringify(backend.port)} of the Service ${metadata.name}, which has ${has.length > 0 ? `only ${some(has)}` : 'no port'}.`,
      cure: target
        ? `Give the Service's port, ${target.port}, and not its targetPort.`
        : `Give one of the Service's ${spec.ports.every(({ protocol }) => protocol === backend.protocol) ? '' : `${backend.protocol} `}ports.`,
    },
  ];
}
