import { type ActorType, type Endpoints, endpointsKind, podKind, serviceKind } from 'kube-troupe';
import { definePlanner, type Owned, podSelectorOf, selected } from 'kube-troupe/unstable';
import { EndpointsPlanner } from './endpoints-planner.ts';
import { explain } from './explain.ts';
import type { EndpointsManifest } from './plan-endpoints.ts';

export interface EndpointsOptions {
  /** Default: 20. */
  readonly concurrency?: number;
  /** How long changes to Pods are collected before a write. Default: 0. */
  readonly batchPeriodMs?: number;
  /** Delete the Endpoints object of a Service that lost its selector or became an ExternalName. Default: false. */
  readonly pruneLeftovers?: boolean;
}

/** An Endpoints object has no owner reference. Its name alone ties it to a Service, whoever wrote it. */
const sameNamed: Owned<Endpoints, EndpointsManifest> = {
  kind: endpointsKind,
  owners: [],
  subjectOf: ({ metadata: { namespace = '', name } }) => (name ? { namespace, name } : undefined),
  query: ({ name }) => ({ fieldSelector: `metadata.name=${name}` }),
};

/** Publishes each Service's Pods as a legacy Endpoints object, in place of the stock Endpoints controller. */
export function endpointsType(options: EndpointsOptions = {}): ActorType {
  const { concurrency, batchPeriodMs = 0, pruneLeftovers = false } = options;
  return definePlanner({
    name: 'endpoints',
    replaces: { eventSource: 'endpoint-controller', workQueue: 'endpoint' },
    subject: serviceKind,
    filter: (service) => podSelectorOf(service) !== undefined,
    inputs: { pods: selected(podKind, podSelectorOf) },
    owns: { endpoints: sameNamed },
    planner: (scope) => new EndpointsPlanner(scope, pruneLeftovers),
    explain,
    concurrency,
    batch: { ms: batchPeriodMs },
  });
}
