import { type AnyActorLogic, fromPromise, type InspectionEvent } from 'xstate';

type Step = (args: never) => PromiseLike<unknown>;

/** XState marks promise logic in no other way. */
const PROMISE_START = String(fromPromise(() => Promise.resolve()).start);

/** An `inspect` callback that has `run` make each call of a `fromPromise`, whose promise XState keeps to itself. */
export function watchSteps(run: (step: () => Promise<unknown>) => Promise<unknown>): (event: InspectionEvent) => void {
  return ({ type, actorRef }) => {
    const child = actorRef as { logic?: AnyActorLogic };
    if (type !== '@xstate.actor' || String(child.logic?.start) !== PROMISE_START) return;
    const step = child.logic?.config as Step;
    child.logic = fromPromise((args) => run(() => Promise.resolve(step(args as never))));
  };
}
