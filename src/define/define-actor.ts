import type { AnyStateMachine, EventObject } from 'xstate';
import type { Kind, View } from '../kube/kind.ts';
import { STATE } from '../runtime/actor/durable/stored-state.ts';
import type { ChangedEvent } from '../runtime/actor/publisher.ts';
import type { DesiredScope, MachineScope } from '../runtime/actor/scope.ts';
import { type ActorSettings, type ActorType, DEFAULT_CONCURRENCY } from '../runtime/actor-type.ts';
import { FINALIZER } from '../runtime/finalizer.ts';
import type { Inputs } from '../runtime/inputs/input.ts';
import type { Desired, Outputs } from '../runtime/output.ts';
import { checkDefinition, checkInputs } from './check-definition.ts';
import { finalizer } from './finalizer.ts';
import { type InputKit, inputKit } from './input-kit.ts';
import { stateSecret } from './state-secret.ts';
import type { WithoutSpareKeys } from './without-spare-keys.ts';

/** Gives the `types` for XState's `setup`. The machine's own context and events are added to ours. */
export type MachineTypes<S extends View, I extends Inputs, O extends Outputs> = <
  Context extends object = object,
  Event extends EventObject = never,
>() => {
  input: MachineScope<S, I, O>;
  context: { scope: MachineScope<S, I, O> } & Context;
  events: ChangedEvent<I> | Event;
};

export interface ActorDefinition<
  S extends View,
  I extends Inputs<S>,
  O extends Outputs,
  Result = Desired<O>,
  C = unknown,
> extends ActorSettings<S, I, O, C> {
  /** What else the actor reads. It runs whenever one of these changes. */
  inputs?(kit: InputKit<S>): I;
  /** What it writes. It can write nothing else. */
  readonly owns?: O;
  /**
   * Says what the actor's objects should be. It may be async. After ten writing runs in quick succession, changes to
   * its inputs, its objects and its status run it at most every 100 ms.
   */
  readonly desired?: ((scope: DesiredScope<S, I, O, C>) => Result | PromiseLike<Result>) &
    NoInfer<WithoutSpareKeys<Result, Desired<O>>>;
  /**
   * States of the type's own, beside the standard ones. `desired` sends them events, and reads which are active. Their
   * input is only `{ namespace, name }`, and `idempotencyKey` if they are durable. Otherwise they start anew with the
   * actor.
   */
  readonly states?: AnyStateMachine;
  /**
   * In place of `desired`: a machine that gets `changed` events and calls `scope.publish`. Its input is the scope.
   *
   * - `changed` comes at the start and after changes. When its `subject` is true, anything may have changed.
   * - While no active state has a transition for `changed`, changes are collected, and arrive as one event afterwards.
   * - A machine that reaches a top-level final state starts anew at the next change.
   * - A restart or a failover stops it, aborts `scope.signal` and loses its context, unless it is `durable`. It starts
   *   again once its invoked promises have ended.
   */
  machine?(types: MachineTypes<S, I, O>): AnyStateMachine;
}

/** Declares an actor type. Its watches, routing, RBAC and chart all follow from the declaration. */
export function defineActor<
  S extends View,
  I extends Inputs<S> = Record<never, never>,
  O extends Outputs = Record<never, never>,
  const Result extends Desired<O> = Desired<O>,
  C = unknown,
>(definition: ActorDefinition<S, I, O, Result, C>): ActorType {
  // The runtime hands each function only what this definition asked for, so its types can be forgotten here.
  const given = definition as unknown as ActorDefinition<View, Inputs<View>, Outputs>;
  checkDefinition(given);
  const { states, name, subject, group = name, concurrency = DEFAULT_CONCURRENCY, timeoutMs = 30_000, veto } = given;
  const inputs = given.inputs?.(inputKit) ?? {};
  checkInputs(name, inputs);
  // A status comes last, so that it is written after the objects that it speaks of.
  const outputs = Object.entries(given.owns ?? {}).sort(
    ([, a], [, b]) => Number(!!a.subresource) - Number(!!b.subresource),
  );
  const { durable } = given;
  if (durable) outputs.unshift([STATE, stateSecret(name, subject, durable === true ? undefined : durable.namespace)]);
  if (given.finalize) outputs.push([FINALIZER, finalizer(subject)]);
  for (const [, output] of outputs) output.check?.(given);
  const read = [...Object.values(inputs).flatMap(({ kinds }) => kinds), ...outputs.map(([, { kind }]) => kind)];
  return {
    ...given,
    group,
    concurrency,
    timeoutMs,
    inputs,
    owns: Object.fromEntries(outputs),
    machine: states ?? given.machine?.(() => ({}) as never),
    kinds: [...new Set<Kind>([subject, ...read, ...(veto ? [veto.kind] : [])])],
  };
}
