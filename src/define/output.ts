import type { Kind, View } from '../kube/kind.ts';
import type { Owned } from '../kube/owned.ts';
import type { Changeset } from '../kube/changeset.ts';
import type { Outcome, Scope } from '../runtime/actor/scope.ts';
import type { Clock } from '../base/clock.ts';

/** The part of a type's declaration that decides which objects are its own. */
export interface OwnerType {
  readonly name: string;
  readonly subject: Kind;
  filter?(subject: View): boolean;
}

/** An entry of `owns`: it reads objects as `V`, and is told what they should be as `Want`. */
export interface Output<V extends View = View, Want = unknown> {
  readonly kind: Kind<V>;
  /** For the runtime. Throws if the type cannot have this output. */
  bind(type: OwnerType): BoundOutput<V, Want>;
}

export interface BoundOutput<V extends View = View, Want = unknown> extends Owned<V> {
  /** Called once for each actor. */
  differ(scope: Scope, clock: Clock): Differ<V, Want>;
}

/** Works out one actor's writes for one output. */
export interface Differ<V extends View = View, Want = unknown> {
  /** `generation` is the one for which `want` was decided. Default: the subject's. */
  toward(want: Want, subject: View, existing: readonly V[], generation?: number): Changeset<V>;
  /** The subject is gone, or no longer passes the filter. */
  release(existing: readonly V[]): Changeset<V>;
  report?(outcome: Outcome, existing: readonly V[]): void;
}
