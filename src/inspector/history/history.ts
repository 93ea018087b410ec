import { ApiError } from '../../kube/api-error.ts';
import { objectKey } from '../../kube/kind.ts';
import { concealFor } from '../../observe/log/conceal-for.ts';
import { hasTraffic } from '../../observe/outages/traffic-of.ts';
import { syncMachine } from '../../runtime/actor/sync-machine.ts';
import type { ActorId, BusEvents } from '../../runtime/bus.ts';
import type { ObservedRuntime } from '../../observe/observed-runtime.ts';
import { clip } from '../clip.ts';
import { Activity } from './activity.ts';
import { describeCause, describeChanges, describePlan } from './describe-plan.ts';
import { Edits } from './edits.ts';
import type { Entry, Note } from './entry.ts';
import { Gaps } from './gaps.ts';
import { Readiness } from './readiness.ts';
import { type Tally, Trails } from './trails.ts';
import { MachineRecord, TypeRecord } from './type-record.ts';

type Heard<Name extends keyof BusEvents> = Parameters<BusEvents[Name]>[0];

const CLOCK_JUMP_MS = 1000;
const NO_TRANSITION: readonly Tally[] = [];
/** About ten changes. */
const BACKLOG = 64;

/**
 * What the inspector remembers, whether or not anyone looks. It listens on the controller's hot path, so it keeps
 * counters and short text only, within a fixed budget, and sets no timer. What every change brings is noted in batches, or
 * when someone looks: its code would be out of the CPU's caches each time. Make it before the runtime starts.
 */
export class History {
  readonly root: MachineRecord = new MachineRecord('');
  readonly gaps: Gaps;
  readonly readiness: Readiness;
  readonly #edits: Edits;
  readonly #runtime: ObservedRuntime;
  readonly #activity = new Activity();
  readonly #trails = new Trails();
  readonly #backlog: { readonly at: number; readonly note: (at: number) => void }[] = [];
  readonly #types = new Map<string, TypeRecord>();
  readonly #origin: number;
  #epoch: number;

  constructor(runtime: ObservedRuntime) {
    this.#runtime = runtime;
    this.#origin = runtime.clock.monotonic();
    this.#epoch = runtime.clock.now();
    this.gaps = new Gaps(runtime);
    this.readiness = new Readiness(runtime.bus);
    this.#edits = new Edits(runtime);
    runtime.bus
      .on('spawn', (event) => this.#later((at) => this.#onSpawn(event, at)))
      .on('transition', (event) => this.#later((at) => this.#onStep(event, at)))
      .on('region', (event) => this.#later((at) => this.#onStep(event, at)))
      // Others' edits and the Secrets to conceal are known only now.
      .on('plan', (event) => this.#later((at) => this.#onPlan(event, at), event.changes.owned))
      .on('write', (event) => this.#later((at) => this.#onWrite(event, at), event.error !== undefined))
      .on('retry', (event) => this.#onRetry(event))
      .on('crash', ({ actor, error, restartInMs: ms }) =>
        this.#announce(actor, { type: 'crash', error: this.#safe(actor, error.message), inMs: Math.round(ms) }),
      )
      .on('event', ({ actor, type, reason, message }) =>
        this.#note(actor, { type: 'event', warning: type === 'Warning', reason, message: clip(message) }),
      )
      .on('drift', (event) => this.#onDrift(event))
      .on('outage', (event) => this.#onOutage(event))
      .on('retire', ({ actor }) => this.#forget(actor))
      .on('root', ({ taken }) => taken.forEach((transition) => this.root.count(transition, this.now)));
  }

  /** Whole milliseconds since the history began. */
  get now(): number {
    return Math.floor(this.#runtime.clock.monotonic() - this.#origin);
  }

  /** When the history began, by the wall clock. It moves only if that clock jumps, so that an entry keeps its time. */
  get epoch(): number {
    const epoch = this.#runtime.clock.now() - this.now;
    if (Math.abs(epoch - this.#epoch) > CLOCK_JUMP_MS) this.#epoch = epoch;
    return this.#epoch;
  }

  get activity(): Activity {
    this.#catchUp();
    return this.#activity;
  }

  /** Up to date as of this call. */
  of(type: string): TypeRecord {
    this.#catchUp();
    let record = this.#types.get(type);
    if (!record) this.#types.set(type, (record = new TypeRecord(this.#runtime.pools.get(type)?.type.machine)));
    return record;
  }

  /** Oldest first. `actor` is the very object that the bus carries: `actor.id`. */
  timeline(actor: ActorId): Entry[] {
    this.#catchUp();
    return this.#trails.of(actor, this.epoch);
  }

  #later(note: (at: number) => void, urgent = false): void {
    if (this.#backlog.push({ at: this.now, note }) >= BACKLOG || urgent) this.#catchUp();
  }

  #catchUp(): void {
    if (this.#backlog.length === 0) return;
    for (const { at, note } of this.#backlog.splice(0)) note(at);
  }

  #onSpawn({ actor, state }: Heard<'spawn'>, at: number): void {
    const machine = this.of(actor.type)[this.#runtime.pools.get(actor.type)?.type.desired ? 'sync' : 'own'];
    this.#trails.step(actor, at, machine.idsOf(state), NO_TRANSITION);
  }

  #onStep({ actor, to, taken }: Heard<'transition'>, at: number): void {
    const record = this.of(actor.type);
    const first = taken[0];
    const machine = first?.source.machine === syncMachine ? record.sync : record.own;
    const tallies = first && taken.length === 1 ? machine.count(first, at) : taken.map((one) => machine.count(one, at));
    this.#trails.step(actor, at, machine.idsOf(to), tallies);
  }

  #onPlan({ actor, changes, plan, withheld }: Heard<'plan'>, at: number): void {
    const type = this.#runtime.pools.get(actor.type)?.type;
    if (!type) return;
    this.#note(
      actor,
      { type: 'plan', cause: describeCause(changes, type), diff: describePlan(plan, type), withheld },
      at,
    );
    const edits = changes.owned ? describeChanges(this.#edits.take(type, actor.key)) : '';
    if (edits) this.#note(actor, { type: 'edit', diff: edits }, at);
  }

  #onOutage({ change, outage: { namespace, service, cause, end } }: Heard<'outage'>): void {
    for (const { type, actors } of this.#runtime.pools.values()) {
      const actor = hasTraffic(type) && actors.get(objectKey(namespace, service));
      if (actor) this.#note(actor.id, { type: 'outage', change, cause: clip(cause.message), end });
    }
  }

  #onWrite({ actor, kind, write, name, error, durationMs }: Heard<'write'>, at: number): void {
    const request = [write.verb, kind.kind, name].join(' ');
    const { writes } = this.of(actor.type);
    if (!error) {
      writes.set(actor, (writes.get(actor) ?? 0) + 1);
      this.#activity.countWrite(at);
    }
    const status = error instanceof ApiError ? `${error.status} ${error.reason}: ` : '';
    const fault = error && `${status}${this.#safe(actor, error.message)}`;
    this.#announce(actor, { type: 'write', request, ms: Math.round(durationMs), error: fault }, at);
  }

  #onRetry({ actor, outcome, failures, inMs }: Heard<'retry'>): void {
    // A failed write has a note of its own.
    const read = outcome.failures.find(({ write }) => !write);
    const reason = read ? `a live read failed: ${this.#safe(actor, read.error.message)}` : outcome.result;
    this.#note(actor, { type: 'retry', reason, failures, inMs: Math.round(inMs) });
  }

  #onDrift({ actor, appeared, healed, current }: Heard<'drift'>): void {
    const { drift } = this.of(actor.type);
    if (current.length > 0) drift.set(actor, current.length);
    else drift.delete(actor);
    // The end of a retired actor's drift must not start a new trail.
    if (!this.#runtime.pools.get(actor.type)?.actors.has(actor.key)) return;
    for (const differences of [appeared, healed]) {
      const [first] = differences;
      if (!first) continue;
      const message = `${clip(first.message)}${differences.length > 1 ? ` (and ${differences.length - 1} more)` : ''}`;
      this.#announce(actor, { type: 'drift', healed: differences === healed, message });
    }
  }

  #forget(actor: ActorId): void {
    const record = this.of(actor.type);
    record.retirements++;
    record.writes.delete(actor);
    record.drift.delete(actor);
    this.#trails.forget(actor);
  }

  #safe(actor: ActorId, message: string): string {
    return clip(concealFor(this.#runtime, actor, message));
  }

  #note(actor: ActorId, note: Note, at: number = this.now): void {
    this.#catchUp();
    this.#trails.note(actor, at, note);
  }

  #announce(actor: ActorId, note: Note, at: number = this.now): void {
    this.#note(actor, note, at);
    this.#activity.add({ at, actor, note });
  }
}
