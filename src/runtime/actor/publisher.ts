import type { AnyStateMachine } from 'xstate';
import type { Inputs } from '../inputs/input.ts';
import { TerminalError } from '../terminal-error.ts';
import { type Decision, NOTHING } from './decision.ts';
import type { DurableRun } from './durable/durable-run.ts';
import type { Host } from './host.ts';
import type { Changes } from './mailbox.ts';
import { OwnMachine } from './own-machine.ts';

/** Sent when the machine starts, and then for all that changed since the last one. */
export type ChangedEvent<I extends Inputs = Inputs> = { readonly type: 'changed' } & Changes<I>;

export interface PublisherParts {
  readonly host: Host;
  readonly durable: DurableRun | undefined;
  /** Makes the input for a run of the machine. */
  scope(abort: AbortController, publish: (desired: unknown) => void): unknown;
  /** Has the next plan throw. */
  fail(thrown: unknown): void;
}

/** Runs a `machine` in place of `desired`: holds changes back until a state takes them, and keeps what it publishes. */
export class Publisher {
  readonly #definition: AnyStateMachine;
  readonly #parts: PublisherParts;
  #run: { readonly machine: OwnMachine; readonly abort: AbortController } | undefined;
  /** The subject's generation when the machine last heard of a change. It can speak of no later one. */
  #generation: number | undefined;
  #unsent: Changes | undefined;
  #deadline: unknown;
  /** The step of a durable machine for which the deadline was set. */
  #step: number | undefined;
  /** A plan is being made, and will see what the machine does now. */
  #deciding = false;
  #stopped = false;
  /** It has been asked to decide. */
  started = false;
  #published = NOTHING;

  constructor(definition: AnyStateMachine, parts: PublisherParts) {
    this.#definition = definition;
    this.#parts = parts;
  }

  get published(): Decision {
    return this.#parts.durable?.published ?? this.#published;
  }

  /** It is in states that take no `changed`. */
  get busy(): boolean {
    return this.#deadline !== undefined;
  }

  decide(changes: Changes): Decision | Promise<Decision> {
    this.started = true;
    if (changes.subject || changes.owned || Object.keys(changes.inputs).length > 0) {
      this.#unsent = merged(this.#unsent, changes);
    }
    // XState does not expect one machine to run inside an action of another, so a delivery waits a moment.
    return this.#unsent || this.#parts.durable ? Promise.resolve().then(() => this.#deliver()) : this.published;
  }

  stop(): void {
    this.#stopped = true;
    this.#end();
  }

  #deliver(): Decision {
    if (this.#stopped) return this.published;
    this.#deciding = true;
    const { durable } = this.#parts;
    const { machine } =
      this.#run && (durable || this.#run.machine.snapshot.status === 'active') ? this.#run : this.#start();
    // A change waits for the actions before it, as it would if they were not held.
    const unsent = durable?.proceed() ? undefined : this.#unsent;
    if (unsent && machine.hears('changed')) {
      this.#unsent = undefined;
      this.#generation = this.#parts.host.subject?.metadata.generation;
      machine.send({ type: 'changed', ...unsent } as ChangedEvent);
    }
    if (durable && this.#run) this.#follow(machine);
    this.#deciding = false;
    return this.published;
  }

  #start(): { readonly machine: OwnMachine } {
    const { host, durable } = this.#parts;
    const abort = new AbortController();
    const publish = (desired: unknown): void => {
      if (abort.signal.aborted) return;
      if (durable) durable.publish(desired);
      else this.#published = { desired, generation: earlier(this.#generation, this.#run?.machine.stepGeneration) };
      if (!this.#deciding) host.wake();
    };
    this.#end();
    this.#generation = host.subject?.metadata.generation;
    this.#unsent = { subject: true, inputs: {}, owned: false };
    const scope = this.#parts.scope(abort, publish);
    const machine = new OwnMachine(durable?.logicOf(this.#definition, scope) ?? this.#definition, scope, host);
    this.#run = { machine, abort };
    machine.show();
    machine.start({ next: () => this.#follow(machine), error: (thrown) => this.#fail(thrown) });
    return { machine };
  }

  #follow(machine: OwnMachine): void {
    const { host, durable } = this.#parts;
    const { timeoutMs } = host.type;
    if (durable && !this.#deciding) host.wake();
    // A durable machine may wait for any time, and each of its steps has the whole time-out.
    if (durable?.working !== this.#step) this.#clearDeadline();
    this.#step = durable?.working;
    if (machine.snapshot.status === 'active' && !machine.hears('changed') && (!durable || this.#step)) {
      this.#deadline ??= host.clock.setTimeout(() => {
        this.#parts.fail(new Error(`no state has taken "changed" for ${timeoutMs} ms; it is in ${machine.state}`));
      }, timeoutMs);
      return;
    }
    this.#clearDeadline();
    // Sending from here could put the event behind one that leads to a deaf state, so the next plan sends it.
    if (this.#unsent && !this.#deciding && !durable) host.wake();
  }

  #fail(thrown: unknown): void {
    const { host, durable } = this.#parts;
    this.#end();
    this.#stopped ||= durable !== undefined;
    durable?.stop();
    // A change that the machine never saw may be the cure.
    if (!(thrown instanceof TerminalError && this.#missedChange) || this.#deciding) return this.#parts.fail(thrown);
    durable?.discard();
    host.wake();
  }

  /** A durable machine may resume in a state that takes no `changed`, so its first one does not count. */
  get #missedChange(): boolean {
    const { host, durable } = this.#parts;
    if (!this.#unsent || !durable) return this.#unsent !== undefined;
    return this.#generation !== host.subject?.metadata.generation || Object.keys(this.#unsent.inputs).length > 0;
  }

  #end(): void {
    const run = this.#run;
    this.#run = undefined;
    run?.machine.stop();
    run?.abort.abort();
    this.#clearDeadline();
  }

  #clearDeadline(): void {
    this.#parts.host.clock.clearTimeout(this.#deadline);
    this.#deadline = undefined;
  }
}

function merged(first: Changes | undefined, later: Changes): Changes {
  if (!first) return later;
  const inputs = { ...first.inputs };
  for (const [name, keys = []] of Object.entries(later.inputs))
    inputs[name] = new Set([...(inputs[name] ?? []), ...keys]);
  return { subject: first.subject || later.subject, owned: first.owned || later.owned, inputs };
}

function earlier(a: number | undefined, b = a): number | undefined {
  return a && b && Math.min(a, b);
}
