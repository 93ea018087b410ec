import { InputError } from '../../base/input-error.ts';
import { SERVICE_NAME_LABEL } from '../../endpoints/slices/slice-labels.ts';
import type { Clock, Random } from '../../base/clock.ts';
import { aService } from '../builders.ts';
import type { EmbeddedCluster } from '../embedded-cluster.ts';
import { pick } from '../pick.ts';
import type { WireEndpointSlice } from '../../kube/admission/wire-objects.ts';
import { DemoNodes } from './demo-nodes.ts';
import {
  DEMO_FRONTS,
  DEMO_INGRESS,
  INGRESSES,
  DEMO_NAMESPACE,
  DEMO_SERVICES,
  DEMO_ZONES,
  type DemoService,
} from './demo-services.ts';
import { HandMadeWorkload } from './hand-made-workload.ts';
import { LeaseHolder } from './lease-holder.ts';
import { PodWorkload } from './pod-workload.ts';
import type { Workload } from './workload.ts';

export interface DemoScenarioOptions {
  readonly clock: Clock;
  readonly random: Random;
  /** Hears one sentence for each thing that the scenario does, of its own accord or when asked. */
  readonly onNarrate?: (text: string) => void;
}

export interface DemoServiceStatus {
  readonly namespace: string;
  readonly name: string;
  readonly about: string;
  /** The number that it is heading for; undefined if it has no Pods or addresses of its own. */
  readonly replicas?: number;
}

const MAX_DEMO_REPLICAS = 1000;

const STEP_MS = 500;
const STEPS_PER_ACT = 8;
/** After a call from outside, the script holds still for this long, so that the call's effect can be seen. */
const STEPS_OF_REST = 40;
const STEPS_WITHOUT_WATCHES = 20;
const KEPT_EVENTS = 200;

/**
 * An endless story on the embedded cluster, whose object count stays bounded. It plays everyone but the endpoint
 * controllers. A Service is named `name` or `namespace/name`; the controls throw `InputError` for what does not exist.
 */
export class DemoScenario {
  readonly #cluster: EmbeddedCluster;
  readonly #options: DemoScenarioOptions;
  readonly #nodes: DemoNodes;
  readonly #cast: readonly { readonly service: DemoService; readonly workload: Workload }[];
  readonly #queue: PodWorkload;
  readonly #lease: LeaseHolder;
  readonly #script = this.#acts();
  #stepsToNextAct = STEPS_PER_ACT / 2;
  #stepsWithoutWatches = 0;
  #populated = false;
  #timer: unknown;
  #narration = '';

  constructor(cluster: EmbeddedCluster, options: DemoScenarioOptions) {
    this.#cluster = cluster;
    this.#options = options;
    this.#nodes = new DemoNodes(cluster);
    const around = { cluster, nodes: this.#nodes, clock: options.clock, random: options.random };
    this.#cast = DEMO_SERVICES.map((service, index) => {
      const handMade = service.options.selector === null;
      const workload = handMade ? new HandMadeWorkload(service, cluster) : new PodWorkload(service, index + 1, around);
      return { service, workload };
    });
    this.#queue = this.#find('queue').workload as PodWorkload;
    this.#lease = new LeaseHolder('queue', this.#queue, cluster, options.clock);
  }

  get services(): DemoServiceStatus[] {
    return [...DEMO_SERVICES, ...DEMO_FRONTS].map(({ name, about }) => {
      const replicas = this.#cast.find(({ service }) => service.name === name)?.workload.replicas;
      return { namespace: DEMO_NAMESPACE, name, about, replicas };
    });
  }

  /** No watch should open now: see `unreliableWatches`. */
  get watchesAreCut(): boolean {
    return this.#stepsWithoutWatches > 0;
  }

  /** The latest sentence. */
  get narration(): string {
    return this.#narration;
  }

  get zones(): { readonly name: string; readonly failed: boolean }[] {
    return DEMO_ZONES.map((name) => ({ name, failed: this.#nodes.isFailed(name) }));
  }

  /** The first call fills the cluster before it returns. After `stop`, the story goes on where it was. */
  start(): void {
    if (!this.#populated) this.#populate();
    this.#timer ??= this.#options.clock.setTimeout(() => this.#step(), STEP_MS);
  }

  stop(): void {
    this.#options.clock.clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  scale(service: string, replicas: number): void {
    const { name, workload } = this.#find(service);
    if (!Number.isInteger(replicas) || replicas < 0 || replicas > MAX_DEMO_REPLICAS) {
      throw new InputError(`replicas must be a whole number from 0 to ${MAX_DEMO_REPLICAS}, not ${replicas}`);
    }
    this.narrate(`Scaling ${name} from ${workload.replicas} to ${replicas}.`);
    workload.replicas = replicas;
  }

  roll(service: string): void {
    const { name, workload } = this.#find(service);
    this.narrate(`Rolling ${name} to revision ${++workload.revision}.`);
  }

  /** Its Pods become ready, replace the old ones, and are then killed for their memory, until the next `roll`. */
  rollBadly(service: string): void {
    const { name, workload } = this.#find(service);
    workload.badRevision = ++workload.revision;
    this.narrate(`Rolling ${name} to revision ${workload.revision}, which will fail under load.`);
  }

  failZone(zone: string): void {
    this.#nodes.setFailed(knownZone(zone), true);
    this.narrate(`Lost ${zone}: its Nodes and Pods turn unready.`);
  }

  restoreZone(zone: string): void {
    this.#nodes.setFailed(knownZone(zone), false);
    this.narrate(`Regained ${zone}.`);
  }

  /** Deletes one of the Service's slices, or takes an endpoint out of it. */
  tamper(service: string): void {
    const name = service.replace(`${DEMO_NAMESPACE}/`, '');
    if (!this.#cluster.get('Service', DEMO_NAMESPACE, name))
      throw new InputError(`the demo has no Service ${JSON.stringify(service)}`);
    const { random } = this.#options;
    const slices = this.#cluster.list<WireEndpointSlice>('EndpointSlice', DEMO_NAMESPACE);
    const own = slices.filter(({ metadata }) => metadata.labels?.[SERVICE_NAME_LABEL] === name);
    const slice = pick(own, random);
    if (!slice) {
      this.narrate(`${name} has no slice to tamper with.`);
    } else if (slice.endpoints?.length && random() < 0.5) {
      this.#cluster.update({ ...slice, endpoints: slice.endpoints.slice(1) });
      this.narrate(`Took an endpoint out of the slice ${slice.metadata.name} by hand.`);
    } else {
      this.#cluster.delete('EndpointSlice', DEMO_NAMESPACE, slice.metadata.name);
      this.narrate(`Deleted the slice ${slice.metadata.name} by hand.`);
    }
  }

  breakWatch(): void {
    this.#cluster.breakWatches();
    this.#stepsWithoutWatches = STEPS_WITHOUT_WATCHES;
    this.narrate('Cut every watch for ten seconds. That is no outage: troupe only cannot see.');
  }

  /** Tells what was just done. The script then holds still for a while. */
  narrate(text: string): void {
    this.#stepsToNextAct = STEPS_OF_REST;
    this.#narration = text;
    this.#options.onNarrate?.(text);
  }

  #populate(): void {
    this.#populated = true;
    this.#nodes.publish();
    for (const { service, workload } of this.#cast) {
      this.#cluster.create(aService(service.name, { ...service.options, namespace: DEMO_NAMESPACE }));
      workload.populate();
    }
    for (const { name, options } of DEMO_FRONTS)
      this.#cluster.create(aService(name, { ...options, namespace: DEMO_NAMESPACE }));
    this.#cluster.register(INGRESSES);
    this.#cluster.create(DEMO_INGRESS);
    this.#lease.step();
    this.narrate(`Started ${this.services.length} Services in ${DEMO_ZONES.length} zones.`);
    this.#stepsToNextAct = STEPS_PER_ACT / 2;
  }

  #step(): void {
    this.#timer = this.#options.clock.setTimeout(() => this.#step(), STEP_MS);
    if (--this.#stepsToNextAct === 0) {
      this.#script.next();
      this.#stepsToNextAct = STEPS_PER_ACT;
      this.#expireEvents();
    }
    for (const { workload } of this.#cast) workload.step();
    this.#lease.step();
    if (this.watchesAreCut) this.#stepsWithoutWatches--;
  }

  *#acts(): Generator<void, never> {
    const { random } = this.#options;
    const anyone = (): DemoService => pick(DEMO_SERVICES, random);
    const resize = ({ name, replicas }: DemoService): void => {
      const size = Math.ceil(replicas * (0.6 + random()));
      this.scale(name, size === this.#find(name).workload.replicas ? size + 1 : size);
    };
    for (;;) {
      yield* this.#badRollout('checkout');
      yield* this.#election();
      yield* this.#failover();
      yield* this.#outage(pick(DEMO_ZONES, random));
      for (const { name } of DEMO_SERVICES) {
        yield this.roll(name);
        yield resize(anyone());
        yield this.#stumble(anyone().name, STEPS_PER_ACT - 2);
        if (name === 'search') yield* this.#outage(pick(DEMO_ZONES, random));
        else yield this.tamper(anyone().name);
      }
      yield this.breakWatch();
      yield* wait(5);
    }
  }

  *#outage(zone: string): Generator<void, void> {
    // A zone that was failed from outside stays so, and is outage enough.
    if (this.zones.some(({ failed }) => failed)) return;
    yield this.failZone(zone);
    yield;
    if (this.#nodes.isFailed(zone)) yield this.restoreZone(zone);
  }

  /** The Service degrades, goes down with a cause, and recovers. */
  *#badRollout(service: string): Generator<void, void> {
    const { workload } = this.#find(service);
    yield this.rollBadly(service);
    yield* wait(workload.replicas > 6 ? 2 : 1);
    yield this.narrate(`The new Pods of ${service} are OOMKilled. The front page has the outage and its cause.`);
    yield this.narrate(`backends selects "app in (checkout, search)" by annotation, and so is only degraded.`);
    yield;
    workload.revision++;
    yield this.narrate(`Rolling ${service} back. It recovers with its first ready Pod.`);
    yield;
  }

  *#failover(): Generator<void, void> {
    const { workload } = this.#find('inventory');
    yield this.rollBadly('inventory');
    yield* wait(Math.floor(Math.min(workload.replicas, 8) / 4));
    yield this.narrate("inventory is down, and covered: its fallback, the warehouse's machines, takes the traffic.");
    yield;
    workload.revision++;
    yield this.narrate('Rolling inventory back. The fallback stays until its Pods have been ready for ten seconds.');
    yield* wait(3);
  }

  *#election(): Generator<void, void> {
    const former = this.#queue.stumble(2 * STEPS_PER_ACT, this.#lease.holder);
    if (!former) return;
    yield this.narrate(`${former} stops renewing its Lease. The leader example routes queue-leader by it.`);
    yield;
    yield this.narrate(`${this.#lease.holder || 'Nobody'} holds the Lease, and gets the traffic of queue-leader.`);
  }

  #stumble(service: string, steps: number): void {
    const replica = this.#find(service).workload.stumble(steps);
    if (replica) this.narrate(`${replica} of ${service} is unready for a moment.`);
  }

  #expireEvents(): void {
    const ages = this.#cluster.list('Event').map(({ metadata }) => metadata);
    ages.sort((a, b) => Number(b.resourceVersion) - Number(a.resourceVersion));
    for (const { namespace = '', name } of ages.slice(KEPT_EVENTS)) this.#cluster.delete('Event', namespace, name);
  }

  #find(given: string): { name: string; workload: Workload } {
    const found = this.#cast.find(({ service: { name } }) => given === name || given === `${DEMO_NAMESPACE}/${name}`);
    if (found) return { name: found.service.name, workload: found.workload };
    const names = DEMO_SERVICES.map(({ name }) => name).join(', ');
    throw new InputError(`the demo runs no Pods or machines for ${JSON.stringify(given)}: choose from ${names}`);
  }
}

function* wait(acts: number): Generator<void, void> {
  for (let left = acts; left > 0; left--) yield;
}

function knownZone(zone: string): string {
  if (DEMO_ZONES.some((known) => known === zone)) return zone;
  throw new InputError(`the demo has no zone ${JSON.stringify(zone)}: choose from ${DEMO_ZONES.join(', ')}`);
}
