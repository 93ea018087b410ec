import { EventEmitter } from 'eventemitter3';
import type { Difference } from '../endpoints/difference.ts';
import type { Outage, OutageChange } from '../endpoints/outage.ts';
import type { ObjectReference } from '../kube/kinds/object-reference.ts';
import type { InformerStatus } from '../kube/informer.ts';
import type { Kind, Labels } from '../kube/kind.ts';
import { asError } from '../base/as-error.ts';
import type { Role } from './mode.ts';
import type { Transition } from './actor/transitions.ts';
import type { Metric } from './metric.ts';
import type { Plan, Write } from '../kube/changeset.ts';
import type { Changes } from './actor/mailbox.ts';
import type { Outcome } from './writes/outcome.ts';

/** An actor: the name of its type, and its subject's `namespace/name`. */
export interface ActorId {
  readonly type: string;
  readonly key: string;
}

/** What holds an actor up without failing. Each is also the reason of an Event. */
export const TROUBLES = ['SlowWrite', 'Throttled', 'LongPlan'] as const;
export type Trouble = (typeof TROUBLES)[number];

export interface BusEvents {
  spawn: (event: { actor: ActorId; state: string }) => void;
  transition: (event: { actor: ActorId } & Transition) => void;
  /** A step beside those of `transition`: of a type's `states`, or of the standard chart beside a type's `machine`. */
  region: (event: { actor: ActorId } & Transition) => void;
  /** `withheld` is true where the type only observes. With an `error` from its code, the plan is the outputs' own. */
  plan: (event: { actor: ActorId; changes: Changes; plan: Plan; withheld: boolean; error?: Error }) => void;
  /** One request of a plan, made or not. `name` is empty for a failed create with a generated name; `version` is the one stored. */
  write: (event: {
    actor: ActorId;
    kind: Kind;
    write: Write;
    name: string;
    version?: string;
    error?: Error;
    durationMs: number;
  }) => void;
  /** A plan or a live read did not go through, for the `failures`th time in a row. */
  retry: (event: { actor: ActorId; outcome: Outcome; failures: number; inMs: number }) => void;
  /** Another controller, known by its field manager, has written the actor's object of this name. */
  rival: (event: { actor: ActorId; manager: string; name: string }) => void;
  crash: (event: { actor: ActorId; error: Error; restartInMs: number }) => void;
  trouble: (event: { actor: ActorId; reason: Trouble; message: string }) => void;
  /** The actor has no subject and no objects left, or the runtime stops. */
  retire: (event: { actor: ActorId }) => void;
  /** An actor has left its type's work queue. */
  work: (event: { type: string; waitedMs: number; workedMs: number }) => void;
  /** For a gauge, `value` is the amount to add. */
  measure: (event: { metric: Metric; value: number; labels: Labels | undefined }) => void;
  /** A Kubernetes Event is handed to the recorder. */
  event: (event: { actor: ActorId; about: ObjectReference; type: string; reason: string; message: string }) => void;
  /** Differences from a stock controller's objects have outlasted the grace period, or ended. `current` is all that last. */
  drift: (event: { actor: ActorId } & Record<'appeared' | 'healed' | 'current', readonly Difference[]>) => void;
  /** A Service's outage has begun, changed or ended. */
  outage: (event: { change: OutageChange; outage: Outage }) => void;
  watch: (event: { kind: Kind; namespace: string; status: InformerStatus }) => void;
  /** It has won or lost the Lease. `holder` is who has it, as far as is known. */
  role: (event: { role: Role; holder: string }) => void;
  root: (event: Transition) => void;
  /** A fault that belongs to no actor and stops nothing, such as an Event that was not sent or a listener that threw. */
  warning: (event: { message: string; error: Error }) => void;
}

type Name = keyof BusEvents;
type Listener = (event: never) => unknown;

/** The runtime's lifecycle events. A listener that throws or rejects disturbs neither the runtime nor another listener. */
export class Bus extends EventEmitter<BusEvents> {
  readonly #guards = new Map<Name, WeakMap<Listener, Listener>>();

  override on<N extends Name>(name: N, listener: EventEmitter.EventListener<BusEvents, N>, context?: unknown): this {
    return super.on(name, this.#guarded(name, listener), context);
  }

  override once<N extends Name>(name: N, listener: EventEmitter.EventListener<BusEvents, N>, context?: unknown): this {
    return super.once(name, this.#guarded(name, listener), context);
  }

  override off<N extends Name>(name: N, listener?: EventEmitter.EventListener<BusEvents, N>, context?: unknown): this {
    return super.off(name, listener && this.#guarded(name, listener), context);
  }

  override addListener<N extends Name>(
    name: N,
    listener: EventEmitter.EventListener<BusEvents, N>,
    context?: unknown,
  ): this {
    return this.on(name, listener, context);
  }

  override removeListener<N extends Name>(
    name: N,
    listener?: EventEmitter.EventListener<BusEvents, N>,
    context?: unknown,
    once?: boolean,
  ): this {
    // `emit` calls this with the guard of a `once`.
    return super.removeListener(name, once ? listener : listener && this.#guarded(name, listener), context, once);
  }

  #guarded<L>(name: Name, given: L): L {
    const [listener, guards] = [given as Listener, this.#guards.get(name) ?? new WeakMap<Listener, Listener>()];
    const warn = (thrown: unknown): boolean =>
      name !== 'warning' && this.emit('warning', { message: `a listener for "${name}" threw`, error: asError(thrown) });
    function guard(this: unknown, event: never): void {
      try {
        const answer = listener.call(this, event);
        if (answer instanceof Promise) answer.catch(warn);
      } catch (thrown) {
        warn(thrown);
      }
    }
    if (!guards.has(listener)) this.#guards.set(name, guards.set(listener, guard));
    return guards.get(listener) as L;
  }
}
