import type { Service } from '../kube/kinds/service.ts';
import { objectKey } from '../kube/kind.ts';
import type { Row } from '../runtime/explanation.ts';
import { titlesOf } from './check/backend.ts';
import type { Namespace } from './check/namespace.ts';
import type { Problem } from './check/problem.ts';
import { tally } from './check/problem-lines.ts';
import { readyIn } from './check/published.ts';
import { count } from './wording.ts';

/** Rows by reason, the commonest first. */
export function byReason(rows: readonly Row[]): [reason: string, rows: Row[]][] {
  const groups = new Map<string, Row[]>();
  for (const row of rows) {
    if (!groups.has(row.reason)) groups.set(row.reason, []);
    groups.get(row.reason)?.push(row);
  }
  return [...groups].sort(([, a], [, b]) => b.length - a.length);
}

/** The Service's state in a sentence, and how many problems it has. */
export function verdictOf(
  service: Service,
  rows: readonly Row[],
  findings: readonly Problem[],
  namespace: Namespace,
): string {
  const problems = tally(findings);
  return `${stateOf(service, rows, findings, namespace)}${problems && ` It has ${problems}.`}`;
}

function stateOf(service: Service, rows: readonly Row[], findings: readonly Problem[], namespace: Namespace): string {
  const { metadata, spec } = service;
  const slices = namespace.slicesOf(metadata.name);
  const subject = `Service ${objectKey(metadata.namespace, metadata.name)}`;
  const found = (reason: string): boolean => findings.some((finding) => finding.reason === reason);
  if (spec.type === 'ExternalName')
    return `${subject} is an ExternalName: a DNS alias, which has no use for endpoints.`;
  const reasons = (some: readonly Row[]): string =>
    byReason(some)
      .map(([reason, { length }]) => `${count(length)} ${reason}`)
      .join(', ');

  const backends = namespace.backendsOf(service);
  if (backends.length > 0 && backends.every(({ pods }) => pods.length === 0)) {
    const would = `would select the Pods of ${titlesOf(backends)}`;
    return found('NoReadyEndpoints') || found('ScaledToZero')
      ? `${subject} has no endpoints; it ${would}.`
      : `${subject} ${would}.`;
  }
  if (found('NoPodsSelected')) {
    const others = readyIn(slices);
    const none = namespace.showsPods ? 'has no endpoints, as it selects no Pod' : 'selects nothing in the input';
    const has = others > 0 ? `selects no Pod, though its slices hold ${readyText(others)}` : none;
    return `${subject} ${has}${rows.length > 0 ? `; its selector nearly matches ${count(rows.length)}` : ''}.`;
  }
  if (rows.length === 0) {
    if (!spec.selector && slices.length === 0) {
      return `${subject} has no selector, so ${found('Mirrored') ? 'its endpoints come from its Endpoints object' : 'no Pod is chosen for it'}.`;
    }
    const why = spec.selector ? 'has' : 'has no selector, and';
    return `${subject} ${why} ${readyText(readyIn(slices))} in ${count(slices.length, 'EndpointSlice')}.`;
  }
  const ready = rows.filter((row) => row.ready);
  const portless = ready.filter(({ reason }) => reason === 'PortNotFound').length;
  const unready = rows.filter((row) => !row.ready);
  return [
    `${subject} ${found('Drift') || found('NoService') ? 'should have' : 'has'} ${readyText(ready.length)}`,
    portless > 0 ? `, ${count(portless)} of them without a target port` : '',
    unready.length > 0 ? ` (${ready.length > 0 ? 'also ' : ''}${reasons(unready)})` : '',
    found('Drift') ? ', but what is published differs.' : '.',
  ].join('');
}

function readyText(ready: number): string {
  return ready === 0 ? 'no ready endpoints' : count(ready, 'ready endpoint');
}
