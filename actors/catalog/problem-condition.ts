import type { DesiredCondition } from 'kube-troupe';
import type { Problem } from './destinations.ts';

const NAMED = 3;

/** True if there is no problem. The message has no count, so that it does not change with every further one. */
export function problemCondition(type: string, fine: string, problems: readonly Problem[]): DesiredCondition {
  const sorted = problems.toSorted((a, b) => compare(a.reason, b.reason) || compare(a.message, b.message));
  // Each reason gets a mention.
  const shown = sorted.filter(({ reason }, at) => sorted[at - NAMED]?.reason !== reason);
  const message = shown.map(({ message }) => message).join('; ') + (shown.length < sorted.length ? '; and more' : '');
  return { type, status: problems.length === 0, reason: sorted[0]?.reason ?? fine, message };
}

function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
