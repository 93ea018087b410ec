/**
 * What the simulator holds the runtime to. Only `no-crash` and `nothing-remains` look inside it; the others learn no
 * more than when an actor plans, whether a watch is retrying, and whether a process is ready and leads.
 *
 * A controller cannot be blamed for what it has not been told. The simulated network records how far it has brought
 * each of a process's caches, and a write is judged against every view from then to the present, each kind lagging on
 * its own.
 */
export type Invariant =
  /**
   * Nothing is sent without the Lease, or after it has lapsed by the server's time. It is checked as a request leaves:
   * one that lands later is guarded by its preconditions. Events and Leases count as writes only here.
   */
  | 'lease'
  /** A type writes nothing before the caches that it reads are complete. */
  | 'caches-first'
  /** Updates and deletes carry a UID and a resourceVersion. */
  | 'preconditions'
  /** No write builds on a version that the process knows it has replaced. */
  | 'own-writes'
  /**
   * A slice has one family and one port set, holds only endpoints that are due there, and is not refused as invalid.
   */
  | 'well-formed'
  /** A slice is never written above the limit. */
  | 'limit'
  /**
   * Another manager's slice, a predecessor's slice and hand-made Endpoints are never taken over. Stock leftovers are
   * touched only where the Service has opted in.
   */
  | 'ownership'
  /** Other parties' annotations and finalizers survive. */
  | 'foreign-metadata'
  /**
   * An endpoint that is ready in every view is never taken out of all slices by us, on any of its ports. One case is
   * excused: a plan counts on a copy in a second slice, which an outsider or a request from a dead connection has just
   * changed. Kubernetes has no precondition on a second object.
   */
  | 'stays-ready'
  /** A status never claims a generation that was not planned, or whose writes failed. */
  | 'true-status'
  /** The same content is not written more than 60 times in 10 s. */
  | 'no-fight'
  /** No actor, input or listener throws, and nothing loops without waiting. */
  | 'no-crash'
  /** Within 7 virtual minutes of the last fault, the objects become what the models say. */
  | 'converges'
  /**
   * At rest, frozen and terminating slices list no Pod that is gone, or as ready one that is not. Nor does a delete
   * leave endpoints behind a finalizer.
   */
  | 'no-dead-address'
  /**
   * At rest, the objects are equivalent to those of a fault-free run from scratch on the same inputs. A fallback's
   * slices and a manual failover depend on more, and are held to their models alone.
   */
  | 'equivalent'
  /** At rest, nothing more is written. */
  | 'writes-stop'
  /** A restart writes nothing. */
  | 'quiet-restart'
  /** One readiness change costs one slice write per family, zone rebalancing and failovers aside. */
  | 'one-write'
  /**
   * A failing or huge Service delays no other, nor does a namespace whose writes are all slow or refused, and a
   * forbidden kind delays no type that does not read it.
   */
  | 'isolation'
  /** The fallback or the backup alone is ready promptly, and in the end the first choice alone. */
  | 'fails-over'
  /** It stays ready until the first choice has been for the whole hold, or a manual way back is asked for. */
  | 'holds'
  /** Something is ready after every write of the way back. */
  | 'no-gap'
  /** Once all is deleted, no actor, timer, index entry, cached object or share of a gauge remains. */
  | 'nothing-remains';

export class Violation extends Error {
  readonly invariant: Invariant;

  constructor(invariant: Invariant, detail: string | readonly string[]) {
    super([detail].flat().slice(0, 8).join('\n'));
    this.invariant = invariant;
  }
}
