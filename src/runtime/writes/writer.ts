import type { ApiClient } from '../../kube/api-client.ts';
import { ApiError } from '../../kube/api-error.ts';
import type { Kind, Manifest, SubjectName, View } from '../../kube/kind.ts';
import { hasSelectors } from '../../kube/selects.ts';
import { hasLabels } from '../../base/labels.ts';
import { mayAdopt } from './adoption.ts';
import { isAtLeast } from '../../kube/resource-version.ts';
import type { Clock } from '../../base/clock.ts';
import type { ActorId, Bus, Trouble } from '../bus.ts';
import { asError } from '../../base/as-error.ts';
import type { ActorType } from '../actor-type.ts';
import { belongsTo, type OrderedChangeset, orderPlan } from './order-plan.ts';
import type { Output } from '../output.ts';
import { inPlainOrder, OverLimitError, type Plan, type Write } from '../../kube/changeset.ts';
import type { Rivalry } from './rivalry.ts';
import { FlowControl, type Rate } from './flow-control.ts';
import {
  drive,
  type FailedWrite,
  isOverload,
  judgeFailure,
  type Outcome,
  pauseFor,
  type Verdict,
  worse,
} from './outcome.ts';
import { sendWrite } from './send-write.ts';
import { Tracker } from './tracker.ts';

/** The actor on whose behalf the writer acts. */
export interface Author extends SubjectName {
  readonly id: ActorId;
  readonly type: ActorType;
  readonly subject?: View | undefined;
  readonly rivalry: Pick<Rivalry, 'wrote' | 'excuseLateWrites'>;
  trackerOf(output: string): Tracker;
  complain(reason: Trouble, message: string): void;
}

/** A plan was refused for the limit, a plan's writes begin in their order, or a create and a delete were made as one. */
export type WriterNews = 'overLimit' | 'ordered' | 'recycled';

interface WriterParts extends Pick<Writer, 'mayWrite'> {
  readonly client: ApiClient;
  readonly rate: Rate;
  readonly clock: Clock;
  readonly bus: Bus;
  /** Default: all. */
  readonly namespaces?: readonly string[];
  /** All that run. None adopts another's objects. */
  readonly types?: readonly ActorType[];
}

interface Progress {
  result: Outcome['result'];
  readonly made: Write[];
  readonly failures: FailedWrite[];
  /** A write was not made, even if there is no point in trying it again. */
  refused?: true;
  /** In which its writes began. */
  term?: number;
}

/** An answer that takes longer is worth a word. */
const SLOW_MS = 5000;
/** What a create of an object that exists may get: a quota, or a Service's taken address, is looked at before the name. */
const MAY_EXIST = [403, 409, 422];

/** The only way by which actors reach the API server. It applies the gate, the rate, the order and the preconditions. */
export class Writer {
  /** The gate. It is asked again right before every write. */
  readonly mayWrite: (type: ActorType, namespace: string) => boolean;
  readonly #parts: WriterParts;
  readonly #flow: FlowControl;
  #tell: ((news: WriterNews) => void) | undefined;
  #term = 0;
  /** Writes that the server has taken. */
  #made = 0;
  /** After another leader: for each kind, a version that is past all of its writes, once a live read has given one. */
  #pastPredecessor: Map<Kind, string> | undefined;

  constructor(parts: WriterParts) {
    this.#parts = parts;
    this.#flow = new FlowControl(parts.rate, parts.clock);
    this.mayWrite = parts.mayWrite;
  }

  /** Returns the way to stop, which ends every wait for the rate. */
  start(tell: (news: WriterNews) => void): () => void {
    this.#tell = tell;
    return () => this.#flow.stop();
  }

  /** The right to write has come. What remains of a plan from an earlier term is withheld. */
  beginTerm(hasPredecessor: boolean): void {
    this.#term++;
    this.#pastPredecessor = hasPredecessor ? new Map() : undefined;
  }

  /** Carries out a plan, and keeps the author's trackers up to date. Rejects only if the plan breaks a rule. */
  async write(author: Author, plan: Plan): Promise<Outcome> {
    const ordered = this.#order(plan, author);
    const result = this.mayWrite(author.type, author.namespace) ? 'written' : 'withheld';
    const progress: Progress = { result, made: [], failures: [] };
    if (progress.result === 'withheld') return progress;
    progress.term = this.#term;
    this.#tell?.('ordered');
    if (this.#pastPredecessor && !(await this.#confirmBase(author, progress))) return progress;
    for (const { name, output, changeset, sequences } of ordered) {
      const { ifSubjectGone, ifSubjectAt } = changeset;
      if ((ifSubjectGone || ifSubjectAt) && !(await this.#confirmSubject(author, ifSubjectAt, progress))) continue;
      const fallback = (progress.refused || progress.result !== 'written') && changeset.fallback;
      // The subject's own watch brings the next plan, so a write to it is not tracked.
      const tracker = name === undefined ? new Tracker(() => '') : author.trackerOf(name);
      const next = (write: Write) => this.#next(author, output, tracker, write, progress);
      for (const sought of changeset.seek ?? []) await this.#adopt(author, output, tracker, sought, progress);
      for (const sequence of fallback ? [inPlainOrder(fallback)] : sequences) {
        if (!(await drive(sequence, next))) return progress;
      }
    }
    return progress;
  }

  /** Replaces what the author's trackers believe by a live list. */
  async reread(author: Author): Promise<void> {
    for (const [name, output] of Object.entries(author.type.owns)) {
      const tracker = author.trackerOf(name);
      if (tracker.inDoubt || tracker.awaitsEcho) await this.#readLive(author, output, tracker);
    }
  }

  #order(plan: Plan, author: Author): OrderedChangeset[] {
    try {
      return orderPlan(plan, author);
    } catch (thrown) {
      if (thrown instanceof OverLimitError) this.#tell?.('overLimit');
      throw thrown;
    }
  }

  async #readLive(author: Author, output: Output, tracker: Tracker): Promise<void> {
    const [term, past] = [this.#term, this.#pastPredecessor];
    const objects: View[] = [];
    let oldest = '';
    for (const namespace of this.#placesOf(author, output)) {
      const list = await this.#read(author, () =>
        this.#parts.client.list(output.kind, { namespace, ...output.query(author, author.type) }),
      );
      for (const object of list.items) if (belongsTo(author, output, object)) objects.push(object);
      oldest ||= list.resourceVersion;
    }
    tracker.reread(objects, oldest, this.#parts.clock.monotonic());
    tracker.readInTerm = term;
    if (!past?.has(output.kind)) past?.set(output.kind, oldest);
  }

  /** Where to list; undefined is everywhere. A cluster-scoped subject's objects may be in any watched namespace. */
  #placesOf(author: Author, { kind, anyNamespace }: Output): Iterable<string | undefined> {
    if (kind.namespaced && author.namespace && !anyNamespace) return [author.namespace];
    return kind.namespaced && this.#parts.namespaces?.length ? new Set(this.#parts.namespaces) : [undefined];
  }

  /**
   * Until the cache is known to show the last leader's last writes, a plan holds only if a live read finds the objects
   * on which it was built. Preconditions alone would not stop a second create, or a removal that trusts another slice.
   */
  async #confirmBase(author: Author, progress: Progress): Promise<boolean> {
    const unsure = Object.entries(author.type.owns).flatMap(([name, output]) => {
      const [tracker, past] = [author.trackerOf(name), this.#pastPredecessor?.get(output.kind)];
      const sure = tracker.readInTerm === this.#term || (past && isAtLeast(tracker.versionIn(author.namespace), past));
      return sure ? [] : [{ output, tracker, base: versionsIn(tracker) }];
    });
    try {
      for (const { output, tracker, base } of unsure) {
        await this.#readLive(author, output, tracker);
        if (versionsIn(tracker) !== base) progress.result = 'stale';
      }
    } catch (thrown) {
      progress.result = 'failed';
      progress.failures.push({ error: asError(thrown) });
    }
    return progress.result === 'written';
  }

  /** Whether the server has the subject at this version; or, without a version, does not have it. */
  async #confirmSubject(author: Author, version: string | undefined, progress: Progress): Promise<boolean> {
    const { type, namespace, name } = author;
    try {
      // One that has left its kind's selectors is gone, as far as the type can see.
      const live = hasSelectors(type.subject)
        ? await this.#find(author, type.subject, namespace, name)
        : await this.#read(author, () => this.#parts.client.get(type.subject, namespace, name));
      if (live?.metadata.resourceVersion === version) return true;
      progress.result = worse(progress.result, 'stale');
    } catch (thrown) {
      progress.result = worse(progress.result, 'failed');
      progress.failures.push({ error: asError(thrown) });
    }
    return false;
  }

  /** By a list, which every type may make of its kinds. */
  async #find(author: Author, kind: Kind, namespace: string, name: string): Promise<View | undefined> {
    const fieldSelector = `metadata.name=${name.replaceAll(/[\\,=]/g, '\\$&')}`;
    return (await this.#read(author, () => this.#parts.client.list(kind, { namespace, fieldSelector }))).items[0];
  }

  /**
   * The cache does not show an object that lacks its labels, so a live read looks for one. It gets them, and nothing
   * else: the plan is then stale, as the type decided without it. Returns whether there was such an object.
   */
  async #adopt(
    author: Author,
    output: Output,
    tracker: Tracker,
    wanted: Manifest,
    progress: Progress,
  ): Promise<boolean> {
    const { namespace = '', name = '', labels = {} } = wanted.metadata;
    const unselected = { ...output.kind, labelSelector: undefined, fieldSelector: undefined };
    const before = await this.#find(author, unselected, namespace, name).catch((thrown: unknown) => asError(thrown));
    if (before instanceof Error) {
      progress.result = worse(progress.result, 'failed');
      progress.failures.push({ error: before });
      return false;
    }
    if (!before || hasLabels(before.metadata.labels, labels)) return false;
    if (!mayAdopt(before, output, author, this.#parts.types ?? [])) return false;
    const metadata = { ...before.metadata, labels: { ...before.metadata.labels, ...labels } };
    const after = { ...before, apiVersion: wanted.apiVersion, kind: wanted.kind, metadata };
    const write = { verb: 'update', before, after, patch: { body: { metadata: { labels } } } } as const;
    await this.#next(author, output, tracker, write, progress);
    progress.result = worse(progress.result, 'stale');
    return true;
  }

  async #next(
    author: Author,
    output: Output,
    tracker: Tracker,
    write: Write,
    progress: Progress,
  ): Promise<View | Verdict['goOn']> {
    const pause = tracker.pauses?.get(pauseKey(write));
    const holds = pause && pause.until > this.#parts.clock.monotonic() && this.#made <= pause.madeAtMost;
    const paused = holds ? pause.error : undefined;
    const answer = paused ?? (await this.#attempt(author, output, tracker, write, progress.term));
    if (answer === 'withheld') {
      progress.result = answer;
      return 'nothing';
    }
    if (!(answer instanceof Error)) {
      progress.made.push(write);
      if (write.verb === 'update' && write.recycled) this.#tell?.('recycled');
      return answer;
    }
    const { result, doubt, goOn } = judgeFailure(write, answer);
    progress.refused = true;
    const mayExist = result !== 'written' && !paused && answer instanceof ApiError && MAY_EXIST.includes(answer.status);
    const failures = progress.failures.length;
    if (mayExist && write.verb === 'create' && output.controllerUidOf) {
      if (await this.#adopt(author, output, tracker, write.after, progress)) return 'write';
    }
    progress.result = worse(progress.result, result);
    if (result !== 'written') progress.failures.splice(failures, 0, { write, error: answer });
    tracker.inDoubt ||= doubt && !paused;
    if (doubt && !paused && result === 'failed') author.rivalry.excuseLateWrites();
    return goOn;
  }

  async #attempt(author: Author, output: Output, tracker: Tracker, write: Write, term: number | undefined) {
    const { client, clock, bus, namespaces } = this.#parts;
    const { namespace } = (write.before ?? write.after).metadata;
    if (namespace && namespaces?.length && !namespaces.includes(namespace)) {
      const why = `troupe does not watch the namespace ${namespace}, and so could not keep it; add it to --namespace`;
      return new ApiError(`cannot ${write.verb} a ${output.kind.kind}: ${why}`, { status: 400 });
    }
    await this.#flow.enter();
    const startedAt = clock.monotonic();
    let { name = '' } = (write.before ?? write.after).metadata;
    let answer: View | Error;
    let version: string | undefined;
    try {
      if (!this.mayWrite(author.type, author.namespace) || term !== this.#term) return 'withheld';
      const stored = (answer = await sendWrite(client, output.kind, write));
      name = stored.metadata.name;
      this.#made++;
      tracker.pauses?.delete(pauseKey(write));
      if (write.after) author.rivalry.wrote((version = stored.metadata.resourceVersion));
      if (write.after && belongsTo(author, output, stored)) tracker.wrote(stored, clock.monotonic());
      else tracker.removed(stored, clock.monotonic());
    } catch (thrown) {
      const error = (answer = this.#heed(author, thrown));
      const pauseMs = pauseFor(error);
      // The first refusal for load was of too many at once. If fewer have since been taken, it has served its purpose.
      const madeAtMost = isOverload(error) && !tracker.pauses?.has(pauseKey(write)) ? this.#made : Infinity;
      const pause = { error, until: clock.monotonic() + pauseMs, madeAtMost };
      if (pauseMs > 0) (tracker.pauses ??= new Map()).set(pauseKey(write), pause);
    } finally {
      this.#flow.leave();
    }
    const [error, durationMs] = [answer instanceof Error ? answer : undefined, clock.monotonic() - startedAt];
    bus.emit('write', { actor: author.id, kind: output.kind, write, name, version, error, durationMs });
    if (durationMs > SLOW_MS && !error) {
      const what = `The API server took over ${SLOW_MS / 1000} s to ${write.verb} an object of the kind ${output.kind.kind}`;
      author.complain('SlowWrite', `${what}. Look at the admission webhooks that apply to it`);
    }
    return answer;
  }

  async #read<T>(author: Author, send: () => Promise<T>): Promise<T> {
    await this.#flow.enter();
    return send()
      .catch((thrown: unknown) => Promise.reject(this.#heed(author, thrown)))
      .finally(() => this.#flow.leave());
  }

  #heed(author: Author, thrown: unknown): Error {
    const error = asError(thrown);
    if (isOverload(error) && this.#flow.slowDown()) {
      author.complain('Throttled', 'The API server turns requests away for its load, so fewer are sent at once');
    }
    return error;
  }
}

/** What is left of a refused update is another request, and waits only if it is refused itself. */
function pauseKey(write: Write): string {
  return write.verb === 'update' && write.reduced ? 'reduced' : write.verb;
}

function versionsIn(tracker: Tracker): string {
  const versions = tracker.objects().map(({ metadata }) => metadata.resourceVersion);
  return versions.sort().join();
}
