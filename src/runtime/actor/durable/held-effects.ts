import {
  type AnyActorRef,
  type AnyActorScope,
  type AnyEventObject,
  type AnyMachineSnapshot,
  type AnyStateMachine,
  createActor,
} from 'xstate';
import { LONGEST_TIMER_MS } from '../../../base/clock.ts';
import { TerminalError } from '../../terminal-error.ts';
import type { Host } from '../host.ts';
import { type Action, actionsOf, aftersOf, type Invoke, invokesOf, isAfter } from './machine-parts.ts';
import type { StoredAction, StoredState, StoredStep, StoredTimer } from './stored-state.ts';
import { convertOrOmit, fromStored, toStored } from './stored-value.ts';

type Executable = Parameters<AnyActorScope['actionExecutor']>[0];

interface HeldAction {
  readonly stored: StoredAction;
  readonly context: unknown;
  readonly run: () => void;
}

/** `stored`: it has been, and waits for the actions before it. */
type Phase = 'held' | 'stored' | 'started';

interface Step {
  readonly stored: StoredStep;
  readonly actor: AnyActorRef;
  phase: Phase;
}

interface Timer {
  readonly stored: StoredTimer;
  phase: Phase;
  handle?: unknown;
}

/** The effects that were held at one moment. */
export interface Batch {
  readonly actions: readonly HeldAction[];
  readonly waiting: readonly (Step | Timer)[];
}

/** Takes the actions, invoked actors and delayed events of one run of a machine from XState, and starts them when told. */
export class HeldEffects {
  actions: HeldAction[] = [];
  /** The subject's generation of which what the machine does now may speak. */
  generation: number | undefined;
  /** How many steps it has started. */
  started = 0;
  readonly #machine: AnyStateMachine;
  readonly #host: Host;
  readonly #scope: unknown;
  readonly #self: AnyActorRef;
  #steps: Step[] = [];
  #timers: Timer[] = [];
  #stepCount = 0;

  constructor(machine: AnyStateMachine, host: Host, scope: unknown, self: AnyActorRef) {
    this.#machine = machine;
    this.#host = host;
    this.#scope = scope;
    this.#self = self;
  }

  get batch(): Batch {
    const waiting = [...this.#timers, ...this.#steps].filter(({ phase }) => phase !== 'started');
    return { actions: [...this.actions], waiting };
  }

  get working(): boolean {
    return this.#steps.some(({ phase }) => phase === 'started');
  }

  /** An action or a step waits, which could act outside. */
  get pending(): boolean {
    return this.actions.length > 0 || this.#steps.some(({ phase }) => phase !== 'started');
  }

  numberOf(actor: unknown): number | undefined {
    return this.#steps.find((step) => step.actor === actor)?.stored.number;
  }

  /** Has XState take an event, with `heard` as the generation that the machine knows. */
  take(
    event: AnyEventObject | undefined,
    heard: number | undefined,
    scope: AnyActorScope,
    transition: (scope: AnyActorScope) => AnyMachineSnapshot,
  ): AnyMachineSnapshot {
    // A step is over once the machine has its result, and not when it has ended.
    const over = this.#steps.find(
      ({ stored, actor }) =>
        /^xstate\.(done|error)\.actor\./.test(event?.type ?? '') &&
        stored.id === event?.actorId &&
        actor.getSnapshot().status !== 'active',
    );
    this.generation = heard && Math.min(heard, over?.stored.generation ?? heard);
    const next = transition({
      ...scope,
      actionExecutor: (action) => this.#hold(action) || scope.actionExecutor(action),
    });
    this.generation = undefined;
    const children = next.status === 'active' ? Object.entries(next.children) : [];
    this.#steps = this.#steps.filter((step) => step !== over && children.some(([, child]) => child === step.actor));
    const invoked = invokesOf(next);
    if (children.some(([id, child]) => child && !invoked.some((invoke) => invoke.id === id))) {
      throw new TerminalError('NotDurable', 'a durable machine cannot resume an actor that it spawns: invoke it');
    }
    if (next.status !== 'active') this.#cancel(() => true);
    return next;
  }

  /** Holds all that was stored, and what a changed machine has added to its states. Gives the snapshot its children. */
  resume(stored: StoredState, snapshot: AnyMachineSnapshot, { system }: AnyActorScope): AnyMachineSnapshot {
    const revive = (value: unknown): unknown => fromStored(value, this.#scope);
    const args = { context: snapshot.context as unknown, event: { type: 'xstate.init' }, self: this.#self, system };
    const valueOf = (given: unknown): unknown => (typeof given === 'function' ? given(args) : given);
    this.#stepCount = stored.stepCount;
    this.actions = stored.actions.map((action) => {
      const context = revive(action.context) ?? args.context;
      const exec = actionsOf(this.#machine).get(action.name) as Action;
      const run = (): void => exec({ ...args, context, event: revive(action.event) }, revive(action.params));
      return { stored: action, context, run };
    });
    const afters = aftersOf(snapshot);
    const timers = stored.timers.filter(({ id }) => !isAfter(id) || afters.has(id));
    this.#timers = timers.map((timer) => ({ stored: timer, phase: 'held' }));
    for (const [id, delay] of afters) {
      if (stored.finished.includes(id) || timers.some((timer) => timer.id === id)) continue;
      const ms = valueOf(typeof delay === 'string' ? this.#machine.implementations.delays[delay] : delay);
      this.#holdTimer(id, { type: id }, Number(ms) || 0);
    }
    for (const invoke of invokesOf(snapshot).filter(({ id }) => !stored.finished.includes(id))) {
      const step = stored.steps.find(({ id }) => id === invoke.id);
      const input = step ? revive(step.input) : valueOf(invoke.definition.input);
      this.#holdStep(invoke.id, this.#actorOf(invoke, input), input, step);
    }
    return { ...snapshot, children: Object.fromEntries(this.#steps.map((step) => [step.stored.id, step.actor])) };
  }

  stored(snapshot: AnyMachineSnapshot): Pick<StoredState, 'actions' | 'steps' | 'timers' | 'finished' | 'stepCount'> {
    const actions = this.actions.map(({ stored, context }) => ({
      ...stored,
      context: context === snapshot.context ? undefined : toStored(context, 'context', this.#scope),
    }));
    const [steps, timers] = [this.#steps.map((it) => it.stored), this.#timers.map((it) => it.stored)];
    const all = [...invokesOf(snapshot).map(({ id }) => id), ...aftersOf(snapshot).keys()];
    const finished = all.filter((id) => ![...steps, ...timers].some((it) => it.id === id));
    return { actions, steps, timers, finished, stepCount: this.#stepCount };
  }

  /** Runs the actions. What follows them starts with the next batch, so that its interruption does not repeat them. */
  release({ actions, waiting }: Batch): void {
    this.run(actions);
    for (const it of waiting) {
      const starts = actions.length === 0 || it.phase === 'stored';
      // One that starts may move the machine at once, and so end another.
      if (it.phase === 'started' || ![...this.#steps, ...this.#timers].includes(it)) continue;
      it.phase = starts ? 'started' : 'stored';
      if (starts && 'actor' in it) {
        this.started++;
        it.actor.start();
      } else if (starts) this.#arm(it as Timer);
    }
  }

  run(actions: readonly HeldAction[]): void {
    this.actions = this.actions.filter((action) => !actions.includes(action));
    for (const { stored, run } of actions) {
      this.generation = stored.generation;
      run();
    }
    this.generation = undefined;
  }

  stop(): void {
    this.#cancel(() => true);
    this.#steps = [];
  }

  /** Returns false for what XState may do itself. */
  #hold(action: Executable): boolean {
    const { type, info, exec } = action;
    const params = action.params as Record<string, unknown> & { id: string };
    if (type === 'xstate.raise' && typeof params.delay === 'number')
      this.#holdTimer(params.id, params.event, params.delay);
    else if (type === 'xstate.spawnChild') this.#holdSpawned(params);
    else if (type === 'xstate.sendTo' && typeof params.delay === 'number') {
      throw new TerminalError(
        'NotDurable',
        'a durable machine cannot store a delayed sendTo(): use "after" or raise()',
      );
    } else if (exec && !type.startsWith('xstate.')) {
      const [name] = [...actionsOf(this.#machine)].find(([, known]) => known === exec) ?? [];
      if (name === undefined) {
        throw new TerminalError(
          'NotDurable',
          'a durable machine cannot store a function that it enqueues: name it in setup()',
        );
      }
      const event = toStored(info.event, 'event', this.#scope, convertOrOmit);
      const stored = { name, event, params: toStored(params, 'params', this.#scope), generation: this.generation };
      this.actions.push({ stored, context: info.context, run: () => (exec as Action)(info, params) });
    } else {
      if (type === 'xstate.cancel') this.#cancel(({ id }) => id === params.sendId);
      return false;
    }
    return true;
  }

  #holdSpawned({ actorRef, input }: Record<string, unknown>): void {
    const actor = actorRef as AnyActorRef | undefined;
    if (!actor) throw new TerminalError('NotDurable', 'the machine invokes an actor that setup() does not have');
    this.#holdStep(actor.id, actor, input);
  }

  #holdStep(id: string, actor: AnyActorRef, input: unknown, resumed?: StoredStep): void {
    const stored = resumed ?? {
      id,
      number: ++this.#stepCount,
      input: toStored(input, `the step ${id}'s input`, this.#scope),
      generation: this.#host.subject?.metadata.generation,
    };
    this.#steps.push({ stored, actor, phase: 'held' });
  }

  #holdTimer(id: string | undefined, event: unknown, ms: number): void {
    const dueAt = Math.min(this.#host.clock.now() + (ms || 0), Number.MAX_SAFE_INTEGER);
    const stored = { id, event: toStored(event, 'a delayed event', this.#scope), dueAt: Math.max(0, dueAt) };
    this.#timers.push({ stored, phase: 'held' });
  }

  #actorOf({ id, logic, definition: { src, systemId, onSnapshot } }: Invoke, input: unknown): AnyActorRef {
    const options = { id, src, input, systemId, parent: this.#self, syncSnapshot: Boolean(onSnapshot) };
    return createActor(logic, options);
  }

  #arm(timer: Timer): void {
    const { clock } = this.#host;
    const ms = Math.max(0, timer.stored.dueAt - clock.now());
    const fire = (): void => {
      if (ms > LONGEST_TIMER_MS) return this.#arm(timer);
      this.#cancel((it) => it === timer.stored);
      this.#self.send(fromStored(timer.stored.event, this.#scope));
    };
    timer.handle = clock.setTimeout(fire, Math.min(ms, LONGEST_TIMER_MS));
  }

  #cancel(applies: (timer: StoredTimer) => boolean): void {
    for (const { stored, handle } of this.#timers) if (applies(stored)) this.#host.clock.clearTimeout(handle);
    this.#timers = this.#timers.filter(({ stored }) => !applies(stored));
  }
}
