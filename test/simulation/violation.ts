/** What the simulator holds the runtime to. docs/simulation.md has the same list. */
export const INVARIANTS = {
  'well-formed': 'A slice has one family and one port set, and the server accepts it.',
  limit: 'A slice is never written above the limit.',
  ownership: "Another manager's object is never touched. Ownership is by UID.",
  'foreign-metadata': "Other parties' annotations and finalizers survive every write.",
  'stays-ready': 'An endpoint that stays ready is never taken out of all slices by us.',
  'caches-first': 'A type writes nothing before the caches that it reads are complete.',
  lease: 'Nothing is sent without the Lease, or after it has lapsed.',
  preconditions: 'Updates and deletes carry preconditions.',
  'no-fight': 'The same write is not made over and over, as against the garbage collector.',
  'no-crash': 'No actor, input or listener throws.',
  converges: 'Once faults stop, the objects become what the model says.',
  equivalent: 'The result is equivalent to that of a fault-free run from scratch.',
  'writes-stop': 'Once the objects are right, writes stop.',
  'quiet-restart': 'A restart writes nothing.',
  'one-write': 'One readiness change costs one slice write per family, zone rebalancing aside.',
  isolation: 'A failing or huge Service, or a kind that cannot be read, delays nothing else.',
  'nothing-remains': 'Once all is deleted, no actor, timer, index entry or metric series remains.',
};

export type Invariant = keyof typeof INVARIANTS;

export class Violation extends Error {
  readonly invariant: Invariant;

  constructor(invariant: Invariant, detail: string | readonly string[]) {
    super([detail].flat().slice(0, 8).join('\n'));
    this.invariant = invariant;
  }
}
