import type { Manifest, View } from '../../kube/kind.ts';
import type { Changeset } from '../../kube/changeset.ts';
import type { Scope } from './scope.ts';

/**
 * The rule for what a Service published before it lost its selector or became an ExternalName. People rely on such
 * objects staying, so they are frozen, get one Warning Event, and are deleted only where that was asked for.
 */
export class Leftovers {
  readonly #scope: Pick<Scope, 'subject' | 'mayWrite' | 'event'>;
  readonly #noun: string;
  readonly #prune: boolean;
  #told = false;

  constructor(
    scope: Pick<Scope, 'subject' | 'mayWrite' | 'event'>,
    noun: 'EndpointSlices' | 'Endpoints',
    prune: boolean,
  ) {
    this.#scope = scope;
    this.#noun = noun;
    this.#prune = prune;
  }

  /**
   * `frozen` keeps the objects true, and `keptBecause` says why they must not be pruned. Those of a deleted Service are
   * the garbage collector's.
   */
  plan<V extends View, M extends Manifest>(
    objects: readonly V[],
    frozen: Changeset<V, M>,
    keptBecause?: string,
  ): Changeset<V, M> {
    const scope = this.#scope;
    if (objects.length === 0) this.clear();
    if (objects.length === 0 || !scope.subject) return { leftover: objects };
    if (this.#prune && keptBecause === undefined) return { delete: objects, leftover: objects, ifKept: frozen.update };
    if (!this.#told) {
      const advice = keptBecause ?? 'Delete them, or run with --prune-leftovers';
      const message = `The Service no longer selects Pods, but its ${this.#noun} stay, and no Pod joins them. ${advice}`;
      scope.event('Warning', `Leftover${this.#noun}`, message);
    }
    this.#told = scope.mayWrite;
    return { ...frozen, leftover: objects };
  }

  /** Nothing is left over now, so the next leftovers are news. */
  clear(): void {
    this.#told = false;
  }
}
