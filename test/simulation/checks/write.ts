import type { Json } from '../../oracle/snapshot.ts';
import type { Call } from '../faults/call.ts';
import type { Versions } from '../history.ts';

/** A change that the controller has made. */
export interface Write {
  readonly call: Call;
  readonly before?: Json;
  /** Undefined if the object is gone. */
  readonly after?: Json;
  /** The process that sent it. */
  readonly author: string;
  /** How far the process's caches had come, at least, when an actor made the plan. */
  told(type: string, namespace: string, name: string): Versions;
  /** Whether the actor's type had thrown, so that the plan only keeps dead addresses out. */
  threw(type: string, namespace: string, name: string): boolean;
}
