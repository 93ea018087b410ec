import type { Condition, DesiredCondition, EndpointSlice } from 'kube-troupe';
import type { Problem } from './destinations.ts';
import { problemCondition } from './problem-condition.ts';

/** The reason and the message of a Warning Event. */
export type Warning = readonly [reason: string, message: string];

/** For the addresses that are in the slices, and are now refused. */
export function withdrawals(problems: readonly Problem[], slices: readonly EndpointSlice[]): Warning[] {
  if (!problems.some(({ ip }) => ip)) return [];
  const published = new Set(slices.flatMap(({ endpoints }) => endpoints.flatMap(({ addresses }) => addresses)));
  const withdrawn = problems.filter(({ ip }) => ip && published.has(ip));
  const { message } = problemCondition('', '', withdrawn);
  return message ? [['AddressWithdrawn', message]] : [];
}

/** For a hold or a clash that the stored conditions do not show yet. */
export function onsets(conditions: readonly DesiredCondition[], stored: readonly Condition[] = []): Warning[] {
  return conditions
    .filter(({ reason }) => reason === 'AllProbesFailing' || reason === 'NameClash')
    .filter(({ type, reason }) => !stored.some((each) => each.type === type && each.reason === reason))
    .flatMap(({ reason, message }) => (message ? [[reason, message] as const] : []));
}
