import type { EventRecorder } from '../../kube/event-recorder.ts';
import type { Clock, Random } from '../../base/clock.ts';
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
  readonly recorder: Pick<EventRecorder, 'record'>;
}
