import type { View } from '../../kube/kind.ts';
import { timestamp } from '../../kube/wire/timestamp.ts';

/**
 * Dates the oldest change to one Service that is not yet published, for the annotation from which kube-proxy measures
 * its latency. At first that is the Service's creation; later, the earliest new time on a Pod's Ready condition.
 */
export class TriggerTime {
  readonly #seen = new Map<string, number>();
  /** Epoch seconds. */
  #earliest: number;
  #first = true;

  constructor(service: View) {
    this.#earliest = Date.parse(service.metadata.creationTimestamp ?? '') / 1000 || Infinity;
  }

  /** Notes when a Pod's readiness last changed, in epoch seconds; or that it is selected no longer. */
  observe(name: string, changedAt: number | undefined): void {
    if (!changedAt) return void this.#seen.delete(name);
    if (!this.#first && changedAt > (this.#seen.get(name) ?? 0)) this.#earliest = Math.min(this.#earliest, changedAt);
    this.#seen.set(name, changedAt);
  }

  /** Forgets the Pods that are not among these. */
  keepTo(selected: { has(name: string): boolean }): void {
    for (const name of this.#seen.keys()) if (!selected.has(name)) this.#seen.delete(name);
  }

  /** RFC 3339; undefined if no change has a time, as with a deleted Pod. */
  get value(): string | undefined {
    return this.#earliest === Infinity ? undefined : timestamp(this.#earliest * 1000);
  }

  /** All that was observed is published. Until then the time is kept, so a retry carries it too. */
  published(): void {
    this.#first = false;
    this.#earliest = Infinity;
  }
}
