import type { Endpoints, Service } from 'kube-troupe';
import {
  type Host,
  type Input,
  type Outcome,
  type ownedSlices,
  type PlanFor,
  type Planner,
  type SliceRules,
  type Scope,
} from 'kube-troupe/unstable';
import { measureEffect, measureSize, metrics } from './metrics.ts';
import { optOutOf } from './mirror-rules.ts';
import { type MirrorPlan, planMirror } from './plan-mirror.ts';

type Inputs = { readonly endpoints: Input<Service, Endpoints | undefined> };
type Owns = { readonly slices: ReturnType<typeof ownedSlices> };
export type MirrorScope = Scope<Service, Inputs, Owns>;

const NAMED = 3;
/** How long a mirror outlives the arrival of a selector, so that the Pods' slices are there before it goes. */
const OVERLAP_MS = 1000;

/** The decisions for one Service without a selector: the slices that mirror its Endpoints object. */
export class MirrorPlanner implements Planner<Inputs, Owns> {
  readonly #scope: MirrorScope;
  readonly #rules: SliceRules;
  readonly #clock: Host['clock'];
  #startedAt = 0;
  /** From a plan until its report; undefined for a clean-up. */
  #mirror: MirrorPlan | undefined;
  /** In monotonic time. Infinity while it mirrors. */
  #keepUntil = 0;

  constructor(scope: MirrorScope, rules: SliceRules, clock: Host['clock']) {
    this.#scope = scope;
    this.#rules = rules;
    this.#clock = clock;
  }

  plan(): PlanFor<Owns> {
    const scope = this.#scope;
    const [{ endpoints }, { slices }] = [scope.inputs, scope.owned];
    this.#startedAt = this.#clock.monotonic();
    const mirror = endpoints && !optOutOf(endpoints) ? planMirror(endpoints, slices, this.#rules) : undefined;
    this.#mirror = mirror;
    measureSize(scope, mirror);
    if (!endpoints || !mirror) return this.#planCleanUp();
    this.#keepUntil = Infinity;
    if (mirror.invalid.length > 0) this.#tellOfInvalid(endpoints, mirror.invalid);
    return { slices: mirror.changeset };
  }

  report({ result, made }: Outcome): void {
    const [scope, mirror] = [this.#scope, this.#mirror];
    this.#mirror = undefined;
    scope.measure(metrics.duration, (this.#clock.monotonic() - this.#startedAt) / 1000);
    if (!mirror || result === 'withheld') return;
    for (const { verb } of made) scope.measure(metrics.changes, 1, { operation: verb });
    measureEffect(scope, mirror);
  }

  #planCleanUp(): PlanFor<Owns> {
    const scope = this.#scope;
    const { slices } = scope.owned;
    const now = this.#clock.monotonic();
    this.#keepUntil = scope.subject?.spec.selector && scope.mayWrite ? Math.min(this.#keepUntil, now + OVERLAP_MS) : 0;
    if (now >= this.#keepUntil) return { slices: { delete: slices, leftover: slices, ifSubjectGone: !scope.subject } };
    scope.requeueAfter(this.#keepUntil - now);
    return {};
  }

  #tellOfInvalid({ apiVersion, kind, metadata }: Endpoints, ips: readonly string[]): void {
    const { namespace, name, uid, resourceVersion } = metadata;
    const listed = ips.slice(0, NAMED).map((ip) => JSON.stringify(ip));
    if (ips.length > NAMED) listed.push(`and ${ips.length - NAMED} more`);
    const message = `Skipped ${ips.length} invalid IP ${ips.length === 1 ? 'address' : 'addresses'}: ${listed.join(', ')}`;
    this.#scope.event('Warning', 'InvalidIPAddress', message, {
      apiVersion,
      kind,
      namespace,
      name,
      uid,
      resourceVersion,
    });
  }
}
