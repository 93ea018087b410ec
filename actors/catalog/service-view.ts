import { type DesiredCondition, type EndpointSlice, familiesOf } from 'kube-troupe';
import type { Problem } from './destinations.ts';
import { type Front, frontOf } from './front.ts';
import { isHandWritten } from './hand-written.ts';
import type { CatalogService, ServiceEndpoints, Workload } from './kinds.ts';
import { memberOf } from './member.ts';
import { problemCondition } from './problem-condition.ts';
import { Members } from './members.ts';
import {
  clashesWith,
  handWrittenFacts,
  isManaged,
  passesSelector,
  type Values,
  workloadFacts,
} from './service-inputs.ts';

/** What the actor owns, as far as that bears on what it should publish. */
export interface Written {
  readonly listing: readonly ServiceEndpoints[];
  readonly slices: readonly EndpointSlice[];
}

const isAboutPorts = ({ reason }: Problem): boolean => reason === 'ProtocolMismatch' || reason === 'PortNotFound';

/** All that follows from one version of a CatalogService. Its actor keeps one up to date, and `explain` makes its own. */
export class ServiceView {
  readonly front: Front;
  readonly members: Members;
  readonly mayWrite: boolean;
  /** Its ServiceEndpoints is written by hand, and so cannot list the Workloads. */
  readonly listingClashes: boolean;
  readonly #service: CatalogService;
  /** Of the Service, once there is one. */
  readonly #families: readonly string[] | undefined;
  #judged: { problems: readonly Problem[]; conditions: DesiredCondition[] } | undefined;

  constructor(service: CatalogService, inputs: Values, { listing: [listing], slices }: Written, mayWrite: boolean) {
    this.mayWrite = mayWrite;
    this.listingClashes = clashesWith(service, listing);
    this.#service = service;
    this.front = frontOf(service, inputs.service);
    this.members = new Members(this.front.headless);
    this.#families = inputs.service && familiesOf(inputs.service);
    const byHand =
      !isManaged(service) && listing && isHandWritten(listing) ? handWrittenFacts(listing, inputs, mayWrite) : [];
    for (const facts of byHand) this.members.set(facts.name, memberOf(facts, this.front.ports));
    const names = inputs.workloads.all().map(({ metadata }) => metadata.name);
    this.update(names.sort(), inputs, slices);
  }

  /** These Workloads, their reports or their nodes may have changed. */
  update(names: Iterable<string>, inputs: Values, slices: Written['slices']): void {
    for (const name of names) {
      const workload = inputs.workloads.get(name);
      const facts = workload && this.#chooses(workload) ? workloadFacts(workload, inputs, this.mayWrite) : undefined;
      this.members.set(name, facts && memberOf(facts, this.front.ports));
    }
    this.members.holdLastGood(this.#service.spec?.whenAllProbesFail !== 'Withdraw', slices);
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
    const readiness = this.#readiness;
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

  #chooses(workload: Workload): boolean {
    return !workload.metadata.deletionTimestamp && passesSelector(this.#service, workload);
  }
}
