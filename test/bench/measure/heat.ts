import { eventually } from '../../cluster/harness/eventually.ts';
import { endpointsFaults, mirrorFaults, requireNone, sliceFaults } from '../cluster/faults.ts';
import type { SeededCluster } from '../cluster/seeded-cluster.ts';
import { progress } from '../report/progress.ts';
import { Contender } from './contender.ts';
import { Published } from './published.ts';
import { now } from './timing.ts';

export const CONTENDERS = { default: 'stock, default flags', tuned: 'stock, tuned', troupe: 'troupe' };
/** With another build of troupe, which only the race runs. */
export const RACERS = { ...CONTENDERS, baseline: 'baseline' };
export type ContenderName = keyof typeof RACERS;

const MORE_WORKERS = ['--concurrent-endpoint-syncs=20', '--mirroring-concurrent-service-endpoint-syncs=20'];

export interface HeatOptions {
  who: ContenderName;
  controllers: string[];
  /** The executable of `baseline`. */
  baseline?: string;
  /** Gives the path for each of troupe's CPU profiles. */
  profile?: () => string;
}

/** One contender's turn on a seeded cluster that has no slices yet. */
export class Heat {
  readonly published = new Published();
  readonly #started: Contender[] = [];

  private constructor(
    readonly cluster: SeededCluster,
    readonly options: HeatOptions,
  ) {}

  static async run<T>(cluster: SeededCluster, options: HeatOptions, measure: (heat: Heat) => Promise<T>): Promise<T> {
    const { api, layout } = cluster;
    await cluster.reset(options.controllers.includes('mirroring') ? Math.ceil(layout.shape.services / 10) : 0);
    const heat = new Heat(cluster, options);
    const slices = await api.watch('endpointslices', '', ({ type, object }) => {
      slices.events.length = 0;
      heat.published.onSlice(type, object);
    });
    try {
      const cutOff = slices.ended.then(() => Promise.reject(new Error('The API server ended the watch on slices.')));
      return await Promise.race([measure(heat), cutOff]);
    } finally {
      slices.stop();
      for (const contender of heat.#started) await contender.stop();
    }
  }

  async start(): Promise<Contender> {
    const { plane } = this.cluster;
    const { who, controllers, profile, baseline } = this.options;
    const tuned = who === 'tuned';
    const contender =
      who === 'troupe' || who === 'baseline'
        ? Contender.troupe({
            kubeconfig: plane.kubeconfigFor('troupe'),
            controllers,
            profile: profile?.(),
            executable: who === 'baseline' ? baseline : undefined,
          })
        : new Contender(now(), await plane.startStock({ controllers, tuned, args: tuned ? MORE_WORKERS : [] }));
    this.#started.push(contender);
    return contender;
  }

  /** Starts the contender, and gives the seconds until everything was published and right. */
  async coldStart(): Promise<{ contender: Contender; seconds: number }> {
    const { published } = this;
    const { api, layout, handMade } = this.cluster;
    const services = this.options.controllers.includes('endpoints') ? layout.shape.services : 0;
    const endpoints = await api.watch('endpoints', '', ({ object }) => published.onEndpoints(object));
    const contender = await this.start();
    const complete = published.when(() => {
      progress.step('cold start', published.pods.size, layout.pods);
      const othersDone = published.mirrors.size >= handMade.length && published.endpoints.size >= services;
      return othersDone && published.pods.size === layout.pods;
    });
    const at = await contender.during('cold start', complete).finally(() => endpoints.stop());
    requireNone(await this.#faults());
    return { contender, seconds: (at - contender.startedAt) / 1000 };
  }

  /** Waits for the contender to finish, then fails unless all that it published is right. */
  async verify(contender: Contender): Promise<void> {
    await contender.idle();
    progress.step('checking the result');
    // A rate-limited controller can have a backlog while it uses almost no CPU.
    await eventually(async () => requireNone(await this.#faults()), { interval: 2000, timeout: 180_000 });
  }

  async #faults(): Promise<string[]> {
    const { api, layout, readiness, handMade } = this.cluster;
    const slices = await api.list('endpointslices');
    const legacy = this.options.controllers.includes('endpoints');
    return [
      ...sliceFaults(layout, readiness, slices),
      ...mirrorFaults(handMade, slices),
      ...(legacy ? endpointsFaults(layout, readiness, await api.list('endpoints')) : []),
    ];
  }
}
