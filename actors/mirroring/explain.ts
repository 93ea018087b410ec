import { count, type Explanation, type Finding } from 'kube-troupe/unstable';
import type { MirrorScope } from './mirror-planner.ts';
import { mirrorOf, optOutOf } from './mirror-rules.ts';

export function explain({ subject, inputs: { endpoints } }: MirrorScope): Explanation {
  if (!subject || !endpoints) return {};
  const optOut = optOutOf(endpoints);
  if (optOut) {
    const message = `The Endpoints object is not mirrored into slices, so kube-proxy ignores it: ${optOut}.`;
    return { findings: [{ reason: 'MirroringSkipped', message }] };
  }
  const wanted = [...mirrorOf(endpoints).byFamily.values()].flat();
  const addresses = (ready: boolean): number =>
    new Set(wanted.flatMap(({ endpoint }) => (endpoint.conditions.ready === ready ? endpoint.addresses : []))).size;
  const message = `The Endpoints object is mirrored into slices: ${count(addresses(true))} ready, ${count(addresses(false))} not ready.`;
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

function portText({ name, protocol }: { name: string; protocol: string }): string {
  return `${name ? `"${name}"` : 'unnamed'} (${protocol})`;
}
