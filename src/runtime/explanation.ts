import type { Kind, View } from '../kube/kind.ts';
import type { Outputs, Summaries } from './output.ts';

/** Why one candidate, such as a Pod, is or is not an endpoint. */
export interface Row {
  readonly name: string;
  /** It is an endpoint, ready or not. */
  readonly published: boolean;
  /** It is an endpoint whose `ready` condition is true. */
  readonly ready: boolean;
  /** One CamelCase word. */
  readonly reason: string;
  readonly message: string;
}

/** An `error` says that traffic surely fails; a `warning`, that it may, or that this is often intended. */
export type Severity = 'error' | 'warning' | 'info';

/** Something about the subject as a whole. */
export interface Finding {
  /** One CamelCase word. */
  readonly reason: string;
  readonly message: string;
  /** Default: `info`. */
  readonly severity?: Severity;
  /** What to do about it, as a sentence. */
  readonly cure?: string;
}

export interface Explanation {
  readonly rows?: readonly Row[];
  readonly findings?: readonly Finding[];
  /** The type's Warning Events become findings too, but for those with these reasons or a finding's. */
  readonly covers?: readonly string[];
}

/** What an explanation may look at beyond the actor's scope. */
export interface Surroundings<O extends Outputs = Outputs> {
  /** By name, the objects in the subject's namespace, or all of a cluster-scoped kind. Empty if the kind was not read. */
  objects<V extends View>(kind: Kind<V>): ReadonlyMap<string, V>;
  /** False if the kind is forbidden, or missing from the input files: then no conclusion follows from an absence. */
  knows(kind: Kind): boolean;
  /** What the outputs say of the plan that a new actor would make now. */
  readonly summaries: Summaries<O>;
}
