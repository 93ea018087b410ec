import type { Condition, DesiredCondition } from 'kube-troupe';
import { type Destination, type Found, NO_ANSWER_YET } from './destinations.ts';
import type { CheckResult, Health, HealthStatus, Workload } from './kinds.ts';
import { lastResults, PENDING } from './last-results.ts';
import { isSilence } from './probe-failure.ts';
import { probeTargets, windowOf } from './probe-targets.ts';
import { HEALTHS } from './schema-parts.ts';

export interface Verdict {
  readonly health: Health;
  /** Empty if it is passing. */
  readonly why: string;
}

export interface WorkloadVerdict extends Verdict {
  /** The addresses that should take traffic. */
  readonly ready: ReadonlySet<string>;
  /** Some probe of it gets an answer, good or bad, so our own network works. */
  readonly reached: boolean;
  /** A check or a DNS name of it has yet to give its first result. */
  readonly pending: boolean;
  /** The addresses that would take traffic but for probes that passed and then fell silent: when each stopped, and the check's window. */
  readonly lost: ReadonlyMap<string, { readonly at: number; readonly windowMs: number }>;
}

/** What bears on a Workload's health besides itself. */
export interface Reports {
  readonly own: readonly HealthStatus[];
  readonly nodeExists: boolean;
  readonly ofNode: readonly HealthStatus[];
}

const PASSING: Verdict = { health: 'Passing', why: '' };

export function isReady(health: Health): boolean {
  return health === 'Passing' || health === 'Warning';
}

export function targetOf(kind: 'Workload' | 'CatalogNode'): (report: HealthStatus) => string | undefined {
  return ({ spec }) => (spec?.targetRef?.kind === kind ? spec.targetRef.name : undefined);
}

/** Its `Reporting` condition, unless there has been a report since. */
export function reportingOf({ metadata, status }: HealthStatus): Condition | undefined {
  return status?.conditions?.find((it) => it.type === 'Reporting' && it.observedGeneration === metadata.generation);
}

export function hasExpired(report: HealthStatus): boolean {
  return Boolean(report.spec?.ttlSeconds) && reportingOf(report)?.status === 'False';
}

/** The worst of the reports. No report is passing. */
export function reportedHealth(reports: readonly HealthStatus[]): Verdict {
  const sorted = reports.toSorted((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1));
  const verdicts = sorted.map((report): Verdict => {
    const { metadata, spec } = report;
    const health = spec?.status && HEALTHS.includes(spec.status) ? spec.status : 'Critical';
    const told = { health, why: `the HealthStatus ${metadata.name} is ${health}` };
    const why = `the HealthStatus ${metadata.name} has not been renewed for ${spec?.ttlSeconds} s`;
    return hasExpired(report) ? worse({ health: 'Critical', why }, told) : told;
  });
  return verdicts.reduce(worse, PASSING);
}

/** It is computed from the reports themselves, so that it never lags behind another object's status. `fresh` replaces the stored verdicts. */
export function workloadHealth(
  workload: Workload,
  reports: Reports,
  { destinations, problems }: Found,
  fresh?: readonly CheckResult[],
): WorkloadVerdict {
  const { nodeName, maintenance } = workload.spec ?? {};
  const node = reports.nodeExists
    ? reportedHealth(reports.ofNode)
    : { health: 'Critical' as const, why: 'it does not exist' };
  const told: Verdict[] = [
    maintenance ? { health: 'Maintenance', why: 'spec.maintenance is set' } : PASSING,
    reportedHealth(reports.own),
    nodeName ? { health: node.health, why: `its node ${nodeName} is ${node.health}: ${node.why}` } : PASSING,
  ];
  const probed = probedHealth(workload, destinations, fresh);
  const gone = problems.find(({ reason }) => reason === 'NameNotFound');
  const named: Verdict = gone
    ? { health: destinations.length > 0 ? 'Warning' : 'Critical', why: gone.message }
    : PASSING;
  const all = [...told, named, probed];
  const usable = isReady(told.reduce(worse).health);
  return {
    health: all.reduce(worse).health,
    why: all.flatMap(({ health, why }) => (health === 'Passing' ? [] : [why])).join('; '),
    ready: usable ? probed.ready : new Set(),
    reached: probed.reached,
    pending: usable && (probed.pending || problems.some(({ message }) => message.endsWith(NO_ANSWER_YET))),
    lost: usable ? probed.lost : new Map(),
  };
}

export function healthyCondition({ health, why }: Verdict): DesiredCondition {
  return { type: 'Healthy', status: health === 'Passing', reason: health, message: why };
}

/** Critical if no address passes all of its checks, and Warning if only some do. */
function probedHealth(
  workload: Workload,
  destinations: readonly Destination[],
  fresh: readonly CheckResult[] | undefined,
): WorkloadVerdict {
  const ready = new Set(destinations.map(({ ip }) => ip));
  const lost = new Map<string, { at: number; windowMs: number }>();
  const unproven = new Set<string>();
  let [failing, pending, reached] = ['', '', false];
  const probes = probeTargets(workload, destinations);
  const results = fresh ?? [...lastResults(workload, destinations, probes).values()];
  for (const probe of probes) {
    const result = results.find(({ target }) => target === probe.target);
    reached ||= result !== undefined && (result.passing || !isSilence(result.message));
    if (result?.passing) continue;
    ready.delete(probe.ip);
    if (result) failing ||= `the check ${probe.target} fails: ${result.message}`;
    else pending ||= `the check ${probe.target} ${PENDING}`;
    const at = result?.everPassed ? Date.parse(result.lastTransitionTime) : Number.NaN;
    if (Number.isNaN(at)) unproven.add(probe.ip);
    else if (at < (lost.get(probe.ip)?.at ?? Infinity)) lost.set(probe.ip, { at, windowMs: windowOf(probe) });
  }
  for (const ip of unproven) lost.delete(ip);
  const checked = Boolean(workload.spec?.checks?.length);
  const why =
    checked && probes.length === 0
      ? 'it has no address that may be probed'
      : [failing, pending].filter(Boolean).join('; ');
  // An address that no check is for, such as one beside a management address, goes with the last of those that have one.
  const unprobed = [...ready].filter((ip) => !probes.some((probe) => probe.ip === ip));
  if (checked && unprobed.length === ready.size) {
    const [last] = [...lost.values()].sort((a, b) => b.at - a.at);
    if (last) for (const ip of unprobed) lost.set(ip, last);
    ready.clear();
  }
  const health = why === '' ? 'Passing' : ready.size > 0 ? 'Warning' : 'Critical';
  return { health, why, ready, reached, pending: pending !== '', lost };
}

function worse(a: Verdict, b: Verdict): Verdict {
  return HEALTHS.indexOf(b.health) > HEALTHS.indexOf(a.health) ? b : a;
}
