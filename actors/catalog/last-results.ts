import type { Destination } from './destinations.ts';
import type { CheckResult, Workload } from './kinds.ts';
import { ipOfTarget, type ProbeTarget } from './probe-targets.ts';

/** How the `Healthy` condition speaks of a check that has no verdict. */
export const PENDING = 'has not passed yet';

/**
 * The verdict from which each probe goes on, by target: its own stored one or, for a check that an edit has just
 * brought, the one that its address had. An address that is new to a checked Workload has none.
 */
export function lastResults(
  { metadata, status }: Workload,
  destinations: readonly Destination[],
  probes: readonly ProbeTarget[],
): Map<string, CheckResult> {
  const stored = status?.checks ?? [];
  const healthy = status?.conditions?.find(({ type }) => type === 'Healthy');
  const edited = healthy !== undefined && healthy.observedGeneration !== metadata.generation;

  const inheritedBy = ({ ip, target }: ProbeTarget): CheckResult | undefined => {
    if (!edited || healthy.message.includes(PENDING)) return undefined;
    if (stored.length === 0) {
      const { lastTransitionTime, reason } = healthy;
      const wasReady = reason === 'Passing' || reason === 'Warning';
      return wasReady ? { target, passing: true, everPassed: false, lastTransitionTime } : undefined;
    }
    const of = (ips: readonly string[]) => stored.filter((result) => ips.includes(ipOfTarget(result.target)));
    // A check may have moved here from another address of the Workload.
    const unprobed = destinations.map((each) => each.ip).filter((each) => !probes.some((probe) => probe.ip === each));
    const earlier = of([ip]).length > 0 ? of([ip]) : of(unprobed);
    const isReplaced = (result: CheckResult): boolean => !probes.some((probe) => probe.target === result.target);
    const from = earlier.find((each) => !each.passing && isReplaced(each)) ?? earlier.find(({ passing }) => passing);
    return from && { ...from, target };
  };

  const results = probes.flatMap(
    (probe) => stored.find(({ target }) => target === probe.target) ?? inheritedBy(probe) ?? [],
  );
  return new Map(results.map((result) => [result.target, result]));
}
