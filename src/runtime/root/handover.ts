import type { Informer } from '../../kube/informer.ts';
import type { Kind } from '../../kube/kind.ts';
import { isAtLeast } from '../../kube/resource-version.ts';
import { type Clock, sleep } from '../../base/clock.ts';
import { watchKey } from '../../kube/resource-name.ts';

/** One informer of the caches. */
export interface Source {
  readonly kind: Kind;
  readonly namespace: string;
  readonly informer: Informer;
}

/** A watch that is still behind after this long lists again. */
const PATIENCE_MS = 5000;
const LONGEST_POLL_MS = 250;
/** A quarter of what the server allows for all annotations. */
const LONGEST_NOTE = 65_536;

/** By what is really watched: a narrower watch never shows the changes of a wider one. */
function keyOf({ informer, namespace }: Source): string {
  return watchKey({ kind: informer.reflector.options.store.kind, namespace });
}

/**
 * Keeps a new leader from acting on an older world than the last one did, which could take a ready endpoint out again.
 * A leader notes in the Lease the last change that each of its watches has shown; its successor waits to see them too.
 */
export class Handover {
  readonly #sources: readonly Source[];
  readonly #clock: Clock;
  readonly #behind = new Map<Source, { readonly version: string; relisted: boolean }>();

  constructor(sources: readonly Source[], clock: Clock) {
    this.#sources = sources;
    this.#clock = clock;
  }

  get complete(): boolean {
    return this.#behind.size === 0;
  }

  /**
   * Whether the caches of these kinds have caught up for an actor in this namespace. Without one: for all but the
   * namespaces whose watches fail, which must not hold up the others.
   */
  covers(kinds: readonly Kind[], namespace?: string): boolean {
    for (const source of this.#behind.keys()) {
      const counts =
        namespace === undefined ? !source.informer.status.error : ['', source.namespace].includes(namespace);
      if (kinds.includes(source.kind) && (counts || source.namespace === '')) return false;
    }
    return true;
  }

  note(): string {
    const marks = this.#sources
      .map((source) => [keyOf(source), this.#behind.get(source)?.version ?? source.informer.reflector.lastChange])
      .filter(([, version]) => version !== '');
    const note = marks.map((mark) => mark.join('=')).join(',');
    return note.length > LONGEST_NOTE ? note.slice(0, note.lastIndexOf(',', LONGEST_NOTE)) : note;
  }

  /** What it cannot read in the note, or does not watch, it passes over. */
  begin(note: string): void {
    const marks = new Map(note.split(',').map((mark) => mark.split('=') as [string, string | undefined]));
    this.#behind.clear();
    for (const source of this.#sources) {
      const version = marks.get(keyOf(source)) ?? '';
      if (/^\d+$/.test(version)) this.#behind.set(source, { version, relisted: false });
    }
    this.#dropCaughtUp();
  }

  /** Resolves once all have caught up, or the signal aborts. `onProgress` follows each look on the way. */
  async catchUp(onProgress: (someCaughtUp: boolean) => void, signal: AbortSignal): Promise<void> {
    const deadline = this.#clock.monotonic() + PATIENCE_MS;
    for (let pollMs = 1; !this.complete; pollMs = Math.min(2 * pollMs, LONGEST_POLL_MS)) {
      await sleep(this.#clock, pollMs, signal);
      if (signal.aborted) return;
      onProgress(this.#dropCaughtUp());
      if (this.#clock.monotonic() < deadline) continue;
      // A fresh list is past every mark, even one that no event will reach, as after a restore of etcd.
      for (const [{ informer }, mark] of this.#behind) {
        if (mark.relisted || informer.status.phase === 'listing') continue;
        mark.relisted = true;
        informer.stop();
        informer.start();
      }
    }
  }

  #dropCaughtUp(): boolean {
    const before = this.#behind.size;
    for (const [source, { version, relisted }] of this.#behind) {
      const { reflector, status } = source.informer;
      if (relisted ? status.phase === 'watching' : isAtLeast(reflector.position, version)) this.#behind.delete(source);
    }
    return this.#behind.size < before;
  }
}
