import { type DesiredCondition, type EndpointSlice, familiesOf } from 'kube-troupe';
import type { Problem } from './destinations.ts';
import { type Front, frontOf } from './front.ts';
import { isHandWritten } from './hand-written.ts';
import type { CatalogService, ServiceEndpoints } from './kinds.ts';
import { memberOf } from './member.ts';
import { problemCondition } from './problem-condition.ts';
import { Members } from './members.ts';
import { clashesWith, handWrittenFacts, isManaged, type Values, workloadFacts } from './service-inputs.ts';
import {
  chooseTier,
  FAILBACK_ANNOTATION,
  failedOverCondition,
  type TierChoice,
  tierName,
  tierNamed,
  tierOf,
  tiersOf,
} from './tiers.ts';

/** What the actor owns, as far as that bears on what it should publish. */
export interface Written {
  readonly listing: readonly ServiceEndpoints[];
  readonly slices: readonly EndpointSlice[];
  readonly status: readonly CatalogService[];
}

const ONE_TIER: TierChoice = { current: 0, serving: 0, awaited: undefined, manual: false };

const isAboutPorts = ({ reason }: Problem): boolean => reason === 'ProtocolMismatch' || reason === 'PortNotFound';

/** All that follows from one version of a CatalogService. Its actor keeps one up to date, and `explain` makes its own. */
export class ServiceView {
  readonly front: Front;
  readonly members: Members;
  readonly mayWrite: boolean;
  /** Its ServiceEndpoints is written by hand, and so cannot list the Workloads. */
  readonly listingClashes: boolean;
  choice: TierChoice = ONE_TIER;
  readonly #service: CatalogService;
  readonly #tiers: number;
  /** Of the Service, once there is one. */
  readonly #families: readonly string[] | undefined;
  /** Where an edit of the spec has put the Workloads that had the traffic. */
  readonly #movedTo: number | undefined;
  #judged: { problems: readonly Problem[]; conditions: DesiredCondition[] } | undefined;

  /** `due` is the tier that has stayed ready for the hold, if any. `last` is the view that this one replaces. */
  constructor(
    service: CatalogService,
    inputs: Values,
    written: Written,
    mayWrite: boolean,
    due?: number,
    last?: ServiceView,
  ) {
    const [listing] = written.listing;
    this.#tiers = Math.max(1, tiersOf(service).length);
    this.mayWrite = mayWrite;
    this.listingClashes = clashesWith(service, listing);
    this.#service = service;
    this.#movedTo = last && last.#tierUnder(service, inputs);
    this.front = frontOf(service, inputs.service);
    this.members = new Members(this.front.headless, this.#tiers);
    this.#families = inputs.service && familiesOf(inputs.service);
    const byHand =
      !isManaged(service) && listing && isHandWritten(listing) ? handWrittenFacts(listing, inputs, mayWrite) : [];
    for (const facts of byHand) this.members.set(facts.name, memberOf(facts, this.front.ports));
    const names = inputs.workloads.all().map(({ metadata }) => metadata.name);
    this.update(names.sort(), inputs, written, due);
  }

  /** These Workloads, their reports or their nodes may have changed. */
  update(names: Iterable<string>, inputs: Values, written: Written, due: number | undefined): void {
    for (const name of names) {
      const workload = inputs.workloads.get(name);
      const tier = workload && !workload.metadata.deletionTimestamp ? tierOf(this.#service, workload) : undefined;
      const facts = workload && tier !== undefined ? workloadFacts(workload, inputs, this.mayWrite) : undefined;
      this.members.set(name, facts && memberOf(facts, this.front.ports, tier));
    }
    if (this.#tiers > 1) this.choice = this.#choose(written, due);
    this.members.serve(this.choice.serving);
    this.members.holdLastGood(this.#service.spec?.whenAllProbesFail !== 'Withdraw', written.slices);
  }

  get status(): { servingTier: string | null; observedFailback: string | null; conditions: DesiredCondition[] } {
    const { serving } = this.choice;
    const tiered = this.#tiers > 1;
    return {
      servingTier: tiered && serving !== undefined ? tierName(serving) : null,
      observedFailback: (tiered && this.#failback) || null,
      conditions: this.conditions,
    };
  }

  /** They hold no counts: a write to the status costs a plan from scratch. */
  get conditions(): DesiredCondition[] {
    const { problems, isHolding } = this.members;
    if (this.#judged?.problems !== problems) {
      const others = problems.filter((problem) => !isAboutPorts(problem));
      const conditions = [
        problemCondition('AddressesAccepted', 'Accepted', others),
        problemCondition('PortsMatched', 'Matched', problems.filter(isAboutPorts)),
      ];
      this.#judged = { problems, conditions };
    }
    const [readiness, failedOver] = [this.#readiness, failedOverCondition(this.choice)];
    const holding =
      'no probe gets an answer, which may be a fault of our own network, so the last good endpoints stay ready';
    return [
      { type: 'EndpointsManaged', ...this.#management },
      this.front.condition,
      { type: 'Ready', status: readiness === 'EndpointsReady', reason: readiness },
      ...this.#judged.conditions,
      {
        type: 'HoldingLastGood',
        status: isHolding,
        reason: isHolding ? 'AllProbesFailing' : 'FollowingHealth',
        message: isHolding ? holding : '',
      },
      ...(this.#tiers > 1 || this.#service.status?.conditions?.some(({ type }) => type === failedOver.type)
        ? [failedOver]
        : []),
    ];
  }

  get #management(): Omit<DesiredCondition, 'type'> {
    if (!isManaged(this.#service)) return { status: false, reason: 'SelectorNotFound' };
    if (!this.listingClashes) return { status: true, reason: 'SelectorFound' };
    const message = `the ServiceEndpoints ${this.#service.metadata.name} is written by hand, so it is kept, but the selected Workloads are published in its place; delete it, or remove spec.workloads`;
    return { status: false, reason: 'NameClash', message };
  }

  get #readiness(): 'NameClash' | 'NoReadyEndpoints' | 'WrongFamily' | 'EndpointsReady' {
    const { readyFamilies } = this.members;
    if (this.front.role === 'clash') return 'NameClash';
    if (readyFamilies.length === 0) return 'NoReadyEndpoints';
    return readyFamilies.some((family) => this.#families?.includes(family) ?? true) ? 'EndpointsReady' : 'WrongFamily';
  }

  get #failback(): string | undefined {
    return this.#service.metadata.annotations?.[FAILBACK_ANNOTATION];
  }

  /** The first tier of `next` that has Workloads of the one that serves here; but a manual way back is never taken so. */
  #tierUnder(next: CatalogService, inputs: Values): number | undefined {
    const [{ uid, generation }, { serving }] = [this.#service.metadata, this.choice];
    if (this.#tiers === 1 || uid !== next.metadata.uid) return undefined;
    if (generation === next.metadata.generation) return this.#movedTo;
    const tiers = [...this.members.all].flatMap(({ name, tier }) => {
      const workload = tier === serving ? inputs.workloads.get(name) : undefined;
      return (workload && tierOf(next, workload)) ?? [];
    });
    const { policy } = next.spec?.failback ?? {};
    const stays = policy === 'Manual' && tiers.includes(serving ?? -1);
    return stays ? serving : tiers.sort((a, b) => a - b)[0];
  }

  /** The slices know best which tier serves, as the status is written after them. It remembers while none is ready. */
  #choose({ slices, status: [latest] }: Written, due: number | undefined): TierChoice {
    const { metadata, spec } = this.#service;
    const { status } = latest?.metadata.uid === metadata.uid ? latest : this.#service;
    const written = status?.conditions?.find(({ type }) => type === 'FailedOver')?.observedGeneration;
    const named = (written === metadata.generation ? undefined : this.#movedTo) ?? tierNamed(status?.servingTier);
    const stored = named !== undefined && named < this.#tiers ? named : undefined;
    return chooseTier({
      ...this.members.tiers,
      current: this.members.publishedTier(slices, stored) ?? stored,
      manual: spec?.failback?.policy === 'Manual',
      asked: Boolean(this.#failback) && this.#failback !== status?.observedFailback,
      due,
    });
  }
}
