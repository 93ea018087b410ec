import { podKind } from '../kube/kinds/pod.ts';
import { serviceKind } from '../kube/kinds/service.ts';
import { objectKey } from '../kube/kind.ts';
import { TriggerTime } from '../endpoints/pods/trigger-time.ts';
import { type ApiObject, keyOf, viewOf } from './api-object.ts';

/** Dates the changes to Services, for the annotation from which kube-proxy measures its latency. */
export class TriggerTimeTracker {
  readonly #services = new Map<string, { readonly uid: string; readonly time: TriggerTime }>();

  /**
   * At first the Service's creation; later, the earliest Ready transition among its Pods that the last call did not
   * see. Undefined if there is none, as when a Pod was deleted.
   */
  computeEndpointLastChangeTriggerTime(service: ApiObject, pods: readonly ApiObject[]): Date | undefined {
    const view = viewOf(serviceKind, service);
    const { uid } = view.metadata;
    const known = this.#services.get(keyOf(service));
    const time = known?.uid === uid ? known.time : new TriggerTime(view);
    this.#services.set(keyOf(service), { uid, time });
    const times = new Map(
      pods.map((pod) => viewOf(podKind, pod)).map((pod) => [pod.metadata.name, pod.readyChangedAt]),
    );
    time.keepTo(times);
    for (const [name, changedAt] of times) time.observe(name, changedAt);
    const { value } = time;
    time.published();
    return value === undefined ? undefined : new Date(value);
  }

  deleteService(namespace: string, name: string): void {
    this.#services.delete(objectKey(namespace, name));
  }
}
