import { type Explanation, familiesOf, familyOf, type Finding, type Row } from 'kube-troupe';
import type { CatalogService } from './kinds.ts';
import type { Member } from './member.ts';
import type { Members } from './members.ts';
import { MOST_LISTED } from './schema-parts.ts';
import { isManaged, passesSelector, type Values } from './service-inputs.ts';
import type { ServiceView } from './service-view.ts';

const isNotice = (type: string): boolean => ['Published', 'HoldingLastGood', 'EndpointsManaged'].includes(type);

/** A row for each Workload that the names and prefixes match, or for each hand-written endpoint. */
export function explain(service: CatalogService, inputs: Values, view: ServiceView): Explanation {
  const { front, members, conditions } = view;
  const clash = front.role === 'clash';
  // Without a status, no probe has run yet.
  const isRunning = service.status !== undefined;
  const all = [...members.all];
  const rows = all.map((member) => ({
    ...rowOf(member, members),
    ...(clash && { published: false, ready: false }),
  }));
  for (const workload of inputs.workloads.all()) {
    if (passesSelector(service, workload)) continue;
    const message = 'Its name matches, but its labels do not pass spec.workloads.selector.';
    rows.push({ name: workload.metadata.name, published: false, ready: false, reason: 'SelectorNearMiss', message });
  }
  const findings: Finding[] = conditions.flatMap(({ type, reason, message }): Finding[] =>
    message && isNotice(type)
      ? [{ severity: clash && type === 'Published' ? 'error' : 'warning', reason, message: sentence(message) }]
      : [],
  );
  if (all.length === 0) {
    const message = isManaged(service)
      ? 'No Workload in its namespace matches spec.workloads.'
      : 'The CatalogService selects no Workloads, and has no hand-written endpoints.';
    findings.push({ severity: isRunning ? 'warning' : 'info', reason: 'NoWorkloads', message });
  } else if (!clash && !rows.some(({ ready }) => ready)) {
    const causes = rows.slice(0, 3).map(({ name, message }) => `${name}: ${message}`);
    const onPurpose = all.every(({ verdict }) => verdict.health === 'Maintenance');
    findings.push({
      severity: !isRunning ? 'info' : onPurpose ? 'warning' : 'error',
      reason: 'NoReadyEndpoints',
      message: `No Workload is ready. ${causes.join(' ')}`,
      cure: `See troupe explain ${service.metadata.namespace}/${service.metadata.name}.`,
    });
  }
  if (isManaged(service) && members.listing.truncated) {
    findings.push({
      reason: 'Truncated',
      message: `Its ServiceEndpoints lists only the first ${MOST_LISTED}. The slices are complete.`,
    });
  }
  const families = inputs.service && familiesOf(inputs.service);
  const stray =
    families && all.flatMap(({ published }) => [...published.keys()]).find((ip) => !families.includes(familyOf(ip)));
  if (stray)
    findings.push({
      severity: 'warning',
      reason: 'WrongFamily',
      message: `The Service is ${families.join(' and ')}, so ${stray} gets no traffic.`,
    });
  return { rows, findings };
}

function rowOf(member: Member, members: Members): Row {
  const { name, verdict, published, problems } = member;
  const ips = [...published.keys()];
  const ready = ips.some((ip) => members.isReady(member, ip));
  const held = ready && !ips.some((ip) => verdict.ready.has(ip));
  const faults = problems.map(({ message }) => message.slice(name.length + 2));
  const [problem] = problems;
  if (ips.length === 0 && problem)
    return { name, published: false, ready, reason: problem.reason, message: sentence(faults.join('; ')) };
  const message = sentence(
    [`${ips.join(', ')} is ${verdict.health}`, verdict.why, ...faults].filter(Boolean).join('; '),
  );
  return { name, published: ips.length > 0, ready, reason: held ? 'HeldLastGood' : verdict.health, message };
}

function sentence(text: string): string {
  return `${text.replace(/^(the|its|no|every) /, (word) => word.charAt(0).toUpperCase() + word.slice(1))}.`;
}
