import { type Manifest, objectKey, type SubjectName, type View } from '../../kube/kind.ts';
import { type Changeset, inPlainOrder, type Plan, sizeOf, type WriteSequence } from '../../kube/changeset.ts';
import type { Output, Outputs, OwnerType } from '../output.ts';

/** The actor whose plan it is. */
interface Subject extends SubjectName {
  readonly type: OwnerType & { readonly owns: Outputs };
}

export interface OrderedChangeset {
  /** Its name in the type's `owns`. */
  readonly name: string;
  readonly output: Output;
  readonly changeset: Changeset;
  readonly sequences: WriteSequence[];
}

/** Checks that a plan touches only what the actor owns, and puts its writes in order. Throws before any is made. */
export function orderPlan(plan: Plan, subject: Subject): OrderedChangeset[] {
  const { owns } = subject.type;
  return Object.entries(plan).flatMap(([name, changeset]) => {
    if (!changeset || sizeOf(changeset) === 0) return [];
    const output = Object.hasOwn(owns, name) ? owns[name] : undefined;
    if (!output) throw new Error(`the plan writes "${name}", which the type does not declare in "owns"`);
    const { create = [], update = [], delete: remove = [] } = changeset;
    const written = [...create, ...update.flatMap(({ after, patch }) => (patch ? [] : [after]))];
    for (const { apiVersion, kind } of written) {
      if (apiVersion === output.kind.apiVersion && kind === output.kind.kind) continue;
      throw new Error(`the plan writes a ${apiVersion} ${kind} as "${name}", which is declared as ${output.kind.kind}`);
    }
    for (const object of [...written, ...update.map(({ before }) => before), ...remove]) {
      if (belongsTo(subject, output, object)) continue;
      const { namespace = '', name: given, generateName } = object.metadata;
      throw new Error(
        `the plan writes ${output.kind.kind} ${objectKey(namespace, given ?? `${generateName}*`)}, which is not this actor's`,
      );
    }
    return [{ name, output, changeset, sequences: output.order?.(changeset) ?? [inPlainOrder(changeset)] }];
  });
}

export function belongsTo({ namespace, name, type }: Subject, output: Output, object: Manifest | View): boolean {
  const subject = output.subjectOf(object, type);
  return subject?.name === name && subject.namespace === namespace;
}
