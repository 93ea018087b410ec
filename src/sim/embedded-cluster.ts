import type { Manifest } from '../kube/kind.ts';
import type { Transport } from '../kube/transport.ts';
import { type Clock, type Random, systemClock } from '../base/clock.ts';
import { type CustomResource, customRules } from '../kube/admission/custom-rules.ts';
import { configMapRules, secretRules } from '../kube/admission/data-rules.ts';
import { endpointSliceRules } from '../kube/admission/endpoint-slice-rules.ts';
import { endpointsRules } from '../kube/admission/endpoints-rules.ts';
import { eventRules } from '../kube/admission/event-rules.ts';
import type { KindRules } from '../kube/admission/kind-rules.ts';
import { leaseRules } from '../kube/admission/lease-rules.ts';
import { namespaceRules } from '../kube/admission/namespace-rules.ts';
import { nodeRules } from '../kube/admission/node-rules.ts';
import { podRules } from '../kube/admission/pod-rules.ts';
import { serviceRules } from '../kube/admission/service-rules.ts';
import type { DeleteOptions } from './server/deletion.ts';
import { EmbeddedTransport } from './server/embedded-transport.ts';
import { GarbageCollector } from './server/garbage-collector.ts';
import { HttpApi, type ServedRequest } from './server/http-api.ts';
import { copyJson } from '../base/json.ts';
import { Registry, type Target } from './server/registry.ts';
import { type ChangeListener, Storage } from './server/storage.ts';
import type { Stored, WireObject } from '../kube/admission/wire-objects.ts';

export interface EmbeddedClusterOptions {
  /** Default: the system's. */
  readonly clock?: Clock;
  /** The source of UIDs and generated names. Default: `Math.random`. */
  readonly random?: Random;
  /** Whether objects go when their owners do, in the clock's next turn. Default: true. */
  readonly garbageCollection?: boolean;
  /** How long the garbage collector takes to act. Default: 0. */
  readonly collectionDelayMs?: number;
  /** Each kind remembers at least this many changes, and fewer than twice as many. Default: 1,000. */
  readonly historyLimit?: number;
}

/**
 * An API server in memory. Controllers reach it through `connect()`; tests and scenarios use the direct methods.
 *
 * Those take effect at once, under the same rules, and throw a `StatusError` where a request would be refused. They
 * stand in for the scheduler and the kubelet too, so they write the status and may give a pending Pod its Node. They
 * take and return copies. An object without a namespace is in `default`; a cluster-scoped kind ignores the namespace.
 */
export class EmbeddedCluster {
  readonly #clock: Clock;
  readonly #storage: Storage;
  readonly #registry: Registry;
  readonly #api: HttpApi;

  constructor(options: EmbeddedClusterOptions = {}) {
    const { clock = systemClock, random = Math.random, garbageCollection = true, historyLimit = 1000 } = options;
    this.#clock = clock;
    this.#storage = new Storage(historyLimit);
    this.#registry = new Registry(this.#storage, clock, random);
    this.#api = new HttpApi(this.#storage, this.#registry, clock);
    const builtIn: KindRules[] = [
      podRules,
      endpointSliceRules,
      serviceRules(),
      endpointsRules,
      nodeRules,
      namespaceRules,
      eventRules,
      leaseRules,
      configMapRules,
      secretRules,
    ];
    for (const rules of builtIn) this.#storage.add(rules);
    if (garbageCollection) {
      const { collectionDelayMs: ms } = options;
      const later = (sweep: () => void): unknown => (ms ? clock.setTimeout(sweep, ms) : clock.defer(sweep));
      const collector = new GarbageCollector(this.#storage, this.#registry, later);
      this.onChange((before, after) => collector.observe(before, after));
    }
  }

  /** The resourceVersion of the latest change, as a number. */
  get version(): number {
    return this.#storage.version;
  }

  /** A new connection. It speaks JSON only, and never answers before the clock's next turn. */
  connect(): Transport {
    return new EmbeddedTransport(this.#api, this.#clock);
  }

  /** Starts to serve a kind, as installing its CRD would. Doing so again changes nothing. */
  register(resource: CustomResource): void {
    if (!this.#storage.find(resource.kind, resource.apiVersion)) this.#storage.add(customRules(resource));
  }

  /** The object gets a new UID and resourceVersion, whatever it carries. */
  create<T extends Manifest>(object: T): Stored<T & WireObject> {
    return copyOut(this.#registry.create(this.#targetOf(object), copyJson(object)));
  }

  /** Replaces the object. Its UID and resourceVersion are preconditions, where present. */
  update<T extends Manifest>(object: T): Stored<T & WireObject> {
    return copyOut(this.#registry.update(this.#targetOf(object), copyJson(object)));
  }

  /** Creates or replaces the object, without preconditions. */
  apply<T extends Manifest>(object: T): Stored<T & WireObject> {
    const { table, namespace, name } = this.#targetOf(object);
    if (!table.get(namespace, name)) return this.create(object);
    return this.update({ ...object, metadata: { ...object.metadata, uid: undefined, resourceVersion: undefined } });
  }

  /** Applies a JSON merge patch. */
  patch<T extends WireObject = WireObject>(
    kind: string,
    namespace: string,
    name: string,
    mergePatch: object,
  ): Stored<T> {
    return copyOut(this.#registry.patch(this.#target(kind, namespace, name), copyJson(mergePatch)));
  }

  /**
   * A running Pod stays, terminating, until it is deleted with `gracePeriodSeconds: 0`. A Namespace, which need not
   * have been created, stays terminating until `finalizeNamespace`.
   */
  delete(kind: string, namespace: string, name: string, options?: DeleteOptions): void {
    if (kind === 'Namespace' && !this.get(kind, '', name)) this.create({ apiVersion: 'v1', kind, metadata: { name } });
    this.#registry.delete(this.#target(kind, namespace, name), options);
  }

  /**
   * Does the namespace controller's work: deletes what a terminating namespace holds, then the namespace itself
   * unless a finalizer or a terminating Pod holds it up. Returns whether it is gone.
   */
  finalizeNamespace(name: string): boolean {
    return this.#registry.finalizeNamespace(this.#target('Namespace', '', name));
  }

  get<T extends WireObject = WireObject>(kind: string, namespace: string, name: string): Stored<T> | undefined {
    const target = this.#target(kind, namespace, name);
    const object = target.table.get(target.namespace, name);
    return object && copyOut<T>(object);
  }

  /** Sorted by namespace and name. Without a namespace, the objects of all. */
  list<T extends WireObject = WireObject>(kind: string, namespace = ''): Stored<T>[] {
    const table = this.#storage.require(kind);
    return table.list(table.rules.namespaced ? namespace : '').map((object) => copyOut(object));
  }

  /** Calls the listener right after each committed change. Returns the way to unsubscribe. */
  onChange(listener: ChangeListener): () => void {
    this.#storage.listeners.add(listener);
    return () => void this.#storage.listeners.delete(listener);
  }

  /** Calls the listener for each request served, before its client hears. Returns the way to unsubscribe. */
  onRequest(listener: (request: ServedRequest) => void): () => void {
    this.#api.listeners.add(listener);
    return () => void this.#api.listeners.delete(listener);
  }

  /** Cuts every open watch, as a reset connection would. Events not yet delivered are lost. */
  breakWatches(): void {
    for (const { exchange } of this.#api.watches) exchange.fail(new Error('the watch connection was reset'));
  }

  /** Forgets all history: resuming a watch or a paged list from any version seen so far gives 410. Open watches go on. */
  compact(): void {
    this.#storage.compact();
  }

  #targetOf({ apiVersion, kind, metadata }: Manifest): Target {
    return this.#target(kind, metadata.namespace ?? '', metadata.name ?? '', apiVersion);
  }

  #target(kind: string, namespace: string, name: string, apiVersion?: string): Target {
    const table = this.#storage.require(kind, apiVersion);
    return { table, namespace: table.rules.namespaced ? namespace || 'default' : '', name, part: 'all' };
  }
}

function copyOut<T extends WireObject>(object: Stored): Stored<T> {
  return copyJson(object) as Stored<T>;
}
