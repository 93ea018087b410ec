import { type Kind, objectKey, type View } from '../../kube/kind.ts';
import type { ActorType } from '../../runtime/actor-type.ts';
import type { Runtime } from '../../runtime/root/runtime.ts';
import type { Change } from './describe-plan.ts';

/** An actor answers an edit at once, so only the last few changes to all owned kinds need be known. */
const KEPT = 32;

/** The latest changes to objects of the kinds that types own, so that a repair can say what it repairs. */
export class Edits {
  readonly #changes: ({ kind: Kind; before: View | undefined; after: View | undefined } | undefined)[] = [];
  /** The versions that troupe itself wrote, and the UIDs of what it deleted. */
  readonly #own: (string | undefined)[] = [];
  #seen = 0;
  #written = 0;

  constructor({ pools, caches, bus }: Runtime) {
    const kinds = [...pools.values()].flatMap(({ type }) => Object.values(type.owns).map(({ kind }) => kind));
    for (const kind of new Set(kinds)) {
      const store = caches.storeOf(kind);
      store.subscribe((before, after) => {
        // What the first list brings is no edit.
        if (before || store.versionOf(after?.metadata.namespace ?? ''))
          this.#changes[this.#seen++ % KEPT] = { kind, before, after };
      });
    }
    bus.on('write', ({ write, version, error }) => {
      if (!error)
        this.#own[this.#written++ % (2 * KEPT)] = write.verb === 'delete' ? write.before.metadata.uid : version;
    });
  }

  /** What others did to the actor's objects since it last wrote one, oldest first. Each is told once. */
  take(type: ActorType, key: string): Change[] {
    const found: Change[] = [];
    for (let n = this.#seen - 1; n >= Math.max(0, this.#seen - KEPT); n--) {
      const { kind, before, after } = this.#changes[n % KEPT] ?? {};
      const object = before ?? after;
      if (!kind || !object || !owns(type, key, kind, object)) continue;
      if (this.#own.includes(after ? after.metadata.resourceVersion : object.metadata.uid)) break;
      this.#changes[n % KEPT] = undefined;
      found.unshift({ verb: `someone ${!before ? 'created' : after ? 'edited' : 'deleted'}`, kind, before, after });
    }
    return found;
  }
}

function owns(type: ActorType, key: string, kind: Kind, object: View): boolean {
  return Object.values(type.owns).some((output) => {
    // A change to the subject is told as a plan's cause.
    const subject = output.kind === kind && kind !== type.subject ? output.subjectOf(object, type) : undefined;
    return subject !== undefined && objectKey(subject.namespace, subject.name) === key;
  });
}
