import { FieldErrors } from '../../kube/admission/field-errors.ts';
import type { KindRules } from '../../kube/admission/kind-rules.ts';
import { timestamp } from '../../kube/wire/timestamp.ts';
import type { Stored } from '../../kube/admission/wire-objects.ts';
import { StatusError } from '../../kube/admission/status-error.ts';
import { withMetadata } from './storage.ts';

export interface DeleteOptions {
  /** For Pods. Default: the Pod's own; 0 removes it at once. */
  readonly gracePeriodSeconds?: number;
  readonly preconditions?: { readonly uid?: string; readonly resourceVersion?: string };
  /** What becomes of dependents. Default: `Background`. */
  readonly propagationPolicy?: 'Background' | 'Foreground' | 'Orphan';
}

/** The finalizers through which a deletion asks the garbage collector for more than the default. */
export const POLICY_FINALIZERS = { Foreground: 'foregroundDeletion', Orphan: 'orphan' } as const;

const DELETE_OPTIONS = { apiVersion: 'meta.k8s.io/v1', kind: 'DeleteOptions', plural: '', namespaced: false };

/** The object as a deletion leaves it. A repeated deletion can only shorten the grace period. */
export function markDeleted(rules: KindRules, object: Stored, options: DeleteOptions, now: number): Stored {
  const { generation, deletionTimestamp, deletionGracePeriodSeconds: granted = 0 } = object.metadata;
  const requested =
    options.gracePeriodSeconds !== undefined && options.gracePeriodSeconds < 0 ? 1 : options.gracePeriodSeconds;
  const seconds = deletionTimestamp
    ? Math.min(granted, requested ?? granted)
    : (rules.gracePeriod?.(object, requested) ?? 0);
  const since = deletionTimestamp ? Date.parse(deletionTimestamp) - granted * 1000 : now;
  const marked = withMetadata(object, {
    generation: generation && !deletionTimestamp ? generation + 1 : generation,
    deletionTimestamp: timestamp(since + seconds * 1000),
    deletionGracePeriodSeconds: isNamespace(object) ? undefined : seconds,
    finalizers: finalizersFor(object, options),
  });
  return isNamespace(object) ? { ...marked, status: { phase: 'Terminating' } } : marked;
}

/** Whether the object is being deleted and nothing holds it any longer. A namespace waits to be finalized. */
export function isReleased(object: Stored): boolean {
  const { deletionTimestamp, deletionGracePeriodSeconds, finalizers } = object.metadata;
  return Boolean(deletionTimestamp) && !deletionGracePeriodSeconds && !finalizers && !isNamespace(object);
}

function isNamespace({ apiVersion, kind }: Stored): boolean {
  return apiVersion === 'v1' && kind === 'Namespace';
}

function finalizersFor({ metadata }: Stored, { propagationPolicy }: DeleteOptions): readonly string[] | undefined {
  if (!propagationPolicy) return metadata.finalizers;
  const errors = new FieldErrors();
  errors.oneOf('propagationPolicy', propagationPolicy, ['Foreground', 'Background', 'Orphan']);
  if (errors.causes.length > 0) throw StatusError.invalid(DELETE_OPTIONS, '', errors.causes);
  const policies: readonly string[] = Object.values(POLICY_FINALIZERS);
  const finalizers = metadata.finalizers?.filter((finalizer) => !policies.includes(finalizer)) ?? [];
  if (propagationPolicy !== 'Background') finalizers.push(POLICY_FINALIZERS[propagationPolicy]);
  return finalizers.length > 0 ? finalizers : undefined;
}
