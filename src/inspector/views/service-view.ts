import { objectKey } from '../../kube/kind.ts';
import { serviceKind } from '../../kube/kinds/service.ts';
import type { ObservedRuntime } from '../../observe/observed-runtime.ts';
import { hasTraffic } from '../../observe/outages/traffic-of.ts';
import type { Actor } from '../../runtime/actor/actor.ts';
import { clip } from '../clip.ts';
import { actorDetail } from './actor-view.ts';
import { cachedIn, serviceNameOf, slicesIn } from './cached.ts';
import { Explainer } from './explainer.ts';
import type { Missing, ServiceDetail } from './frame.ts';
import { pathOf } from './path-of.ts';
import type { ServiceSummaries } from './service-summaries.ts';
import type { Surveys } from './surveys.ts';
import type { TypeView } from './type-view.ts';

const OUTAGES_SHOWN = 20;
const CAUSE_STALE_MS = 1000;

export interface ServiceSources {
  readonly runtime: ObservedRuntime;
  readonly summaries: ServiceSummaries;
  readonly surveys: Surveys;
  viewOf(actor: Actor): TypeView;
}

/** `chosen` names the type whose chart and timeline to show. By default it is the one that matters most. */
export function serviceView(
  sources: ServiceSources,
  key: string,
  chosen: string | null,
): () => Promise<ServiceDetail | Missing> {
  const { runtime, summaries, surveys } = sources;
  const slash = key.indexOf('/');
  const [namespace, name] = [key.slice(0, Math.max(0, slash)), key.slice(slash + 1)];
  const explainers = [new Explainer(runtime), new Explainer(runtime)] as const;
  const weightOf = (actor: Actor): number =>
    2 * (sources.viewOf(actor).summaryOf(actor).endpoints?.total ?? 0) + Number(hasTraffic(actor.type));

  return async () => {
    const service = cachedIn(runtime, serviceKind, namespace).get(name);
    const actors = summaries.actorsOf(key);
    if (!service && actors.length === 0) {
      if (slash >= 0 && !runtime.caches.isComplete([serviceKind], namespace)) {
        const message = `troupe has not been able to list the Services of ${clip(namespace)}, so it cannot tell.`;
        return { view: 'missing', message };
      }
      const why =
        slash < 0
          ? 'Give it as NAMESPACE/NAME.'
          : 'It does not exist, or is outside the namespaces that troupe watches.';
      return { view: 'missing', message: `There is no Service ${clip(key)}. ${why}` };
    }
    const main = runtime.outages.culpritOf(key) ?? actors.toSorted((a, b) => weightOf(b) - weightOf(a))[0];
    const asked = actors.find(({ type }) => type.name === chosen);
    const ofMain = main && (await actorDetail(sources.viewOf(main), main, runtime, explainers[0]));
    const slices = slicesIn(runtime, namespace).filter((slice) => serviceNameOf(slice) === name);
    const summary = summaries.of(key, CAUSE_STALE_MS);
    const { outage } = runtime.outages.services.get(key) ?? {};
    const ended = runtime.outages.ended.filter((it) => objectKey(it.namespace, it.service) === key);
    return {
      view: 'service',
      summary,
      path: pathOf({
        name,
        service,
        slices,
        rows: explainers[0].rows,
        actor: ofMain,
        survey: service && surveys.of(service, summary),
      }),
      outages: [...(outage ? [outage] : []), ...ended.reverse()].slice(0, OUTAGES_SHOWN),
      actors: actors.map((actor) => ({ ...sources.viewOf(actor).summaryOf(actor), type: actor.type.name })),
      actor: asked && asked !== main ? await actorDetail(sources.viewOf(asked), asked, runtime, explainers[1]) : ofMain,
      notice: chosen && !asked ? `Ignored type=${clip(chosen)}: this Service has no such actor.` : undefined,
    };
  };
}
