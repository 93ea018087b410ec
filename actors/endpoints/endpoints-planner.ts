import type { Changes, Endpoints, Pod, Service } from 'kube-troupe';
import {
  type Changeset,
  type EndpointsManifest,
  frozenEndpoints,
  type Input,
  isLabelled,
  Leftovers,
  type Lookup,
  provenanceOf,
  type Outcome,
  type Owned,
  type PlanFor,
  type Planner,
  refusalMessage,
  type SelectedInput,
  TriggerTime,
  type Scope,
} from 'kube-troupe/unstable';
import { AddressBook } from './address-book.ts';
import { planEndpoints } from './plan-endpoints.ts';

type Inputs = { readonly pods: SelectedInput<Service, Pod>; readonly listed: Input<Service, Lookup<Pod>> };
type Owns = { readonly endpoints: Owned<Endpoints, EndpointsManifest> };
type Writes = Changeset<Endpoints, EndpointsManifest>;
export type EndpointsScope = Scope<Service, Inputs, Owns>;

/** One Service's decisions about the Endpoints object of its name. */
export class EndpointsPlanner implements Planner<Inputs, Owns> {
  readonly #scope: EndpointsScope;
  readonly #leftovers: Leftovers;
  #book: AddressBook | undefined;
  #triggerTime: TriggerTime | undefined;
  /**
   * Someone else's edit is yet to be undone. They may have removed the selector just before, unknown to our cache, so the
   * Service is read live before their addresses are overwritten. Until it has published, a planner assumes so.
   */
  #edited = true;

  constructor(scope: EndpointsScope, pruneLeftovers: boolean) {
    this.#scope = scope;
    this.#leftovers = new Leftovers(scope, 'Endpoints', pruneLeftovers);
  }

  plan(changes: Changes<Inputs>): PlanFor<Owns> {
    const { subject: service, wanted, owned } = this.#scope;
    const [stored] = owned.endpoints;
    this.#edited ||= changes.owned;
    if (service && wanted) {
      const ifSubjectAt = this.#edited && stored ? service.metadata.resourceVersion : undefined;
      return { endpoints: { ...this.#publish(service, stored, changes), ifSubjectAt } };
    }
    this.#book = this.#triggerTime = undefined;
    this.#edited = true;
    if (!stored || (stored.metadata.deletionTimestamp && stored.subsets.length === 0)) return {};
    return { endpoints: service ? this.#planLeftover(service, stored) : this.#planOrphan(stored) };
  }

  report({ result, failures: [failure] }: Outcome): void {
    if (result === 'written' || result === 'withheld') this.#triggerTime?.published();
    if (result === 'written' && this.#book) this.#edited = false;
    if (result !== 'failed' || !failure?.write?.after) return;
    this.#warn(
      failure.write.verb === 'create' ? 'FailedToCreateEndpoint' : 'FailedToUpdateEndpoint',
      failure.error.message,
    );
  }

  #publish(service: Service, stored: Endpoints | undefined, changes: Changes<Inputs>): Writes {
    const { pods } = this.#scope.inputs;
    this.#leftovers.clear();
    if (!this.#triggerTime || this.#book?.service.metadata.uid !== service.metadata.uid) {
      this.#triggerTime = new TriggerTime(service);
    }
    let names: Iterable<string> = changes.inputs.pods ?? [];
    if (changes.subject || !this.#book) {
      const all = pods.all();
      this.#book = new AddressBook(service);
      this.#triggerTime.observeAll(all);
      names = all.map(({ metadata }) => metadata.name);
    } else {
      for (const name of names) this.#triggerTime.observe(name, pods.get(name));
    }
    const book = this.#book;
    const refused = [...names].flatMap((name) => book.set(name, pods.get(name)) ?? []);
    if (refused.length > 0) this.#warn('FailedToUpdateEndpoint', refusalMessage(refused));
    return planEndpoints(service, book.subsets(), stored, this.#triggerTime.value);
  }

  #planLeftover(service: Service, stored: Endpoints): Writes {
    const provenance = provenanceOf(stored);
    const kept = provenance === 'mixed' ? 'Some of the addresses are not Pods, so they are never pruned' : undefined;
    const frozen = frozenEndpoints(service, stored, this.#scope.inputs.listed);
    return this.#leftovers.plan(provenance === 'hand' ? [] : [stored], frozen, kept);
  }

  /** One that waits for its Service to be applied is left alone. */
  #planOrphan(stored: Endpoints): Writes {
    const belonged = isLabelled(stored) || this.#scope.wentAfter(stored);
    return this.#scope.abandoned && belonged ? { delete: [stored], leftover: [stored], ifSubjectGone: true } : {};
  }

  #warn(reason: string, message: string): void {
    const { namespace, name, owned } = this.#scope;
    const { uid, resourceVersion } = owned.endpoints[0]?.metadata ?? {};
    const about = { apiVersion: 'v1', kind: 'Endpoints', namespace, name, uid, resourceVersion };
    this.#scope.event('Warning', reason, message, about);
  }
}
