import { isLabelValue } from '../base/label-selector.ts';
import type { DesiredEndpoints } from '../endpoints/desired-endpoint.ts';
import { AddressBook } from '../endpoints/subsets/address-book.ts';
import { ENDPOINTS_MANAGER } from '../endpoints/subsets/endpoints-labels.ts';
import {
  type EndpointsChangeset,
  frozenEndpoints,
  isLabelled,
  managerOf,
  provenanceOf,
  withSubsets,
} from '../endpoints/subsets/frozen-endpoints.ts';
import { planEndpoints } from '../endpoints/subsets/plan-endpoints.ts';
import { withoutPods } from '../endpoints/subsets/without-pods.ts';
import { emptiedFirst, inPlainOrder } from '../kube/changeset.ts';
import { type Endpoints, endpointsKind } from '../kube/kinds/endpoints.ts';
import { type Service, serviceKind } from '../kube/kinds/service.ts';
import type { Output, OutputScope } from '../runtime/output.ts';
import { byName } from './namesake.ts';
import { type Publication, publicationOf, requirePods, Trigger, type Withdrawal } from './publication.ts';

interface Memory {
  readonly trigger: Trigger;
  book?: AddressBook;
  /**
   * Someone else's edit is yet to be undone. They may have removed the selector just before, unknown to our cache, so the
   * Service is read live before their addresses are overwritten. Until it has published, an actor assumes so.
   */
  edited: boolean;
}

/**
 * The Endpoints object of a Service, whoever wrote it. It is the stock controller's, so the type needs `replaces`. With
 * `managedBy` it is the type's own instead, for a Service without a selector: one that lacks that label is never
 * written. That object opts out of mirroring. It is desired as slices are, with `changedAt` as the only further field.
 */
export function legacyEndpoints({
  managedBy = ENDPOINTS_MANAGER,
}: {
  readonly managedBy?: string;
} = {}): Output<Endpoints, DesiredEndpoints | Publication | Withdrawal, { readonly truncated: boolean }> {
  if (!managedBy || !isLabelValue(managedBy))
    throw new TypeError(`"managedBy" must be a label value, not "${managedBy}"`);
  const isStock = managedBy === ENDPOINTS_MANAGER;
  return {
    ...byName,
    kind: endpointsKind,
    ...(isStock
      ? { manager: ENDPOINTS_MANAGER, owners: [] }
      : {
          subjectOf: (object, type) => (managerOf(object) === managedBy ? byName.subjectOf(object, type) : undefined),
        }),
    check(type) {
      if (type.subject !== serviceKind) throw new TypeError('an Endpoints object needs serviceKind as the subject');
    },
    order: (changeset) => [
      emptiedFirst(inPlainOrder(changeset), (held) => (held.subsets.length > 0 ? withSubsets(held, []) : undefined)),
    ],
    *plan(given, scope) {
      const want = given === 'frozen' || given === 'removed' ? given : publicationOf(given);
      const [service, [stored], memory] = [scope.subject as Service, scope.objects, memoryOf(scope)];
      const { book } = memory;
      memory.edited ||= scope.edited || typeof want === 'string';
      if (typeof want === 'string' || book?.service !== service || !book.follows(want.endpoints)) {
        book?.stop?.();
        memory.book = undefined;
      }
      if (typeof want === 'string') return isStock ? withdraw(want, scope) : withdrawOwn(want, scope);
      memory.book ??= new AddressBook(service, want.endpoints);
      const time = memory.trigger.of(want, service);
      const { truncated, ...changeset } = planEndpoints(service, yield* memory.book.subsets(), stored, time, managedBy);
      const ifSubjectAt = isStock && memory.edited && stored ? service.metadata.resourceVersion : undefined;
      return { ...changeset, ifSubjectAt, summary: { truncated } };
    },
    /** One that waits for its Service to be applied is left alone. */
    release([stored], actor) {
      if (!isStock) return { ...removalOf(stored), ifSubjectGone: !actor.subject };
      if (!stored || !actor.abandoned || (stored.metadata.deletionTimestamp && stored.subsets.length === 0)) return {};
      const belonged = isLabelled(stored) || actor.wentAfter(stored);
      return belonged ? { delete: [stored], leftover: [stored], ifSubjectGone: true } : {};
    },
    report(outcome, scope) {
      const memory = memoryOf(scope);
      memory.trigger.report(outcome);
      if (outcome.result === 'written' && memory.book) memory.edited = false;
    },
  };
}

function memoryOf({ remember, subject }: OutputScope): Memory {
  return remember(() => ({ trigger: new Trigger(subject), edited: true }));
}

function removalOf(stored: Endpoints | undefined): EndpointsChangeset {
  const spent = !stored || (stored.metadata.deletionTimestamp && stored.subsets.length === 0);
  return spent ? {} : { delete: [stored], leftover: [stored] };
}

function withdrawOwn(how: Withdrawal, scope: OutputScope<Endpoints>): EndpointsChangeset {
  const [stored] = scope.objects;
  return stored && how === 'frozen' ? frozenEndpoints(...requirePods(scope), stored) : removalOf(stored);
}

function withdraw(how: Withdrawal, scope: OutputScope<Endpoints>): EndpointsChangeset {
  const [stored] = scope.objects;
  if (!stored || provenanceOf(stored) === 'hand') return {};
  const frozen = frozenEndpoints(...requirePods(scope), stored);
  if (how === 'frozen') return { ...frozen, leftover: [stored] };
  const removal = withoutPods(stored);
  return { ...removal, leftover: [stored], ifKept: removal.delete && frozen.update };
}
