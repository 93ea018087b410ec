import { type ActorType, podKind, serviceKind } from 'kube-troupe';
import { definePlanner, lookedUp, ownedEndpoints, podSelectorOf, selected } from 'kube-troupe/unstable';
import { EndpointsPlanner } from './endpoints-planner.ts';
import { explain } from './explain.ts';

export interface EndpointsOptions {
  /** Default: 20. */
  readonly concurrency?: number;
  /** How long changes to Pods are collected before a write. Default: 0. */
  readonly batchPeriodMs?: number;
  /** Delete the Endpoints object of a Service that lost its selector or became an ExternalName. Default: false. */
  readonly pruneLeftovers?: boolean;
}

/** Publishes each Service's Pods as a legacy Endpoints object, in place of the stock Endpoints controller. */
export function endpointsType(options: EndpointsOptions = {}): ActorType {
  const { concurrency, batchPeriodMs = 0, pruneLeftovers = false } = options;
  return definePlanner({
    name: 'endpoints',
    replaces: { eventSource: 'endpoint-controller', workQueue: 'endpoint' },
    subject: serviceKind,
    filter: (service) => podSelectorOf(service) !== undefined,
    lingers: true,
    inputs: { pods: selected(podKind, podSelectorOf), listed: lookedUp(podKind) },
    owns: { endpoints: ownedEndpoints },
    planner: (scope) => new EndpointsPlanner(scope, pruneLeftovers),
    explain,
    concurrency,
    batch: { ms: batchPeriodMs },
  });
}
