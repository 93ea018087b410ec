import type { AnyActorRef, AnyEventObject, EventObject, StateValue } from 'xstate';
import type { Keyed } from '../../base/keyed.ts';
import type { Kind, Labels, View } from '../../kube/kind.ts';
import type { ObjectReference } from '../../kube/kinds/object-reference.ts';
import type { Inputs } from '../inputs/input.ts';
import type { Selection } from '../inputs/selected.ts';
import type { Metric } from '../metric.ts';
import type { Desired, Output, Outputs, Summaries } from '../output.ts';
import type { Outcome } from '../writes/outcome.ts';
import type { Failure } from './failure.ts';
import type { Changes } from './mailbox.ts';

/** One actor's window on the cluster. Everything in it is current, is read from memory, and must not be changed. */
export interface ActorScope<S extends View = View, I extends Inputs = Inputs, O extends Outputs = Outputs> {
  readonly namespace: string;
  readonly name: string;
  readonly subject: S;
  readonly inputs: { readonly [K in keyof I]: I[K]['absent'] };
  /**
   * The actor's objects, its own latest writes included. For `fields`, those in which it has set any; for `status`, the
   * subject.
   */
  readonly owned: { readonly [K in keyof O]: O[K] extends Output<infer V, infer _> ? readonly V[] : never };
  /** Whether to act outside the cluster. Once false it stays so: an actor that gains the right gets a new scope. */
  readonly mayWrite: boolean;
  /** Aborts when this work is void: it timed out, its subject is leaving, the Lease was won or lost, or troupe stops. */
  readonly signal: AbortSignal;
  /** Epoch milliseconds, virtual in tests. */
  readonly now: number;
  /** Records a Kubernetes Event, by default about the subject. Repeats are aggregated. */
  readonly event: (type: 'Normal' | 'Warning', reason: string, message: string, about?: ObjectReference) => void;
  /** `metric` is one of the type's `metrics`. */
  readonly measure: (metric: Metric, value: number, labels?: Labels) => void;
  /** An object in the subject's namespace, of the subject's kind or an input's. Its next change wakes the actor. */
  readonly lookUp: <V extends View>(kind: Kind<V>, name: string) => V | undefined;
  /**
   * `work`'s answer for each object of a selection, unless that is undefined. It runs again only for the objects that
   * changed; and for all once the subject has changed, or else one of `dependsOn`, which by default is every other
   * input. With thousands of objects to do, it ends the call of `desired`, works in steps, and has `desired` called
   * again.
   *
   * A call is known by its function's text, so if `work` closes over more than the subject and the inputs, list in
   * `dependsOn` all that it reads besides its object and the subject. Changes that `referenced` and `referringToEach`
   * report count as the object's own, for `batch` too. The result stays the same Keyed until the actor restarts.
   */
  readonly each: <V extends View, T>(
    selection: Selection<V>,
    work: (object: V) => T | undefined,
    dependsOn?: readonly unknown[],
  ) => Keyed<T>;
}

export interface DesiredScope<
  S extends View = View,
  I extends Inputs = Inputs,
  O extends Outputs = Outputs,
  C = unknown,
> extends ActorScope<S, I, O> {
  /** As it was when this call began. */
  readonly subject: S;
  /** What changed since the last call. */
  readonly changes: Changes<I>;
  /** Why the last run failed: a throw, or each write that was not made. Empty after one that succeeded. */
  readonly failures: readonly Failure[];
  /** What the type's `context` made for this actor. */
  readonly context: C;
  /** Has `desired` called again in `ms`, even if nothing changes. Each call of `desired` must ask anew. */
  readonly requeueAfter: (ms: number) => void;
  /** Sends an event to the type's `states`, if an active one has a transition for it. Returns whether it was sent. */
  readonly send: (event: string | EventObject | AnyEventObject) => boolean;
  /**
   * The active state of each region of the type's `states`, or else of the machine by its id. A step that the machine
   * takes by itself has `desired` called again.
   */
  readonly state: Readonly<Record<string, StateValue | undefined>>;
}

export interface MachineScope<S extends View, I extends Inputs, O extends Outputs> extends ActorScope<S, I, O> {
  /**
   * Says what the actor's objects should be from now on. The runtime writes, retries and repairs them. Nothing is
   * written before the first call, and what is published just before a throw still is. Its conditions speak of the
   * generation of the last `changed` that the machine took or, for an invoked promise's result, of the one for which
   * that began: publish again for a new one.
   */
  readonly publish: (desired: Desired<O>) => void;
  /** For a durable machine's step, given its `self`: the same each time that the step is resumed, and for no other. */
  readonly idempotencyKey: (self: AnyActorRef) => string;
}

/** What became of one call of `desired`. */
export interface Written<O extends Outputs = Outputs> extends Outcome {
  /** Something that was desired has to wait, as for an old child to go. */
  readonly incomplete: boolean;
  /** From the start of the call to the last answer of the server. */
  readonly durationMs: number;
  readonly summaries: Summaries<O>;
}
