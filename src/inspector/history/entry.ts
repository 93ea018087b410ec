import type { Outage, OutageChange } from '../../endpoints/outage.ts';

/** One thing that happened to an actor. `at` is in epoch milliseconds. */
export type Entry = { readonly at: number } & (Step | Note);

export interface Step {
  readonly type: 'step';
  /** The ids of the leaf states that one machine is then in, joined by commas. */
  readonly to: string;
  /** Ids in the type's chart. None where a machine starts or stops. */
  readonly transitions: readonly string[];
}

/** Notes hold short text only, so that no object of the cluster outlives its time in the cache. */
export type Note =
  /** `cause` and `diff` have a line for each item. The lines about an object's content start with `+`, `-` or `~`. */
  | { readonly type: 'plan'; readonly cause: string; readonly diff: string; readonly withheld: boolean }
  /** What someone else did to its objects, in the lines of a plan's `diff`. */
  | { readonly type: 'edit'; readonly diff: string }
  | { readonly type: 'outage'; readonly change: OutageChange; readonly cause: string; readonly end?: Outage['end'] }
  /** Watches of these kinds broke, or with `lastedMs` came back. */
  | { readonly type: 'gap'; readonly kinds: string; readonly error?: string; readonly lastedMs?: number }
  | { readonly type: 'write'; readonly request: string; readonly ms: number; readonly error?: string }
  | { readonly type: 'retry'; readonly reason: string; readonly failures: number; readonly inMs: number }
  | { readonly type: 'crash'; readonly error: string; readonly inMs: number }
  | { readonly type: 'event'; readonly warning: boolean; readonly reason: string; readonly message: string }
  | { readonly type: 'drift'; readonly healed: boolean; readonly message: string };
