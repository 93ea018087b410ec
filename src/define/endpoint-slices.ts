import { type Endpoint, type EndpointSlice, endpointSliceKind } from '../kube/kinds/endpoint-slice.ts';
import { type Service, serviceKind } from '../kube/kinds/service.ts';
import { controllerReference } from '../kube/controller-reference.ts';
import type { View } from '../kube/kind.ts';
import { isLabelValue } from '../base/label-selector.ts';
import { parseIp } from '../base/ip.ts';
import type { Scope } from '../runtime/actor/scope.ts';
import { hintPolicyOf } from '../endpoints/slices/hints/hint-settings.ts';
import { ownedSlices } from '../endpoints/slices/owned-slices.ts';
import { pack, type Wanted } from '../endpoints/slices/pack.ts';
import { planSlices } from '../endpoints/slices/plan-slices.ts';
import { serviceTemplate } from '../endpoints/slices/service-template.ts';
import { type SliceRules, sliceTemplate } from '../endpoints/slices/slice-template.ts';
import type { SliceChangeset } from '../endpoints/slices/write-order.ts';
import type { Output, OwnerType } from './output.ts';

/** One address to publish, with its ports. */
export interface DesiredEndpoint extends Pick<Endpoint, 'hostname' | 'nodeName' | 'zone' | 'targetRef'> {
  /** IPv4 or IPv6. One that slices refuse is left out, with a Warning Event. */
  readonly address: string;
  /** The name defaults to `""` and the protocol to `TCP`. */
  readonly ports: readonly {
    readonly name?: string;
    readonly protocol?: string;
    readonly port?: number;
    readonly appProtocol?: string;
  }[];
  /** Default: true. */
  readonly ready?: boolean;
  /** Default: as `ready`. */
  readonly serving?: boolean;
  /** Default: false. */
  readonly terminating?: boolean;
}

export interface EndpointSlicesOptions {
  /** The slices' `endpointslice.kubernetes.io/managed-by` label. No other controller may use it. */
  readonly managedBy: string;
  /** The most endpoints in a slice, from 1 to 1,000. Default: 100. */
  readonly limit?: number;
}

/**
 * The EndpointSlices of the Service that has the subject's name. The slice engine packs the endpoints, rewrites only
 * the slices that changed, and orders the writes so that no ready endpoint drops out.
 */
export function endpointSlices(options: EndpointSlicesOptions): Output<EndpointSlice, readonly DesiredEndpoint[]> {
  const { managedBy, limit = 100 } = options;
  if (!managedBy || !isLabelValue(managedBy))
    throw new TypeError(`"managedBy" must be a label value, not "${managedBy}"`);
  if (!Number.isInteger(limit) || limit < 1 || limit > 1000) throw new RangeError('"limit" must be from 1 to 1000');
  const rules = { managedBy, limit };
  return {
    kind: endpointSliceKind,
    bind(type) {
      if (!type.subject.namespaced) throw new TypeError('endpointSlices() needs a namespaced subject');
      return {
        ...ownedSlices(rules),
        differ: (scope) => ({
          toward: (want, subject, slices) => changesFor(byFamily(want, scope), type, subject, slices, rules),
          // The garbage collector removes the slices of a deleted subject.
          release: (slices) => (scope.subject ? { delete: slices } : {}),
        }),
      };
    },
  };
}

function changesFor(
  wanted: ReadonlyMap<string, Wanted[]>,
  type: OwnerType,
  subject: View,
  slices: readonly EndpointSlice[],
  rules: SliceRules,
): SliceChangeset {
  const { namespace, name, deletionTimestamp } = subject.metadata;
  const service = type.subject === serviceKind ? (subject as Service) : undefined;
  const template = service
    ? serviceTemplate(service, rules)
    : sliceTemplate({ rules, namespace, service: name, owner: controllerReference(type.subject, subject), labels: {} });
  return planSlices({
    template,
    slices,
    families: [...wanted.keys()],
    pack: (family, existing) => pack(template, wanted.get(family) ?? [], existing),
    hints: service && hintPolicyOf(service, undefined),
    withoutAdding: deletionTimestamp !== undefined,
  }).changeset;
}

function byFamily(desired: readonly DesiredEndpoint[], scope: Scope): Map<string, Wanted[]> {
  const families = new Map<string, Wanted[]>();
  const refused: string[] = [];
  for (const item of desired) {
    const ip = parseIp(item.address);
    if (!ip?.routable) refused.push(JSON.stringify(item.address));
    else if (families.has(ip.family)) families.get(ip.family)?.push(toWanted(item, ip.canonical));
    else families.set(ip.family, [toWanted(item, ip.canonical)]);
  }
  if (refused.length > 0) {
    scope.event('Warning', 'InvalidAddress', `Left out, as slices refuse them: ${refused.slice(0, 5).join(', ')}`);
  }
  return families;
}

function toWanted(desired: DesiredEndpoint, address: string): Wanted {
  const { ready = true, serving = ready, terminating = false, hostname, nodeName, zone, targetRef } = desired;
  return {
    ports: desired.ports.map(({ name = '', protocol = 'TCP', port, appProtocol }) => ({
      name,
      protocol,
      ...(port !== undefined && { port }),
      ...(appProtocol && { appProtocol }),
    })),
    endpoint: {
      addresses: [address],
      conditions: { ready, serving, terminating },
      ...(hostname && { hostname }),
      ...(nodeName && { nodeName }),
      ...(zone && { zone }),
      ...(targetRef && { targetRef }),
    },
  };
}
