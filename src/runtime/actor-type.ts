import type { AnyStateMachine } from 'xstate';
import type { Kind, View } from '../kube/kind.ts';
import type { ActorScope, DesiredScope, Written } from './actor/scope.ts';
import type { Explanation, Surroundings } from './explanation.ts';
import type { Inputs } from './inputs/input.ts';
import type { Metric } from './metric.ts';
import type { Outputs } from './output.ts';

/** The fields of a declaration that the runtime takes as they are. */
export interface ActorSettings<S extends View, I extends Inputs<S>, O extends Outputs, C> {
  /** A DNS label. It names the type in `--controllers`, logs and metrics, and marks its objects: keep it. */
  readonly name: string;
  /** There is an actor for each object of this kind that passes `filter`. */
  readonly subject: Kind<S>;
  filter?(subject: S): boolean;
  /**
   * `desired` goes on deciding for a subject that fails the filter, until its actor owns nothing. Not with `finalize`.
   * Default: false, and its objects are deleted.
   */
  readonly lingers?: boolean;
  /**
   * The `machine` or `states` are stored in a Secret before their effects start, and resume after a restart. For a
   * cluster-scoped subject it is in `namespace`, by default kube-system. Default: false.
   */
  readonly durable?: boolean | { readonly namespace: string };
  /** Makes an actor's memory between calls of `desired`. A restart makes a new one. */
  context?(): C;
  /**
   * Follows each call of `desired`, once its writes are answered. A Warning from it replaces `WriteFailed`. `send` and
   * `requeueAfter` have `desired` called again.
   */
  written?(scope: DesiredScope<S, I, O, C>, written: Written<O>): void | PromiseLike<unknown>;
  /**
   * Cleans up outside the cluster, before the subject can go or once it fails the filter. It may run more than once. It
   * comes last: `desired` has ended, or the machine is stopped and its promises have ended. An input that cannot be
   * read, as with a bad selector, is empty.
   */
  finalize?(scope: ActorScope<S, I, O>): void | PromiseLike<unknown>;
  /** Answers `troupe explain` and the inspector. It must change nothing. */
  explain?(scope: ActorScope<S, I, O>, surroundings: Surroundings<O>): Explanation;
  readonly metrics?: readonly Metric[];
  /** Types of one group are switched on together, under its name. Default: the type's name. */
  readonly group?: string;
  /**
   * While the cluster serves none of its CRDs, the type waits quietly and does not count as unready. Default: false.
   * While only some are served, it writes nothing and is unready.
   */
  readonly optional?: boolean;
  /** While it applies to an object of this kind, the type writes nothing and the process is unready. */
  readonly veto?: { readonly kind: Kind; readonly reason: string; applies(object: View): boolean };
  /**
   * How many actors may decide and write at once. One namespace gets at most half, and so do start-up work and retries.
   * Default: 20.
   */
  readonly concurrency?: number;
  /** Changes are collected for this long before a plan, but for those to the subject and the `exempt` inputs. */
  readonly batch?: { readonly ms: number; readonly exempt?: readonly (keyof I & string)[] };
  /** An actor is restarted if a promise of its, or a state that takes no `changed`, lasts longer. Default: 30,000. */
  readonly timeoutMs?: number;
  /** For a type that stands in for a stock controller, and so writes only in `replace` mode: that controller's names. */
  readonly replaces?: { readonly eventSource: string; readonly workQueue: string };
}

/** A declaration as the runtime takes it, with its defaults. */
export interface ActorType extends ActorSettings<View, Inputs<View>, Outputs, unknown> {
  readonly group: string;
  readonly concurrency: number;
  readonly timeoutMs: number;
  readonly inputs: Inputs<View>;
  /** In the order of writing. With `durable`, the first is `STATE`; with `finalize`, the last is `FINALIZER`. */
  readonly owns: Outputs;
  /** Without it, `machine` decides. */
  readonly desired?: (scope: DesiredScope) => unknown;
  /** The type's own states, beside those of `syncMachine`. */
  readonly machine?: AnyStateMachine;
  /** Every kind that the actors read. */
  readonly kinds: readonly Kind[];
}

export const DEFAULT_CONCURRENCY = 20;
