import { mergePatch } from '../base/json.ts';
import type { Kind, View } from '../kube/kind.ts';
import type { Owned } from '../kube/owned.ts';
import type { Changeset, Patch } from '../kube/changeset.ts';

/** Makes a subject its own actor's object for as long as `holds`, so that writes to it are tracked like any other. */
export function ownSubject<V extends View>(kind: Kind<V>, holds: (subject: V) => boolean): Owned<V> {
  return {
    kind,
    verbs: ['patch'],
    subjectOf(object) {
      const { namespace, name } = (object as V).metadata;
      return holds(object as V) ? { namespace, name } : undefined;
    },
    query: ({ name }) => ({ fieldSelector: `metadata.name=${name}` }),
  };
}

export function patching<V extends View>({ apiVersion, kind }: Kind<V>, before: V, patch: Patch): Changeset<V> {
  return { update: [{ before, after: { ...(mergePatch(before, patch.body) as V), apiVersion, kind }, patch }] };
}
