import type { Kind, View } from '../kube/kind.ts';
import { hasSelectors } from '../kube/selects.ts';
import { finalizerOf, hasFinalizer } from '../runtime/finalizer.ts';
import type { Output } from '../runtime/output.ts';
import { wants } from '../runtime/wants.ts';
import { ownSubject, patching } from './own-subject.ts';
import { requireField } from './require-field.ts';

/** A type's finalizer on its subject, on or off. A subject that has it keeps its actor, even once it fails the filter. */
export function finalizer(kind: Kind): Output<View, boolean> {
  return {
    ...ownSubject(kind, (type, subject) => hasFinalizer(type, subject) || wants(type, subject)),
    check() {
      requireField(kind, 'metadata', '"finalize"');
      if (!hasSelectors(kind)) return;
      const why = `a ${kind.kind} that left its kind's selectors would keep the finalizer for ever`;
      throw new TypeError(`"finalize" needs to see every subject, as ${why}: select with "filter"`);
    },
    plan(on, { subject, actor }) {
      const ours = finalizerOf(actor.type);
      const others = subject.metadata.finalizers?.filter((name) => name !== ours) ?? [];
      return patching(kind, subject, { body: { metadata: { finalizers: on ? [...others, ours] : others } } });
    },
  };
}
