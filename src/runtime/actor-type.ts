import type { AnyStateMachine } from 'xstate';
import type { Kind, View } from '../kube/kind.ts';
import type { Explanation, Surroundings } from './explanation.ts';
import type { Metric } from './metric.ts';
import type { Host, Inputs, Owns, Planner, Scope } from './actor/scope.ts';
import { standardMachine } from './actor/sync-machine.ts';

export interface ActorDefinition<S extends View, I extends Inputs<S>, O extends Owns> {
  /** The name in `--controllers`, logs and metrics. */
  readonly name: string;
  /** Types of one group are switched on together, under its name. Default: the type's name. */
  readonly group?: string;
  /** While the cluster serves none of its CRDs, the type waits quietly and does not count as unready. */
  readonly optional?: boolean;
  /** There is an actor for each object of this kind that passes `filter`, and for each name that still owns objects. */
  readonly subject: Kind<S>;
  filter?(subject: S): boolean;
  /** Such a subject has its inputs even if it fails the filter, and one that cannot be read is empty and stops nothing. */
  isFinalizing?(subject: S): boolean;
  /** A subject that fails the filter keeps its inputs, for as long as its actor owns objects. */
  readonly lingers?: boolean;
  readonly inputs: I;
  readonly owns: O;
  /** Called once for each actor. */
  planner(scope: Scope<S, I, O>, host: Host): Planner<I, O>;
  /** Answers `troupe explain` and the inspector, from the planner's own rules. It changes nothing. */
  explain?(scope: Scope<S, I, O>, surroundings: Surroundings): Explanation;
  /** How many actors may plan and write at once. Default 20. */
  readonly concurrency?: number;
  /** Changes are collected for this long before a plan, but for those to the subject and the `exempt` inputs. */
  readonly batch?: { readonly ms: number; readonly exempt?: readonly (keyof I & string)[] };
  /** An actor that gives no answer for this long is restarted. Default 30,000. */
  readonly timeoutMs?: number;
  readonly metrics?: readonly Metric[];
  /** For a type that stands in for a stock controller, and so writes only in `replace` mode: that controller's names. */
  readonly replaces?: { readonly eventSource: string; readonly workQueue: string };
}

/** A definition as the runtime takes it, with its defaults and its statechart. */
export interface ActorType extends ActorDefinition<View, Inputs<View>, Owns> {
  readonly group: string;
  readonly concurrency: number;
  readonly timeoutMs: number;
  /** The chart that its actors show: the type's own, or else `syncMachine`. */
  readonly machine: AnyStateMachine;
  /** The chart that plans and writes. */
  readonly syncMachine: AnyStateMachine;
  /** Every kind that the actors read. */
  readonly kinds: readonly Kind[];
  /** While it applies to an object of this kind, one of `kinds`, the type writes nothing and the process is unready. */
  readonly veto?: { readonly kind: Kind; readonly reason: string; applies(object: View): boolean };
}

export const DEFAULT_CONCURRENCY = 20;

/** Declares an actor type that works out its own writes. Its watches, indexes and routing all follow from the declaration. */
export function definePlanner<S extends View, I extends Inputs<S>, O extends Owns>(
  definition: ActorDefinition<S, I, O>,
): ActorType {
  const {
    name,
    subject,
    inputs,
    owns,
    group = name,
    concurrency = DEFAULT_CONCURRENCY,
    timeoutMs = 30_000,
  } = definition;
  const read = [
    subject,
    ...Object.values(inputs).flatMap(({ kinds }) => kinds),
    ...Object.values(owns).map(({ kind }) => kind),
  ];
  // The runtime hands each function only what this definition asked for, so its types can be forgotten here.
  const erased = definition as unknown as ActorDefinition<View, Inputs<View>, Owns>;
  const machine = standardMachine(name);
  return { ...erased, group, concurrency, timeoutMs, machine, syncMachine: machine, kinds: [...new Set<Kind>(read)] };
}
