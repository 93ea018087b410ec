import type { Kind, View } from '../kube/kind.ts';
import type { Store } from '../kube/store.ts';
import type { ActorType } from '../runtime/actor-type.ts';
import type { Workload } from './kinds/workload.ts';

/** A running runtime's caches, or an Inventory. */
export interface World {
  /** Asked only for a kind that is known. */
  storeOf<V extends View>(kind: Kind<V>): Store<V>;
  /** False if the kind was not read: then nothing follows from an absence. */
  knows(kind: Kind): boolean;
  /** Files may be a part of what is deployed, so that little follows from an absence in them either. */
  readonly fromFiles?: boolean;
  /** All that run, where these are a runtime's caches. */
  readonly types?: readonly ActorType[];
  /** Default: all. */
  hasRead?(namespace: string): boolean;
  /** Kinds with a Pod template, beyond the usual ones. */
  readonly otherWorkloadKinds?: readonly Kind<Workload>[];
}
