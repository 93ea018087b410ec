/** What the simulator holds the runtime to. docs/simulation.md states each. */
export type Invariant =
  | 'well-formed'
  | 'limit'
  | 'ownership'
  | 'foreign-metadata'
  | 'stays-ready'
  | 'caches-first'
  | 'lease'
  | 'preconditions'
  | 'own-writes'
  | 'no-fight'
  | 'no-crash'
  | 'converges'
  | 'equivalent'
  | 'writes-stop'
  | 'quiet-restart'
  | 'one-write'
  | 'isolation'
  | 'nothing-remains';

export class Violation extends Error {
  readonly invariant: Invariant;

  constructor(invariant: Invariant, detail: string | readonly string[]) {
    super([detail].flat().slice(0, 8).join('\n'));
    this.invariant = invariant;
  }
}
