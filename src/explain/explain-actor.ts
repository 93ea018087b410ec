import { conceal } from '../kube/conceal.ts';
import type { Kind, View } from '../kube/kind.ts';
import type { Store } from '../kube/store.ts';
import { asError } from '../runtime/bus.ts';
import type { ActorType } from '../runtime/actor-type.ts';
import type { Explanation, Finding, Row, Surroundings } from '../runtime/explanation.ts';
import { firstTurn } from '../runtime/root/rehearse.ts';
import type { Scope } from '../runtime/actor/scope.ts';
import { TerminalError } from '../runtime/terminal-error.ts';
import { explainDrift } from './explain-drift.ts';
import { naturalOrder } from './wording.ts';

/** A running runtime's caches, or an Inventory. */
export interface World {
  storeOf<V extends View>(kind: Kind<V>): Store<V>;
  /** Default: the kinds that the type reads. */
  knows?(kind: Kind): boolean;
}

/**
 * One actor's explanation: its type's own, the Warnings that it would record, and what it would still write. A new
 * planner works on a muted copy of the scope, so a live actor does not notice.
 */
export async function explainActor(
  type: ActorType,
  scope: Scope,
  world: World,
): Promise<{ rows: Row[]; findings: Finding[] }> {
  const warnings = new Map<string, Finding>();
  const { namespace, name, subject, wanted, abandoned, fromStartUp, owned } = scope;
  const safe = <T extends Row | Finding>(told: T): T => ({
    ...told,
    message: conceal(told.message, namespace, type.kinds, world),
  });
  let inputs: Scope['inputs'];
  try {
    inputs = scope.inputs;
  } catch (thrown) {
    return { rows: [], findings: [safe(failureOf(type, asError(thrown)))] };
  }
  const muted: Scope = {
    namespace,
    name,
    subject,
    wanted,
    abandoned,
    wentAfter: (object) => scope.wentAfter(object),
    fromStartUp,
    inputs,
    owned,
    mayWrite: false,
    event(level, reason, message) {
      if (level === 'Warning') warnings.set(message, { reason, message });
    },
    measure() {},
    requeueAfter() {},
  };
  const rehearsal = await firstTurn(type, muted, () => ({ subject: true, inputs: {}, owned: false }));
  const knows = (kind: Kind): boolean => world.knows?.(kind) ?? type.kinds.includes(kind);
  const surroundings: Surroundings = {
    knows,
    plan: rehearsal.plan,
    objects: (kind) => (knows(kind) ? world.storeOf(kind).in(kind.namespaced ? namespace : '') : new Map()),
  };
  const { rows = [], findings = [], covers = [] } = ask(type, muted, surroundings);
  const covered = new Set([...covers, ...findings.map(({ reason }) => reason)]);
  const { error } = rehearsal;
  return {
    rows: rows.map(safe).sort((a, b) => naturalOrder(a.name, b.name)),
    findings: [
      ...findings,
      ...[...warnings.values()].filter(({ reason }) => !covered.has(reason)),
      ...(error ? [failureOf(type, error)] : []),
      ...explainDrift(rehearsal, knows),
    ].map(safe),
  };
}

/** One type's fault does not cost the others' answers. */
function ask(type: ActorType, scope: Scope, surroundings: Surroundings): Explanation {
  try {
    return type.explain?.(scope, surroundings) ?? {};
  } catch (thrown) {
    const message = `The ${type.name} actor cannot explain itself: ${asError(thrown).message}`;
    return { findings: [{ reason: 'ExplainFailed', message }] };
  }
}

function failureOf({ name }: ActorType, error: Error): Finding {
  const reason = error instanceof TerminalError ? error.reason : 'PlanFailed';
  return { reason, message: `The ${name} actor cannot plan: ${error.message}` };
}
