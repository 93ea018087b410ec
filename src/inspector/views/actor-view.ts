import { isRecord } from '../../base/json.ts';
import { isSecret } from '../../kube/is-secret.ts';
import { type Labels, objectKey, type View } from '../../kube/kind.ts';
import { concealFor } from '../../observe/log/conceal-for.ts';
import type { ObservedRuntime } from '../../observe/observed-runtime.ts';
import type { Actor } from '../../runtime/actor/actor.ts';
import { clip } from '../clip.ts';
import { serviceNameOf, slicesIn } from './cached.ts';
import { Explainer } from './explainer.ts';
import type { ActorDetail, Missing, Pairs } from './frame.ts';
import { servesServices } from './service-summaries.ts';
import { summariseOwned } from './summarise-owned.ts';
import type { TypeView } from './type-view.ts';

const SHOWN = 50;
/** It repeats the whole object. */
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

export function actorView(view: TypeView, key: string, runtime: ObservedRuntime): () => Promise<ActorDetail | Missing> {
  const { type, actors } = view.pool;
  const explainer = new Explainer(runtime);
  return async () => {
    const actor = actors.get(key);
    if (actor) return actorDetail(view, actor, runtime, explainer);
    const why =
      type.subject.namespaced && !key.includes('/')
        ? 'Give it as NAMESPACE/NAME.'
        : `Its ${type.subject.kind} does not exist, was deleted, or is none of this type's business.`;
    return { view: 'missing', message: `There is no ${type.name} actor for ${clip(key)}. ${why}` };
  };
}

export async function actorDetail(
  view: TypeView,
  actor: Actor,
  runtime: ObservedRuntime,
  explainer: Explainer,
): Promise<ActorDetail> {
  const { history, pool: own } = view;
  const { type, id } = actor;
  const timeline = history.timeline(id);
  const explanation = await explainer.of(actor, timeline);
  const { labels, annotations } = actor.subject?.metadata ?? {};
  const gaps = history.gaps.entriesFor(actor);
  const isPast = ({ at }: { at: number }, n: number): boolean => n < gaps.length - 1 && at < (timeline[0]?.at ?? 0);
  return {
    view: 'actor',
    ...view.summaryOf(actor),
    type: type.name,
    mayWrite: actor.mayWrite,
    siblings: [...runtime.pools].flatMap(([name, pool]) => (pool !== own && pool.actors.has(id.key) ? name : [])),
    services: servesServices(type) ? [id.key] : servicesListing(actor, runtime),
    subject: {
      kind: type.subject.kind,
      exists: actor.subject !== undefined,
      labels: pairsOf(labels),
      annotations: isSecret(type.subject) ? [] : pairsOf(annotations),
      conditions: conditionsOf(actor.subject, (text) => clip(concealFor(runtime, id, text))),
    },
    owned: summariseOwned(actor),
    differences: runtime.drift
      .of(id)
      .slice(0, SHOWN)
      .map(({ message }) => clip(message)),
    explanation,
    timeline: [...timeline, ...gaps.filter((gap, n) => !isPast(gap, n))],
  };
}

function servicesListing({ type, namespace, name }: Actor, runtime: ObservedRuntime): string[] {
  const listing = slicesIn(runtime, namespace).filter(({ endpoints }) =>
    endpoints.some(({ targetRef }) => targetRef?.name === name && targetRef.kind === type.subject.kind),
  );
  const names = new Set(listing.flatMap((slice) => serviceNameOf(slice) ?? []));
  return [...names].slice(0, SHOWN).map((service) => objectKey(namespace, service));
}

function conditionsOf(subject: View | undefined, safe: (text: string) => string): ActorDetail['subject']['conditions'] {
  const { conditions } = (subject as { status?: { conditions?: unknown } | null } | undefined)?.status ?? {};
  const text = (value: unknown): string => (typeof value === 'string' ? safe(value) : '');
  return (Array.isArray(conditions) ? conditions.filter(isRecord).slice(0, SHOWN) : []).map((it) => ({
    type: text(it.type),
    status: text(it.status),
    reason: text(it.reason),
    message: text(it.message),
  }));
}

function pairsOf(labels: Labels = {}): Pairs {
  const pairs = Object.entries(labels).filter(([key]) => key !== LAST_APPLIED);
  return pairs.slice(0, SHOWN).map(([key, value]) => [key, clip(value)]);
}
