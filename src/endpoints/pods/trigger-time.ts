import type { Pod } from '../../kube/kinds/pod.ts';
import type { Service } from '../../kube/kinds/service.ts';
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

  constructor(service: Service) {
    this.#earliest = Date.parse(service.metadata.creationTimestamp ?? '') / 1000 || Infinity;
  }

  /** Notes a selected Pod, or that the one of this name is selected no longer. */
  observe(name: string, pod: Pod | undefined): void {
    if (!pod?.readyChangedAt) return void this.#seen.delete(name);
    const isNews = !this.#first && pod.readyChangedAt > (this.#seen.get(name) ?? 0);
    if (isNews) this.#earliest = Math.min(this.#earliest, pod.readyChangedAt);
    this.#seen.set(name, pod.readyChangedAt);
  }

  /** Notes the whole selection. */
  observeAll(pods: readonly Pod[]): void {
    const names = new Set(pods.map(({ metadata }) => metadata.name));
    for (const name of this.#seen.keys()) if (!names.has(name)) this.#seen.delete(name);
    for (const pod of pods) this.observe(pod.metadata.name, pod);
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
