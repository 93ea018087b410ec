import { endpointSliceKind } from '../kube/kinds/endpoint-slice.ts';
import { endpointsKind } from '../kube/kinds/endpoints.ts';
import type { ObjectReference } from '../kube/kinds/object-reference.ts';
import type { Manifest } from '../kube/kind.ts';
import { isReady } from '../endpoints/slices/endpoint-identity.ts';
import { TRIGGER_TIME_ANNOTATION } from '../endpoints/slices/slice-labels.ts';
import { portText } from '../kube/kinds/endpoint-port.ts';

/** Identity and bookkeeping, which say nothing about a change. */
const UNSHOWN = new Set([
  'apiVersion',
  'kind',
  ...['name', 'generateName', 'namespace', 'uid', 'resourceVersion', 'generation', 'creationTimestamp'].map(
    (field) => `metadata.${field}`,
  ),
  `metadata.annotations.${TRIGGER_TIME_ANNOTATION}`,
]);

/** An object as lines that each stand alone, so that two versions can be compared as sets: one for each endpoint and port. */
export function objectLines(object: Manifest): string[] {
  const { ownerReferences = [], ...metadata } = object.metadata;
  const common = (): string[] => [
    ...fieldLines({ metadata }),
    ...ownerReferences.map(({ kind, name, uid }) => `owner ${kind} ${name}${uid ? ` (${uid})` : ''}`),
  ];
  const is = ({ kind, apiVersion }: Omit<Manifest, 'metadata'>): boolean =>
    object.kind === kind && object.apiVersion === apiVersion;
  if (is(endpointSliceKind)) return common().concat(sliceLines(object));
  return is(endpointsKind) ? common().concat(subsetLines(object)) : fieldLines(object);
}

/** A line for each scalar, named by its path. */
export function fieldLines(value: unknown, path = ''): string[] {
  if (value === undefined || value === null || UNSHOWN.has(path)) return [];
  if (typeof value !== 'object') return [`${path}: ${JSON.stringify(value)}`];
  if (Array.isArray(value)) return value.flatMap((item, index) => fieldLines(item, `${path}[${index}]`));
  return Object.entries(value).flatMap(([key, item]) => fieldLines(item, path ? `${path}.${key}` : key));
}

function sliceLines(object: Manifest): string[] {
  const { addressType, ports, endpoints } = endpointSliceKind.fromJson(object);
  return [
    `addressType ${addressType}`,
    ...ports.map((port) => `port ${portText(port)}`),
    ...endpoints.map((endpoint) => {
      const { addresses, conditions, hints } = endpoint;
      const ready = isReady(endpoint);
      const hinted = [...(hints?.forZones ?? []), ...(hints?.forNodes ?? [])].map(({ name }) => name);
      return phrase(`endpoint ${addresses.join(',')} ${ready ? 'ready' : 'not ready'}`, [
        (conditions.serving ?? ready) !== ready && (conditions.serving ? 'serving' : 'not serving'),
        conditions.terminating && 'terminating',
        ...whereabouts(endpoint),
        endpoint.zone && `zone ${endpoint.zone}`,
        hinted.length > 0 && `hints ${hinted.join(' ')}`,
      ]);
    }),
  ];
}

function subsetLines(object: Manifest): string[] {
  return endpointsKind.fromJson(object).subsets.flatMap(({ addresses, notReadyAddresses, ports }) => {
    const offered = ports.length > 0 && `ports ${ports.map(portText).sort().join(' ')}`;
    return [
      ...addresses.map((each) => phrase(`address ${each.ip} ready`, [...whereabouts(each), offered])),
      ...notReadyAddresses.map((each) => phrase(`address ${each.ip} not ready`, [...whereabouts(each), offered])),
    ];
  });
}

type Part = string | false | undefined;

function whereabouts(entry: { targetRef?: ObjectReference; nodeName?: string; hostname?: string }): Part[] {
  const { targetRef, nodeName, hostname } = entry;
  return [
    targetRef?.name && `${targetRef.kind ?? 'target'} ${targetRef.name}`,
    hostname && `hostname ${hostname}`,
    nodeName && `Node ${nodeName}`,
  ];
}

function phrase(start: string, parts: readonly Part[]): string {
  return [start, ...parts.filter(Boolean)].join(', ');
}
