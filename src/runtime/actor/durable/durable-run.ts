import { randomUUID } from 'node:crypto';
import type { AnyActorRef, AnyActorScope, AnyEventObject, AnyMachineSnapshot, AnyStateMachine } from 'xstate';
import { sameJson } from '../../../base/json.ts';
import { TerminalError } from '../../terminal-error.ts';
import type { Host } from '../host.ts';
import { type Decision, NOTHING } from '../decision.ts';
import { type Batch, HeldEffects } from './held-effects.ts';
import { historyOf, snapshotOf } from './machine-parts.ts';
import { parseState, STATE, type StateObject, type StateOutput, type StoredState, textOf } from './stored-state.ts';
import { convertOrRefuse, fromStored, toStored } from './stored-value.ts';

interface Run {
  readonly self: AnyActorRef;
  readonly scope: unknown;
  readonly effects: HeldEffects;
}

/**
 * One run of a durable machine, from its stored state. The machine moves in memory, but an effect starts only once
 * this very run has stored the state that asks for it. Each write holds only if the server still has the state that the
 * run knows, so neither a process that may not write, nor one with a stale cache, nor the loser of a race starts any.
 */
export class DurableRun {
  /** What the stored state has published. */
  published: Decision = NOTHING;
  /** It has stored a state. Until then, what it has read may be out of date. */
  confirmed = false;
  readonly #host: Host;
  readonly #writer = randomUUID();
  #run: Run | undefined;
  /** What the cluster has, as far as this run knows. */
  #stored: { readonly text: string; readonly state: StoredState } | undefined;
  /** What it last asked to be written. */
  #offered: { readonly text: string; readonly state: StoredState; readonly batch: Batch } | undefined;
  #generation: number | undefined;
  #publishing: StoredState['published'];
  #discarded = false;

  constructor(host: Host) {
    this.#host = host;
  }

  /** The garbage collector takes the state of a subject that is being deleted, and its steps must not begin again. */
  get over(): boolean {
    return this.#host.subject?.metadata.deletionTimestamp !== undefined && !this.#object;
  }

  /** A new run must take its place, and nothing has gone wrong. */
  get outdated(): boolean {
    return this.#discarded || (this.#overtaken && !(this.confirmed && this.#object));
  }

  /** While a step runs: a number that grows with each that starts. */
  get working(): number | undefined {
    return this.#run?.effects.working ? this.#run.effects.started : undefined;
  }

  /** The machine as XState is to run it, with `scope` as its input. */
  logicOf(machine: AnyStateMachine, scope: unknown): AnyStateMachine {
    const getInitialSnapshot = (actorScope: AnyActorScope): AnyMachineSnapshot => {
      const { self } = actorScope;
      const { effects } = (this.#run = { self, scope, effects: new HeldEffects(machine, this.#host, scope, self) });
      const object = this.#object;
      if (object) return this.#resume(machine, object, this.#run, actorScope);
      this.#generation = this.#host.subject?.metadata.generation;
      return effects.take(undefined, this.#generation, actorScope, (held) => machine.getInitialSnapshot(held, scope));
    };
    const transition = (snapshot: AnyMachineSnapshot, event: AnyEventObject, actorScope: AnyActorScope) => {
      const { effects } = this.#run as Run;
      if (event.type === 'changed') this.#generation = this.#host.subject?.metadata.generation;
      const next = effects.take(event, this.#generation, actorScope, (held) =>
        machine.transition(snapshot, event, held),
      );
      if (next.status === 'active' && effects.actions.length > 0) this.#actIfUnmoved(next, actorScope);
      return next;
    };
    // XState's own `start` would start the children.
    return Object.assign(Object.create(machine) as AnyStateMachine, { getInitialSnapshot, transition, start() {} });
  }

  /** Starts the effects whose state has been stored. Returns whether actions have yet to run, or to be stored as run. */
  proceed(): boolean {
    const [effects, offered, object] = [this.#run?.effects, this.#offered, this.#object];
    if (!effects || !object || !this.#host.mayWrite || this.outdated) return Boolean(effects?.actions.length);
    if (this.#overtaken)
      throw new Error(`${object.title} was written by another; give all that run the type one Lease`);
    if (offered?.text === object.text) {
      [this.#offered, this.confirmed] = [undefined, true];
      this.#accept(offered);
      effects.release(offered.batch);
      return offered.batch.actions.length + effects.actions.length > 0;
    }
    // Timers alone act on nothing outside, and need no write to be resumed.
    if (!effects.pending && sameJson(this.#stateOf(), this.#stored?.state)) effects.release(effects.batch);
    return effects.actions.length > 0;
  }

  /** The text to store, if a write is due. Call `proceed` once it may have been made. */
  offer(): string | undefined {
    const [effects, state] = [this.#run?.effects, this.#stateOf()];
    if (!effects || !state) return undefined;
    if (sameJson(state, this.#stored?.state) && !(effects.pending && this.#host.mayWrite)) return undefined;
    this.#offered = { text: textOf(state, this.#writer), state, batch: effects.batch };
    return this.#offered.text;
  }

  publish(desired: unknown): void {
    const stored = toStored(desired, 'what is published', this, convertOrRefuse);
    this.#publishing = { desired: stored, generation: this.#run?.effects.generation ?? this.#generation };
  }

  /** A new state object has a new UID, so a machine that starts anew repeats no key. */
  idempotencyKey(self: unknown): string {
    const [number, object] = [this.#run?.effects.numberOf(self), this.#object];
    if (number && object) return `${object.uid}-${number}`;
    throw new TypeError('idempotencyKey() takes the "self" of a running step, as in fromPromise(({ self }) => ...)');
  }

  /** Has a new run take its place. */
  discard(): void {
    this.#discarded = true;
  }

  stop(): void {
    this.#run?.effects.stop();
    this.#run = undefined;
  }

  get #object(): StateObject | undefined {
    const { type, subject } = this.#host;
    return subject && (type.owns[STATE] as StateOutput).read(this.#host.objectsOf(STATE), subject);
  }

  /** The cluster has a state that this run has neither read nor written, or has lost the one that it had. */
  get #overtaken(): boolean {
    const text = this.#object?.text;
    return this.#run !== undefined && text !== this.#stored?.text && !(text && text === this.#offered?.text);
  }

  #resume(machine: AnyStateMachine, object: StateObject, run: Run, actorScope: AnyActorScope): AnyMachineSnapshot {
    // Until it has resumed there is no run, whose stored state could be overtaken or written.
    this.#run = undefined;
    const state = parseState(object);
    const snapshot = snapshotOf(machine, state, fromStored(state.context, run.scope));
    if (typeof snapshot === 'string') {
      const cure = `run a version of the type that has it, or delete ${object.title} to start anew`;
      throw new TerminalError('StateUnknown', `the machine lacks ${snapshot}, in which it was stored: ${cure}`);
    }
    [this.#run, this.#generation, this.#publishing] = [run, state.generation, state.published];
    this.#accept({ text: object.text, state });
    return run.effects.resume(state, snapshot, actorScope);
  }

  #accept({ text, state }: { readonly text: string; readonly state: StoredState }): void {
    const { published } = state;
    if (published && published !== this.#stored?.state.published) {
      this.published = { ...published, desired: fromStored(published.desired, undefined) };
    }
    this.#stored = { text, state };
  }

  /** An event that leaves the stored state as it is has nothing to wait for, and costs no write. */
  #actIfUnmoved(next: AnyMachineSnapshot, actorScope: AnyActorScope): void {
    const { effects } = this.#run as Run;
    if (this.#overtaken || !sameJson({ ...this.#stateOf(next), actions: [] }, this.#stored?.state)) return;
    if (this.#offered?.batch.actions.length) return;
    const actions = effects.actions.splice(0);
    if (this.#host.mayWrite) actorScope.defer(() => effects.run(actions));
  }

  #stateOf(snapshot = this.#run?.self.getSnapshot() as AnyMachineSnapshot): StoredState | undefined {
    if (!this.#run || !['active', 'done'].includes(snapshot.status)) return undefined;
    return {
      state: snapshot.value as StoredState['state'],
      history: historyOf(snapshot),
      context: toStored(snapshot.context, 'context', this.#run.scope),
      generation: this.#generation,
      published: this.#publishing,
      ...this.#run.effects.stored(snapshot),
    };
  }
}
