import { sameLabels } from '../../base/labels.ts';
import { conceal } from '../../kube/conceal.ts';
import type { Labels } from '../../kube/kind.ts';
import type { ObjectReference } from '../../kube/kinds/object-reference.ts';
import type { ActorId } from '../bus.ts';
import type { Metric } from '../metric.ts';
import type { Facilities } from './facilities.ts';
import type { Host } from './host.ts';
import { runAsRuntime } from './user-code.ts';

/** Of its Events, this many are forgotten with its subject. The recorder's own bound takes care of the rest. */
const MOST_SERIES = 32;

type Source = Pick<Host, 'type' | 'namespace' | 'name' | 'subject'> & { readonly id: ActorId };

/** One actor's Events and measurements, and what must be taken back when it goes. */
export class Reporter {
  readonly #actor: Source;
  readonly #facilities: Facilities;
  #series: Set<{ forget(): void }> | undefined;
  /** A gauge is the sum of the live actors' shares. */
  readonly #shares = new Map<Metric, { readonly value: number; readonly labels: Labels | undefined }>();

  constructor(actor: Source, facilities: Facilities) {
    this.#actor = actor;
    this.#facilities = facilities;
  }

  event(type: 'Normal' | 'Warning', reason: string, text: string, about = this.#subjectReference()): void {
    const [{ router, recorder, bus }, actor] = [this.#facilities, this.#actor];
    const message = conceal(text, actor.namespace, actor.type.kinds, router);
    const component = actor.type.replaces?.eventSource ?? `kube-troupe/${actor.type.name}`;
    const series = runAsRuntime(() => recorder.record({ component, about, type, reason, message }));
    if ((this.#series ??= new Set()).size < MOST_SERIES) this.#series.add(series);
    bus.emit('event', { actor: actor.id, about, type, reason, message });
  }

  measure(metric: Metric, value: number, labels?: Labels): void {
    const { bus } = this.#facilities;
    if (metric.type === 'gauge') {
      const last = this.#shares.get(metric);
      if ((last?.value ?? 0) === value && sameLabels(last?.labels, labels)) return;
      if (last) bus.emit('measure', { metric, value: -last.value, labels: last.labels });
      if (value === 0) return void this.#shares.delete(metric);
      this.#shares.set(metric, { value, labels });
    }
    bus.emit('measure', { metric, value, labels });
  }

  leaveGauges(): void {
    for (const metric of this.#shares.keys()) this.measure(metric, 0);
  }

  forgetEvents(): void {
    for (const series of this.#series ?? []) series.forget();
  }

  #subjectReference(): ObjectReference {
    const { type, namespace, name, subject } = this.#actor;
    const { uid, resourceVersion } = subject?.metadata ?? {};
    return { apiVersion: type.subject.apiVersion, kind: type.subject.kind, namespace, name, uid, resourceVersion };
  }
}
