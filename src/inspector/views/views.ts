import type { Pool } from '../../runtime/root/pool.ts';
import { rootMachine } from '../../runtime/root/root-machine.ts';
import type { ObservedRuntime } from '../../observe/observed-runtime.ts';
import type { RuntimeStatus } from '../../runtime/root/runtime.ts';
import type { DemoScenario } from '../../sim/demo/demo-scenario.ts';
import type { Chart } from '../chart/chart.ts';
import { chartOf } from '../chart/chart-of.ts';
import { clip } from '../clip.ts';
import type { History } from '../history/history.ts';
import type { Feed } from '../server/streams.ts';
import { actorView } from './actor-view.ts';
import { fleetView } from './fleet-view.ts';
import type { DemoStatus, Frame, Shell } from './frame.ts';
import { overview } from './overview.ts';
import { TypeView } from './type-view.ts';

export interface Sources {
  readonly runtime: ObservedRuntime;
  readonly history: History;
  readonly demo?: DemoScenario;
}

interface View {
  readonly chart?: Chart;
  body(status: RuntimeStatus): Frame['body'] | Promise<Frame['body']>;
}

/** Turns the runtime's present state into frames. It only reads. */
export class Views {
  readonly #sources: Sources;
  readonly #types = new Map<Pool, TypeView>();

  constructor(sources: Sources) {
    this.#sources = sources;
  }

  /** The overview without `type`, one actor with `type` and `key`, and else the fleet: see `fleetView` for its query. */
  feed(query: URLSearchParams): Feed {
    const view = this.#viewOf(query);
    let { chart } = view;
    return async (): Promise<Frame> => {
      const { status } = this.#sources.runtime;
      const frame = { chart, shell: this.#shell(status), body: await view.body(status) };
      chart = undefined;
      return frame;
    };
  }

  #viewOf(query: URLSearchParams): View {
    const { runtime, history } = this.#sources;
    const [name, key] = [query.get('type'), query.get('key')];
    if (name === null)
      return { chart: chartOf(rootMachine, 'root'), body: (status) => overview(runtime, history, status) };
    const pool = runtime.pools.get(name);
    if (!pool)
      return { body: () => ({ view: 'missing', message: `This process runs no actor type named ${clip(name)}.` }) };
    const type = this.#types.get(pool) ?? new TypeView(pool, history.of(name));
    this.#types.set(pool, type);
    return {
      chart: type.chart,
      body: key === null ? fleetView(type, query) : actorView(type, key, runtime, history),
    };
  }

  #shell({ mode, role, ready }: RuntimeStatus): Shell {
    const { runtime, demo } = this.#sources;
    const types = [...runtime.pools.values()].map(({ type: { name, group }, actors }) => ({
      name,
      group,
      actors: actors.size,
    }));
    return { now: runtime.clock.now(), mode, role, ready, types, demo: demo && demoStatus(demo, runtime) };
  }
}

function demoStatus({ services, zones, narration }: DemoScenario, { pools }: ObservedRuntime): DemoStatus {
  return {
    zones,
    narration,
    services: services.map(({ namespace, name, about, replicas }) => {
      const key = `${namespace}/${name}`;
      return { key, about, replicas, types: [...pools].flatMap(([type, { actors }]) => (actors.has(key) ? type : [])) };
    }),
  };
}
