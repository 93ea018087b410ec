import type { ApiClient } from '../../kube/api-client.ts';
import type { LeaderElector } from '../../kube/election/leader-elector.ts';
import type { Bus } from '../bus.ts';
import type { ActorType } from '../actor-type.ts';
import type { Role } from '../mode.ts';
import type { Handover } from './handover.ts';
import type { Pool } from './pool.ts';
import type { Writer } from '../writes/writer.ts';

export interface LeadershipParts {
  /** Undefined without an election. */
  readonly elector: LeaderElector | undefined;
  readonly handover: Handover;
  /** Of the types that the mode lets write. */
  readonly pools: readonly Pool[];
  readonly writer: Pick<Writer, 'beginTerm'>;
  /** The one through which every write but the Lease's goes. */
  readonly client: ApiClient;
  readonly bus: Bus;
}

/** After a takeover, the writes that have been waiting have the process to themselves for this long. */
const HEAD_START_MS = 500;

/** What happens when the right to write comes and goes. The `role` region of the root's chart decides when. */
export class Leadership {
  readonly elector: LeaderElector | undefined;
  role: Role;
  readonly #parts: LeadershipParts;
  /** Those whose actors have been told that they may write. */
  readonly #admitted = new Set<ActorType>();

  constructor(parts: LeadershipParts) {
    this.#parts = parts;
    this.elector = parts.elector;
    this.role = parts.pools.length > 0 ? 'standby' : 'observer';
  }

  get leads(): boolean {
    return this.role === 'leader' && (this.elector?.leads ?? true);
  }

  /** The gate. */
  mayWrite(type: ActorType, namespace: string): boolean {
    return this.#admitted.has(type) && this.leads && this.#parts.handover.covers(type.kinds, namespace);
  }

  takeOffice(): void {
    const { handover, writer } = this.#parts;
    const note = this.elector?.inheritedNote;
    handover.begin(note ?? '');
    writer.beginTerm(note !== undefined);
    this.#become('leader');
    this.#admit();
  }

  catchUp(signal: AbortSignal): Promise<void> {
    return this.#parts.handover.catchUp((someCaughtUp) => {
      if (someCaughtUp) this.#admitLatecomers();
      this.#admit();
    }, signal);
  }

  /** Requests that are still waiting for a connection or for credentials must not go out later. */
  standDown(): void {
    this.#admitted.clear();
    this.#parts.client.abandon('this process no longer holds the Lease');
    this.#become('standby');
    for (const pool of this.#parts.pools) pool.replan();
  }

  /** Closes the gate for good, and frees the Lease once every write has been answered. */
  async resign(signal: AbortSignal): Promise<void> {
    this.#admitted.clear();
    if (this.role === 'leader') this.role = 'standby';
    if (!this.elector) return;
    await this.#parts.client.idle();
    if (!signal.aborted) await this.elector.release();
  }

  stop(): void {
    this.elector?.stop();
    this.#parts.client.abandon('the process is stopping');
  }

  #admit(): void {
    for (const pool of this.#parts.pools) {
      if (this.#admitted.has(pool.type) || !this.#parts.handover.covers(pool.type.kinds)) continue;
      this.#admitted.add(pool.type);
      const succeeds = this.elector?.inheritedNote !== undefined;
      if (succeeds) for (const actor of pool.allActors()) actor.rivalry.excuseLateWrites();
      pool.replan((actor) => actor.hasWithheldWrites, succeeds ? HEAD_START_MS : 0);
    }
  }

  /** The actors of a namespace that was left behind. */
  #admitLatecomers(): void {
    for (const pool of this.#parts.pools) {
      for (const actor of this.#admitted.has(pool.type) ? pool.actors.values() : []) actor.heedGate();
    }
  }

  #become(role: Role): void {
    this.role = role;
    if (this.elector) this.#parts.bus.emit('role', { role, holder: this.elector.holder });
  }
}
