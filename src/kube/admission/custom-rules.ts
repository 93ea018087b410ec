import type { Resource } from '../kind.ts';
import type { KindRules } from './kind-rules.ts';
import { objectWith } from './shape.ts';

export interface CustomResource extends Resource {
  /** Whether its definition has `subresources.status`. Default: true. */
  readonly statusSubresource?: boolean;
}

/** The rules of a CRD whose schema accepts anything. */
export function customRules({ statusSubresource = true, ...resource }: CustomResource): KindRules {
  return {
    ...resource,
    statusSubresource,
    initialStatus: statusSubresource ? { status: undefined } : undefined,
    custom: true,
    requiresVersion: true,
    shape: objectWith({}),
    generationOf: (object) => ({
      ...object,
      metadata: undefined,
      status: statusSubresource ? undefined : object.status,
    }),
  };
}
