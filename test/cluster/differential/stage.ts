import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { differences } from '../../oracle/differences.ts';
import { hintFaults } from '../../oracle/hint-faults.ts';
import { type Json, SERVICE_NAME, TRIGGER_TIME } from '../../oracle/snapshot.ts';
import { type Api, eventually, type NodeOptions, type PodOptions, ZONE_LABEL } from '../control-plane.ts';
import type { PodState } from '../harness/fixtures.ts';
import { forRange } from './for-range.ts';
import { Sentinel } from './sentinel.ts';
import type { Side } from './side.ts';
import { View } from './view.ts';

/** Three zones of equal capacity. `spare` counts for nothing, being unready, and has no zone. */
export const NODES: NodeOptions[] = [
  ...['a', 'b', 'c'].map((zone) => ({ name: `node-${zone}`, zone })),
  { name: 'spare', ready: false },
];

export interface AgreeOptions {
  /**
   * Where the stock controllers miss a trigger, or back off after a fault of their own, prod them until they look
   * again. troupe is never prodded.
   */
  nudgeStock?: boolean;
}

const STOCK_ECHO_DELAY_MS = 1000;

let nudges = 0;

/** One scenario's namespace, on every side at once: each action is applied to all of them. */
export class Stage {
  readonly #sentinels: Sentinel[];

  constructor(
    readonly sides: Side[],
    readonly namespace: string,
  ) {
    this.#sentinels = sides.map((side) => new Sentinel(side));
  }

  async each(action: (api: Api, namespace: string) => Promise<unknown>): Promise<void> {
    await Promise.all(this.sides.map(({ api }) => action(api, this.namespace)));
  }

  /** By default it selects `app: <name>` and has one port, http, from 80 to 8080. */
  service(name: string, spec?: Json, metadata?: Json): Promise<void> {
    return this.each((api, ns) => api.createService(ns, name, spec, metadata));
  }

  /** By default Pod number `n` is named `p<n>`, has `app: web`, runs on node-a and is ready at 10.0.0.<n>. */
  pod(n: number, options?: Partial<PodOptions>): Promise<void> {
    const defaults = { name: `p${n}`, labels: { app: 'web' }, node: 'node-a', ips: [`10.0.${n >> 8}.${n & 255}`] };
    return this.each((api, ns) => api.createPod(ns, { ...defaults, ...options }));
  }

  /** Pods `first` to `last`. */
  pods(first: number, last: number, options?: (n: number) => Partial<PodOptions>): Promise<void> {
    return forRange(first, last, (n) => this.pod(n, options?.(n)));
  }

  setPod(name: string, state: PodState): Promise<void> {
    return this.each((api, ns) => api.setPod(ns, name, state));
  }

  /** Leaves the Pod terminating, as no kubelet finishes the job. */
  terminate(name: string): Promise<void> {
    return this.each((api, ns) => api.delete('pods', ns, name, { gracePeriodSeconds: 3600 }));
  }

  /** Creates or replaces a hand-made Endpoints. */
  endpoints(name: string, subsets: Json[], metadata?: Json): Promise<void> {
    return this.each((api, ns) => api.put('endpoints', ns, { metadata: { name, ...metadata }, subsets }));
  }

  patch(resource: string, name: string, patch: Json): Promise<void> {
    return this.each((api, ns) => api.patch(resource, resource === 'nodes' ? '' : ns, name, patch));
  }

  delete(resource: string, name: string): Promise<void> {
    return this.each((api, ns) => api.delete(resource, resource === 'nodes' ? '' : ns, name));
  }

  /** Acts on every slice of the Service; their names differ between the sides. */
  eachSlice(service: string, action: (api: Api, namespace: string, name: string) => Promise<unknown>): Promise<void> {
    return this.each(async (api, ns) => {
      for (const { metadata } of await api.slicesOf(ns, service)) await action(api, ns, metadata.name);
    });
  }

  patchSlices(service: string, patch: Json): Promise<void> {
    return this.eachSlice(service, (api, ns, name) => api.patch('endpointslices', ns, name, patch));
  }

  deleteSlices(service: string): Promise<void> {
    const path = `/apis/discovery.k8s.io/v1/namespaces/${this.namespace}/endpointslices`;
    return this.each((api) => api.request('DELETE', `${path}?labelSelector=${SERVICE_NAME}%3D${service}`));
  }

  /** Returns once the controllers have seen every change of a Pod, Service or Endpoints so far. */
  async caughtUp(): Promise<void> {
    await Promise.all(this.#sentinels.map((sentinel) => sentinel.pass()));
  }

  /** Lets the echoes of earlier writes pass, as a sync that one sets off would hide a missing trigger. */
  async rest(): Promise<void> {
    await this.caughtUp();
    await sleep(STOCK_ECHO_DELAY_MS * 1.5);
  }

  /** Waits until all sides are equivalent, and each meets `expectation`. Gives their views. */
  async agree(expectation?: (view: View, side: Side) => unknown, { nudgeStock }: AgreeOptions = {}): Promise<View[]> {
    await this.caughtUp();
    const inputs = await Promise.all(this.sides.map((side) => side.inputs(this.namespace)));
    const names = this.sides.map(({ runner }) => runner) as [string, string];
    let nudgedAt = Date.now();
    const compare = (views: View[]) => {
      const [first, second] = views.map(({ snapshot }) => snapshot);
      const found = second ? differences(first!, second, names) : hintFaults(first!);
      if (found.length > 0) throw new Error(`${found.length} differences:\n${found.slice(0, 20).join('\n')}`);
      for (const [index, view] of views.entries()) {
        try {
          expectation?.(view, this.sides[index]!);
        } catch (error) {
          (error as Error).message = `${names[index]}: ${(error as Error).message}`;
          throw error;
        }
      }
    };
    const attempt = async () => {
      const outputs = await Promise.all(this.sides.map((side) => side.outputs(this.namespace)));
      const views = outputs.map((output, index) => new View({ ...inputs[index]!, ...output }));
      try {
        compare(views);
        return views;
      } catch (error) {
        if (!nudgeStock || Date.now() - nudgedAt < 400) throw error;
        for (const [index, side] of this.sides.entries())
          if (side.runner === 'stock') await this.#nudge(side, views[index]!);
        nudgedAt = Date.now();
        throw error;
      }
    };
    return eventually(attempt, { interval: 500 });
  }

  /** The verbs of the writes to `resource` that the first side's controllers attempt because of `act`, sorted. */
  async writes(resource: string, act: () => Promise<unknown>): Promise<string[]> {
    const side = this.sides[0]!;
    const soFar = async () => {
      // The second pass leaves time for a write that the echo of an earlier one provokes.
      await this.caughtUp();
      await this.caughtUp();
      const entries = side.plane.writesBy(side.runner!);
      return entries.filter((entry) => entry.namespace === this.namespace && entry.resource === resource);
    };
    const before = await soFar();
    await act();
    return (await soFar())
      .slice(before.length)
      .map(({ verb }) => verb)
      .sort();
  }

  /** Makes the controllers look at a Service again, without changing anything that they publish. */
  touch(service: string): Promise<void> {
    return this.patch('services', service, { metadata: { annotations: { 'example.test/nudge': String(++nudges) } } });
  }

  /** Waits for an Event that matches `shape`, on every side. */
  async event(shape: Json): Promise<void> {
    await this.each((api, ns) =>
      eventually(async () => {
        const events = (await api.list('events', ns)).map(({ type, reason, source, involvedObject }) => ({
          type,
          reason,
          component: source?.component,
          about: `${involvedObject.kind}/${involvedObject.name}`,
        }));
        expect(events).toContainEqual(expect.objectContaining(shape));
      }),
    );
  }

  /** Touches only what no output depends on. */
  async #nudge({ api }: Side, { snapshot }: View): Promise<void> {
    const value = String(++nudges);
    const touch = (resource: string, key: string) => (object: Json) =>
      api.patch(resource, this.namespace, object.metadata.name, { metadata: { annotations: { [key]: value } } });
    const selecting = new Set(snapshot.services.filter(({ spec }) => spec.selector).map((s) => s.metadata.name));
    // Zone capacity is recomputed only when some Node's zone or readiness changes.
    await api.patch('nodes', '', 'nudge', { metadata: { labels: { [ZONE_LABEL]: value } } });
    await Promise.all([
      ...snapshot.services.map(touch('services', 'example.test/nudge')),
      ...snapshot.endpoints.filter((e) => !selecting.has(e.metadata.name)).map(touch('endpoints', TRIGGER_TIME)),
    ]);
  }
}
