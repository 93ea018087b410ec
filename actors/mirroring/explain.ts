import type { EndpointPort, Endpoints, Explanation, Finding, Service } from 'kube-troupe';
import { mirrorOf, optOutOf } from './mirror-rules.ts';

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

  const offered = new Set(wanted.flatMap(({ ports }) => ports.map(portText)));
  for (const port of wanted.length > 0 ? subject.spec.ports : []) {
    if (offered.has(portText(port))) continue;
    findings.push({
      reason: 'PortNotFound',
      message: `Service port ${port.port} needs an Endpoints port of the same name and protocol, ${portText(port)}, but there is ${[...offered].join(', ') || 'none'}.`,
    });
  }
  return { findings };
}

function portText({ name, protocol }: Partial<EndpointPort>): string {
  return `${name ? `"${name}"` : 'unnamed'} (${protocol})`;
}
