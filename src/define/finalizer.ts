import type { View } from '../kube/kind.ts';
import type { Owned } from '../kube/owned.ts';
import type { Changeset } from '../kube/changeset.ts';
import { wants } from '../runtime/wants.ts';
import type { OwnerType } from './output.ts';
import { ownSubject, patching } from './own-subject.ts';
import { requireField } from './require-field.ts';

/** A type's finalizer on its subjects. A subject that has it keeps its actor, even once it fails the filter. */
export class Finalizer {
  readonly owned: Owned;
  readonly #type: OwnerType;
  readonly #name: string;

  constructor(type: OwnerType) {
    requireField(type.subject, 'metadata', '"finalize"');
    this.#type = type;
    this.#name = `kube-troupe.dev/${type.name}`;
    this.owned = ownSubject(type.subject, (subject) => this.isOn(subject) || wants(type, subject));
  }

  isOn({ metadata }: View): boolean {
    return metadata.finalizers?.includes(this.#name) ?? false;
  }

  /** The subject has the finalizer, and is being deleted or fails the filter. */
  isDue(subject: View): boolean {
    return this.isOn(subject) && (subject.metadata.deletionTimestamp !== undefined || !wants(this.#type, subject));
  }

  set(subject: View, on: boolean): Changeset {
    const others = subject.metadata.finalizers?.filter((name) => name !== this.#name) ?? [];
    const finalizers = on ? [...others, this.#name] : others;
    return patching(this.#type.subject, subject, { body: { metadata: { finalizers } } });
  }
}
