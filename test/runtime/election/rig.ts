import { endpointSliceType } from '../../../actors/endpointslice/index.ts';
import { Runtime } from '../../../src/runtime/root/runtime.ts';
import { EmbeddedCluster } from '../../../src/sim/embedded-cluster.ts';
import { seededRandom } from '../../../src/sim/seeded-random.ts';
import { VirtualClock } from '../../../src/sim/virtual-clock.ts';
import { aNode, aPod, aService } from '../../../src/testing.ts';

/** Holds back callbacks while it is shut. */
class Valve {
  #held;
  shut() {
    this.#held ??= [];
  }
  open() {
    const held = this.#held ?? [];
    this.#held = undefined;
    for (const callback of held) callback();
  }
  pass(callback) {
    if (this.#held) this.#held.push(callback);
    else callback();
  }
}

/** A runtime whose timers, requests and watches can each be held back. */
class Replica {
  timers = new Valve();
  /** By the plural in the path. `sends` holds requests before they leave, `watches` the events that come back. */
  sends = { leases: new Valve(), endpointslices: new Valve() };
  watches = { leases: new Valve(), endpointslices: new Valve(), pods: new Valve() };
  /** The paths that get a 403. */
  forbidden;
  wallOffset = 0;
  /** `METHOD plural` of each request that left. */
  sent = [];
  roles = [];
  warnings = [];
  runtime;

  constructor({ clock, cluster, random }, identity, { election = {}, ...options }) {
    const direct = cluster.connect();
    const send = async (request) => {
      const plural = /(leases|endpointslices|pods|events)/.exec(request.path)?.[1];
      await new Promise((resolve, reject) => {
        request.signal?.addEventListener('abort', () => reject(new Error('aborted')));
        (this.sends[plural] ?? new Valve()).pass(resolve);
      });
      const watching = request.path.includes('watch=true');
      this.sent.push(`${watching ? 'WATCH' : request.method} ${plural}`);
      if (this.forbidden?.test(request.path)) return { status: 403, headers: {}, read: async () => {} };
      const response = await direct.send(request);
      const valve = watching && this.watches[plural];
      if (!valve) return response;
      const { status, headers } = response;
      return { status, headers, read: (onChunk) => response.read((chunk) => valve.pass(() => onChunk(chunk))) };
    };
    const ownClock = {
      now: () => clock.now() + this.wallOffset,
      monotonic: () => clock.monotonic(),
      defer: (callback) => clock.defer(callback),
      setTimeout: (callback, ms) => {
        const timer = { cleared: false };
        const handle = clock.setTimeout(() => this.timers.pass(() => timer.cleared || callback()), ms);
        return Object.assign(timer, { handle });
      },
      clearTimeout: (timer) => {
        if (!timer) return;
        timer.cleared = true;
        clock.clearTimeout(timer.handle);
      },
    };
    this.kill = () => direct.close();
    this.runtime = new Runtime({
      transport: { send, close: this.kill },
      types: [endpointSliceType()],
      mode: 'replace',
      election: { identity, ...election },
      clock: ownClock,
      random,
      ...options,
    });
    this.runtime.bus.on('role', ({ role }) => this.roles.push(role));
    this.runtime.bus.on('warning', ({ error }) => this.warnings.push(error.message));
    this.runtime.start();
  }

  get role() {
    return this.runtime.status.role;
  }

  get sliceWrites() {
    return this.sent.filter((request) => /^(POST|PUT|DELETE) endpointslices/.test(request));
  }
}

/** A cluster with the Service `web` and its unready Pod `web-0`. */
export function rig() {
  const [clock, random] = [new VirtualClock(), seededRandom(1)];
  const cluster = new EmbeddedCluster({ clock, random });
  for (const object of [aNode('node-1'), aService('web'), aPod('web-0', { ready: false })]) cluster.create(object);
  const slices = () => cluster.list('EndpointSlice');
  return {
    clock,
    cluster,
    slices,
    lease: () => cluster.get('Lease', 'kube-system', 'kube-troupe'),
    setReady: (ready) => cluster.apply(aPod('web-0', { ready })),
    published: () => slices().flatMap(({ endpoints }) => (endpoints ?? []).map(({ conditions }) => conditions.ready)),
    start: async (identity, options = {}) => {
      const replica = new Replica({ clock, cluster, random }, identity, options);
      await clock.advance(10);
      return replica;
    },
  };
}
