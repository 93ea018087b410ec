import { EmbeddedCluster } from '../../src/sim/embedded-cluster.ts';
import { StatusError } from '../../src/kube/admission/status-error.ts';
import { VirtualClock } from '../../src/sim/virtual-clock.ts';
import type { Json } from '../oracle/snapshot.ts';
import type { Dice } from './dice.ts';
import { Weather } from './faults/weather.ts';
import { History } from './history.ts';
import type { Part } from './part.ts';
import type { Settings } from './settings.ts';

/** Everything outside the controller: the cluster, its past, the network's mood, and the record of the run. */
export class World {
  readonly clock = new VirtualClock({ maxCallbacksPerInstant: 50_000 });
  readonly cluster: EmbeddedCluster;
  readonly history: History;
  readonly weather: Weather;
  readonly dice: Dice;
  readonly settings: Settings;
  readonly parts: readonly Part[];
  /** By plural. */
  readonly kinds = new Map([
    ['events', 'Event'],
    ['leases', 'Lease'],
  ]);
  /** Beyond the cluster: the addresses that fail their probes, and what DNS says. */
  outside = { down: new Set<string>(), answers: ['198.51.100.254'], dnsFailsUntil: 0 };
  readonly trace: string[] = [];
  /** How often each fault and operation has happened. */
  readonly tally = new Map<string, number>();
  /** How many changes the cluster has seen, Events and Leases aside. */
  changes = 0;
  writesUnderWay = 0;
  /** The controller's write requests that reached the server, Events and Leases aside. */
  readonly writes: { at: number; kind: string; object: Json; text: string }[] = [];
  readonly #planned: unknown[] = [];
  #serial = 0;
  #failure: unknown;

  constructor(dice: Dice, settings: Settings, parts: readonly Part[]) {
    this.dice = dice;
    this.settings = settings;
    this.parts = parts;
    const { collectionDelayMs } = settings;
    this.cluster = new EmbeddedCluster({ clock: this.clock, random: dice.fork().random, collectionDelayMs });
    this.cluster.onChange((before, after) => {
      if (!['Lease', 'Event'].includes((after ?? before).kind)) this.changes++;
    });
    this.history = new History(this.cluster);
    this.weather = new Weather(dice.fork());
    for (const kind of parts
      .flatMap((part) => part.types(settings.flags, this, this.clock))
      .flatMap(({ kinds }) => kinds)) {
      this.cluster.register(kind);
      this.kinds.set(kind.plural, kind.kind);
    }
  }

  get now(): number {
    return this.clock.monotonic();
  }

  /** A number that no earlier call gave. */
  serial(): number {
    return ++this.#serial;
  }

  /** Any namespace that the controller watches. */
  namespace(): string {
    return this.dice.pick(this.settings.namespaces);
  }

  /** One of the objects of a kind, if there is any. It must not be changed. */
  any(kind: string, fits: (object: Json) => unknown = () => true): Json {
    return this.dice.pick(this.history.now.list(kind).filter(fits));
  }

  patch(object: Json, patch: object): void {
    if (object) this.cluster.patch(object.kind, object.metadata.namespace, object.metadata.name, patch);
  }

  delete(object: Json, options: object = { gracePeriodSeconds: 0 }): void {
    if (object) this.cluster.delete(object.kind, object.metadata.namespace, object.metadata.name, options);
  }

  /** Makes a change. Changes are drawn blindly, so the server may well refuse it. */
  attempt(change: () => void): void {
    try {
      change();
    } catch (error) {
      if (!(error instanceof StatusError)) throw error;
    }
  }

  /** Attempts a change after a while, unless the storm is over by then. */
  later(ms: number, change: () => void): void {
    this.#planned.push(this.clock.setTimeout(() => this.attempt(change), ms));
  }

  /** Ends the faults and the changes. */
  calm(): void {
    this.weather.clear();
    for (const timer of this.#planned.splice(0)) this.clock.clearTimeout(timer);
  }

  note(line: string): void {
    this.trace.push(`${(this.now / 1000).toFixed(3)} ${line}`);
  }

  count(name: string): void {
    this.tally.set(name, (this.tally.get(name) ?? 0) + 1);
  }

  /** Runs a check from inside the runtime or the server, which must not see it throw. `pass` throws it instead. */
  guard(check: () => void): void {
    try {
      if (!this.#failure) check();
    } catch (error) {
      this.#failure = error;
      this.note('^ the violation');
    }
  }

  async pass(ms: number): Promise<void> {
    await this.clock.advance(ms);
    if (this.#failure) throw this.#failure;
  }
}
