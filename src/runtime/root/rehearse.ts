import { asError } from '../../base/as-error.ts';
import { systemClock } from '../../base/clock.ts';
import { type Plan, type Write, writesOf } from '../../kube/changeset.ts';
import type { Kind, SubjectName, View } from '../../kube/kind.ts';
import type { Store } from '../../kube/store.ts';
import type { Actor } from '../actor/actor.ts';
import type { Facilities } from '../actor/facilities.ts';
import type { Host } from '../actor/host.ts';
import { Instance } from '../actor/instance.ts';
import { summariesOf } from '../actor/output-plans.ts';
import type { ActorType } from '../actor-type.ts';
import { Bus } from '../bus.ts';
import type { Finding } from '../explanation.ts';
import { Router } from '../inputs/router.ts';
import { mayAdopt } from '../writes/adoption.ts';
import { orderPlan } from '../writes/order-plan.ts';
import { Pool } from './pool.ts';
import { within } from '../../base/within.ts';

/** What an actor would do if it started now. */
export interface Rehearsal {
  /** A copy of the actor that has no effect. */
  readonly actor: Host;
  readonly plan: Plan;
  readonly summaries: Readonly<Record<string, unknown>>;
  /** In the root's order, with recycling applied, if all succeed. */
  readonly writes: readonly { readonly kind: Kind; readonly write: Write }[];
  /** The Warning Events that it would record. */
  readonly warnings: readonly Finding[];
  /** What the type threw. The plan is then empty. */
  readonly error?: Error;
}

function refuse(): never {
  throw new Error('a rehearsal does not reach the cluster');
}

/** The actors that the types would start with over complete caches, bound to their inputs and not running. */
export function findActors(
  types: readonly ActorType[],
  storeOf: <V extends View>(kind: Kind<V>) => Store<V>,
  only?: SubjectName,
): Actor[] {
  // Nothing is deferred, so the pools find their actors and never start them.
  const clock = { ...systemClock, defer: () => {} };
  const router = new Router(storeOf, clock, () => {});
  const writer = { mayWrite: () => false, write: refuse, reread: refuse };
  const [bus, recorder] = [new Bus(), { record: refuse }];
  const facilities: Facilities = { clock, random: Math.random, bus, router, writer, recorder, isComplete: () => true };
  const actors = types
    .flatMap((type) => {
      const pool = new Pool(type, facilities);
      pool.start();
      return [...pool.allActors()];
    })
    .filter(({ namespace, name }) => !only || (only.namespace === namespace && only.name === name));
  for (const actor of actors) actor.bind();
  for (const type of types) offerUnlabelled(type, actors, types, storeOf);
  router.stop();
  return actors;
}

/** A run finds what it may adopt by live reads. A rehearsal makes none, and is given all that there is beforehand. */
function offerUnlabelled(
  type: ActorType,
  actors: readonly Actor[],
  running: readonly ActorType[],
  storeOf: (kind: Kind) => Store,
): void {
  for (const [name, output] of Object.entries(type.owns)) {
    if (!output.controllerUidOf) continue;
    const byUid = new Map(actors.filter((it) => it.type === type).map((it) => [it.subject?.metadata.uid, it]));
    for (const object of storeOf(output.kind).all()) {
      const actor = byUid.get(output.controllerUidOf(object));
      if (!actor || !mayAdopt(object, output, actor, running)) continue;
      actor.trackerOf(name).observe(object.metadata.namespace, object.metadata.name, object);
    }
  }
}

/** Has a new instance of the type make one plan. A live actor does not notice. */
export async function rehearse(live: Host): Promise<Rehearsal> {
  const { type } = live;
  const warnings = new Map<string, Finding>();
  const actor = muted(live, (finding) => warnings.set(finding.message, finding));
  const instance = new Instance(actor);
  try {
    const answer = instance.plan({ subject: true, inputs: {}, owned: false });
    const { plan, error } = await within(type.timeoutMs, answer, `no answer came in ${type.timeoutMs} ms`);
    if (error) throw error;
    const writes = orderPlan(plan, actor).flatMap(({ output: { kind }, sequences }) =>
      writesOf(sequences).map((write) => ({ kind, write })),
    );
    return { actor, plan, summaries: summariesOf(plan), writes, warnings: [...warnings.values()] };
  } catch (thrown) {
    return { actor, plan: {}, summaries: {}, writes: [], warnings: [...warnings.values()], error: asError(thrown) };
  } finally {
    instance.stop();
  }
}

function muted(live: Host, warn: (finding: Finding) => void): Host {
  const { type, namespace, name, subject, wanted, abandoned, owned, fault, failures, shownFailure } = live;
  const facts = { type, namespace, name, subject, wanted, abandoned, owned, fault, failures, shownFailure };
  return {
    ...facts,
    clock: systemClock,
    mayWrite: false,
    get inputs() {
      return live.inputs;
    },
    objectsOf: (output) => owned[output] ?? [],
    wentAfter: (object) => live.wentAfter(object),
    lookUp: (kind, key) => live.lookUp(kind, key),
    event: (level, reason, message) => (level === 'Warning' ? warn({ reason, message }) : undefined),
    prepareInputs() {
      if (fault) throw fault;
    },
    complain() {},
    measure() {},
    track() {},
    wake() {},
    show() {},
  };
}
