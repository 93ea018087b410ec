/** What stands behind one of the demo's Services. It moves towards its goal one step at a time. */
export interface Workload {
  replicas: number;
  /** Raising it replaces every replica. */
  revision: number;
  /** Publishes all replicas at once, ready. */
  populate(): void;
  step(): void;
  /** Makes one replica unready for this many steps, and returns its name. */
  stumble(steps: number): string | undefined;
}
