import { eventually } from '../../cluster/harness/eventually.ts';
import { hintFaults } from '../../oracle/hint-faults.ts';
import { type Json, SERVICE_NAME } from '../../oracle/snapshot.ts';
import { requireNone, sliceFaults } from '../cluster/faults.ts';
import { type Layout, range } from '../cluster/layout.ts';
import { nodeManifest, serviceManifest } from '../cluster/manifests.ts';
import { Contender, type TroupeOptions } from '../measure/contender.ts';
import { progress } from '../report/progress.ts';
import { Feed } from './feed.ts';
import type { Recording } from './recording.ts';
import { startReplayServer } from './replay-server.ts';
import { SliceRegistry } from './slice-registry.ts';

/** A cluster too large for a real control plane on one machine, served from this process to troupe in another. */
export class Replay {
  readonly registry = new SliceRegistry();
  readonly published = this.registry.published;
  readonly #feeds = new Map([
    ['pods', new Feed('v1', 'Pod')],
    ['nodes', new Feed('v1', 'Node')],
    ['services', new Feed('v1', 'Service')],
    ['endpointslices', this.registry.feed],
  ]);
  readonly #pods = new Map<number, boolean>();
  readonly #nodes = new Map<number, boolean>();
  readonly #started: Contender[] = [];
  #kubeconfig = '';

  private constructor(
    private readonly recording: Recording,
    readonly layout: Layout,
  ) {
    for (const node of range(layout.shape.nodes)) this.setNode(node, true);
    for (const pod of range(layout.pods)) this.setPod(pod, true);
    for (const n of range(layout.shape.services)) this.setService(n, layout.shape.hinted?.(n) ?? false);
  }

  static async run<T>(recording: Recording, layout: Layout, measure: (replay: Replay) => Promise<T>): Promise<T> {
    const replay = new Replay(recording, layout);
    const server = await startReplayServer(recording, replay.#feeds, replay.registry);
    replay.#kubeconfig = server.kubeconfig;
    try {
      return await measure(replay);
    } finally {
      for (const troupe of replay.#started) await troupe.stop();
      server.stop();
    }
  }

  setService(n: number, hinted: boolean): void {
    const stencil = this.recording.stencils.service[hinted ? 'hinted' : 'plain'];
    this.#feeds.get('services')!.apply('MODIFIED', String(n), (version) => stencil(this.layout.service(n), version));
  }

  setPod(n: number, ready: boolean): void {
    const stencil = this.recording.stencils.pod[ready ? 'ready' : 'unready'];
    this.#pods.set(n, ready);
    this.#feeds.get('pods')!.apply('MODIFIED', String(n), (version) => stencil(this.layout.pod(n), version));
  }

  setNode(n: number, ready: boolean): void {
    const stencil = this.recording.stencils.node[ready ? 'ready' : 'unready'];
    this.#nodes.set(n, ready);
    this.#feeds.get('nodes')!.apply('MODIFIED', String(n), (version) => stencil(this.layout.node(n), version));
  }

  /** Starts troupe and waits until it has published every Pod. Also gives its CPU time up to complete caches. */
  async start(
    profile?: () => string,
    types: Pick<TroupeOptions, 'controllers' | 'flags'> = { controllers: ['endpointslice'] },
  ): Promise<{ troupe: Contender; cachesCpuMs: number }> {
    const { published, layout } = this;
    const options = { kubeconfig: this.#kubeconfig, ...types, probe: true };
    const troupe = Contender.troupe({ ...options, profile: profile?.() });
    this.#started.push(troupe);
    await troupe.during('filling the caches', troupe.cachesComplete());
    const cachesCpuMs = troupe.cpuMs;
    const complete = published.when(() => {
      progress.step('first pass', published.pods.size, layout.pods);
      return published.pods.size === layout.pods;
    });
    await troupe.during(
      'first pass',
      complete.then(() => troupe.idle()),
    );
    return { troupe, cachesCpuMs };
  }

  /** Expires every watch, and returns once each kind has been listed and is watched again. */
  async relist(): Promise<void> {
    const feeds = [...this.#feeds.values()];
    for (const feed of feeds) feed.expire();
    await eventually(() => feeds.every(({ watchers }) => watchers.size > 0), { timeout: 600_000 });
  }

  /** Fails unless the slices and their hints are right. */
  verify(): void {
    progress.step('checking the result');
    const { layout } = this;
    const slices = [...this.registry.slices.values()];
    requireNone(sliceFaults(layout, this.#pods, slices));
    const nodes = [...this.#nodes].map(([n, ready]) => nodeManifest(layout.node(n), ready));
    const byService = new Map<string, Json[]>(range(layout.shape.services).map((n) => [layout.service(n).name, []]));
    for (const slice of slices) byService.get(slice.metadata.labels[SERVICE_NAME])!.push(slice);
    for (const [n, endpointslices] of [...byService.values()].entries()) {
      const services = [serviceManifest(layout.service(n), layout.shape.hinted?.(n))];
      requireNone(hintFaults({ services, nodes, endpointslices, pods: [], endpoints: [] }));
    }
  }
}
