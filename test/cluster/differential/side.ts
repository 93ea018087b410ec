import { expect } from 'vitest';
import type { Snapshot } from '../../oracle/snapshot.ts';
import { type Api, type ControlPlane, eventually, type Json, type Stock, type Troupe } from '../control-plane.ts';
import { Sentinel } from './sentinel.ts';

export type Runner = 'stock' | 'troupe';

/** One control plane and the controllers that currently run against it. */
export class Side {
  readonly api: Api;
  runner?: Runner;
  process?: Stock | Troupe;

  constructor(
    readonly plane: ControlPlane,
    private readonly flags: string[],
  ) {
    this.api = plane.api;
  }

  /** Stops what runs now, then starts `runner` and waits until it publishes. */
  async run(runner: Runner, flags: string[] = []): Promise<void> {
    await this.halt();
    const { plane } = this;
    const args = [...this.flags, ...flags];
    const replace = [
      'run',
      '--mode',
      'replace',
      '--leader-elect=false',
      '--controllers=endpointslice,mirroring,endpoints',
    ];
    this.process =
      runner === 'stock'
        ? await plane.startStock({ args, metrics: true })
        : await (await plane.startTroupe([...replace, ...args])).ready();
    this.runner = runner;
    await new Sentinel(this).pass();
  }

  /** Waits until nothing is queued. The sentinel cannot tell, as troupe serves fresh changes before start-up work. */
  async drained(): Promise<void> {
    await this.until(async () => {
      const metrics = await this.process!.metrics();
      expect(metrics.types.has('workqueue_depth')).toBe(true);
      expect(metrics.sum('workqueue_depth')).toBe(0);
    });
  }

  async halt(): Promise<void> {
    await this.process?.stop();
    this.process = this.runner = undefined;
  }

  /** `eventually`, but fails at once if the controllers have crashed. */
  until<T>(attempt: () => T | Promise<T>): Promise<T> {
    return this.process?.until(attempt) ?? eventually(attempt);
  }

  /** What the controllers read in a namespace. */
  async inputs(namespace: string): Promise<Pick<Snapshot, 'services' | 'pods' | 'nodes'>> {
    const lists = [this.api.list('services', namespace), this.api.list('pods', namespace), this.api.list('nodes')];
    const [services = [], pods = [], nodes = []] = await Promise.all(lists);
    return { services, pods, nodes };
  }

  /** What they write. */
  async outputs(namespace: string): Promise<Pick<Snapshot, 'endpoints' | 'endpointslices'>> {
    const lists: Promise<Json[]>[] = ['endpoints', 'endpointslices'].map((kind) => this.api.list(kind, namespace));
    const [endpoints = [], endpointslices = []] = await Promise.all(lists);
    return { endpoints, endpointslices };
  }
}
