import { AsyncLocalStorage, createHook } from 'node:async_hooks';
import type { ActorType } from '../actor-type.ts';

interface Answerable {
  readonly type: ActorType;
  fail(thrown: unknown): void;
}

const current = new AsyncLocalStorage<Answerable | undefined>();
const builtIn = new WeakSet<ActorType>();
let catchers = 0;
/** Whose callback has just ended. Before Node 24, a microtask's context is gone by the time that its throw is reported. */
let last: Answerable | undefined;
let noteLast =
  Number.parseInt(process.versions.node, 10) < 24 &&
  createHook({ before: () => (last = undefined), after: () => (last = current.getStore()) });

/** Spares the type what guards against users' code, so that a process that has no other does not pay for that. */
export function markBuiltIn(type: ActorType): ActorType {
  builtIn.add(type);
  return type;
}

export function isBuiltIn(type: ActorType): boolean {
  return builtIn.has(type);
}

/** Whatever the call starts, such as a timer or a socket, is the actor's to answer for. */
export function runAs<T>(actor: Answerable, call: () => T): T {
  if (isBuiltIn(actor.type)) return call();
  if (noteLast && catchers > 0) {
    noteLast.enable();
    noteLast = false;
  }
  return current.run(actor, call);
}

/** Returns a `runAs` for a part of the current actor, to use at any time. What `heed` does not take goes to the actor. */
export function runAsPart(heed: (thrown: unknown) => boolean): <T>(call: () => T) => T {
  const actor = current.getStore();
  const part = actor && { type: actor.type, fail: (thrown: unknown) => heed(thrown) || actor.fail(thrown) };
  return (call) => (part ? current.run(part, call) : call());
}

/** For the runtime's own work that a type's code sets off. */
export function runAsRuntime<T>(call: () => T): T {
  return current.getStore() ? current.run(undefined, call) : call();
}

/** Crashes the actor that started what has thrown or rejected, if any did. Call it from the process's handler. */
export function blameActor(thrown: unknown, actor = current.getStore()): boolean {
  if (actor) runAsRuntime(() => actor.fail(thrown));
  return actor !== undefined;
}

/** Until the result is called, an uncaught throw ends the process only if it is no actor's. */
export function catchActorsThrows(): () => void {
  if (catchers++ === 0) process.on('uncaughtException', onUncaught);
  return () => {
    if (--catchers === 0) process.off('uncaughtException', onUncaught);
  };
}

function onUncaught(thrown: unknown, origin: string): void {
  const actor = current.getStore() ?? (origin === 'uncaughtException' ? last : undefined);
  if (blameActor(thrown, actor) || process.listenerCount('uncaughtException') > 1) return;
  console.error(thrown);
  process.exit(1);
}
