import { type AnyActor, type AnyMachineSnapshot, type AnyStateMachine, createActor, getNextTransitions } from 'xstate';
import type { Changes, Host, Inputs, Scope } from '../runtime/actor/scope.ts';
import { stopActor } from '../runtime/actor/stop-actor.ts';
import { TerminalError } from '../runtime/terminal-error.ts';
import { stateName, watchTransitions } from '../runtime/actor/transitions.ts';
import { actorScope } from './actor-scope.ts';
import type { Decider, Decision } from './desired-planner.ts';

/** Sent when the machine starts, and then for all that changed since the last one. */
export type ChangedEvent<I extends Inputs = Inputs> = { readonly type: 'changed' } & Changes<I>;

/** Shown for an actor whose machine is not running. */
const INACTIVE = 'inactive';
const UNDECIDED: Decision = { desired: {} };

/** Runs a type's own machine for as long as its subject lasts, and holds changes back until a state takes them. */
export class MachineDecider implements Decider {
  readonly #machine: AnyStateMachine;
  readonly #scope: Scope;
  readonly #host: Host;
  readonly #timeoutMs: number;
  #actor: AnyActor | undefined;
  #abort: AbortController | undefined;
  /** The subject's generation when the machine last heard of a change. It can speak of no later one. */
  #generation: number | undefined;
  #state = '';
  #published = UNDECIDED;
  #unsent: Changes | undefined;
  #terminal: TerminalError | undefined;
  #deadline: unknown;
  /** A plan is being made, and will see what the machine does now. */
  #deciding = false;

  constructor(machine: AnyStateMachine, scope: Scope, host: Host, timeoutMs: number) {
    this.#machine = machine;
    this.#scope = scope;
    this.#host = host;
    this.#timeoutMs = timeoutMs;
  }

  get busy(): boolean {
    return this.#deadline !== undefined;
  }

  decide(changes: Changes): Decision | Promise<Decision> {
    if (changes.subject || changes.owned || Object.keys(changes.inputs).length > 0) {
      this.#unsent = merged(this.#unsent, changes);
    }
    // XState does not expect one machine to run inside an action of another, so a delivery waits a moment.
    return this.#unsent ? Promise.resolve().then(() => this.#deliver()) : this.#deliver();
  }

  rest(): void {
    this.#stop();
    if (this.#state === '') this.#host.show((this.#state = INACTIVE));
  }

  #deliver(): Decision {
    this.#deciding = true;
    try {
      if (this.#unsent && this.#actor?.getSnapshot().status !== 'active') this.#start();
      const unsent = this.#unsent;
      if (unsent && this.#actor && listens(this.#actor.getSnapshot())) {
        this.#unsent = undefined;
        this.#generation = this.#scope.subject?.metadata.generation;
        this.#actor.send({ type: 'changed', ...unsent } satisfies ChangedEvent);
      }
    } finally {
      this.#deciding = false;
    }
    if (this.#terminal) throw this.#terminal;
    return this.#published;
  }

  #start(): void {
    const host = this.#host;
    const publish = (desired: unknown): void => {
      if (actor !== this.#actor) return;
      this.#published = { desired, generation: this.#generation };
      if (!this.#deciding) host.wake();
    };
    const inspect = watchTransitions(
      () => this.#state,
      (step) => {
        if (this.#state === '') return;
        this.#state = step.to;
        host.show(step);
      },
    );
    this.#abort?.abort();
    this.#abort = new AbortController();
    this.#generation = this.#scope.subject?.metadata.generation;
    const input = actorScope(this.#scope, host.clock, this.#abort.signal, { publish });
    const actor: AnyActor = createActor(this.#machine, { input, clock: host.clock, inspect });
    this.#actor = actor;
    this.#unsent = { subject: true, inputs: {}, owned: false };
    this.#terminal = undefined;
    host.show((this.#state = stateName(actor.getSnapshot().value)));
    actor.subscribe({ next: (snapshot) => this.#follow(snapshot), error: (thrown) => this.#fail(thrown) });
    actor.start();
  }

  #follow(snapshot: AnyMachineSnapshot): void {
    const { clock } = this.#host;
    if (snapshot.status === 'active' && !listens(snapshot)) {
      this.#deadline ??= clock.setTimeout(() => {
        this.#host.fail(new Error(`no state has taken "changed" for ${this.#timeoutMs} ms; it is in ${this.#state}`));
      }, this.#timeoutMs);
      return;
    }
    this.#clearDeadline();
    // Sending from here could put the event behind one that leads to a deaf state, so the next plan sends it.
    if (this.#unsent && !this.#deciding) this.#host.wake();
  }

  #fail(thrown: unknown): void {
    const unsent = this.#unsent;
    this.#stop();
    if (!(thrown instanceof TerminalError)) return this.#host.fail(thrown);
    // A change that the machine never saw may be the cure.
    this.#unsent = this.#deciding ? undefined : unsent;
    this.#terminal = thrown;
    if (!this.#deciding) this.#host.wake();
  }

  #stop(): void {
    const actor = this.#actor;
    this.#actor = this.#unsent = this.#terminal = undefined;
    this.#published = UNDECIDED;
    if (actor) stopActor(actor);
    this.#abort?.abort();
    this.#clearDeadline();
  }

  #clearDeadline(): void {
    if (this.#deadline !== undefined) this.#host.clock.clearTimeout(this.#deadline);
    this.#deadline = undefined;
  }
}

/** Whether an active state has a transition for `changed`, whatever its guard would say. */
function listens(snapshot: AnyMachineSnapshot): boolean {
  if (snapshot.status !== 'active') return false;
  return getNextTransitions(snapshot).some(({ eventType }) => eventType === 'changed' || eventType === '*');
}

function merged(earlier: Changes | undefined, later: Changes): Changes {
  if (!earlier) return later;
  const inputs = { ...earlier.inputs };
  for (const [name, keys = []] of Object.entries(later.inputs))
    inputs[name] = new Set([...(inputs[name] ?? []), ...keys]);
  return { subject: earlier.subject || later.subject, owned: earlier.owned || later.owned, inputs };
}
