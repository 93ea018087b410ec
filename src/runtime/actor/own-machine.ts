import {
  type AnyActor,
  type AnyMachineSnapshot,
  type AnyStateMachine,
  createActor,
  type EventObject,
  getNextTransitions,
  type InspectionEvent,
  type StateValue,
} from 'xstate';
import type { Host } from './host.ts';
import { inspectedBy, stateName, watchTransitions } from './transitions.ts';
import { watchSteps } from './watch-steps.ts';

/** By machine and state, the event types of the active transitions, whatever their guards would say. */
const HEARD = new WeakMap<AnyStateMachine, Map<string, string[]>>();

/** One run of a type's own machine. It hears only the events that an active state has a transition for. */
export class OwnMachine {
  readonly #actor: AnyActor;
  readonly #host: Host;
  #shown = false;
  #state: string;
  /** It is handling its start, or an event from `send`. */
  #prompted = true;
  /** While it takes the result of an invoked promise: the generation for which that began. */
  stepGeneration: number | undefined;

  constructor(machine: AnyStateMachine, input: unknown, host: Host) {
    const onStep = watchSteps((step) => {
      const [promise, generation] = [step(), host.subject?.metadata.generation];
      // Without the right to write it does nothing outside, and may be waiting for that right.
      if (host.mayWrite) host.track(promise);
      return promise.finally(() => (this.stepGeneration = generation));
    });
    const onTransition = watchTransitions(
      () => this.#state,
      (step) => {
        // The steps of the start come before there is a state to leave.
        if (!this.#state) return;
        this.#state = step.to;
        if (this.#shown) host.show(step);
      },
    );
    const inspect = (event: InspectionEvent): void => {
      onStep(event);
      onTransition(event);
    };
    this.#state = '';
    this.#actor = inspectedBy(inspect, createActor(machine, { input, clock: host.clock, inspect }));
    this.#state = stateName(this.snapshot.value);
    this.#host = host;
  }

  get snapshot(): AnyMachineSnapshot {
    return this.#actor.getSnapshot();
  }

  get state(): string {
    return this.#state;
  }

  /** The active state of each region. A machine that is not parallel is one region, named by its id. */
  get regions(): Readonly<Record<string, StateValue | undefined>> {
    const { value, machine } = this.snapshot;
    return machine.root.type === 'parallel' ? value : { [machine.id]: value };
  }

  /** `next` follows each event that the machine has handled, `byItself` if that was a timer's or a child's. */
  start(observer: { next(byItself: boolean): void; error(thrown: unknown): void }): void {
    this.#actor.subscribe({
      next: () => {
        this.stepGeneration = undefined;
        observer.next(!this.#prompted);
      },
      error: (thrown) => observer.error(thrown),
    });
    this.#actor.start();
    this.#prompted = false;
  }

  /** Reports its state, and from now on each step. */
  show(): void {
    if (!this.#shown) this.#host.show(this.#state);
    this.#shown = true;
  }

  hears(type: string): boolean {
    if (this.snapshot.status !== 'active') return false;
    const { machine } = this.snapshot;
    const byState = HEARD.get(machine) ?? new Map<string, string[]>();
    const heard = byState.get(this.#state) ?? getNextTransitions(this.snapshot).map(({ eventType }) => eventType);
    if (!byState.has(this.#state)) HEARD.set(machine, byState.set(this.#state, heard));
    return heard.some((it) => it === type || (it.endsWith('*') && `${type}.`.startsWith(it.slice(0, -1))));
  }

  /** Returns whether the machine heard it. */
  send(event: EventObject): boolean {
    if (!this.hears(event.type)) return false;
    [this.#prompted, this.stepGeneration] = [true, undefined];
    this.#actor.send(event);
    this.#prompted = false;
    return true;
  }

  /** XState itself leaves the children of a machine that threw running, and only a root has a public `stop`. */
  stop(): void {
    const { status, children = {} } = this.snapshot;
    this.#actor.stop();
    if (status === 'error') for (const child of Object.values(children)) (child as { _stop?(): void })?._stop?.();
  }
}
