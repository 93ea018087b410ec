import { isHeadless } from '../../endpoints/pods/service-traits.ts';
import type { Service, ServicePort } from '../../kube/kinds/service.ts';
import type { Finding, Severity } from '../../runtime/explanation.ts';
import { looksLike } from '../look-alike.ts';
import { some } from '../wording.ts';
import { type Backend, titleOf, titlesOf } from './backend.ts';
import type { Subject } from './subject.ts';
import { declared, offers, portsOf, portsText } from './target-ports.ts';

const PROTOCOLS = ['TCP', 'UDP', 'SCTP'];

/** Words in the names of ports that sit beside a program's main one. */
const SIDE_PORT =
  /metrics|\b(prom|prometheus|exporter|health(z|check)?|admin|debug|pprof|jmx|status|proxy|envoy|sidecar)\b/;
/** MySQL's, PostgreSQL's, AMQP's, Redis's, memcached's and MongoDB's. */
const DATA_PORTS = [3306, 5432, 5672, 6379, 11_211, 27_017];

const CURES = {
  PortNotFound: "Set targetPort to the name or number of a container's port.",
  ProtocolMismatch: 'Give the Service port and the container port the same protocol.',
  TargetPortUndeclared: 'Set targetPort to the port that the container listens on, or declare that port.',
};

interface Misfit {
  readonly reason: keyof typeof CURES;
  readonly severity: Severity;
  readonly lacking: readonly Backend[];
}

/** `PortNotFound`, `ProtocolMismatch` and `TargetPortUndeclared`, with the ports that fail alike as one finding. */
export function ports(subject: Subject): Finding[] {
  const { spec } = subject.service;
  const targets = new Set(spec.ports.map(({ targetPort, protocol }) => `${targetPort}/${protocol}`));
  const reached = subject.meant.some(({ model }) => spec.ports.some((port) => offers(model, port)));
  const groups = new Map<string, Misfit & { ports: ServicePort[] }>();
  for (const port of spec.ports) {
    const misfit = misfitOf(port, subject, targets, reached);
    if (!misfit) continue;
    const key = `${misfit.reason} ${misfit.severity} ${titlesOf(misfit.lacking)}`;
    if (!groups.get(key)?.ports.push(port)) groups.set(key, { ...misfit, ports: [port] });
  }
  return [...groups.values()].map(({ reason, severity, lacking, ports: failing }) => {
    const sent = failing.map(
      ({ port, targetPort, protocol }) => `port ${port} to ${JSON.stringify(targetPort)} (${protocol})`,
    );
    const has = portsText(lacking.slice(0, 10).flatMap(({ model }) => portsOf(model)));
    const who = titlesOf(lacking);
    const verb = who.includes(',') ? 'declare' : 'declares';
    const message = `It sends ${some(sent)}, but ${who} ${verb} ${has ? `only ${has}` : 'no named port'}.`;
    return { severity, reason, message, cure: CURES[reason] };
  });
}

function misfitOf(
  port: ServicePort,
  { service, meant }: Subject,
  targets: ReadonlySet<string>,
  reached: boolean,
): Misfit | undefined {
  const { targetPort } = port;
  const lacking = meant.filter(({ model }) => !offers(model, port));
  if (lacking.length === 0) return undefined;
  const otherProtocol = PROTOCOLS.find((each) => lacking.some(({ model }) => declared(model, targetPort, each)));
  const isSide = SIDE_PORT.test(`${port.name} ${targetPort}`);
  const injected = lacking.some(({ model, pods }) => pods.length === 0 && model.wiring?.injected);
  // A sidecar that is added later may have a further port, but hardly the one for which the Service is there.
  const unseen = injected && (isSide || reached);
  if (typeof targetPort === 'string') {
    const reason = otherProtocol ? 'ProtocolMismatch' : 'PortNotFound';
    if (unseen) return { reason, severity: 'info', lacking };
    // A headless Service's clients choose their port themselves.
    if (lacking.length === meant.length)
      return { reason, severity: injected || isHeadless(service) ? 'warning' : 'error', lacking };
    const oneWorkload = new Set(meant.map(titleOf)).size === 1;
    return { reason, severity: oneWorkload ? 'warning' : 'info', lacking };
  }
  // Declaring a port is optional, so only Pods that declare others are suspect.
  if (lacking.length < meant.length || !lacking.every(({ model }) => model.wiring?.ports.length)) return undefined;
  if (otherProtocol && targets.has(`${targetPort}/${otherProtocol}`)) return undefined;
  const mainUndeclared = !otherProtocol && !isSide && lacking.every((each) => hidesMainPort(each, targetPort, service));
  const severity = unseen || mainUndeclared || isHeadless(service) ? 'info' : 'warning';
  return { reason: otherProtocol ? 'ProtocolMismatch' : 'TargetPortUndeclared', severity, lacking };
}

/** What it declares is a sidecar's, a side port, or the web console of the database after which the Service is named. */
function hidesMainPort({ name, model }: Backend, target: number, service: Service): boolean {
  const isDatabase = DATA_PORTS.includes(target) && looksLike(name, service.metadata.name);
  const isAside = (port: string): boolean => SIDE_PORT.test(port) || (isDatabase && /web|http/.test(port));
  return model.wiring?.firstIsPortless || portsOf(model).every((port) => isAside(port.name));
}
