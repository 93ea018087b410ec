import { sameJson } from '../../base/json.ts';
import type { ObjectReference } from '../../kube/kinds/object-reference.ts';
import { conceal } from '../../kube/conceal.ts';
import { type Labels, objectKey, type View } from '../../kube/kind.ts';
import { isAtLeast, newestOf } from '../../kube/resource-version.ts';
import { sameLabels } from '../../base/labels.ts';
import { type ActorId, asError } from '../bus.ts';
import type { ActorType } from '../actor-type.ts';
import type { Facilities } from './facilities.ts';
import { Mailbox } from './mailbox.ts';
import type { Metric } from '../metric.ts';
import type { SubjectName } from '../../kube/owned.ts';
import { Rivalry, rivalMessage } from '../writes/rivalry.ts';
import { type Binding, constant } from '../inputs/input.ts';
import type { Changes, Scope } from './scope.ts';
import { Tracker } from '../writes/tracker.ts';
import type { Author } from '../writes/writer.ts';

/** Of its Events, this many are forgotten with its subject. The recorder's own bound takes care of the rest. */
const MOST_SERIES = 32;

/** What one actor knows: its subject, its inputs, its trackers and its unread changes. This outlives a restart. */
export class Member implements Scope, Author {
  readonly id: ActorId;
  readonly type: ActorType;
  readonly namespace: string;
  readonly name: string;
  readonly fromStartUp: boolean;
  readonly facilities: Facilities;
  readonly mailbox = new Mailbox();
  readonly rivalry: Rivalry;
  readonly trackers: readonly Tracker[];
  subject: View | undefined;
  wanted = false;
  abandoned: boolean;
  /** Its last plan had writes, and they were withheld. */
  hasWithheldWrites = false;
  /** When the planner asked to run again, in monotonic time. */
  dueAt: number | undefined;
  /** What the type's functions threw for this version of the subject. No plan is made without its inputs. */
  #fault: Error | undefined;
  #finalizing = false;
  /** How far the subject's cache had come when it went. */
  #goneAt = '';
  readonly #wake: () => void;
  #bindings: Binding<unknown>[] = [];
  #series: Set<{ forget(): void }> | undefined;
  #gauges: { metric: Metric; value: number; labels: Labels | undefined }[] = [];

  /** `wake` is called when an input changes. */
  constructor(type: ActorType, subject: SubjectName, fromStartUp: boolean, facilities: Facilities, wake: () => void) {
    this.id = { type: type.name, key: objectKey(subject.namespace, subject.name) };
    this.type = type;
    this.namespace = subject.namespace;
    this.name = subject.name;
    this.fromStartUp = this.abandoned = fromStartUp;
    this.facilities = facilities;
    this.#wake = wake;
    this.rivalry = new Rivalry(facilities.clock);
    this.trackers = Object.values(type.owns).map(({ kind }) => {
      const store = facilities.router.storeOf(kind);
      return new Tracker((namespace) => store.versionOf(namespace));
    });
  }

  /** Throws what the type's filter or inputs threw, so that no one takes them for empty. */
  get inputs(): Record<string, unknown> {
    if (this.#fault) throw this.#fault;
    const inputs = Object.entries(this.type.inputs);
    const values: Record<string, unknown> = {};
    inputs.forEach(([name, { absent }], at) => {
      const binding = this.#bindings[at];
      values[name] = binding ? binding.read() : absent;
    });
    return values;
  }

  get owned(): Record<string, readonly View[]> {
    return Object.fromEntries(Object.keys(this.type.owns).map((name) => [name, this.trackerOf(name).objects()]));
  }

  get ownsNothing(): boolean {
    return Object.values(this.type.owns).every(({ borrowed }, at) => borrowed || this.trackers[at]?.isEmpty);
  }

  get mayWrite(): boolean {
    return this.facilities.writer.mayWrite(this.type);
  }

  /** Its subject or an input was written after all of its objects or, if it has none, after the version `start`. */
  seemsBehind(start: string): boolean {
    const objects = this.trackers.flatMap((tracker) => tracker.objects());
    const newest = newestOf(objects.map(({ metadata }) => metadata.resourceVersion)) || start;
    if (newest === '' || !this.subject) return false;
    return (
      !isAtLeast(newest, this.subject.metadata.resourceVersion) ||
      this.#bindings.some((binding) => binding.changedAfter?.(newest))
    );
  }

  trackerOf(ownedName: string): Tracker {
    const tracker = this.trackers[Object.keys(this.type.owns).indexOf(ownedName)];
    if (!tracker) throw new Error(`the type ${this.type.name} owns nothing named "${ownedName}"`);
    return tracker;
  }

  /** Takes the cache's version of the subject, and binds the inputs to it. */
  setSubject(subject: View | undefined, fresh: boolean): void {
    if (subject) this.#goneAt = '';
    else if (this.subject) this.#goneAt = this.facilities.router.storeOf(this.type.subject).versionOf(this.namespace);
    this.abandoned = !subject && (this.abandoned || this.subject !== undefined);
    // A status may be the actor's own doing, and one that differs each time would otherwise be written without pause.
    this.mailbox.noteSubject(fresh, !sameButForStatus(this.subject, subject));
    this.subject = subject;
    // Binding before releasing keeps shared indexes alive.
    const old = this.#bindings;
    this.#bindings = [];
    this.#fault = undefined;
    this.#finalizing = (subject && this.type.isFinalizing?.(subject)) ?? false;
    try {
      this.wanted = subject !== undefined;
      if (subject) this.wanted = this.#spared(() => !this.type.filter || this.type.filter(subject), true);
      if (subject && (this.wanted || this.#finalizing || this.type.lingers)) this.#bind(subject);
    } catch (thrown) {
      this.#fault = asError(thrown);
    }
    for (const binding of old) binding.release();
  }

  /** Whether this version of the subject is one that the actor has itself written, or built on. */
  hasWritten({ metadata }: View): boolean {
    return this.trackers
      .flatMap((tracker) => tracker.expectations())
      .some(
        ({ object, version }) => object?.metadata.uid === metadata.uid && isAtLeast(version, metadata.resourceVersion),
      );
  }

  wentAfter({ metadata }: View): boolean {
    return this.#goneAt !== '' && isAtLeast(this.#goneAt, metadata.resourceVersion);
  }

  inputValue(input: object): unknown {
    const binding = this.#bindings[Object.values<object>(this.type.inputs).indexOf(input)];
    if (!binding) throw new Error(`an input of ${this.type.name} uses another that "inputs" does not return`);
    return binding.read();
  }

  requeueAfter(ms: number): void {
    if (!(ms >= 0)) throw new RangeError(`cannot requeue after ${ms} ms: give 0 or more`);
    this.dueAt = Math.min(this.dueAt ?? Infinity, this.facilities.clock.monotonic() + ms);
  }

  /** Throws what the type's filter or inputs threw. */
  takeChanges(): Changes {
    this.dueAt = undefined;
    const changes = this.mailbox.take(this.trackers.map((tracker) => tracker.takeNews()).includes(true));
    if (this.#fault) throw this.#fault;
    for (const binding of this.#bindings) this.#spared(() => binding.prepare?.(this), undefined);
    return changes;
  }

  event(type: 'Normal' | 'Warning', reason: string, text: string, about = this.#reference()): void {
    if (!this.mayWrite) return;
    const message = conceal(text, this.namespace, this.type.kinds, this.facilities.router);
    const component = this.type.replaces?.eventSource ?? `kube-troupe/${this.type.name}`;
    const series = this.facilities.recorder.record({ component, about, type, reason, message });
    if ((this.#series ??= new Set()).size < MOST_SERIES) this.#series.add(series);
    this.facilities.bus.emit('event', { actor: this.id, about, type, reason, message });
  }

  /** Call it between turns. A contest gets one Event, and each of the rival's writes goes on the bus. */
  reportRivals(): void {
    const sightings = this.rivalry.judge(this.trackers.some((tracker) => tracker.awaitsEcho));
    for (const { manager, name, first } of sightings ?? []) {
      this.facilities.bus.emit('rival', { actor: this.id, manager, name });
      if (first) this.event('Warning', 'RivalWriter', rivalMessage(manager));
    }
  }

  measure(metric: Metric, value: number, labels?: Labels): void {
    if (metric.type === 'gauge') {
      const last = this.#gauges.find((gauge) => gauge.metric === metric);
      if ((last?.value ?? 0) === value && sameLabels(last?.labels, labels)) return;
      if (last) this.#retract(last.metric);
      if (value === 0) return;
      this.#gauges.push({ metric, value, labels });
    }
    this.facilities.bus.emit('measure', { metric, value, labels });
  }

  /** Leaves no index entry and no share in a gauge. */
  dispose(): void {
    for (const binding of this.#bindings.splice(0)) binding.release();
    for (const { metric } of this.#gauges) this.#retract(metric);
    if (!this.subject) for (const series of this.#series ?? []) series.forget();
  }

  #bind(subject: View): void {
    const { inputs, batch } = this.type;
    for (const [name, input] of Object.entries(inputs)) {
      const urgent = batch?.exempt?.includes(name) ?? false;
      const notify = (key: string): void => {
        this.mailbox.noteInput(name, key, urgent);
        this.#wake();
      };
      const route = this.facilities.router.routeOf(input);
      this.#bindings.push(this.#spared(() => route(subject, notify), constant(input.absent)));
    }
  }

  /** No fault of the filter or of an input keeps a subject from being finalized. */
  #spared<T>(attempt: () => T, otherwise: T): T {
    try {
      return attempt();
    } catch (thrown) {
      if (this.#finalizing) return otherwise;
      throw thrown;
    }
  }

  #retract(metric: Metric): void {
    this.#gauges = this.#gauges.filter((gauge) => {
      if (gauge.metric === metric) this.facilities.bus.emit('measure', { ...gauge, value: -gauge.value });
      return gauge.metric !== metric;
    });
  }

  #reference(): ObjectReference {
    const { apiVersion, kind } = this.type.subject;
    const { uid, resourceVersion } = this.subject?.metadata ?? {};
    return { apiVersion, kind, namespace: this.namespace, name: this.name, uid, resourceVersion };
  }
}

function sameButForStatus(before: View | undefined, after: View | undefined): boolean {
  const rest = (view: View): object => ({ ...view, status: null, metadata: { ...view.metadata, resourceVersion: '' } });
  return before !== undefined && after !== undefined && 'status' in after && sameJson(rest(before), rest(after));
}
