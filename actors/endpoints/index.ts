import {
  type ActorScope,
  type ActorType,
  defineActor,
  type Endpoints,
  legacyEndpoints,
  podKind,
  podSelectorOf,
  provenanceOf,
  refusalMessage,
  serviceKind,
} from 'kube-troupe';
import { createMachine } from 'xstate';
import { source } from '../service/machine.ts';
import { followPods } from '../service/pods.ts';
import { type Leftover, type StockOptions, tellStockSource } from '../service/stock-source.ts';

export type EndpointsOptions = StockOptions;

const FAILED = 'FailedToUpdateEndpoint';

/**
 * Publishes each Service's Pods as a legacy Endpoints object, in place of the stock Endpoints controller. The object
 * has the primary family only, and no Pod for which no port resolves, nor a terminating one without
 * `publishNotReadyAddresses`. Nodes are not read. An existing object is taken over, whoever wrote it, and keeps its
 * other annotations and its finalizers.
 *
 * Beside the differences in docs/controllers.md, and unlike the stock controller:
 * - An outside edit is undone once a live read shows that the Service still has its selector.
 * - A subset that truncation empties is dropped, and a Pod with an IP but no Node is listed, so the write is accepted.
 * - Ports or subsets in another order are left alone. The stock controller rewrites those once after a hand-back.
 * - A retry keeps the trigger time.
 * - `FailedToCreateEndpoint` is recorded in the Service's namespace, not in `default`.
 */
export function endpointsType(options: EndpointsOptions = {}): ActorType {
  const { concurrency, batchPeriodMs = 0, pruneLeftovers = false } = options;
  return defineActor({
    name: 'endpoints',
    replaces: { eventSource: 'endpoint-controller', workQueue: 'endpoint' },
    subject: serviceKind,
    filter: (service) => podSelectorOf(service) !== undefined,
    lingers: true,
    inputs: ({ selected }) => ({ pods: selected(podKind, podSelectorOf) }),
    owns: { endpoints: legacyEndpoints() },
    // The Service's traffic is its slices' to tell.
    states: createMachine({ id: 'endpoints', type: 'parallel', states: { source } }),
    desired(scope) {
      const [stored] = scope.owned.endpoints;
      tellStockSource(scope, stored && !podSelectorOf(scope.subject) ? leftoverOf(stored, pruneLeftovers) : undefined);
      if (scope.state.source !== 'selecting')
        return { endpoints: scope.state.source === 'released' ? 'removed' : 'frozen' };
      const { endpoints, changedAt, refusals } = followPods(scope, scope.inputs);
      if (refusals.length > 0) warn(scope, stored, FAILED, refusalMessage(refusals));
      return { endpoints: { endpoints, changedAt } };
    },
    written(scope, { result, failures: [failure] }) {
      if (result !== 'failed' || !failure?.write?.after) return;
      const reason = failure.write.verb === 'create' ? 'FailedToCreateEndpoint' : FAILED;
      warn(scope, scope.owned.endpoints[0], reason, failure.error.message);
    },
    /** The Pods are explained with the slices. This adds what is particular to the legacy object. */
    explain(_, { summaries }) {
      const message = 'The legacy Endpoints object is cut off at 1,000 addresses. The EndpointSlices hold them all.';
      return { covers: [FAILED], findings: summaries.endpoints?.truncated ? [{ reason: 'Truncated', message }] : [] };
    },
    concurrency,
    batch: { ms: batchPeriodMs },
  });
}

/** What was written by hand is no leftover. */
function leftoverOf(stored: Endpoints, prune: boolean): Leftover | undefined {
  const provenance = provenanceOf(stored);
  const keptBecause =
    provenance === 'mixed' ? 'Some of the addresses are not Pods, so they are never pruned' : undefined;
  return provenance === 'hand' ? undefined : { noun: 'Endpoints', prune, keptBecause };
}

function warn(
  { namespace, name, event }: Pick<ActorScope, 'namespace' | 'name' | 'event'>,
  stored: Endpoints | undefined,
  reason: string,
  message: string,
): void {
  const { uid, resourceVersion } = stored?.metadata ?? {};
  event('Warning', reason, message, { apiVersion: 'v1', kind: 'Endpoints', namespace, name, uid, resourceVersion });
}
