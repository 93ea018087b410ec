import { sameLabels } from '../../base/labels.ts';
import type { Labels } from '../../kube/kind.ts';
import type { Bus } from '../bus.ts';
import type { Metric } from '../metric.ts';

/** One actor's shares in its type's gauges, each of which is the sum over the live actors. */
export class Gauges {
  readonly #bus: Bus;
  readonly #shares = new Map<Metric, { readonly value: number; readonly labels: Labels | undefined }>();

  constructor(bus: Bus) {
    this.#bus = bus;
  }

  set(metric: Metric, value: number, labels?: Labels): void {
    const last = this.#shares.get(metric);
    if ((last?.value ?? 0) === value && sameLabels(last?.labels, labels)) return;
    if (last) this.#bus.emit('measure', { metric, value: -last.value, labels: last.labels });
    if (value === 0) return void this.#shares.delete(metric);
    this.#shares.set(metric, { value, labels });
    this.#bus.emit('measure', { metric, value, labels });
  }

  clear(): void {
    for (const metric of this.#shares.keys()) this.set(metric, 0);
  }
}
