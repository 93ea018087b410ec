import { mergePatch } from '../base/json.ts';
import { type Kind, type Manifest, objectKey, type View } from '../kube/kind.ts';
import type { Write } from '../kube/changeset.ts';
import type { Rehearsal } from '../runtime/root/rehearse.ts';
import { maskSecrets } from './mask-secrets.ts';
import { naturalOrder } from './wording.ts';

/** What would become of one object. It holds no value of a Secret. */
export interface PlannedChange {
  readonly type: string;
  /** The actor's `namespace/name`. */
  readonly subject: string;
  readonly verb: Write['verb'];
  readonly before: Manifest | undefined;
  readonly after: Manifest | undefined;
}

/** One change for each object, by subject. An object that is written twice, to keep endpoints published, shows its last state. */
export function collectPlan(rehearsals: readonly Rehearsal[]): PlannedChange[] {
  const changes = rehearsals.flatMap(({ actor, writes }) => {
    const byObject = new Map<unknown, PlannedChange>();
    for (const { kind, write } of writes) {
      const key = write.before
        ? `${kind.kind} ${objectKey(write.before.metadata.namespace, write.before.metadata.name)}`
        : write;
      // Each patch of a subject, as of its status and of its finalizers, is worked out from the same version.
      const [earlier, patch] = [byObject.get(key)?.after, write.verb === 'update' && write.patch];
      const after = earlier && patch ? (mergePatch(earlier, patch.body) as Manifest) : write.after;
      byObject.set(key, {
        type: actor.type.name,
        subject: objectKey(actor.namespace, actor.name),
        verb: write.verb,
        before: byObject.get(key)?.before ?? (write.before && manifestOf(kind, write.before)),
        after: after && manifestOf(kind, after),
      });
    }
    return [...byObject.values()].map((change) => ({ ...change, ...maskSecrets(change) }));
  });
  return changes.sort((a, b) => naturalOrder(a.subject, b.subject));
}

/** The objects as they would be sent; those to delete, as they are. */
export function planObjects(changes: readonly PlannedChange[]): Record<Write['verb'], Manifest[]> {
  const objects = (wanted: Write['verb']): Manifest[] =>
    changes.flatMap(({ verb, before, after }) => (verb === wanted ? (after ?? before ?? []) : []));
  return { create: objects('create'), update: objects('update'), delete: objects('delete') };
}

function manifestOf({ apiVersion, kind }: Kind, object: View | Manifest): Manifest {
  return { apiVersion, kind, ...object };
}
