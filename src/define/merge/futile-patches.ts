import { isRecord } from '../../base/json.ts';
import type { Update } from '../../kube/changeset.ts';
import type { Kind, View } from '../../kube/kind.ts';
import type { Outcome } from '../../runtime/writes/outcome.ts';
import { keyOf } from '../desired-objects.ts';
import { patchBetween } from './values.ts';

/** By object, the last patch that changed nothing: the server stores those values in another form, or not at all. */
export class FutilePatches {
  readonly #attempts = new Map<string, string>();

  /** The update that turns one into the other, unless they are equal or it is known to be futile. */
  updates<V extends View>({ apiVersion, kind }: Kind<V>, before: V, after: unknown): Update<V>[] {
    const body = patchBetween(before, after) as object | undefined;
    if (!body || this.#attempts.get(keyOf(before)) === attempt(before, body)) return [];
    return [{ before, after: { ...(after as V), apiVersion, kind }, patch: { body } }];
  }

  /** `objects` are as the writes left them. */
  note({ made }: Outcome, objects: readonly View[]): void {
    const versions = new Map(objects.map(({ metadata }) => [metadata.uid, metadata.resourceVersion]));
    for (const write of made) {
      if (write.verb !== 'update' || !write.patch) continue;
      const { before, patch } = write;
      if (versions.get(before.metadata.uid) !== before.metadata.resourceVersion) continue;
      this.#attempts.set(keyOf(before), attempt(before, patch.body));
    }
  }

  keepOnly(keys: { has(key: string): boolean }): void {
    for (const key of this.#attempts.keys()) if (!keys.has(key)) this.#attempts.delete(key);
  }
}

/** A patch, with the live values that it would replace. */
function attempt(live: unknown, patch: unknown): string {
  const replaced = (value: unknown, change: unknown): unknown =>
    isRecord(change) && isRecord(value) ? Object.keys(change).map((key) => replaced(value[key], change[key])) : value;
  return JSON.stringify([patch, replaced(live, patch)]);
}
