import { isLabelValue } from '../base/label-selector.ts';
import { sameLabels } from '../base/labels.ts';
import { STRIDE, type Steps } from '../base/steps.ts';
import type { DesiredEndpoints } from '../endpoints/desired-endpoint.ts';
import { familiesOf } from '../endpoints/pods/service-traits.ts';
import { frozenSlices } from '../endpoints/slices/frozen-slices.ts';
import { type HintState, hintNews } from '../endpoints/slices/hints/hint-news.ts';
import { distributionOf, hintPolicyOf, wantsAutoHints } from '../endpoints/slices/hints/hint-settings.ts';
import type { ZoneRatios } from '../endpoints/slices/hints/zone-capacity.ts';
import { Packer } from '../endpoints/slices/packer.ts';
import { planSlices, type SlicePlan } from '../endpoints/slices/plan-slices.ts';
import { MANAGED_BY_LABEL, SERVICE_NAME_LABEL, serviceOfSlice } from '../endpoints/slices/slice-labels.ts';
import { serviceLabels } from '../endpoints/slices/service-template.ts';
import { type SliceRules, sliceTemplate } from '../endpoints/slices/slice-template.ts';
import { orderSliceWrites, type SliceChangeset } from '../endpoints/slices/write-order.ts';
import { sizeOf } from '../kube/changeset.ts';
import { controllerReference } from '../kube/controller-reference.ts';
import type { Kind, Labels, View } from '../kube/kind.ts';
import { type EndpointSlice, endpointSliceKind } from '../kube/kinds/endpoint-slice.ts';
import { type Service, serviceKind } from '../kube/kinds/service.ts';
import type { Output, OutputScope, Summed } from '../runtime/output.ts';
import { type Publication, podsOf, publicationOf, requirePods, Trigger, type Withdrawal } from './publication.ts';

export interface EndpointSlicesOptions {
  /**
   * The slices' `endpointslice.kubernetes.io/managed-by` label. Another type's is refused, and so is a stock
   * controller's unless the type has `replaces`.
   */
  readonly managedBy: string;
  /** The most endpoints in a slice, from 1 to 1,000. Default: 100. */
  readonly limit?: number;
  /** Keep to the Service's families, and give each an empty slice if it has no other. Default: false. */
  readonly placeholders?: boolean;
  /** The slices are copies of an object of this kind, which owns them, and carry no other party's annotations. */
  readonly copies?: Kind;
}

export interface SlicePublication extends Publication {
  /** With `copies`, the object. Default: the subject. */
  readonly owner?: View;
  /** Whose settings give the hints. Default: the owner, if that is a Service. */
  readonly service?: Service;
  /** `zoneCapacity`, without which `topology-mode: Auto` gives no hints. */
  readonly capacity?: ZoneRatios;
  /** Default: the owner's, if that is a Service. */
  readonly labels?: Labels;
  readonly annotations?: Labels;
}

export interface SlicesSummary extends Pick<SlicePlan, 'families' | 'total'> {
  /** The Service asks for hints in proportion; or else the `trafficDistribution` in effect, if any. */
  readonly autoHints: boolean;
  readonly distribution: string;
}

type Slices = Output<EndpointSlice, DesiredEndpoints | SlicePublication | Withdrawal, SlicesSummary>;

interface Memory {
  readonly trigger: Trigger;
  last?: Pick<SlicePublication, 'owner' | 'service' | 'labels' | 'annotations'> & { readonly packer: Packer };
  /** Undefined before the first plan. */
  hints?: HintState;
}

const FAMILIES = ['IPv4', 'IPv6'];
const NAMED = 5;

/**
 * The EndpointSlices of the Service that has the subject's name. The slice engine packs the endpoints, rewrites only
 * the slices that changed, and orders the writes so that no ready endpoint drops out.
 *
 * While a type of Services that reads Pods is `blocked`, `crashed`, `aborting` or finalizing, its slices still lose the
 * Pods that go or turn unready, at each restart of a crashed one. No endpoint becomes ready meanwhile.
 */
export function endpointSlices(options: EndpointSlicesOptions): Slices {
  const { managedBy, limit = 100, copies } = options;
  if (!managedBy || !isLabelValue(managedBy))
    throw new TypeError(`"managedBy" must be a label value, not "${managedBy}"`);
  if (!Number.isInteger(limit) || limit < 1 || limit > 1000) throw new RangeError('"limit" must be from 1 to 1000');
  const rules = { managedBy, limit, exactAnnotations: copies !== undefined };
  return {
    kind: endpointSliceKind,
    manager: managedBy,
    limit,
    owners: copies && [copies],
    check(type) {
      if (!type.subject.namespaced) throw new TypeError('endpointSlices() needs a namespaced subject');
    },
    subjectOf: (slice) => serviceOfSlice(slice, managedBy),
    query: ({ name }) => ({ labelSelector: `${SERVICE_NAME_LABEL}=${name},${MANAGED_BY_LABEL}=${managedBy}` }),
    order: (changeset) => orderSliceWrites(changeset as SliceChangeset, rules),
    plan(want, scope) {
      const { objects } = scope;
      if (want === 'frozen') return { ...frozenSlices(...requirePods(scope), objects, limit), leftover: objects };
      if (want !== 'removed') return publish(publicationOf(want), scope, options, rules);
      const pods = podsOf(scope);
      return { delete: objects, leftover: objects, ifKept: pods && frozenSlices(...pods, objects, limit).update };
    },
    hold(scope) {
      const pods = podsOf(scope);
      return pods ? frozenSlices(...pods, scope.objects, limit, 'neverToReady') : {};
    },
    // The garbage collector removes the slices that a deleted subject owns, but empties none that a finalizer holds.
    release: (slices, { subject }) => ({
      leftover: slices,
      delete: slices.filter(({ metadata }) => subject || copies || metadata.deletionTimestamp),
      ifSubjectGone: !subject,
    }),
    report: (outcome, scope) => memoryOf(scope).trigger.report(outcome),
  };
}

function memoryOf({ remember, subject }: OutputScope): Memory {
  return remember(() => ({ trigger: new Trigger(subject) }));
}

function* publish(
  want: SlicePublication,
  scope: OutputScope<EndpointSlice>,
  { placeholders, copies }: EndpointSlicesOptions,
  rules: SliceRules,
): Steps<Summed<EndpointSlice, SlicesSummary>> {
  const [{ actor }, memory] = [scope, memoryOf(scope)];
  const ownerKind = (want.owner && copies) ?? actor.type.subject;
  const { endpoints, owner = scope.subject, capacity, labels, annotations } = want;
  const owningService = ownerKind === serviceKind ? (owner as Service) : undefined;
  const { service = owningService } = want;
  const families = placeholders && service ? familiesOf(service) : FAMILIES;
  let { last } = memory;
  const fits = last?.packer.endpoints === endpoints && last.owner === owner && last.service === service;
  if (!last || !fits || !sameLabels(last.labels, labels) || !sameLabels(last.annotations, annotations)) {
    last?.packer.stop();
    const template = sliceTemplate({
      rules,
      namespace: actor.namespace,
      service: actor.name,
      owner: controllerReference(ownerKind, owner),
      labels: labels ?? (owningService ? serviceLabels(owningService) : {}),
      annotations,
    });
    last = memory.last = { owner, service, labels, annotations, packer: new Packer(template, endpoints, families) };
    if ('size' in endpoints && endpoints.size > STRIDE) yield;
  }
  const { template, pack } = last.packer;
  const plan = yield* planSlices({
    template,
    slices: scope.objects,
    families,
    pack,
    placeholder: placeholders,
    hints: service && hintPolicyOf(service, capacity),
    triggerTime: memory.trigger.of(want, scope.subject),
    withoutAdding: owner.metadata.deletionTimestamp !== undefined,
  });
  const refused = last.packer.takeRefused();
  if (refused.length > 0) {
    const named = refused.slice(0, NAMED).map((address) => JSON.stringify(address));
    actor.event('Warning', 'InvalidAddress', `Left out, as slices refuse them: ${named.join(', ')}`);
  }
  const autoHints = Boolean(service && capacity && wantsAutoHints(service));
  const { state, events } = hintNews(memory.hints ?? 'unasked', autoHints, plan.families);
  // A restart that finds everything in place has nothing to tell.
  if (memory.hints || sizeOf(plan.changeset) > 0) for (const event of events) actor.event(...event);
  memory.hints = state;
  const distribution = service ? distributionOf(service) : '';
  const summary = { families: plan.families, total: plan.total, autoHints, distribution };
  return Object.assign(plan.changeset, { summary });
}
