import type { AnyStateMachine, EventObject } from 'xstate';
import type { Kind, View } from '../kube/kind.ts';
import { type ActorType, definePlanner } from '../runtime/actor-type.ts';
import type { Explanation } from '../runtime/explanation.ts';
import type { Metric } from '../runtime/metric.ts';
import type { Host, Inputs, Scope } from '../runtime/actor/scope.ts';
import { systemClock } from '../base/clock.ts';
import { type ActorScope, actorScope, type Desired, type Outputs } from './actor-scope.ts';
import { after } from './after.ts';
import { checkDefinition, checkInputs } from './check-definition.ts';
import { type Decider, type Declared, DesiredPlanner, FINALIZER } from './desired-planner.ts';
import type { WithoutSpareKeys } from './without-spare-keys.ts';
import { Finalizer } from './finalizer.ts';
import { type InputKit, inputKit } from './input-kit.ts';
import { type ChangedEvent, MachineDecider } from './machine-decider.ts';

export interface DesiredScope<S extends View, I extends Inputs, O extends Outputs> extends ActorScope<S, I, O> {
  /** As it was when this call began. */
  readonly subject: S;
  /** Has `desired` called again in `ms`, even if nothing changes. Each call of `desired` must ask anew. */
  readonly requeueAfter: (ms: number) => void;
}

export interface MachineScope<S extends View, I extends Inputs, O extends Outputs> extends ActorScope<S, I, O> {
  /** Says what the actor's objects should be from now on. The runtime writes, retries and repairs them. */
  readonly publish: (desired: Desired<O>) => void;
}

/** Gives the `types` for XState's `setup`. The machine's own context and events are added to ours. */
export type MachineTypes<S extends View, I extends Inputs, O extends Outputs> = <
  Context extends object = object,
  Event extends EventObject = never,
>() => {
  input: MachineScope<S, I, O>;
  context: { scope: MachineScope<S, I, O> } & Context;
  events: ChangedEvent<I> | Event;
};

export interface ActorDefinition<S extends View, I extends Inputs<S>, O extends Outputs, Result = Desired<O>> {
  /** A DNS label. It names the type in `--controllers`, logs and metrics, and marks its objects: keep it. */
  readonly name: string;
  /** There is an actor for each object of this kind that passes `filter`. */
  readonly subject: Kind<S>;
  filter?(subject: S): boolean;
  /** What else the actor reads. It runs whenever one of these changes. */
  inputs?(kit: InputKit<S>): I;
  /** What it writes. It can write nothing else. */
  readonly owns?: O;
  /** The simple level: says what the actor's objects should be. It may be async. */
  readonly desired?: ((scope: DesiredScope<S, I, O>) => Result | PromiseLike<Result>) &
    NoInfer<WithoutSpareKeys<Result, Desired<O>>>;
  /** The full level, in place of `desired`: a machine that gets `changed` events and calls `scope.publish`. */
  machine?(types: MachineTypes<S, I, O>): AnyStateMachine;
  /** Cleans up outside the cluster, before the subject can go or once it fails the filter. It may run more than once. */
  finalize?(scope: ActorScope<S, I, O>): void | PromiseLike<unknown>;
  /** Answers `troupe explain` and the inspector. It must change nothing. */
  explain?(scope: ActorScope<S, I, O>): Explanation;
  readonly metrics?: readonly Metric[];
  /** Types of one group are switched on together, under its name. Default: the type's name. */
  readonly group?: string;
  /** While none of its CRDs is installed, the type waits quietly and does not count as unready. Default: false. */
  readonly optional?: boolean;
  /** How many actors may decide and write at once. Default: 20. */
  readonly concurrency?: number;
  /** An actor is restarted if a promise of its, or a state that takes no `changed`, lasts longer. Default: 30,000. */
  readonly timeoutMs?: number;
}

export type AnyDefinition = ActorDefinition<View, Inputs<View>, Outputs>;

/** Declares an actor type. Its watches, routing, RBAC and chart all follow from the declaration. */
export function defineActor<
  S extends View,
  I extends Inputs<S> = Record<never, never>,
  O extends Outputs = Record<never, never>,
  const Result extends Desired<O> = Desired<O>,
>(definition: ActorDefinition<S, I, O, Result>): ActorType {
  // The runtime hands each function only what this definition asked for, so its types can be forgotten here.
  const given = definition as unknown as AnyDefinition;
  checkDefinition(given);
  const { owns = {}, ...rest } = given;
  const inputs = given.inputs?.(inputKit) ?? {};
  checkInputs(given.name, inputs);
  // A status comes last, so that it is written after the objects that it speaks of.
  const bound = Object.entries(owns).map(([name, output]) => [name, output.bind(given)] as const);
  const outputs = Object.fromEntries(
    bound.sort(([, a], [, b]) => Number('subresource' in a) - Number('subresource' in b)),
  );
  const finalizing = given.finalize && { finalizer: new Finalizer(given), finalize: given.finalize.bind(given) };
  const declared: Declared = { outputs, finalizing };
  const machine = given.machine?.(() => ({}) as never);

  const deciderFor = (scope: Scope, host: Host): Decider => {
    if (machine) return new MachineDecider(machine, scope, host, type.timeoutMs);
    const requeueAfter = (ms: number): void => scope.requeueAfter(ms);
    return {
      decide(_, subject, signal) {
        const answer = given.desired?.(actorScope(scope, host.clock, signal, { subject, requeueAfter }));
        return after(answer, (desired) => ({ desired, generation: subject.metadata.generation }));
      },
    };
  };
  const explain = (scope: Scope): Explanation =>
    (scope.wanted && given.explain?.(actorScope(scope, systemClock, new AbortController().signal, {}))) || {};
  const type = definePlanner({
    ...rest,
    inputs,
    owns: { ...outputs, ...(finalizing && { [FINALIZER]: finalizing.finalizer.owned }) },
    isFinalizing: finalizing && ((subject) => finalizing.finalizer.isDue(subject)),
    planner: (scope, host) => new DesiredPlanner(scope, host, declared, deciderFor(scope, host)),
    explain: given.explain && explain,
  });
  return { ...type, machine: machine ?? type.syncMachine };
}
