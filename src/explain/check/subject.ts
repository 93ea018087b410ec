import type { WiredService } from '../kinds/wired-service.ts';
import type { World } from '../world.ts';
import type { Backend } from './backend.ts';
import type { Namespace } from './namespace.ts';

/** What each rule about a Service is given. */
export interface Subject {
  readonly service: WiredService;
  readonly world: World;
  readonly namespace: Namespace;
  /** All that it selects. */
  readonly backends: readonly Backend[];
  /** Those that it is meant for: one description of each workload, and none that it selects by accident. */
  readonly meant: readonly Backend[];
}
