import {
  type EndpointPort,
  type Endpoints,
  type Explanation,
  type Finding,
  isHeadless,
  type Service,
} from 'kube-troupe';
import { mirrorOf, optOutOf } from './mirror-rules.ts';

const MOST_PORTS = 10;

export function explain(subject: Service, endpoints: Endpoints | undefined): Explanation {
  if (!endpoints) return {};
  const optOut = optOutOf(endpoints);
  if (optOut) {
    const message = `The Endpoints object is not mirrored into slices, so kube-proxy ignores it: ${optOut}.`;
    return { findings: [{ reason: 'MirroringSkipped', message }] };
  }
  const wanted = mirrorOf(endpoints).endpoints;
  const addresses = (ready: boolean): string =>
    new Set(wanted.flatMap((endpoint) => (endpoint.ready === ready ? endpoint.address : []))).size.toLocaleString('en');
  const message = `The Endpoints object is mirrored into slices: ${addresses(true)} ready, ${addresses(false)} not ready.`;
  const findings: Finding[] = [{ reason: 'Mirrored', message }];

  const ports = [...new Set(wanted.map((endpoint) => endpoint.ports))].flat();
  const [offered, names] = [new Set(ports.map(portText)), new Set(ports.map(({ name }) => name))];
  const missing = wanted.length > 0 ? subject.spec.ports.filter((port) => !offered.has(portText(port))) : [];
  for (const port of missing.slice(0, MOST_PORTS)) {
    findings.push({
      // A headless Service's clients choose their port themselves.
      severity: isHeadless(subject) ? 'info' : 'error',
      reason: names.has(port.name) ? 'ProtocolMismatch' : 'PortNotFound',
      message: `Service port ${port.port} needs an Endpoints port ${portText(port)}, but there is ${[...offered].slice(0, MOST_PORTS).join(', ') || 'none'}.`,
      cure: "Give the Endpoints object's port the name and protocol of the Service's.",
    });
  }
  if (wanted.length > 0 && !wanted.some(({ ready }) => ready)) {
    const message = 'Its Endpoints object lists only notReadyAddresses.';
    findings.push({ severity: 'error', reason: 'NoReadyEndpoints', message, cure: 'Look at what writes it.' });
  }
  return { findings };
}

function portText({ name, protocol }: Partial<EndpointPort>): string {
  return `${name ? `"${name}"` : 'unnamed'} (${protocol})`;
}
