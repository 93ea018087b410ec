import type { Endpoint, EndpointPort, EndpointSlice } from '../../kube/kinds/endpoint-slice.ts';
import type { Labels, Manifest, OwnerReference } from '../../kube/kind.ts';
import { annotated, hasLabels, sameLabels, withLabels } from '../../base/labels.ts';
import { MANAGED_BY_LABEL, SERVICE_NAME_LABEL, TRIGGER_TIME_ANNOTATION } from './slice-labels.ts';

/** What holds for every slice of one actor type. */
export interface SliceRules {
  readonly managedBy: string;
  /** The most endpoints in a slice. */
  readonly limit: number;
  /** Slices carry the template's annotations and no others. By default other parties' annotations stay. */
  readonly exactAnnotations?: boolean;
}

/** The metadata that all slices of one Service share. */
export interface SliceTemplate {
  readonly rules: SliceRules;
  readonly namespace: string;
  readonly service: string;
  readonly owner: OwnerReference;
  readonly labels: Labels;
  readonly annotations?: Labels;
}

export interface SliceContent {
  readonly addressType: string;
  readonly ports: readonly EndpointPort[];
  readonly endpoints: readonly Endpoint[];
}

export interface SliceManifest extends Manifest, SliceContent {}

/** Sets the two labels that tie a slice to its Service and its manager, on top of the given ones. */
export function sliceTemplate(template: SliceTemplate): SliceTemplate {
  const ours = { [SERVICE_NAME_LABEL]: template.service, [MANAGED_BY_LABEL]: template.rules.managedBy };
  return { ...template, labels: withLabels(template.labels, ours) };
}

export function isOwnedBy(slice: Manifest, { apiVersion, kind, uid }: OwnerReference): boolean {
  const references = slice.metadata.ownerReferences ?? [];
  return references.some((other) => other.uid === uid && other.kind === kind && other.apiVersion === apiVersion);
}

export function fitsTemplate({ metadata }: EndpointSlice, { rules, labels, annotations }: SliceTemplate): boolean {
  if (!sameLabels(metadata.labels, labels)) return false;
  if (rules.exactAnnotations) return sameLabels(metadata.annotations, annotations);
  return !annotations || hasLabels(metadata.annotations ?? {}, annotations);
}

export function newSlice(template: SliceTemplate, content: SliceContent, triggerTime?: string): SliceManifest {
  const { annotations } = triggerTime
    ? annotated({ annotations: template.annotations }, { [TRIGGER_TIME_ANNOTATION]: triggerTime })
    : template;
  return {
    apiVersion: 'discovery.k8s.io/v1',
    kind: 'EndpointSlice',
    metadata: {
      generateName: `${template.service}-`,
      namespace: template.namespace,
      labels: template.labels,
      ...(annotations && { annotations }),
      ownerReferences: [template.owner],
    },
    addressType: content.addressType,
    ports: content.ports,
    endpoints: content.endpoints,
  };
}

/** A new slice's content under an old slice's name. Other parties' metadata stays, labels aside. */
export function overwritten(before: EndpointSlice, fresh: SliceManifest, rules: SliceRules): SliceManifest {
  const { labels, annotations } = fresh.metadata;
  const kept = { ...before.metadata, labels, ...(rules.exactAnnotations && { annotations: undefined }) };
  return { ...fresh, metadata: annotated(kept, { [TRIGGER_TIME_ANNOTATION]: undefined, ...annotations }) };
}

/** The same slice with other endpoints. Its trigger time was that of an earlier change. */
export function withEndpoints(before: EndpointSlice, endpoints: readonly Endpoint[]): SliceManifest {
  return { ...before, metadata: annotated(before.metadata, { [TRIGGER_TIME_ANNOTATION]: undefined }), endpoints };
}

/** A slice's content for a new one. */
export function unnamed(slice: SliceManifest): SliceManifest {
  const { namespace, labels, annotations, ownerReferences } = slice.metadata;
  const generateName = `${labels?.[SERVICE_NAME_LABEL]}-`;
  return { ...slice, metadata: { generateName, namespace, labels, annotations, ownerReferences } };
}
