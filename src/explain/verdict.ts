import type { EndpointSlice } from '../kube/kinds/endpoint-slice.ts';
import type { Service } from '../kube/kinds/service.ts';
import { objectKey } from '../kube/kind.ts';
import type { Finding, Row } from '../runtime/explanation.ts';
import { isReady } from '../endpoints/slices/endpoint-identity.ts';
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

/** The Service's state in one sentence. `slices` are those published for it by anyone. */
export function verdictOf(
  { metadata, spec }: Service,
  rows: readonly Row[],
  findings: readonly Finding[],
  slices: readonly EndpointSlice[],
): string {
  const subject = `Service ${objectKey(metadata.namespace, metadata.name)}`;
  const found = (reason: string): boolean => findings.some((finding) => finding.reason === reason);
  if (spec.type === 'ExternalName')
    return `${subject} is an ExternalName: a DNS alias, which has no use for endpoints.`;
  const tally = (some: readonly Row[]): string =>
    byReason(some)
      .map(([reason, { length }]) => `${count(length)} ${reason}`)
      .join(', ');

  if (found('NoPodsSelected')) {
    const others = readyIn(slices);
    const has =
      others > 0
        ? `selects no Pod, though its slices hold ${readyText(others)}`
        : 'has no endpoints, as it selects no Pod';
    const match = rows.find(({ reason }) => reason === 'TemplateMatches' || reason === 'PortNotFound');
    if (!match)
      return `${subject} ${has}${rows.length > 0 ? `; its selector nearly matches ${count(rows.length)}` : ''}.`;
    return `${subject} ${has}; it would select those of ${match.name}${match.reason === 'PortNotFound' ? ', but they lack a target port' : ''}.`;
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
    unready.length > 0 ? ` (${ready.length > 0 ? 'also ' : ''}${tally(unready)})` : '',
    found('Drift') ? ', but what is published differs.' : '.',
  ].join('');
}

function readyText(ready: number): string {
  return ready === 0 ? 'no ready endpoints' : count(ready, 'ready endpoint');
}

/** One endpoint may be in a slice of each family and port set. */
function readyIn(slices: readonly EndpointSlice[]): number {
  const ready = slices.flatMap(({ endpoints }) => endpoints.filter(isReady));
  return new Set(ready.map(({ targetRef, addresses }) => targetRef?.name ?? addresses[0])).size;
}
