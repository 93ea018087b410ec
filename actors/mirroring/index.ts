import {
  type ActorScope,
  type ActorType,
  defineActor,
  type Endpoints,
  endpointSlices,
  endpointsKind,
  serviceKind,
} from 'kube-troupe';
import { createMachine } from 'xstate';
import { tellTraffic, traffic } from '../service/traffic.ts';
import { explain } from './explain.ts';
import { measure, metrics } from './metrics.ts';
import { annotationsOf, mirrorOf, optOutOf } from './mirror-rules.ts';

export interface MirroringOptions {
  /** The most endpoints in a slice; more spill into further slices. Default: 1,000. */
  readonly maxEndpointsPerSubset?: number;
  /** Default: 20. */
  readonly concurrency?: number;
  /** How long outside edits to the slices are collected before they are undone. Default: 0. */
  readonly batchPeriodMs?: number;
}

const OVERLAP_MS = 1000;
const NAMED = 3;

const source = {
  initial: 'released',
  states: {
    released: { description: 'There is nothing to mirror, and so no slice.', on: { endpointsFound: 'mirroring' } },
    mirroring: {
      description: 'Its slices are copies of its Endpoints object.',
      on: { successorNamed: 'handingOver', letGo: 'released' },
    },
    handingOver: {
      description: "It has gained a selector. The mirror stays a moment, so that the Pods' slices come first.",
      after: { [OVERLAP_MS]: 'released' },
      on: { endpointsFound: 'mirroring', letGo: 'released' },
    },
  },
};

/**
 * Publishes the Endpoints object of each Service without a selector as slices, in place of the stock controller. The
 * Service's type, ports and families do not matter. Subsets are repacked, and each gives a slice for each family. IPs
 * are canonical, and `ready` is the only condition. Slices carry the object's labels and annotations, less the trigger
 * time and kubectl's last applied configuration.
 *
 * Beside the differences in docs/controllers.md, and unlike the stock controller:
 * - Two ports of one name, or two unnamed ones, on the same addresses go into a slice each, and are not refused.
 * - A port with an `appProtocol` in several subsets is taken for one port.
 * - Each hostname of one IP is an endpoint; if one is not ready, none is.
 * - A change of ports in a dual-stack object is one write for each slice, with no conflict.
 * - When the object is made again, new slices are made before the old are deleted. One without an owner is replaced.
 * - When the Service gains a selector, the mirror stays for 1 s, so that the Pods' slices come first.
 */
export function mirroringType(options: MirroringOptions = {}): ActorType {
  const { maxEndpointsPerSubset: limit = 1000, concurrency, batchPeriodMs = 0 } = options;
  const managedBy = 'endpointslicemirroring-controller.k8s.io';
  return defineActor({
    name: 'mirroring',
    replaces: { eventSource: 'endpoint-slice-mirroring-controller', workQueue: 'endpoint_slice_mirroring' },
    subject: serviceKind,
    filter: ({ spec }) => spec.selector === undefined,
    lingers: true,
    inputs: ({ named }) => ({
      endpoints: named(endpointsKind, ({ metadata, spec }) => (spec.selector ? undefined : metadata.name)),
    }),
    owns: { slices: endpointSlices({ managedBy, limit, copies: endpointsKind }) },
    states: createMachine({ id: 'mirroring', type: 'parallel', states: { traffic, source } }),
    context: () => ({ skipped: 0 }),
    desired(scope) {
      const owner = scope.inputs.endpoints;
      if (!owner || optOutOf(owner)) {
        scope.send(scope.subject.spec.selector ? 'successorNamed' : 'letGo');
        if (scope.state.source === 'handingOver') return {};
        tellTraffic(scope, []);
        return { slices: 'removed' };
      }
      scope.send('endpointsFound');
      const { endpoints, invalid } = mirrorOf(owner);
      tellTraffic(
        scope,
        endpoints.map((endpoint) => [endpoint]),
      );
      scope.context.skipped = invalid.length;
      if (invalid.length > 0) tellOfInvalid(scope, owner, invalid);
      return { slices: { endpoints, owner, labels: owner.metadata.labels, annotations: annotationsOf(owner) } };
    },
    written: (scope, written) => measure(scope, written, written.summaries.slices, scope.context.skipped),
    explain: ({ subject, inputs }) => explain(subject, inputs.endpoints),
    concurrency,
    batch: { ms: batchPeriodMs, exempt: ['endpoints'] },
    metrics: Object.values(metrics),
  });
}

function tellOfInvalid(
  { event }: Pick<ActorScope, 'event'>,
  { apiVersion, kind, metadata }: Endpoints,
  ips: readonly string[],
): void {
  const { namespace, name, uid, resourceVersion } = metadata;
  const listed = ips.slice(0, NAMED).map((ip) => JSON.stringify(ip));
  if (ips.length > NAMED) listed.push(`and ${ips.length - NAMED} more`);
  const message = `Skipped ${ips.length} invalid IP ${ips.length === 1 ? 'address' : 'addresses'}: ${listed.join(', ')}`;
  event('Warning', 'InvalidIPAddress', message, { apiVersion, kind, namespace, name, uid, resourceVersion });
}
