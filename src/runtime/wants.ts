import type { View } from '../kube/kind.ts';

/** Whether the subject gets an actor. It does if the filter throws, so that the fault shows as that actor's crash. */
export function wants(type: { filter?(subject: View): boolean }, subject: View): boolean {
  try {
    return type.filter?.(subject) ?? true;
  } catch {
    return true;
  }
}
