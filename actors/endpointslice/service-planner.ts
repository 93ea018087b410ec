import type { Changes, Service } from 'kube-troupe';
import {
  type FamilyReport,
  frozenSlices,
  type HintState,
  hintNews,
  Leftovers,
  type Outcome,
  type ownedSlices,
  type PlanFor,
  type Planner,
  type PodInputs,
  PodPublisher,
  refusalMessage,
  type SliceRules,
  sizeOf,
  wantsAutoHints,
  type Scope,
} from 'kube-troupe/unstable';
import { measureOutcome, measureSize } from './metrics.ts';

type Owns = { readonly slices: ReturnType<typeof ownedSlices> };
export type ServiceScope = Scope<Service, PodInputs, Owns>;

const FAILED = 'FailedToUpdateEndpointSlices';

/** One Service's decisions: its slices, and what is worth an Event. */
export class ServicePlanner implements Planner<PodInputs, Owns> {
  readonly #scope: ServiceScope;
  readonly #limit: number;
  readonly #publisher: PodPublisher;
  readonly #leftovers: Leftovers;
  #families: readonly FamilyReport[] = [];
  #refusedSome = false;
  /** Undefined before the first plan. */
  #hints: HintState | undefined;

  constructor(scope: ServiceScope, rules: SliceRules, pruneLeftovers: boolean) {
    this.#scope = scope;
    this.#limit = rules.limit;
    this.#publisher = new PodPublisher(rules);
    this.#leftovers = new Leftovers(scope, 'EndpointSlices', pruneLeftovers);
  }

  plan(changes: Changes<PodInputs>): PlanFor<Owns> {
    const scope = this.#scope;
    const service = this.#service;
    if (!service) return this.#planLeftovers();
    const { changeset, families, refused } = this.#publisher.plan(service, scope.inputs, changes, scope.owned.slices);
    this.#families = families;
    this.#refusedSome = refused.length > 0;
    this.#leftovers.clear();
    measureSize(scope, service, families);
    if (refused.length > 0) scope.event('Warning', FAILED, refusalMessage(refused));
    this.#tellOfHints(service, sizeOf(changeset) > 0);
    return { slices: changeset };
  }

  report(outcome: Outcome): void {
    const { result, failures } = outcome;
    if (result === 'written' || result === 'withheld') this.#publisher.published();
    if (result === 'failed' && failures[0]) this.#scope.event('Warning', FAILED, failures[0].error.message);
    const counted = this.#refusedSome && result === 'written' ? { ...outcome, result: 'failed' as const } : outcome;
    measureOutcome(this.#scope, this.#service, this.#families, counted);
  }

  get #service(): Service | undefined {
    return this.#scope.wanted ? this.#scope.subject : undefined;
  }

  #planLeftovers(): PlanFor<Owns> {
    this.#families = [];
    this.#refusedSome = false;
    measureSize(this.#scope, undefined, []);
    const { subject, owned, inputs } = this.#scope;
    const frozen = subject ? frozenSlices(subject, owned.slices, inputs.listed, this.#limit) : {};
    return { slices: this.#leftovers.plan(owned.slices, frozen) };
  }

  #tellOfHints(service: Service, writes: boolean): void {
    const scope = this.#scope;
    const { state, events } = hintNews(this.#hints ?? 'unasked', wantsAutoHints(service), this.#families);
    // A restart that finds everything in place has nothing to tell.
    const quiet = this.#hints === undefined && scope.fromStartUp && !writes;
    this.#hints = state;
    if (!quiet) for (const event of events) scope.event(...event);
  }
}
