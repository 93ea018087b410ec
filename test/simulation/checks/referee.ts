import type { ServedRequest } from '../../../src/sim/server/http-api.ts';
import { type Json, MANAGED_BY, POD_SLICES, SERVICE_NAME } from '../../oracle/snapshot.ts';
import type { ControllerProcess } from '../controller-process.ts';
import type { Call } from '../faults/call.ts';
import type { Fate } from '../faults/weather.ts';
import { Violation } from '../violation.ts';
import type { World } from '../world.ts';
import { describeChange } from './describe-change.ts';
import { SliceWrites } from './slice-writes.ts';
import type { Write } from './write.ts';

interface Sent extends Pick<Write, 'call' | 'author' | 'told' | 'threw'> {
  readonly process: ControllerProcess;
  readonly late: boolean;
}

/** More than a storm's changes and restarts can call for. */
const MAX_REPEATS = 60;

/** Judges every request as it leaves a process, and every write as the server commits it. */
export class Referee {
  /** As the server has it. The times inside the Lease are a process's, whose clock may be wrong. */
  lease = { holder: '', lapsesAt: 0 };
  readonly #world: World;
  readonly #slices: SliceWrites;
  readonly #sent = new Map<number, Sent>();
  /** When each content was written of late. */
  readonly #repeats = new Map<string, number[]>();
  #change: { before?: Json; after?: Json } | undefined;

  constructor(world: World) {
    this.#world = world;
    this.#slices = new SliceWrites(world);
    world.cluster.onChange((before, after, viaTransport) => {
      if (after?.kind === 'Lease') {
        const { holderIdentity: holder, leaseDurationSeconds } = after.spec as Json;
        this.lease = { holder, lapsesAt: world.now + leaseDurationSeconds * 1000 };
      }
      if (viaTransport) {
        this.#change ??= { before, after };
        return;
      }
      world.note(`  ${describeChange(before, after, world.cluster.version)}`);
      this.#slices.noteUnforeseeable(before);
    });
    world.cluster.onRequest((request) => this.#served(request));
  }

  /** Returns the request's tag. */
  sending(process: ControllerProcess, call: Call, { fault, late = false }: Fate): number {
    const world = this.#world;
    const tag = world.serial();
    if (fault) world.count(fault);
    if (fault) world.note(`${process.name} ${call.verb} ${call.kind} ${call.name}: ${fault}`);
    if (!call.writes) return tag;
    const { name: author, toldAtPlan, threwAtPlan } = process;
    const threw = (type, namespace, name) => threwAtPlan[`${type} ${namespace}/${name}`] ?? false;
    const told = (type, namespace, name) => toldAtPlan[`${type} ${namespace}/${name}`] ?? {};
    this.#sent.set(tag, { call, author, told, threw, process, late });
    if (call.kind !== 'Lease') world.guard(() => this.#checkLease(process, call));
    if (call.kind !== 'Lease' && call.kind !== 'Event') world.guard(() => this.#checkRequest(process, call));
    return tag;
  }

  #checkLease({ name }: ControllerProcess, { verb, kind }: Call): void {
    const { settings, now } = this.#world;
    const { holder, lapsesAt } = this.lease;
    if (!settings.elect || (holder === name && now < lapsesAt)) return;
    const why = holder === name ? `its Lease lapsed ${now - lapsesAt} ms ago` : `the Lease is held by "${holder}"`;
    throw new Violation('lease', `${name} sends a ${kind} ${verb}, and ${why}`);
  }

  #checkRequest({ name, link }: ControllerProcess, call: Call): void {
    const { verb, kind, namespace, body } = call;
    const { uid, resourceVersion } = (verb === 'delete' ? body?.preconditions : body.metadata) ?? {};
    if (verb !== 'create' && !(uid && resourceVersion)) {
      throw new Violation('preconditions', `${name} sends a ${kind} ${verb} without a UID and a resourceVersion`);
    }
    // Other kinds can have two of our types as their writers.
    if (
      kind.startsWith('Endpoint') &&
      Number(resourceVersion) < link.written.get(uid) &&
      !this.#isShared(call, Number(resourceVersion))
    ) {
      throw new Violation('own-writes', `${name} builds on v${resourceVersion}, which it has itself replaced`);
    }
    const manager = body?.metadata?.labels?.[MANAGED_BY];
    const part = this.#world.parts.find(({ slices, writes }) =>
      kind === 'EndpointSlice' ? manager && slices?.managedBy === manager : writes?.[kind],
    );
    const told = link.toldIn(namespace);
    const missing = (part?.writes?.[kind] ?? part?.reads ?? []).filter((read) => told[read] === undefined);
    if (missing.length > 0) {
      throw new Violation('caches-first', `${name} sends a ${kind} ${verb} before it has listed ${missing.join(', ')}`);
    }
  }

  /** The leftovers of a Service that has opted in have two of our types as their writers, and a plan may be from then. */
  #isShared({ kind, namespace, name }: Call, version: number): boolean {
    const { history, parts } = this.#world;
    const { labels = {} } = history.at({ [kind]: version }).get(kind, namespace, name)?.metadata ?? {};
    const service = kind === 'Endpoints' ? name : labels[MANAGED_BY] === POD_SLICES && labels[SERVICE_NAME];
    return history.some(['Service'], { Service: 0 }, namespace, (sight) =>
      parts.some(({ adopts }) => adopts?.(sight.get('Service', namespace, service))),
    );
  }

  #checkRepeats({ kind, metadata, endpoints, ports, subsets }: Json = {}): void {
    if (kind !== 'EndpointSlice' && kind !== 'Endpoints') return;
    const { now } = this.#world;
    const key = JSON.stringify([
      kind,
      metadata.namespace,
      metadata.labels,
      metadata.generateName ?? metadata.name,
      endpoints,
      ports,
      subsets,
    ]);
    const times = [...(this.#repeats.get(key) ?? []).filter((at) => at > now - 10_000), now];
    this.#repeats.set(key, times);
    if (times.length > MAX_REPEATS) throw new Violation('no-fight', `${times.length} writes in 10 s of ${key}`);
  }

  #served({ path, status }: ServedRequest): void {
    const world = this.#world;
    const tag = Number(path.slice(path.lastIndexOf('=') + 1));
    const [sent, change] = [this.#sent.get(tag), this.#change];
    this.#sent.delete(tag);
    this.#change = undefined;
    if (!sent) return;
    const { verb, kind, name, body } = sent.call;
    const what = change ? describeChange(change.before, change.after, world.cluster.version) : `${kind} ${name}`;
    const text = `${sent.author} ${verb} ${status} ${what}`;
    const renewal = kind === 'Lease' && change?.before?.spec.holderIdentity === sent.author && this.lease.holder;
    if (!renewal) world.note(text);
    if (kind === 'Lease' || kind === 'Event') return;
    world.writes.push({ at: world.now, kind, object: change?.after ?? change?.before ?? body, text });
    world.guard(() => {
      if (status === 400 || status === 422) throw new Violation('well-formed', `refused: ${JSON.stringify(body)}`);
      if (!change) return;
      this.#checkRepeats(change.after);
      const write = { ...sent, ...change };
      if (kind === 'EndpointSlice') this.#slices.check(write);
      for (const part of world.parts) if (part.writes?.[kind]) part.checkWrite?.(write, world);
    });
    if (sent.late || sent.process.ended) this.#slices.noteUnforeseeable(change?.before);
  }
}
