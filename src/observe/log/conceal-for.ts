import { conceal } from '../../kube/conceal.ts';
import type { ActorId } from '../../runtime/bus.ts';
import type { Runtime } from '../../runtime/root/runtime.ts';

/** A message without the Secrets that the actor can read; with no actor, those that any can. */
export function concealFor({ pools, caches }: Runtime, actor: ActorId | undefined, message: string): string {
  const readers = [...pools.values()].filter(({ type }) => !actor || type.name === actor.type);
  const namespace = actor ? namespaceOf(actor) : '';
  return conceal(message, namespace, [...new Set(readers.flatMap(({ type }) => type.kinds))], caches);
}

export function namespaceOf({ key }: ActorId): string {
  return key.slice(0, Math.max(0, key.indexOf('/')));
}
