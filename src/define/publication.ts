import { Keyed } from '../base/keyed.ts';
import type { DesiredEndpoints } from '../endpoints/desired-endpoint.ts';
import type { PodLookup } from '../endpoints/pods/follow-pod.ts';
import { TriggerTime } from '../endpoints/pods/trigger-time.ts';
import type { View } from '../kube/kind.ts';
import { podKind } from '../kube/kinds/pod.ts';
import { type Service, serviceKind } from '../kube/kinds/service.ts';
import type { OutputScope } from '../runtime/output.ts';
import type { Outcome } from '../runtime/writes/outcome.ts';

/** What slices and an Endpoints object are both made from. */
export interface Publication {
  readonly endpoints: DesiredEndpoints;
  /** When the readiness of a Keyed's entry last changed, in epoch seconds. It gives the trigger-time annotation. */
  readonly changedAt?: (key: string) => number | undefined;
}

/** `frozen`: no Pod joins, and those listed follow their readiness and deletion. `removed`: what we published goes. */
export type Withdrawal = 'frozen' | 'removed';

/** Transpiled TypeScript may desire anything. */
export function publicationOf<P extends Publication>(want: DesiredEndpoints | P): P | Publication {
  const isList = (value: unknown): value is DesiredEndpoints => Array.isArray(value) || value instanceof Keyed;
  if (isList(want)) return { endpoints: want };
  if (isList(want?.endpoints)) return want;
  throw new TypeError(
    'endpoints are desired as a list, as the result of each(), as { endpoints }, or as "frozen" or "removed"',
  );
}

/** The Service and its Pods, if that is the actor's subject and it reads them. */
export function podsOf({ actor, subject }: OutputScope): [Service, PodLookup] | undefined {
  const { subject: kind, kinds } = actor.type;
  if (kind !== serviceKind || !kinds.includes(podKind)) return undefined;
  return [subject as Service, { get: (name) => actor.lookUp(podKind, name) }];
}

export function requirePods(scope: OutputScope): [Service, PodLookup] {
  const pods = podsOf(scope);
  if (!pods) throw new TypeError('"frozen" needs serviceKind as the subject, and an input of podKind');
  return pods;
}

/** The trigger time of one output, across its publications. */
export class Trigger {
  readonly #time: TriggerTime;
  #followed: { readonly endpoints: DesiredEndpoints; readonly subject: View; stop(): void } | undefined;
  #changedAt: Publication['changedAt'];

  constructor(subject: View) {
    this.#time = new TriggerTime(subject);
  }

  of({ endpoints, changedAt }: Publication, subject: View): string | undefined {
    this.#changedAt = changedAt;
    if (!changedAt || !(endpoints instanceof Keyed)) return undefined;
    if (this.#followed?.endpoints !== endpoints || this.#followed.subject !== subject) {
      this.#followed?.stop();
      this.#time.keepTo(endpoints);
      const stop = endpoints.follow((key, _, after) => this.#time.observe(key, after && this.#changedAt?.(key)));
      this.#followed = { endpoints, subject, stop };
    }
    return this.#time.value;
  }

  /** A plan that was withheld is carried out by whoever we observe. */
  report({ result }: Outcome): void {
    if (result === 'written' || result === 'withheld') this.#time.published();
  }
}
