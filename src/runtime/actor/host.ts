import type { Clock } from '../../base/clock.ts';
import type { View } from '../../kube/kind.ts';
import type { ActorType } from '../actor-type.ts';
import type { Trouble } from '../bus.ts';
import type { Owner } from '../output.ts';
import type { Failure } from './failure.ts';
import type { ActorScope } from './scope.ts';
import type { Transition } from './transitions.ts';

/** What a type's code runs on: a live actor, or a copy of one that has no effect. */
export interface Host extends Owner {
  readonly type: ActorType;
  readonly clock: Clock;
  /** The subject exists and passes the type's filter. */
  readonly wanted: boolean;
  readonly mayWrite: boolean;
  /** What the type's filter or inputs threw. Reading `inputs` throws it again. */
  readonly fault: Error | undefined;
  readonly inputs: Readonly<Record<string, unknown>>;
  readonly owned: Readonly<Record<string, readonly View[]>>;
  readonly failures: readonly Failure[];
  /** The last failure that was written to the subject. */
  readonly shownFailure: Failure | undefined;
  /** Call it before each plan. It throws as `inputs` does. */
  prepareInputs(): void;
  objectsOf(output: string): readonly View[];
  event(...event: Parameters<ActorScope['event']>): void;
  complain(reason: Trouble, message: string): void;
  measure(...sample: Parameters<ActorScope['measure']>): void;
  /** Work of the type's code that must have ended before any starts anew. */
  track(call: Promise<unknown>): void;
  /** Asks for a plan now. */
  wake(): void;
  /** Reports the state of the type's own machine: its first, then each step. */
  show(step: string | Transition): void;
}

/** Whether the type has nothing more to decide for the subject, and only lets go of it. */
export function isLeaving({ type, subject, wanted }: Host): boolean {
  if (!subject || (type.finalize && subject.metadata.deletionTimestamp)) return true;
  return !wanted && !type.lingers;
}
