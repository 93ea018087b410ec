import { isRecord, mergePatch } from '../base/json.ts';
import type { Changeset } from '../kube/changeset.ts';
import type { Kind, View } from '../kube/kind.ts';
import { parsed } from './merge/values.ts';

/** Beyond this many bytes of names, the oldest that are no longer desired are forgotten. */
const MOST_BYTES = 32_768;

/**
 * The children of one kind that a subject has had. They are noted in an annotation of the subject, with its UID, so that
 * a copy of it starts afresh. The note follows the create, so no child is missed.
 */
export class MadeOnce {
  readonly #annotation: string;
  /** Those that the cached subject does not show yet. */
  readonly #unnoted = new Set<string>();
  /** Those that a live read has shown to be gone, rather than only without their label. */
  readonly gone = new Set<string>();

  constructor({ plural }: Kind) {
    this.#annotation = `made.kube-troupe.dev/${plural}`;
  }

  add(key: string): void {
    this.#unnoted.add(key);
    this.gone.delete(key);
  }

  /** Oldest first. */
  keysFor(subject: View): Set<string> {
    const noted = this.#notedOn(subject);
    for (const key of noted) this.#unnoted.delete(key);
    return new Set([...noted, ...this.#unnoted]);
  }

  /** The write to the subject that notes all that is made, and the `coming` ones too. */
  note(kind: Kind, before: View, coming: readonly string[], desired: { has(key: string): boolean }): Changeset {
    const keys = new Set([...this.keysFor(before), ...coming]);
    if (this.#unnoted.size + coming.length === 0) return {};
    let excess = JSON.stringify([...keys]).length - MOST_BYTES;
    for (const key of keys) {
      if (excess <= 0 || desired.has(key)) continue;
      for (const set of [keys, this.#unnoted, this.gone]) set.delete(key);
      excess -= key.length + 3;
    }
    const text = JSON.stringify({ uid: before.metadata.uid, children: [...keys] });
    const body = { metadata: { annotations: { [this.#annotation]: text } } };
    const after = { ...(mergePatch(before, body) as View), apiVersion: kind.apiVersion, kind: kind.kind };
    return { update: [{ before, after, patch: { body, anyVersion: true } }] };
  }

  #notedOn({ metadata }: View): string[] {
    const note = parsed(metadata.annotations?.[this.#annotation]);
    return isRecord(note) && note.uid === metadata.uid && Array.isArray(note.children) ? note.children.map(String) : [];
  }
}
