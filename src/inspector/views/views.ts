import { objectKey } from '../../kube/kind.ts';
import { serviceKind } from '../../kube/kinds/service.ts';
import type { ObservedRuntime } from '../../observe/observed-runtime.ts';
import type { Pool } from '../../runtime/root/pool.ts';
import { rootMachine } from '../../runtime/root/root-machine.ts';
import type { RuntimeStatus } from '../../runtime/root/runtime.ts';
import type { DemoScenario } from '../../sim/demo/demo-scenario.ts';
import { DEMO_NAMESPACE } from '../../sim/demo/demo-services.ts';
import type { Chart } from '../chart/chart.ts';
import { chartOf } from '../chart/chart-of.ts';
import { clip } from '../clip.ts';
import type { History } from '../history/history.ts';
import type { Feed } from '../server/streams.ts';
import { actorView } from './actor-view.ts';
import { cachedIn } from './cached.ts';
import { fleetView } from './fleet-view.ts';
import type { DemoStatus, Found, Frame, Shell } from './frame.ts';
import { frontView } from './front-view.ts';
import { overview } from './overview.ts';
import { search } from './search.ts';
import { ServiceSummaries, standingOf } from './service-summaries.ts';
import { serviceView } from './service-view.ts';
import { Surveys } from './surveys.ts';
import { TypeView } from './type-view.ts';

export interface Sources {
  readonly runtime: ObservedRuntime;
  readonly history: History;
  readonly demo?: DemoScenario;
}

type Body = Frame['body'];

/** Turns the runtime's present state into frames. It only reads. */
export class Views {
  readonly #sources: Sources;
  readonly #summaries: ServiceSummaries;
  readonly #surveys: Surveys;
  readonly #types = new Map<Pool, TypeView>();
  #rootChart: Chart | undefined;

  constructor(sources: Sources) {
    this.#sources = sources;
    this.#summaries = new ServiceSummaries(sources.runtime, sources.history);
    this.#surveys = new Surveys(sources.runtime);
  }

  /**
   * The query's `view` is `overview`, or `service` with a `key`. Without one it is the front page, one actor with `type`
   * and `key`, or a fleet with `type` alone: see `fleetView` for more.
   */
  feed(query: URLSearchParams): Feed {
    const bodyOf = this.#viewOf(query);
    let sent: Chart | undefined;
    return async (): Promise<Frame> => {
      const { status } = this.#sources.runtime;
      const body = await bodyOf(status);
      const chart = this.#chartOf(body);
      const frame = { chart: chart === sent ? undefined : chart, shell: this.#shell(status), body };
      sent = chart;
      return frame;
    };
  }

  search(text: string): Found {
    return search(this.#sources.runtime, this.#summaries, text);
  }

  #viewOf(query: URLSearchParams): (status: RuntimeStatus) => Body | Promise<Body> {
    const [{ runtime, history }, summaries, surveys] = [this.#sources, this.#summaries, this.#surveys];
    const [view, name, key] = [query.get('view'), query.get('type'), query.get('key')];
    if (view === 'overview') return (status) => overview(runtime, history, status);
    if (view === 'service') {
      const viewOf = ({ type }: Pick<Pool, 'type'>): TypeView => this.#typeView(type.name) as TypeView;
      return serviceView({ runtime, summaries, surveys, viewOf }, key ?? '', name);
    }
    if (name === null) return (status) => frontView(runtime, history, summaries, status);
    const type = this.#typeView(name);
    if (type) return key === null ? fleetView(type, query) : actorView(type, key, runtime);
    const message = `This process runs no actor type named ${clip(name)}. It runs ${[...runtime.pools.keys()].join(', ')}.`;
    return () => ({ view: 'missing', message });
  }

  #typeView(name: string): TypeView | undefined {
    const pool = this.#sources.runtime.pools.get(name);
    if (pool && !this.#types.has(pool)) this.#types.set(pool, new TypeView(pool, this.#sources.history));
    return pool && this.#types.get(pool);
  }

  #chartOf(body: Body): Chart | undefined {
    if (body.view === 'overview') return (this.#rootChart ??= chartOf(rootMachine, 'root'));
    if (body.view === 'fleet') return this.#typeView(body.type.name)?.chart;
    const actor = body.view === 'service' ? body.actor : body;
    return actor?.view === 'actor' ? this.#typeView(actor.type)?.chart : undefined;
  }

  #shell({ mode, role, ready }: RuntimeStatus): Shell {
    const { runtime, history, demo } = this.#sources;
    const pools = [...runtime.pools.values()];
    const awake = pools.map(({ type }) => type).filter((type) => !runtime.isAsleep(type));
    let down = 0;
    for (const record of runtime.outages.notServing.values()) if (standingOf(record) === 'down') down++;
    return {
      now: runtime.clock.now(),
      mode,
      role,
      ready,
      down,
      broken: history.gaps.now(awake, history.epoch),
      types: pools.map(({ type: { name, group }, actors }) => ({ name, group, actors: actors.size })),
      demo: demo && this.#demoStatus(demo),
    };
  }

  #demoStatus({ services, zones, narration }: DemoScenario): DemoStatus {
    const others = cachedIn(this.#sources.runtime, serviceKind, DEMO_NAMESPACE).keys();
    return {
      zones,
      narration,
      services: [...new Set([...services.map(({ name }) => name), ...others])].map((name) => {
        const key = objectKey(DEMO_NAMESPACE, name);
        const { about, replicas } = services.find((it) => it.name === name) ?? {};
        return { key, about, replicas, types: this.#summaries.actorsOf(key).map(({ type }) => type.name) };
      }),
    };
  }
}
