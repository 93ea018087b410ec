import { isSecret } from '../../kube/is-secret.ts';
import type { Labels } from '../../kube/kind.ts';
import type { ObservedRuntime } from '../../observe/observed-runtime.ts';
import { clip } from '../clip.ts';
import type { History } from '../history/history.ts';
import { Explainer } from './explainer.ts';
import type { ActorDetail, Missing, Pairs } from './frame.ts';
import { summariseOwned } from './summarise-owned.ts';
import type { TypeView } from './type-view.ts';

const SHOWN = 50;
/** It repeats the whole object. */
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

export function actorView(
  view: TypeView,
  key: string,
  runtime: ObservedRuntime,
  history: History,
): () => Promise<ActorDetail | Missing> {
  const { type, actors } = view.pool;
  const explainer = new Explainer(runtime);
  return async () => {
    const actor = actors.get(key);
    if (!actor) {
      const why = `Its ${type.subject.kind} does not exist, was deleted, or is none of this type's business.`;
      return { view: 'missing', message: `There is no ${type.name} actor for ${clip(key)}. ${why}` };
    }
    const timeline = history.timeline(actor.id);
    const explanation = await explainer.of(actor, timeline);
    const { labels, annotations } = actor.subject?.metadata ?? {};
    return {
      view: 'actor',
      ...view.summaryOf(actor),
      type: type.name,
      mayWrite: actor.mayWrite,
      siblings: [...runtime.pools].flatMap(([name, pool]) => (pool !== view.pool && pool.actors.has(key) ? name : [])),
      subject: {
        kind: type.subject.kind,
        exists: actor.subject !== undefined,
        labels: pairsOf(labels),
        annotations: isSecret(type.subject) ? [] : pairsOf(annotations),
      },
      owned: summariseOwned(actor),
      differences: runtime.drift
        .of(actor.id)
        .slice(0, SHOWN)
        .map(({ message }) => clip(message)),
      explanation,
      timeline,
    };
  };
}

function pairsOf(labels: Labels = {}): Pairs {
  const pairs = Object.entries(labels).filter(([key]) => key !== LAST_APPLIED);
  return pairs.slice(0, SHOWN).map(([key, value]) => [key, clip(value)]);
}
