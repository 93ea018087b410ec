import type { DesiredCondition } from 'kube-troupe';
import type { Problem } from './destinations.ts';

/** True if there is no problem. The message has no count, so that it does not change with every further one. */
export function problemCondition(
  type: string,
  fine: string,
  problems: readonly Problem[],
  named = 3,
): DesiredCondition {
  const sorted = problems.toSorted((a, b) => compare(a.reason, b.reason) || compare(a.message, b.message));
  // Each reason gets a mention.
  const shown = sorted.filter(({ reason }, at) => sorted[at - named]?.reason !== reason);
  const message = shown.map(({ message }) => message).join('; ') + (shown.length < sorted.length ? '; and more' : '');
  return { type, status: problems.length === 0, reason: sorted[0]?.reason ?? fine, message };
}

/** For the object that holds the addresses. Observers go by it, so it names as many as a message has room for. */
export function addressesCondition(problems: readonly Problem[]): DesiredCondition {
  return problemCondition('AddressesAccepted', 'Accepted', problems, 24);
}

function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
