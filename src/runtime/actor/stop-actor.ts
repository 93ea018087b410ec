import type { AnyActor, AnyActorRef, AnyMachineSnapshot } from 'xstate';

interface Stoppable extends AnyActorRef {
  _stop(): void;
}

/** Stops a root actor with its children and timers. XState itself leaves the children of one that threw running. */
export function stopActor(actor: AnyActor): void {
  const { status, children = {} } = actor.getSnapshot() as AnyMachineSnapshot;
  actor.stop();
  if (status !== 'error') return;
  // Only a root has a public `stop`.
  for (const child of Object.values(children)) (child as Stoppable | undefined)?._stop();
}
