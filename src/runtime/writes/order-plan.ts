import { type Manifest, objectKey, type SubjectName, type View } from '../../kube/kind.ts';
import { type Changeset, inPlainOrder, type Plan, sizeOf, type WriteSequence } from '../../kube/changeset.ts';
import { mayAdopt } from './adoption.ts';
import { type Output, type Outputs, type OwnerType, subjectsOf } from '../output.ts';

/** The actor whose plan it is. */
interface Subject extends SubjectName {
  readonly type: OwnerType & { readonly owns: Outputs };
  readonly subject?: View | undefined;
}

export interface OrderedChangeset {
  /** Its name in the type's `owns`. Undefined for an `onSubject`. */
  readonly name?: string;
  readonly output: Output;
  readonly changeset: Changeset;
  readonly sequences: WriteSequence[];
}

/** Checks that a plan touches only what the actor owns, and puts its writes in order. Throws before any is made. */
export function orderPlan(plan: Plan, subject: Subject): OrderedChangeset[] {
  const { owns } = subject.type;
  const ordered: OrderedChangeset[] = [];
  for (const name in plan) {
    const [changeset, output] = [plan[name], Object.hasOwn(owns, name) ? owns[name] : undefined];
    if (!changeset || (sizeOf(changeset) === 0 && !changeset.seek?.length)) continue;
    if (!output) throw new Error(`the plan writes "${name}", which the type does not declare in "owns"`);
    const check = (object: Manifest | View, written = false): void => {
      const { apiVersion, kind, metadata } = object as Manifest;
      if (written && (apiVersion !== output.kind.apiVersion || kind !== output.kind.kind)) {
        throw new Error(
          `the plan writes a ${apiVersion} ${kind} as "${name}", which is declared as ${output.kind.kind}`,
        );
      }
      if (belongsTo(subject, output, object)) return;
      const key = objectKey(metadata.namespace ?? '', metadata.name ?? `${metadata.generateName}*`);
      throw new Error(`the plan writes ${output.kind.kind} ${key}, which is not this actor's`);
    };
    for (const after of changeset.create ?? []) check(after, true);
    for (const { after, patch } of changeset.update ?? []) if (!patch) check(after, true);
    for (const { before, patch } of changeset.update ?? []) {
      if (!patch || !(output.subjectsOf || mayAdopt(before, output, subject, []))) check(before);
    }
    for (const before of changeset.delete ?? []) check(before);
    ordered.push({ name, output, changeset, sequences: output.order?.(changeset) ?? [inPlainOrder(changeset)] });
  }
  for (const name in plan) {
    const changeset = plan[name]?.onSubject;
    if (!changeset || sizeOf(changeset) === 0) continue;
    const output = { kind: subject.type.subject, subjectOf: () => undefined, query: () => ({}), plan: () => ({}) };
    ordered.push({ output, changeset, sequences: [inPlainOrder(changeset)] });
  }
  return ordered;
}

export function belongsTo({ namespace, name, type }: Subject, output: Output, object: Manifest | View): boolean {
  return subjectsOf(output, object, type).some((subject) => subject.name === name && subject.namespace === namespace);
}
