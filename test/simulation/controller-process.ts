import { Runtime } from '../../src/runtime/root/runtime.ts';
import type { Referee } from './checks/referee.ts';
import type { Call } from './faults/call.ts';
import { FaultyLink } from './faults/faulty-link.ts';
import { ProcessClock } from './faults/process-clock.ts';
import { TIME_FAULTS } from './faults/time-faults.ts';
import type { Fate } from './faults/weather.ts';
import type { Versions } from './history.ts';
import { Violation } from './violation.ts';
import type { World } from './world.ts';

/** What an actor is made to throw. */
export const INJECTED = new Error('an injected crash');

/** One life of `troupe run --mode replace`. */
export class ControllerProcess {
  readonly name: string;
  readonly clock: ProcessClock;
  readonly link: FaultyLink;
  readonly runtime: Runtime;
  /** What the process had been told when each actor last planned, by `type namespace/name`. */
  toldAtPlan: Readonly<Record<string, Versions>> = {};
  threwAtPlan: Readonly<Record<string, boolean>> = {};
  /** The sum of each gauge's series. */
  readonly gauges = new Map<string, number>();
  /** The world's time at which the last retry that a fault caused is due. It may write what no model judges. */
  retryDueAt = 0;
  ended = false;
  stopping = false;
  readonly #world: World;
  readonly #referee: Referee;

  constructor(world: World, referee: Referee) {
    const { flags, namespaced, namespaces, elect, retryPeriodMs } = world.settings;
    this.#world = world;
    this.#referee = referee;
    this.name = `troupe-${world.serial()}`;
    this.clock = new ProcessClock(world.clock);
    this.link = new FaultyLink(world, this);
    this.runtime = new Runtime({
      transport: this.link,
      types: world.parts.flatMap((part) => part.types(flags, world, this.clock)),
      mode: 'replace',
      namespaces: namespaced ? namespaces : [],
      election: elect ? { identity: this.name, retryPeriodMs } : undefined,
      rate: flags.rate,
      clock: this.clock,
      random: world.dice.fork().random,
    });
    this.#listen();
    world.note(`${this.name} starts`);
    this.runtime.start();
  }

  sending(call: Call, fate: Fate): number {
    return this.#referee.sending(this, call, fate);
  }

  stall(): void {
    TIME_FAULTS[this.#world.dice.pick(['long pause', 'suspended machine'])](this.#world, this);
  }

  /** SIGKILL. */
  crash(): void {
    if (this.ended) return;
    this.#world.note(`${this.name} ends`);
    this.ended = true;
    this.clock.kill();
    this.link.close();
  }

  /** SIGTERM. */
  stop(): void {
    if (this.stopping) return;
    this.stopping = true;
    this.#world.note(`${this.name} is told to stop`);
    this.clock.defer(async () => {
      await this.runtime.stop();
      for (const reply of this.link.open.keys()) reply.abort(new Error('the transport is closed'));
      this.link.close();
      this.clock.defer(() => this.#exit());
    });
  }

  #exit(): void {
    const timers = this.clock.pendingTimers;
    if (timers > 0) this.#fail(new Violation('nothing-remains', `${this.name} has stopped with ${timers} timers set`));
    this.crash();
  }

  #fail(violation: Violation): void {
    this.#world.guard(() => {
      throw violation;
    });
  }

  #listen(): void {
    const { bus } = this.runtime;
    bus.on('plan', ({ actor: { type, key }, error }) => {
      this.threwAtPlan = { ...this.threwAtPlan, [`${type} ${key}`]: error !== undefined };
      this.toldAtPlan = { ...this.toldAtPlan, [`${type} ${key}`]: this.link.toldIn(key.split('/')[0]) };
    });
    bus.on('retry', ({ outcome, inMs }) => {
      const injected = outcome.failures.some(
        ({ error }) => error.name !== 'ApiError' || error.message.includes('injected'),
      );
      if (injected) this.retryDueAt = Math.max(this.retryDueAt, this.#world.now + inMs);
    });
    bus.on('role', ({ role }) => this.#world.note(`${this.name} is now ${role}`));
    bus.on('measure', ({ metric, value, labels }) => {
      if (metric.type !== 'gauge') return;
      const series = `${metric.name}${JSON.stringify(labels ?? {})}`;
      this.gauges.set(series, (this.gauges.get(series) ?? 0) + value);
    });
    bus.on('crash', ({ actor: { type, key }, error }) => {
      if (error !== INJECTED) this.#fail(new Violation('no-crash', `${type} ${key} threw ${error.stack}`));
    });
    bus.on('warning', ({ message, error }) => {
      if (error !== INJECTED && /threw|did not stop/.test(message))
        this.#fail(new Violation('no-crash', `${message}: ${error.stack}`));
    });
  }
}
