import { setImmediate } from 'node:timers/promises';
import { explainActor } from '../../explain/explain-actor.ts';
import { asError } from '../../base/as-error.ts';
import type { Actor } from '../../runtime/actor/actor.ts';
import type { Runtime } from '../../runtime/root/runtime.ts';
import { clip } from '../clip.ts';
import type { Entry } from '../history/entry.ts';
import type { ActorDetail } from './frame.ts';

type Explanation = ActorDetail['explanation'];

const ROWS_SHOWN = 250;
const FINDINGS_SHOWN = 50;
/** Some things that it mentions, such as Pods that nearly match, wake no actor. */
const STALE_MS = 10_000;

/** One viewer's explanation of one actor. It costs a plan from scratch, so it is kept until the actor does something. */
export class Explainer {
  readonly #runtime: Runtime;
  #last: { readonly notesSeen: string; readonly madeAt: number } | undefined;
  #making: Promise<void> | undefined;
  #explanation: Explanation;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** A planner that takes its time is not waited for. */
  async of(actor: Actor, timeline: readonly Entry[]): Promise<Explanation> {
    const now = this.#runtime.clock.monotonic();
    const notes = timeline.filter(({ type }) => type !== 'step');
    const notesSeen = `${notes.length} until ${notes.at(-1)?.at}`;
    const fresh = this.#last?.notesSeen === notesSeen && now - this.#last.madeAt < STALE_MS;
    if (!fresh && !this.#making) {
      this.#last = { notesSeen, madeAt: now };
      this.#making = this.#make(actor).finally(() => (this.#making = undefined));
      await Promise.race([this.#making, setImmediate()]);
    }
    return this.#explanation;
  }

  async #make(actor: Actor): Promise<void> {
    const { rows, findings } = await explainActor(actor, this.#runtime.caches).catch((thrown: unknown) => ({
      rows: [],
      findings: [{ reason: 'ExplainFailed', message: asError(thrown).message }],
    }));
    const remarkableFirst = rows.toSorted((a, b) => Number(a.ready) - Number(b.ready));
    this.#explanation = {
      rows: remarkableFirst.slice(0, ROWS_SHOWN).map((row) => ({ ...row, message: clip(row.message) })),
      total: rows.length,
      findings: findings.slice(0, FINDINGS_SHOWN).map(({ reason, message }) => ({ reason, message: clip(message) })),
    };
  }
}
