import { setMaxListeners } from 'node:events';
import type { ApiClient } from '../../kube/api-client.ts';
import { ApiError } from '../../kube/api-error.ts';
import type { Kind, SubjectName, View } from '../../kube/kind.ts';
import { isAtLeast } from '../../kube/resource-version.ts';
import { type Clock, LONGEST_TIMER_MS, sleep } from '../../base/clock.ts';
import { TokenBucket } from '../../base/token-bucket.ts';
import { type ActorId, type Bus } from '../bus.ts';
import { asError } from '../../base/as-error.ts';
import type { ActorType } from '../actor-type.ts';
import { belongsTo, type OrderedChangeset, orderPlan } from './order-plan.ts';
import type { Output } from '../output.ts';
import { inPlainOrder, OverLimitError, type Plan, type Write } from '../../kube/changeset.ts';
import type { Rivalry } from './rivalry.ts';
import { drive, type FailedWrite, judgeFailure, NO_SUBRESOURCE, type Outcome, worse } from './outcome.ts';
import type { Tracker } from './tracker.ts';

/** The actor on whose behalf the writer acts. */
export interface Author extends SubjectName {
  readonly id: ActorId;
  readonly type: ActorType;
  readonly rivalry: Pick<Rivalry, 'wrote' | 'excuseLateWrites'>;
  trackerOf(output: string): Tracker;
}

export interface Rate {
  /** Requests a second; 0 or less means no limit. */
  readonly qps: number;
  readonly burst: number;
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

/** How long to hold off after a 429 that names no time. */
const THROTTLE_MS = 1000;

/** The only way by which actors reach the API server. It applies the gate, the rate, the order and the preconditions. */
export class Writer {
  /** The gate. It is asked again right before every write. */
  readonly mayWrite: (type: ActorType) => boolean;
  readonly #parts: WriterParts;
  readonly #tokens: TokenBucket;
  readonly #stopped = new AbortController();
  #tell: ((news: WriterNews) => void) | undefined;
  #pausedUntil = -Infinity;
  #term = 0;
  /** After another leader: for each kind, a version that is past all of its writes, once a live read has given one. */
  #pastPredecessor: Map<Kind, string> | undefined;

  constructor(parts: WriterParts) {
    const { qps, burst } = parts.rate;
    this.#parts = parts;
    this.#tokens = new TokenBucket({ burst, refillMs: qps > 0 ? 1000 / qps : 0 });
    this.mayWrite = parts.mayWrite;
    // One listener for each waiting actor is no leak.
    setMaxListeners(0, this.#stopped.signal);
  }

  /** Returns the way to stop, which ends every wait for the rate. */
  start(tell: (news: WriterNews) => void): () => void {
    this.#tell = tell;
    return () => this.#stopped.abort();
  }

  /** The right to write has come. What remains of a plan from an earlier term is withheld. */
  beginTerm(hasPredecessor: boolean): void {
    this.#term++;
    this.#pastPredecessor = hasPredecessor ? new Map() : undefined;
  }

  /** Carries out a plan, and keeps the author's trackers up to date. Rejects only if the plan breaks a rule. */
  async write(author: Author, plan: Plan): Promise<Outcome> {
    const ordered = this.#order(plan, author);
    const progress: Progress = { result: this.mayWrite(author.type) ? 'written' : 'withheld', made: [], failures: [] };
    if (progress.result === 'withheld') return progress;
    progress.term = this.#term;
    this.#tell?.('ordered');
    if (this.#pastPredecessor && !(await this.#confirmBase(author, progress))) return progress;
    for (const { name, output, changeset, sequences } of ordered) {
      const { ifSubjectGone, ifSubjectAt } = changeset;
      if ((ifSubjectGone || ifSubjectAt) && !(await this.#confirmSubject(author, ifSubjectAt, progress))) continue;
      const fallback = (progress.refused || progress.result !== 'written') && changeset.fallback;
      const next = (write: Write) => this.#next(author, output, author.trackerOf(name), write, progress);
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
      const list = await this.#request(() =>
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
  #placesOf(author: Author, { kind }: Output): Iterable<string | undefined> {
    if (kind.namespaced && author.namespace) return [author.namespace];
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
  async #confirmSubject(
    { type, namespace, name }: Author,
    version: string | undefined,
    progress: Progress,
  ): Promise<boolean> {
    try {
      const live = await this.#request(() => this.#parts.client.get(type.subject, namespace, name));
      if (live?.metadata.resourceVersion === version) return true;
      progress.result = worse(progress.result, 'stale');
    } catch (thrown) {
      progress.result = worse(progress.result, 'failed');
      progress.failures.push({ error: asError(thrown) });
    }
    return false;
  }

  async #next(author: Author, output: Output, tracker: Tracker, write: Write, progress: Progress) {
    await this.#throttle();
    if (!this.mayWrite(author.type) || progress.term !== this.#term) {
      progress.result = 'withheld';
      return 'nothing';
    }
    const answer = await this.#attempt(author, output, tracker, write);
    if (!(answer instanceof Error)) {
      progress.made.push(write);
      if (write.verb === 'update' && write.recycled) this.#tell?.('recycled');
      return answer;
    }
    const { result, doubt, goOn } = judgeFailure(write, answer);
    progress.refused = true;
    progress.result = worse(progress.result, result);
    if (result !== 'written') progress.failures.push({ write, error: answer });
    tracker.inDoubt ||= doubt;
    if (doubt && result === 'failed') author.rivalry.excuseLateWrites();
    return goOn;
  }

  async #attempt(author: Author, output: Output, tracker: Tracker, write: Write): Promise<View | Error> {
    const startedAt = this.#parts.clock.monotonic();
    let { name = '' } = (write.before ?? write.after).metadata;
    let answer: View | Error;
    let version: string | undefined;
    try {
      const stored = (answer = await this.#send(output.kind, write));
      name = stored.metadata.name;
      if (write.after) author.rivalry.wrote((version = stored.metadata.resourceVersion));
      if (write.after && belongsTo(author, output, stored)) tracker.wrote(stored, this.#parts.clock.monotonic());
      else tracker.removed(stored, this.#parts.clock.monotonic());
    } catch (thrown) {
      answer = this.#heed(thrown);
    }
    const error = answer instanceof Error ? answer : undefined;
    const durationMs = this.#parts.clock.monotonic() - startedAt;
    this.#parts.bus.emit('write', { actor: author.id, kind: output.kind, write, name, version, error, durationMs });
    return answer;
  }

  /** Returns the object as it was stored or deleted. */
  async #send(kind: Kind, write: Write): Promise<View> {
    const { before, after } = write;
    if (!before) return this.#parts.client.create(kind, after);
    const { namespace, name, uid, resourceVersion } = before.metadata;
    if (write.verb === 'update' && write.patch) {
      const { body, subresource } = write.patch;
      const metadata = { ...(body as { metadata?: object }).metadata, uid, resourceVersion };
      const patched = this.#parts.client.patch(kind, namespace, name, { ...body, metadata }, subresource);
      return subresource ? patched.catch((error: unknown) => this.#explain(error, kind, before)) : patched;
    }
    const metadata = { ...after?.metadata, name, uid, resourceVersion };
    if (after) return this.#parts.client.update(kind, { ...after, metadata });
    await this.#parts.client.delete(kind, namespace, name, { uid, resourceVersion }).catch((error: unknown) => {
      if (!(error instanceof ApiError && error.status === 404)) throw error;
    });
    return before;
  }

  /** The server answers 404 alike for an object that is gone and for a kind without a status subresource. */
  async #explain(error: unknown, kind: Kind, { metadata }: View): Promise<never> {
    if (!(error instanceof ApiError && error.status === 404)) throw error;
    const query = { namespace: metadata.namespace, fieldSelector: `metadata.name=${metadata.name}` };
    const live = await this.#request(() => this.#parts.client.list(kind, query)).catch(() => undefined);
    if (!live?.items.some((object) => object.metadata.uid === metadata.uid)) throw error;
    const cure = 'it exists, so give its CustomResourceDefinition "subresources: { status: {} }"';
    throw new ApiError(`${error.message}; ${cure}`, { status: 404, reason: NO_SUBRESOURCE });
  }

  async #request<T>(send: () => Promise<T>): Promise<T> {
    await this.#throttle();
    return send().catch((thrown: unknown) => Promise.reject(this.#heed(thrown)));
  }

  /** Resolves when one request may be sent. Callers are served in order. */
  async #throttle(): Promise<void> {
    const [now, { signal }] = [this.#parts.clock.monotonic(), this.#stopped];
    const dueAt = now + this.#tokens.reserve(now);
    while (!signal.aborted) {
      const waitMs = Math.max(dueAt, this.#pausedUntil) - this.#parts.clock.monotonic();
      if (waitMs < 1e-3) return;
      await sleep(this.#parts.clock, Math.min(LONGEST_TIMER_MS, Math.ceil(waitMs)), signal);
    }
  }

  /** Obeys a request to slow down, for all actors. */
  #heed(thrown: unknown): Error {
    if (thrown instanceof ApiError && (thrown.status === 429 || thrown.retryAfterMs)) {
      this.#pausedUntil = Math.max(
        this.#pausedUntil,
        this.#parts.clock.monotonic() + (thrown.retryAfterMs ?? THROTTLE_MS),
      );
    }
    return asError(thrown);
  }
}

function versionsIn(tracker: Tracker): string {
  const versions = tracker.objects().map(({ metadata }) => metadata.resourceVersion);
  return versions.sort().join();
}
