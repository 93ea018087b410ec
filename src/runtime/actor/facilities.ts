import type { EventRecorder } from '../../kube/event-recorder.ts';
import type { Clock, Random } from '../../base/clock.ts';
import type { ActorType } from '../actor-type.ts';
import type { Bus } from '../bus.ts';
import type { Router } from '../inputs/router.ts';
import type { Writer } from '../writes/writer.ts';

/** What the root provides to all of its actors. */
export interface Facilities {
  readonly clock: Clock;
  readonly random: Random;
  readonly bus: Bus;
  readonly router: Router;
  readonly writer: Pick<Writer, 'mayWrite' | 'write' | 'reread'>;
  /** Whether the caches have listed all that the type's actors in this namespace read. */
  readonly isComplete: (type: ActorType, namespace: string) => boolean;
  readonly recorder: Pick<EventRecorder, 'record'>;
}
