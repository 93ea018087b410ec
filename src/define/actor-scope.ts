import type { Labels, View } from '../kube/kind.ts';
import type { Metric } from '../runtime/metric.ts';
import type { Inputs, Scope } from '../runtime/actor/scope.ts';
import type { Clock } from '../base/clock.ts';
import type { Output } from './output.ts';

export type Outputs = Readonly<Record<string, Output>>;

/** What an actor's objects should be, by the names in `owns`. Those under a name that is left out stay as they are. */
export type Desired<O extends Outputs> = {
  readonly [K in keyof O]?: O[K] extends Output<infer _, infer Want> ? Want : never;
};

/** One actor's window on the cluster. Everything in it is current, is read from memory, and must not be changed. */
export interface ActorScope<S extends View = View, I extends Inputs = Inputs, O extends Outputs = Outputs> {
  readonly namespace: string;
  readonly name: string;
  readonly subject: S;
  readonly inputs: { readonly [K in keyof I]: I[K]['absent'] };
  /** The actor's objects, its own latest writes included. */
  readonly owned: { readonly [K in keyof O]: O[K] extends Output<infer V, infer _> ? readonly V[] : never };
  /** Whether to act outside the cluster. Once false it stays so: an actor that gains the right gets a new scope. */
  readonly mayWrite: boolean;
  /** Aborts when this work is void: it timed out, its subject is leaving, the Lease was won or lost, or troupe stops. */
  readonly signal: AbortSignal;
  /** Epoch milliseconds, virtual in tests. */
  readonly now: number;
  /** Records a Kubernetes Event about the subject. Repeats are aggregated. */
  readonly event: (type: 'Normal' | 'Warning', reason: string, message: string) => void;
  /** `metric` is one of the type's `metrics`. */
  readonly measure: (metric: Metric, value: number, labels?: Labels) => void;
}

/**
 * The public face of a scope, for one call or one life of a machine. The scope must have a subject, whose last version
 * is kept once it is gone. `extra` may replace any member.
 */
export function actorScope<Extra extends object>(
  scope: Scope,
  clock: Pick<Clock, 'now'>,
  signal: AbortSignal,
  extra: Extra,
): ActorScope & Extra {
  let subject = scope.subject as View;
  let { mayWrite } = scope;
  return {
    signal,
    namespace: scope.namespace,
    name: scope.name,
    get subject() {
      if (scope.subject?.metadata.uid === subject.metadata.uid) subject = scope.subject;
      return subject;
    },
    get inputs() {
      return scope.inputs;
    },
    get owned() {
      return scope.owned;
    },
    get mayWrite() {
      return (mayWrite &&= scope.mayWrite && !signal.aborted);
    },
    get now() {
      return clock.now();
    },
    event: (type, reason, message) => scope.event(type, reason, message),
    measure: (metric, value, labels) => scope.measure(metric, value, labels),
    ...extra,
  };
}
