import type { Kind, View } from '../../kube/kind.ts';
import type { Store } from '../../kube/store.ts';
import { systemClock } from '../../base/clock.ts';
import { asError, Bus } from '../bus.ts';
import type { ActorType } from '../actor-type.ts';
import type { Facilities } from '../actor/facilities.ts';
import type { Member } from '../actor/member.ts';
import { orderPlan } from '../writes/order-plan.ts';
import type { SubjectName } from '../../kube/owned.ts';
import { type Plan, type Write, writesOf } from '../../kube/changeset.ts';
import { Pool } from './pool.ts';
import { Router } from '../inputs/router.ts';
import type { Changes, Host, Planner, Scope } from '../actor/scope.ts';

/** What one actor would do on its first turn. */
export interface Rehearsal {
  readonly type: ActorType;
  readonly scope: Scope;
  readonly plan: Plan;
  /** In the root's order, with recycling applied, if all succeed. */
  readonly writes: readonly { readonly kind: Kind; readonly write: Write }[];
  /** What the type threw. The plan is then empty. */
  readonly error?: Error;
}

function refuse(): never {
  throw new Error('a rehearsal does not reach the cluster');
}

/**
 * Runs each type once over complete caches, as it would start, and writes nothing. `only` keeps to one subject's
 * actors. The scopes stay readable for as long as the stores are left alone.
 */
export async function rehearse(
  types: readonly ActorType[],
  storeOf: <V extends View>(kind: Kind<V>) => Store<V>,
  only?: SubjectName,
): Promise<Rehearsal[]> {
  const rehearsals: Rehearsal[] = [];
  for (const member of findActors(types, storeOf, only)) {
    rehearsals.push(await firstTurn(member.type, member, () => member.takeChanges()));
  }
  return rehearsals;
}

/** The actors that the types would start with, bound to their inputs and not running. */
export function findActors(
  types: readonly ActorType[],
  storeOf: <V extends View>(kind: Kind<V>) => Store<V>,
  only?: SubjectName,
): Member[] {
  // Nothing is deferred, so the pools find their actors and never start them.
  const clock = { ...systemClock, defer: () => {} };
  const router = new Router(storeOf, clock, () => {});
  const writer = { mayWrite: () => false, write: refuse, reread: refuse };
  const facilities: Facilities = {
    clock,
    random: Math.random,
    bus: new Bus(),
    router,
    writer,
    recorder: { record: refuse },
  };
  const members: Member[] = [];
  for (const type of types) {
    const pool = new Pool(type, facilities);
    pool.start();
    for (const actor of pool.allActors()) {
      const { member } = actor;
      if (only && (only.namespace !== member.namespace || only.name !== member.name)) continue;
      actor.bind();
      members.push(member);
    }
  }
  router.stop();
  return members;
}

/** Has a new planner make one plan. */
export async function firstTurn(type: ActorType, scope: Scope, changes: () => Changes): Promise<Rehearsal> {
  let failure: Error | undefined;
  let planner: Planner | undefined;
  let timer: NodeJS.Timeout | undefined;
  const host: Host = { clock: systemClock, wake() {}, show() {}, fail: (thrown) => void (failure ??= asError(thrown)) };
  try {
    planner = type.planner(scope, host);
    const late = new Promise<never>((_, reject) => {
      timer = setTimeout(() => reject(new Error(`no answer came in ${type.timeoutMs} ms`)), type.timeoutMs);
    });
    const plan = (await Promise.race([planner.plan(changes()), late])) as Plan;
    if (failure) throw failure;
    const writes = orderPlan(plan, type.owns, scope).flatMap(({ owned: { kind }, sequences }) =>
      writesOf(sequences).map((write) => ({ kind, write })),
    );
    return { type, scope, plan, writes };
  } catch (thrown) {
    return { type, scope, plan: {}, writes: [], error: asError(thrown) };
  } finally {
    clearTimeout(timer);
    void planner?.stop?.();
  }
}
