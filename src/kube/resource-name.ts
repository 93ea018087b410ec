import type { Kind, Resource } from './kind.ts';

/** Empty for the core group. */
export function apiGroupOf({ apiVersion }: Pick<Resource, 'apiVersion'>): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}

/** As kubectl takes it: `pods`, `endpointslices.discovery.k8s.io`. */
export function resourceName(resource: Resource): string {
  const group = apiGroupOf(resource);
  return group === '' ? resource.plural : `${resource.plural}.${group}`;
}

/** It cannot be built in, and so needs a CRD. */
export function isCustom(resource: Pick<Resource, 'apiVersion'>): boolean {
  return apiGroupOf(resource).includes('.') && !apiGroupOf(resource).endsWith('.k8s.io');
}

/** Identifies a watch, with no "," or "=". The namespace is empty for all. */
export function watchKey({ kind, namespace }: { readonly kind: Kind; readonly namespace: string }): string {
  const part = [kind.labelSelector, kind.fieldSelector, kind.metadataOnly && 'metadata'].filter(Boolean).join(';');
  return `${resourceName(kind)}${namespace && `/${namespace}`}${part && `?${encodeURIComponent(part)}`}`;
}
