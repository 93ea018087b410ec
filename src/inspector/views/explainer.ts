import { setImmediate } from 'node:timers/promises';
import { explainActor } from '../../explain/explain-actor.ts';
import { explainPods } from '../../explain/explain-pods.ts';
import { endpointsKind } from '../../kube/kinds/endpoints.ts';
import { nodeKind } from '../../kube/kinds/node.ts';
import type { Pod } from '../../kube/kinds/pod.ts';
import { type Service, serviceKind } from '../../kube/kinds/service.ts';
import { podInputOf } from '../../observe/outages/backends-of.ts';
import type { Row } from '../../runtime/explanation.ts';
import type { Selection } from '../../runtime/inputs/selected.ts';
import { asError } from '../../base/as-error.ts';
import type { Actor } from '../../runtime/actor/actor.ts';
import type { Runtime } from '../../runtime/root/runtime.ts';
import { clip } from '../clip.ts';
import type { Entry } from '../history/entry.ts';
import type { ActorDetail } from './frame.ts';

type Explanation = ActorDetail['explanation'];

const ROWS_SHOWN = 250;
const FINDINGS_SHOWN = 50;
/** Some things that it mentions, such as Pods that nearly match and the state of an unready one's containers, wake no actor. */
const STALE_MS = { usual: 10_000, unready: 2000 } as const;

/** One viewer's explanation of one actor. It costs a plan from scratch, so it is kept until the actor does something. */
export class Explainer {
  readonly #runtime: Runtime;
  #last: { readonly notesSeen: string; readonly madeAt: number } | undefined;
  #making: Promise<void> | undefined;
  #explanation: Explanation;
  #actor: Actor | undefined;
  /** All of the latest explanation's. */
  rows: readonly Row[] = [];

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** A planner that takes its time is not waited for. */
  async of(actor: Actor, timeline: readonly Entry[]): Promise<Explanation> {
    if (actor !== this.#actor)
      [this.#actor, this.#last, this.#explanation, this.rows] = [actor, undefined, undefined, []];
    const now = this.#runtime.clock.monotonic();
    const notes = timeline.filter(({ type }) => type !== 'step');
    const notesSeen = `${notes.length} until ${notes.at(-1)?.at}`;
    const fresh = this.#last?.notesSeen === notesSeen && now - this.#last.madeAt < this.#staleMs;
    if (!fresh && !this.#making) {
      this.#last = { notesSeen, madeAt: now };
      this.#making = this.#make(actor).finally(() => (this.#making = undefined));
      await Promise.race([this.#making, setImmediate()]);
    }
    return this.#explanation;
  }

  get #staleMs(): number {
    return this.rows.length < ROWS_SHOWN && this.rows.some(({ ready }) => !ready) ? STALE_MS.unready : STALE_MS.usual;
  }

  async #make(actor: Actor): Promise<void> {
    const { rows: told, findings } = await explainActor(actor, this.#runtime.caches).catch((thrown: unknown) => ({
      rows: [],
      findings: [{ reason: 'ExplainFailed', message: asError(thrown).message }],
    }));
    if (actor !== this.#actor) return;
    const rows = (this.rows = told.length > 0 ? told : legacyRows(actor));
    const remarkableFirst = rows.toSorted((a, b) => Number(a.ready) - Number(b.ready));
    this.#explanation = {
      rows: remarkableFirst.slice(0, ROWS_SHOWN).map((row) => ({ ...row, message: clip(row.message) })),
      total: rows.length,
      findings: findings.slice(0, FINDINGS_SHOWN).map((finding) => ({ ...finding, message: clip(finding.message) })),
    };
  }
}

/** `troupe explain` tells of a Service's Pods once, with its slices. An Endpoints object asks nothing of their Nodes. */
function legacyRows(actor: Actor): readonly Row[] {
  const { type, subject, wanted, fault } = actor;
  const input = podInputOf(actor);
  const isLegacy = type.subject === serviceKind && Object.values(type.owns).every(({ kind }) => kind === endpointsKind);
  if (!isLegacy || input === undefined || !wanted || fault) return [];
  const nodes = { get: (name: string) => nodeKind.fromJson({ metadata: { name } }) };
  const surroundings = { objects: () => new Map(), knows: () => false, summaries: {} };
  return (
    explainPods(subject as Service, { pods: actor.inputs[input] as Selection<Pod>, nodes }, surroundings).rows ?? []
  );
}
