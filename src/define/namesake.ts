import { sameJson } from '../base/json.ts';
import { hasLabels } from '../base/labels.ts';
import { controllerReference } from '../kube/controller-reference.ts';
import type { Kind, Labels, View } from '../kube/kind.ts';
import type { Output } from '../runtime/output.ts';

/** The object of the subject's name is the actor's, whoever wrote it. */
export const byName: Pick<Output, 'subjectOf' | 'query'> = {
  subjectOf: ({ metadata: { namespace = '', name } }) => (name ? { namespace, name } : undefined),
  query: ({ name }) => ({ fieldSelector: `metadata.name=${name}` }),
};

/**
 * The one object of the subject's name, whose `spec` is compared and replaced whole; `null` deletes it. One that lacks
 * the labels is someone else's: the actor sees it, and never writes it. Wanting it then gives a `NameTaken` Event.
 */
export function namesake<V extends View & { readonly spec?: unknown }>(
  kind: Kind<V>,
  labels: Labels,
): Output<V, NonNullable<V['spec']> | null> {
  return {
    ...byName,
    kind,
    check() {
      if (kind.metadataOnly)
        throw new TypeError(`namesake() must read the spec of a ${kind.kind}: drop "metadataOnly"`);
    },
    plan(spec, { objects: [before], subject, actor }) {
      if (before && !hasLabels(before.metadata.labels, labels)) {
        if (spec) actor.event('Warning', 'NameTaken', `the ${kind.kind} ${actor.name} is someone else's`);
        return { incomplete: Boolean(spec) };
      }
      if (!spec) return before && !before.metadata.deletionTimestamp ? { delete: [before] } : {};
      const { namespace, name, uid, deletionTimestamp } = subject.metadata;
      const owners = before?.metadata.ownerReferences ?? [];
      const isOwn = owners.some((owner) => owner.uid === uid);
      if (isOwn ? sameJson(before?.spec, spec) : deletionTimestamp) return { incomplete: !isOwn };
      const others = owners.filter(({ controller }) => !controller);
      const ownerReferences = [...others, controllerReference(actor.type.subject, subject)];
      const metadata = { labels, ...before?.metadata, namespace, name, ownerReferences };
      const after = { apiVersion: kind.apiVersion, kind: kind.kind, metadata, spec };
      return before ? { update: [{ before, after }] } : { create: [after] };
    },
  };
}
