import {
  type AnyActor,
  type AnyMachineSnapshot,
  type AnyStateMachine,
  createActor,
  type EventObject,
  getNextTransitions,
} from 'xstate';
import type { Host } from './host.ts';
import { stopActor } from './stop-actor.ts';
import { stateName, watchTransitions } from './transitions.ts';

/** One run of a type's own machine. It hears only the events that an active state has a transition for. */
export class OwnMachine {
  readonly #actor: AnyActor;
  /** The event types of the active states' transitions, whatever their guards would say. */
  #heard: Set<string> | undefined;
  #state: string;

  constructor(machine: AnyStateMachine, input: unknown, host: Host) {
    const inspect = watchTransitions(
      () => this.#state,
      (step) => {
        // The steps of the start come before there is a state to leave.
        if (!this.#state) return;
        this.#state = step.to;
        this.#heard = undefined;
        host.show(step);
      },
    );
    this.#state = '';
    this.#actor = createActor(machine, { input, clock: host.clock, inspect });
    host.show((this.#state = stateName(this.snapshot.value)));
  }

  get snapshot(): AnyMachineSnapshot {
    return this.#actor.getSnapshot();
  }

  get state(): string {
    return this.#state;
  }

  /** `next` follows each event that the machine has handled. */
  start(observer: { next(): void; error(thrown: unknown): void }): void {
    this.#actor.subscribe({
      next: () => ((this.#heard = undefined), observer.next()),
      error: (thrown) => observer.error(thrown),
    });
    this.#actor.start();
  }

  hears(type: string): boolean {
    if (this.snapshot.status !== 'active') return false;
    this.#heard ??= new Set(getNextTransitions(this.snapshot).map(({ eventType }) => eventType));
    return this.#heard.has(type) || this.#heard.has('*');
  }

  /** Returns whether the machine heard it. */
  send(event: EventObject): boolean {
    if (!this.hears(event.type)) return false;
    this.#actor.send(event);
    return true;
  }

  stop(): void {
    stopActor(this.#actor);
  }
}
