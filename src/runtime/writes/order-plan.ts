import { type Manifest, objectKey, type View } from '../../kube/kind.ts';
import type { Owned, SubjectName } from '../../kube/owned.ts';
import { type Changeset, inPlainOrder, type Plan, sizeOf, type WriteSequence } from '../../kube/changeset.ts';
import type { Owns } from '../actor/scope.ts';

export interface OrderedChangeset {
  /** Its name in the type's `owns`. */
  readonly name: string;
  readonly owned: Owned;
  readonly changeset: Changeset;
  readonly sequences: WriteSequence[];
}

/** Checks that a plan touches only what the actor owns, and puts its writes in order. Throws before any is made. */
export function orderPlan(plan: Plan, owns: Owns, subject: SubjectName): OrderedChangeset[] {
  return Object.entries(plan).flatMap(([name, changeset]) => {
    if (!changeset || sizeOf(changeset) === 0) return [];
    const owned = Object.hasOwn(owns, name) ? owns[name] : undefined;
    if (!owned) throw new Error(`the plan writes "${name}", which the type does not declare in "owns"`);
    const { create = [], update = [], delete: remove = [] } = changeset;
    const written = [...create, ...update.flatMap(({ after, patch }) => (patch ? [] : [after]))];
    for (const { apiVersion, kind } of written) {
      if (apiVersion === owned.kind.apiVersion && kind === owned.kind.kind) continue;
      throw new Error(`the plan writes a ${apiVersion} ${kind} as "${name}", which is declared as ${owned.kind.kind}`);
    }
    for (const object of [...written, ...update.map(({ before }) => before), ...remove]) {
      if (belongsTo(subject, owned, object)) continue;
      const { namespace = '', name: given, generateName } = object.metadata;
      throw new Error(
        `the plan writes ${owned.kind.kind} ${objectKey(namespace, given ?? `${generateName}*`)}, which is not this actor's`,
      );
    }
    return [{ name, owned, changeset, sequences: owned.order?.(changeset) ?? [inPlainOrder(changeset)] }];
  });
}

export function belongsTo({ namespace, name }: SubjectName, owned: Owned, object: Manifest | View): boolean {
  const subject = owned.subjectOf(object);
  return subject?.name === name && subject.namespace === namespace;
}
