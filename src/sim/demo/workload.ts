/** What stands behind one of the demo's Services. It moves towards its goal one step at a time. */
export interface Workload {
  replicas: number;
  /** Raising it replaces every replica. */
  revision: number;
  /** The replicas of this revision fail, once they have replaced the others. */
  badRevision?: number;
  /** Publishes all replicas at once, ready. */
  populate(): void;
  step(): void;
  /** Makes one replica unready for this many steps, and returns its name. */
  stumble(steps: number): string | undefined;
}
