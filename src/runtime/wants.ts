import type { View } from '../kube/kind.ts';
import type { ActorType } from './actor-type.ts';

/** Whether the subject gets an actor. It does if the filter throws, so that the fault shows as that actor's crash. */
export function wants(type: Pick<ActorType, 'filter'>, subject: View): boolean {
  try {
    return type.filter?.(subject) ?? true;
  } catch {
    return true;
  }
}
