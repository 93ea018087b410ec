import type { Json } from '../../cluster/harness/api.ts';
import { MIRRORED_SLICES, POD_SLICES } from '../../oracle/snapshot.ts';
import { managedBy } from '../cluster/faults.ts';
import { now } from './timing.ts';

/** What a consumer has been told so far, and when. */
export class Published {
  /** By Pod name. */
  readonly pods = new Map<string, { slice: string; ready: boolean }>();
  readonly mirrors = new Set<string>();
  readonly endpoints = new Set<string>();
  readonly #members = new Map<string, string[]>();
  readonly #waiting = new Map<() => boolean, (at: number) => void>();

  onSlice(type: string, slice: Json): void {
    const { uid } = slice.metadata;
    if (managedBy(MIRRORED_SLICES)(slice)) this.mirrors.add(uid);
    if (managedBy(POD_SLICES)(slice)) {
      for (const pod of this.#members.get(uid) ?? []) if (this.pods.get(pod)?.slice === uid) this.pods.delete(pod);
      const endpoints: Json[] = type === 'DELETED' ? [] : (slice.endpoints ?? []);
      for (const { targetRef, conditions } of endpoints) {
        this.pods.set(targetRef.name, { slice: uid, ready: conditions.ready });
      }
      this.#members.set(
        uid,
        endpoints.map(({ targetRef }) => targetRef.name),
      );
    }
    this.#notify();
  }

  onEndpoints({ metadata, subsets }: Json): void {
    if (subsets?.[0]?.addresses?.[0]?.targetRef) this.endpoints.add(metadata.name);
    this.#notify();
  }

  /** The time of the event that makes the condition true. */
  when(condition: () => boolean): Promise<number> {
    return condition() ? Promise.resolve(now()) : new Promise((resolve) => this.#waiting.set(condition, resolve));
  }

  whenPod(name: string, ready: boolean): Promise<number> {
    return this.when(() => this.pods.get(name)?.ready === ready);
  }

  #notify(): void {
    const at = now();
    for (const [condition, resolve] of this.#waiting) {
      if (!condition()) continue;
      this.#waiting.delete(condition);
      resolve(at);
    }
  }
}
