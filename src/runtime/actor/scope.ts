import type { ObjectReference } from '../../kube/kinds/object-reference.ts';
import type { Labels, Manifest, View } from '../../kube/kind.ts';
import type { Clock } from '../../base/clock.ts';
import type { Transition } from '../bus.ts';
import type { Metric } from '../metric.ts';
import type { Owned } from '../../kube/owned.ts';
import type { Changeset, Write } from '../../kube/changeset.ts';
import type { Input } from '../inputs/input.ts';

export type Inputs<S extends View = never> = Readonly<Record<string, Input<S>>>;
export type Owns = Readonly<Record<string, Owned>>;

export type PlanFor<O extends Owns> = {
  readonly [K in keyof O]?: O[K] extends Owned<infer V, infer M> ? Changeset<V, M> : never;
};

/** One actor's window on the cluster. Everything in it is read from memory. */
export interface Scope<S extends View = View, I extends Inputs = Inputs, O extends Owns = Owns> {
  readonly namespace: string;
  readonly name: string;
  /** Undefined once it is deleted. It may no longer pass the type's filter, while the actor still owns objects. */
  readonly subject: S | undefined;
  /** The subject exists and passes the type's filter. Otherwise the inputs are empty, unless it is being finalized. */
  readonly wanted: boolean;
  /** False where the type only observes: in shadow mode, or on a standby. */
  readonly mayWrite: boolean;
  /** The subject was seen to go, or was missing at start-up. False for one that has not appeared yet. */
  readonly abandoned: boolean;
  /** Whether the subject was seen to go after this version of an object was written. Watches are not in step; versions are. */
  wentAfter(object: View): boolean;
  /** The actor was there at start-up, rather than made for something that happened since. */
  readonly fromStartUp: boolean;
  readonly inputs: { readonly [K in keyof I]: I[K]['absent'] };
  /** The actor's objects, its own latest writes included. */
  readonly owned: { readonly [K in keyof O]: O[K] extends Owned<infer V, infer _> ? readonly V[] : never };
  /** Records a Kubernetes Event, by default about the subject. Nothing is sent where the type only observes. */
  event(type: 'Normal' | 'Warning', reason: string, message: string, about?: ObjectReference): void;
  measure(metric: Metric, value: number, labels?: Labels): void;
  /** Asks for another plan in `ms`, even if nothing changes. Each plan cancels what was asked before it. */
  requeueAfter(ms: number): void;
}

/** What changed since the actor last looked. */
export interface Changes<I extends Inputs = Inputs> {
  /** The subject changed, or this is the actor's first look: anything may differ, whatever `inputs` says. */
  readonly subject: boolean;
  /** The changed keys of each input. */
  readonly inputs: { readonly [K in keyof I]?: ReadonlySet<string> };
  /** Someone else changed the actor's objects. */
  readonly owned: boolean;
}

export interface FailedWrite {
  /** Undefined if a read before the writes failed. */
  readonly write?: Write<View, Manifest>;
  readonly error: Error;
}

/** What became of a plan. */
export interface Outcome {
  /**
   * `written`: nothing is left to try. `withheld`: the type only observes. `stale`: an object was not as the plan took
   * it to be. `throttled`: the server asked us to wait. `failed`: anything else. The last three are retried.
   */
  readonly result: 'written' | 'withheld' | 'stale' | 'throttled' | 'failed';
  readonly made: readonly Write[];
  readonly failures: readonly FailedWrite[];
}

/** The decisions of one actor. It may keep state between plans; a restart makes a new one. */
export interface Planner<I extends Inputs = Inputs, O extends Owns = Owns> {
  /** Returns the writes that would make the actor's objects right. They may be made in part, or not at all. */
  plan(changes: Changes<I>): PlanFor<O> | Promise<PlanFor<O>>;
  /** Follows every plan, an empty one too. */
  report?(outcome: Outcome): void;
  /** It is at work between plans. */
  readonly busy?: boolean;
  /** The subject or the right to write has changed. It is told at once, even while a plan is promised. */
  review?(): void;
  /** The actor retires or has crashed. If work goes on, no successor starts until the promise resolves. */
  stop?(): Promise<unknown> | undefined;
}

/** What the root offers a planner that also acts between plans. */
export interface Host {
  readonly clock: Clock;
  /** Asks for a plan now. */
  wake(): void;
  /** Crashes the actor. */
  fail(error: unknown): void;
  /** Reports the state of the type's own machine: its first, then each step. */
  show(step: string | Transition): void;
}
