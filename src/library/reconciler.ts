import { type EndpointSlice, endpointSliceKind } from '../kube/kinds/endpoint-slice.ts';
import { objectKey } from '../kube/kind.ts';
import { asError } from '../base/as-error.ts';
import type { Write } from '../kube/changeset.ts';
import { drive, judgeFailure, type Verdict } from '../runtime/writes/outcome.ts';
import { type HintState, hintNews } from '../endpoints/slices/hints/hint-news.ts';
import { wantsAutoHints } from '../endpoints/slices/hints/hint-settings.ts';
import type { Totals } from '../endpoints/slices/plan-slices.ts';
import { refusalMessage } from '../endpoints/pods/endpoints-of-pod.ts';
import { MANAGED_BY_LABEL } from '../endpoints/slices/slice-labels.ts';
import type { SliceManifest, SliceRules } from '../endpoints/slices/slice-template.ts';
import { orderSliceWrites } from '../endpoints/slices/write-order.ts';
import { type ApiObject, keyOf, viewOf } from './api-object.ts';
import type { EndpointSliceTracker } from './endpoint-slice-tracker.ts';
import { type PlanOptions, planService, rulesOf, type Time } from './plan-endpoint-slices.ts';
import { type EndpointSliceClient, sendWrite } from './slice-client.ts';

export interface ServiceEventRecorder {
  /** `service` is the object that was passed to `reconcile`. */
  event(service: ApiObject, type: 'Normal' | 'Warning', reason: string, message: string): void;
}

export interface ReconcilerOptions extends PlanOptions {
  readonly client: EndpointSliceClient;
  /** Is told of every write. Reconcilers cannot share one. */
  readonly tracker?: EndpointSliceTracker;
  /** Gets `TopologyAwareHintsEnabled`, `TopologyAwareHintsDisabled` and `FailedToUpdateEndpointSlices`. */
  readonly eventRecorder?: ServiceEventRecorder;
}

/** Keeps a Service's EndpointSlices in step with the Pods that it is given. Watching and retrying are the caller's. */
export class Reconciler {
  readonly #options: ReconcilerOptions;
  readonly #rules: SliceRules;
  readonly #services = new Map<string, { readonly hints: HintState; readonly total: Totals }>();

  constructor(options: ReconcilerOptions) {
    this.#options = options;
    this.#rules = rulesOf(options);
  }

  /** Totals over the Services as last planned: the values of the stock controller's gauges. */
  get gauges(): { endpointsDesired: number; numEndpointSlices: number; desiredEndpointSlices: number } {
    const gauges = { endpointsDesired: 0, numEndpointSlices: 0, desiredEndpointSlices: 0 };
    for (const { total } of this.#services.values()) {
      gauges.endpointsDesired += total.endpoints;
      gauges.numEndpointSlices += total.slices;
      gauges.desiredEndpointSlices += Math.max(1, total.fewestSlices);
    }
    return gauges;
  }

  /**
   * Makes every write that it safely can. If one failed or a Pod's Node is missing, it then rejects with an
   * AggregateError, and the caller should try again. Calls for one Service must not overlap.
   *
   * A refusal among the `errors` has the HTTP `status`. A Pod whose address slices refuse is left out, with a Warning
   * Event. A create that is refused because the namespace is terminating counts as success. A malformed object throws
   * an InputError before any write. Other parties' annotations and finalizers survive the writes.
   */
  async reconcile(
    service: ApiObject,
    pods: readonly ApiObject[],
    existingSlices: readonly ApiObject[],
    triggerTime?: Time,
  ): Promise<void> {
    const { topologyCache, eventRecorder } = this.#options;
    const key = keyOf(service);
    const plan = planService(this.#options, service, pods, existingSlices, triggerTime);
    const asked = Boolean(topologyCache) && wantsAutoHints(plan.service);
    const { state, events } = hintNews(this.#services.get(key)?.hints ?? 'unasked', asked, plan.families);
    this.#services.set(key, { hints: state, total: plan.total });

    const errors: Error[] = [];
    for (const sequence of orderSliceWrites(plan.changeset, this.#rules)) {
      if (!(await drive(sequence, (write) => this.#attempt(write, errors)))) break;
    }

    for (const event of events) eventRecorder?.event(service, ...event);
    const warning = errors[0]?.message ?? (plan.refused.length > 0 ? refusalMessage(plan.refused) : undefined);
    if (warning) eventRecorder?.event(service, 'Warning', 'FailedToUpdateEndpointSlices', warning);
    // A Node may yet arrive, whereas trying a bad address again is in vain.
    const waiting = plan.refused.filter(({ reason }) => reason === 'NodeMissing');
    if (waiting.length > 0) errors.push(new Error(refusalMessage(waiting)));
    if (errors.length === 0) return;
    const more = errors.length > 1 ? ` (and ${errors.length - 1} more)` : '';
    throw new AggregateError(errors, `Service ${key}: ${errors[0]?.message}${more}`);
  }

  /** Forgets the Service. Its slices are the garbage collector's to remove. */
  deleteService(namespace: string, name: string): void {
    this.#services.delete(objectKey(namespace, name));
  }

  getControllerName(): string {
    return this.#rules.managedBy;
  }

  managedByController({ metadata }: ApiObject): boolean {
    return metadata?.labels?.[MANAGED_BY_LABEL] === this.#rules.managedBy;
  }

  /** Whether exactly one of the two is this controller's. */
  managedByChanged(a: ApiObject, b: ApiObject): boolean {
    return this.managedByController(a) !== this.managedByController(b);
  }

  async #attempt(
    write: Write<EndpointSlice, SliceManifest>,
    errors: Error[],
  ): Promise<EndpointSlice | Verdict['goOn']> {
    const { client, tracker } = this.#options;
    try {
      const slice = await sendWrite(client, write);
      const made = viewOf(endpointSliceKind, slice);
      tracker?.[write.after ? 'update' : 'expectDeletion'](slice);
      return made;
    } catch (thrown) {
      const { result, goOn } = judgeFailure(write, asError(thrown));
      if (result !== 'written') errors.push(asError(thrown));
      return goOn;
    }
  }
}
