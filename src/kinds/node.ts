import type { View } from '../kube/kind.ts';

/** What endpoint rules need of a Node. Its metadata has the five common fields only. */
export interface Node extends View {
  /** The `Ready` condition is `True`. */
  readonly ready: boolean;
  /** Allocatable CPU in millicores, rounded up; 0 if absent. */
  readonly cpuMillis: number;
}
