import type { Clock, Random } from '../../base/clock.ts';
import { ApiClient } from '../api-client.ts';
import { ApiError } from '../api-error.ts';
import { Informer } from '../informer.ts';
import { isAtLeast } from '../resource-version.ts';
import { Store } from '../store.ts';
import type { Transport } from '../transport.ts';
import { type Election, JITTER } from './election-options.ts';
import { claimedSpec, type Lease, type LeaseSpec, leaseKind, leaseManifest, releasedSpec } from './lease.ts';

export interface LeaderElectorOptions {
  readonly election: Election;
  readonly transport: Transport;
  readonly clock: Clock;
  readonly random: Random;
  /** What a leader leaves in the Lease for its successor, with each renewal and with the release. */
  note(): string;
  /** Told of each failure that differs from the one before. It must not throw. */
  onError(error: Error): void;
}

const NOTE = 'kube-troupe.dev/handover';

/**
 * One process's dealings with the Lease; the root's chart decides when they happen. Clocks are never compared across
 * machines: a standby counts from when it saw the Lease change, and a leader from when it sent the change.
 */
export class LeaderElector {
  readonly election: Election;
  readonly #options: LeaderElectorOptions;
  readonly #client: ApiClient;
  /** The latest version seen. It outlives a deletion, as its holder may not have heard of that. */
  #lease: Lease | undefined;
  #exists = false;
  #seenAt = 0;
  #triedAt = -Infinity;
  #failure: string | undefined;
  /** When the last good claim was sent. Undefined once the right to write has ended. */
  #claimed: { readonly monotonic: number; readonly wall: number } | undefined;
  #underWay: Promise<void> = Promise.resolve();
  #stopped = false;
  #onChange = (): void => {};

  constructor(options: LeaderElectorOptions) {
    this.election = options.election;
    this.#options = options;
    this.#client = new ApiClient(options.transport, options.clock);
  }

  /** Empty if the Lease is free or unknown. */
  get holder(): string {
    return this.#lease?.spec?.holderIdentity ?? '';
  }

  /** What the last leader left. Undefined if no other has ever held the Lease. */
  get inheritedNote(): string | undefined {
    return this.#lease?.spec?.leaseTransitions ? (this.#lease.metadata.annotations?.[NOTE] ?? '') : undefined;
  }

  /** Whether it may write now. This reads the clocks, so it is right even after a pause in which no timer could fire. */
  get leads(): boolean {
    if (!this.#claimed) return false;
    // The monotonic clock stands still while the machine is suspended, so wall time may also end the term.
    const wallAgeMs = this.#options.clock.now() - this.#claimed.wall;
    if (this.timeLeftMs > 0 && wallAgeMs < this.election.leaseDurationMs) return true;
    this.#claimed = undefined;
    this.#options.clock.defer(() => this.#onChange());
    return false;
  }

  get timeLeftMs(): number {
    const until = (this.#claimed?.monotonic ?? -Infinity) + this.election.renewDeadlineMs;
    return Math.max(0, Math.ceil(until - this.#options.clock.monotonic()));
  }

  /** Until a standby's next attempt: when the Lease lapses, or sooner in case the watch is broken. */
  get standbyDelayMs(): number {
    const { clock, random } = this.#options;
    const { retryPeriodMs } = this.election;
    const earliest = this.#failure === undefined ? 0 : this.#triedAt + retryPeriodMs - clock.monotonic();
    return Math.ceil(Math.max(0, earliest, Math.min(this.#heldForMs(), retryPeriodMs * (1 + JITTER * random()))));
  }

  /** Calls back when the Lease changes or the term ends. Returns the way to stop. */
  watch(onChange: () => void): () => void {
    const { transport, clock, random } = this.#options;
    const { namespace, name } = this.election;
    const store = new Store(leaseKind);
    this.#onChange = onChange;
    store.subscribe((before, after) => {
      const known = this.#lease?.metadata;
      // Replies may be ahead of the watch.
      if (after && known && isAtLeast(known.resourceVersion, after.metadata.resourceVersion)) return;
      if (!after && before?.metadata.uid !== known?.uid) return;
      this.#observe(after);
      onChange();
    });
    const informer = new Informer({
      client: new ApiClient(transport, clock),
      store,
      namespace,
      fieldSelector: `metadata.name=${name}`,
      clock,
      random,
      onStatus: ({ error }) => error && this.#options.onError(error),
    });
    informer.start();
    return () => {
      this.#onChange = () => {};
      informer.stop();
    };
  }

  /** Takes the Lease if it is free, has lapsed or is still ours. Never rejects: `leads` tells the result. */
  acquire(): Promise<void> {
    return this.#attempt(async () => {
      // A Lease that the watch has just shown to be free needs no read, as the update would fail if it were not.
      if (!this.#exists || this.holder !== '') await this.#read();
      if (this.#heldForMs() <= 0) await this.#claim(false);
    });
  }

  /** Never rejects. A renewal that is answered after the term has ended does not bring it back. */
  renew(): Promise<void> {
    return this.#attempt(async () => {
      if (this.leads) await this.#claim(true);
    });
  }

  /** Frees the Lease if it is ours. No write may be under way. Never rejects. */
  release(): Promise<void> {
    return this.#attempt(async () => {
      const note = this.#claimed && this.#options.note();
      this.#claimed = undefined;
      if (this.#lease && this.#exists && this.holder === this.election.identity) {
        await this.#write(releasedSpec(this.#lease, this.#options.clock.now()), note);
      }
    });
  }

  /** Gives up the requests under way, and the attempts that wait behind them. */
  stop(): void {
    this.#stopped = true;
    this.#claimed = undefined;
    this.#client.abandon('the process is stopping');
  }

  /** Attempts go one at a time. One that meets a version that it did not know reads the Lease and goes once more. */
  #attempt(step: () => Promise<void>): Promise<void> {
    const { clock } = this.#options;
    const run = async (): Promise<void> => {
      if (this.#stopped) return;
      // Half, so that a request that hangs leaves time for another.
      const patienceMs = Math.max(1000, this.election.renewDeadlineMs / 2);
      const timer = clock.setTimeout(() => this.#client.abandon(`no answer came in ${patienceMs} ms`), patienceMs);
      try {
        await step().catch(async (error: unknown) => {
          if (!(error instanceof ApiError && (error.status === 409 || error.status === 404))) throw error;
          await this.#read();
          await step();
        });
        this.#failure = undefined;
      } catch (thrown) {
        const error = thrown instanceof Error ? thrown : new Error(String(thrown));
        if (error.message !== this.#failure) this.#options.onError(error);
        this.#failure = error.message;
      } finally {
        clock.clearTimeout(timer);
        this.#triedAt = clock.monotonic();
      }
    };
    return (this.#underWay = this.#underWay.then(run));
  }

  async #claim(renewal: boolean): Promise<void> {
    const { clock } = this.#options;
    const sent = { monotonic: clock.monotonic(), wall: clock.now() };
    await this.#write(claimedSpec(this.#lease, this.election, sent.wall), renewal ? this.#options.note() : undefined);
    if (this.holder === this.election.identity && (!renewal || this.leads)) this.#claimed = sent;
  }

  async #write(spec: LeaseSpec, note: string | undefined): Promise<void> {
    const base = this.#lease;
    const annotations = { ...base?.metadata.annotations, ...(note !== undefined && { [NOTE]: note }) };
    const manifest = leaseManifest(this.election, this.#exists ? base : undefined, spec, annotations);
    const stored = await this.#client[this.#exists ? 'update' : 'create'](leaseKind, manifest);
    this.#observeReply(stored, base);
  }

  async #read(): Promise<void> {
    const base = this.#lease;
    this.#observeReply(await this.#client.get(leaseKind, this.election.namespace, this.election.name), base);
  }

  /** A reply is believed even if its version is lower, as after a restore of etcd, unless the watch overtook it. */
  #observeReply(lease: Lease | undefined, knownBefore: Lease | undefined): void {
    const newer = isAtLeast(lease?.metadata.resourceVersion ?? '', this.#lease?.metadata.resourceVersion ?? '');
    if (newer || this.#lease === knownBefore) this.#observe(lease);
  }

  #observe(lease: Lease | undefined): void {
    const same = lease?.metadata.resourceVersion === (this.#exists ? this.#lease?.metadata.resourceVersion : undefined);
    if (same) return;
    this.#seenAt = this.#options.clock.monotonic();
    this.#exists = lease !== undefined;
    this.#lease = lease ?? this.#lease;
    if (this.holder !== this.election.identity) this.#claimed = undefined;
  }

  /** How much longer another's claim stands. */
  #heldForMs(): number {
    if (this.holder === '' || this.holder === this.election.identity) return 0;
    const seconds = this.#lease?.spec?.leaseDurationSeconds;
    return this.#seenAt + (seconds ? seconds * 1000 : this.election.leaseDurationMs) - this.#options.clock.monotonic();
  }
}
