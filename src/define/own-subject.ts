import { mergePatch } from '../base/json.ts';
import type { Kind, View } from '../kube/kind.ts';
import type { Output, OwnerType } from '../runtime/output.ts';
import { byName } from './namesake.ts';
import type { Changeset, Patch } from '../kube/changeset.ts';

/** Makes a subject its own actor's object for as long as `holds`, so that writes to it are tracked like any other. */
export function ownSubject<V extends View>(
  kind: Kind<V>,
  holds: (type: OwnerType, subject: V) => boolean,
): Pick<Output<V>, 'kind' | 'verbs' | 'subjectOf' | 'query'> {
  return {
    ...byName,
    kind,
    verbs: ['patch'],
    subjectOf: (object, type) => (holds(type, object as V) ? byName.subjectOf(object, type) : undefined),
  };
}

export function patching<V extends View>({ apiVersion, kind }: Kind<V>, before: V, patch: Patch): Changeset<V> {
  return { update: [{ before, after: { ...(mergePatch(before, patch.body) as V), apiVersion, kind }, patch }] };
}
