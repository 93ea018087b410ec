import { objectKey, type SubjectName, type View } from '../../kube/kind.ts';
import { isAtLeast, newestOf } from '../../kube/resource-version.ts';
import type { ActorType } from '../actor-type.ts';
import type { Facilities } from '../actor/facilities.ts';
import { type Output, subjectsOf } from '../output.ts';
import { MultiMap } from '../../base/multi-map.ts';
import { type PoolContext, Actor } from '../actor/actor.ts';
import { isBuiltIn, runAsRuntime } from '../actor/user-code.ts';
import { WorkQueue } from '../actor/work-queue.ts';
import { wants } from '../wants.ts';

/** So that a start with many actors does not hold up the event loop. */
const PER_TICK = { objects: 1000, calls: 50 };

/**
 * The actors of one type, which `poolMachine` starts and stops. They live in a Map, as XState copies a parent's record of
 * children on every spawn.
 */
export class Pool implements PoolContext {
  readonly type: ActorType;
  readonly facilities: Facilities;
  readonly queue: WorkQueue;
  readonly #actors = new Map<string, Actor>();
  /** By output and subject. */
  readonly #borrowed = new MultiMap<View>();
  /** While it lasts an actor may not know all of its objects, so none is attended to. */
  #scan: Iterator<void> | undefined;
  readonly #called = new Set<Actor>();
  readonly #unbound = new Set<Actor>();
  readonly #unstarted = new Set<Actor>();
  /** By namespace: those that wait for its lists, which fail while the other namespaces go on. */
  readonly #held = new MultiMap<Actor>();
  /** Those to attend to, by priority. Start-up work comes last. */
  readonly #waiting = [this.#called, this.#unbound, this.#unstarted];
  /** What has a later resourceVersion changed after the start. */
  #startVersion = '';
  #scheduled = false;
  #headStart: unknown;

  constructor(type: ActorType, facilities: Facilities) {
    this.type = type;
    this.facilities = facilities;
    if (!isBuiltIn(type)) for (const kind of type.kinds) facilities.router.storeOf(kind).freeze();
    this.queue = new WorkQueue(type.concurrency, facilities.clock, (waitedMs, workedMs) =>
      facilities.bus.emit('work', { type: type.name, waitedMs, workedMs }),
    );
  }

  /** By their subject's `namespace/name`. During a large start, those made so far. */
  get actors(): ReadonlyMap<string, Actor> {
    return this.#actors;
  }

  /** Every actor, each knowing its objects. What remains of a large start's scan is done at once. */
  allActors(): Iterable<Actor> {
    this.#continueScan(Infinity);
    return this.#actors.values();
  }

  /** Makes an actor for each subject and each name that owns objects. The type's caches must be complete. */
  start(): void {
    const { router } = this.facilities;
    this.#startVersion = newestOf(this.type.kinds.map((kind) => router.storeOf(kind).newestVersion));
    router.listen(this.type.subject, (before, after) => this.#onSubject(before, after));
    Object.values(this.type.owns).forEach((output, at) => {
      router.listen(output.kind, (before, after) => this.#onOwned(output, at, before, after));
    });
    this.#scan = this.#scanCaches();
    this.#continueScan();
    this.#schedule();
  }

  /**
   * Has every actor plan from scratch, as when the right to write comes or goes. `first` picks the urgent ones, which
   * get a head start: the others' plans would otherwise fill the event loop between each request and its reply.
   */
  replan(first: (actor: Actor) => boolean = () => false, headStartMs = 0): void {
    const { clock } = this.facilities;
    for (const actor of this.#actors.values()) {
      actor.mailbox.noteSubject(first(actor));
      actor.review();
      if (actor.mailbox.fresh) this.call(actor);
    }
    const callTheRest = (): void => {
      this.#headStart = undefined;
      for (const actor of this.#actors.values()) if (actor.mailbox.unread) this.#unstarted.add(actor);
      this.#schedule();
    };
    clock.clearTimeout(this.#headStart);
    if (headStartMs > 0 && this.#actors.size > 0) this.#headStart = clock.setTimeout(callTheRest, headStartMs);
    else callTheRest();
  }

  /**
   * A list may be the last that a namespace waited for. It may also have passed an actor's writes with no event for
   * them, if the objects came and went in between.
   */
  catchUp(namespace: string): void {
    for (const actor of this.#held.get(namespace)) {
      this.#held.delete(namespace, actor);
      this.#unstarted.add(actor);
    }
    this.#schedule();
    const concernsAll = namespace === '' || Object.values(this.type.owns).some(({ anyNamespace }) => anyNamespace);
    for (const actor of this.#actors.values()) {
      if (concernsAll || actor.namespace === '' || actor.namespace === namespace) actor.catchUp();
    }
  }

  call(actor: Actor): void {
    this.#called.add(actor);
    this.#schedule();
  }

  stop(): void {
    this.facilities.clock.clearTimeout(this.#headStart);
    for (const actor of this.#actors.values()) actor.retire();
    this.#actors.clear();
    this.#scan = undefined;
    for (const waiting of this.#waiting) waiting.clear();
  }

  #onSubject(before: View | undefined, after: View | undefined): void {
    const subject = (after ?? before)?.metadata;
    if (!subject) return;
    const actor = after && wants(this.type, after) ? this.#ensure(subject) : this.#find(subject);
    // One that has not started yet must still see its subject go.
    if (actor && before && !after && !actor.subject) actor.bind(before, true);
    actor?.bind(after, true);
    if (actor) this.call(actor);
  }

  #onOwned(output: Output, at: number, before: View | undefined, after: View | undefined): void {
    const owners = after ? subjectsOf(output, after, this.type).map((it) => this.#ownerOf(output, at, it, after)) : [];
    for (const was of before ? subjectsOf(output, before, this.type) : []) {
      if (output.borrowed) this.#borrowed.delete(`${at} ${objectKey(was.namespace, was.name)}`, before as View);
      const former = this.#find(was);
      if (former && !owners.includes(former)) former.observe(at, before as View, undefined);
    }
    for (const owner of owners) {
      if (!after || !owner) continue;
      const hasRivals = !output.borrowed && !output.subjectsOf;
      if (hasRivals && owner.wanted && owner.mayWrite) owner.rivalry.saw(before?.metadata, after.metadata);
      owner.observe(at, after, after);
    }
  }

  /** A borrowed object makes no actor, and is noted for one that may come. */
  #ownerOf({ borrowed }: Output, at: number, subject: SubjectName, object: View): Actor | undefined {
    if (!borrowed) return this.#ensure(subject);
    this.#borrowed.add(`${at} ${objectKey(subject.namespace, subject.name)}`, object);
    return this.#find(subject);
  }

  #find({ namespace, name }: SubjectName): Actor | undefined {
    return this.#actors.get(objectKey(namespace, name));
  }

  /** Pauses after each object. The caches may change meanwhile, which the listeners pass on. */
  *#scanCaches(): Generator<void> {
    const { type } = this;
    const { router } = this.facilities;
    for (const subject of router.storeOf(type.subject).all()) {
      if (wants(type, subject)) this.#ensure(subject.metadata);
      yield;
    }
    for (const [at, output] of Object.values(type.owns).entries()) {
      for (const object of router.storeOf(output.kind).all()) {
        const { namespace, name } = object.metadata;
        for (const subject of subjectsOf(output, object, type)) {
          this.#ownerOf(output, at, subject, object)?.trackers[at]?.observe(namespace, name, object);
        }
        yield;
      }
    }
  }

  #continueScan(objects: number = PER_TICK.objects): void {
    for (let left = objects; left > 0 && this.#scan; left--) {
      if (this.#scan.next().done) this.#scan = undefined;
    }
  }

  #ensure(subject: SubjectName): Actor {
    let actor = this.#find(subject);
    if (actor) return actor;
    const fromStartUp = this.#scan !== undefined;
    actor = new Actor(this, subject, fromStartUp || !this.facilities.isComplete(this.type, subject.namespace));
    actor.mailbox.fresh = !fromStartUp;
    this.#actors.set(actor.id.key, actor);
    for (const [at, tracker] of actor.trackers.entries()) {
      for (const object of this.#borrowed.get(`${at} ${actor.id.key}`)) {
        tracker.observe(object.metadata.namespace, object.metadata.name, object);
      }
    }
    if (fromStartUp) this.#unbound.add(actor);
    return actor;
  }

  #schedule(): void {
    if (this.#scheduled || !(this.#scan || this.#foremost)) return;
    this.#scheduled = true;
    runAsRuntime(() => this.facilities.clock.defer(this.#tick));
  }

  readonly #tick = (): void => {
    if (this.#scan) this.#continueScan();
    else for (let left = PER_TICK.calls; left > 0 && this.#serveNext(); ) left--;
    this.#scheduled = false;
    this.#schedule();
  };

  get #foremost(): Set<Actor> | undefined {
    return this.#waiting.find(({ size }) => size > 0);
  }

  /** Returns whether any actor was waiting. */
  #serveNext(): boolean {
    const waiting = this.#foremost;
    const [actor] = waiting ?? [];
    if (!waiting || !actor) return false;
    waiting.delete(actor);
    if (this.#actors.get(actor.id.key) !== actor) return true;
    if (waiting === this.#unbound) this.#sort(actor);
    else this.#attend(actor);
    return true;
  }

  /** What changed while no one was running, or has since, is published before the rest is looked at. */
  #sort(actor: Actor): void {
    if (!actor.subject) actor.bind();
    const objects = actor.trackers.flatMap((tracker) => tracker.objects());
    const newest = newestOf(objects.map(({ metadata }) => metadata.resourceVersion)) || this.#startVersion;
    const version = newest && actor.subject?.metadata.resourceVersion;
    (version && (!isAtLeast(newest, version) || actor.changedAfter(newest)) ? this.#called : this.#unstarted).add(
      actor,
    );
  }

  #attend(actor: Actor): void {
    if (this.facilities.isComplete(this.type, actor.namespace)) {
      if (actor.attend()) return;
    } else if (actor.subject || actor.trackers.some(({ isEmpty }) => !isEmpty)) {
      return this.#held.add(actor.namespace, actor);
    }
    this.#held.delete(actor.namespace, actor);
    this.#actors.delete(actor.id.key);
    actor.retire();
  }
}
