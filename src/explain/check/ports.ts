import { isHeadless } from '../../endpoints/pods/service-traits.ts';
import type { ServicePort } from '../../kube/kinds/service.ts';
import type { Finding, Severity } from '../../runtime/explanation.ts';
import { some } from '../wording.ts';
import { type Backend, titleOf, titlesOf } from './backend.ts';
import type { Subject } from './subject.ts';
import { declared, offers, portsOf, portsText } from './target-ports.ts';

const PROTOCOLS = ['TCP', 'UDP', 'SCTP'];

/** The names of ports that sit beside a program's main one. */
const SIDE_PORT = /metrics|prom|health|admin|debug|status/;
/** MySQL's, PostgreSQL's, AMQP's, Redis's, memcached's and MongoDB's. Beside these, a web port is a side port too. */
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
  const groups = new Map<string, Misfit & { ports: ServicePort[] }>();
  for (const port of spec.ports) {
    const misfit = misfitOf(port, subject, targets);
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

function misfitOf(port: ServicePort, { service, meant }: Subject, targets: ReadonlySet<string>): Misfit | undefined {
  const { targetPort } = port;
  const lacking = meant.filter(({ model }) => !offers(model, port));
  if (lacking.length === 0) return undefined;
  const otherProtocol = PROTOCOLS.find((each) => lacking.some(({ model }) => declared(model, targetPort, each)));
  // A sidecar that is added later may have the port. And a headless Service's clients choose their port themselves.
  const unseen = lacking.some(({ model, pods }) => pods.length === 0 && model.wiring?.injected);
  if (typeof targetPort === 'string') {
    const reason = otherProtocol ? 'ProtocolMismatch' : 'PortNotFound';
    if (unseen) return { reason, severity: 'info', lacking };
    if (lacking.length === meant.length)
      return { reason, severity: isHeadless(service) ? 'warning' : 'error', lacking };
    const oneWorkload = new Set(meant.map(titleOf)).size === 1;
    return { reason, severity: oneWorkload ? 'warning' : 'info', lacking };
  }
  // Declaring a port is optional, so only Pods that declare others are suspect.
  if (lacking.length < meant.length || !lacking.every(({ model }) => model.wiring?.ports.length)) return undefined;
  if (otherProtocol && targets.has(`${targetPort}/${otherProtocol}`)) return undefined;
  const isAside = (name: string): boolean =>
    SIDE_PORT.test(name) || (DATA_PORTS.includes(targetPort) && /web|http/.test(name));
  const mainUndeclared =
    !otherProtocol &&
    !isAside(port.name) &&
    lacking.every(({ model }) => portsOf(model).every(({ name }) => isAside(name)));
  const severity = unseen || mainUndeclared || isHeadless(service) ? 'info' : 'warning';
  return { reason: otherProtocol ? 'ProtocolMismatch' : 'TargetPortUndeclared', severity, lacking };
}
