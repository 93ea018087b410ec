import { asError } from '../base/as-error.ts';
import { conceal } from '../kube/conceal.ts';
import type { Kind, View } from '../kube/kind.ts';
import type { Store } from '../kube/store.ts';
import { Each } from '../runtime/actor/each.ts';
import type { Host } from '../runtime/actor/host.ts';
import { makeScope } from '../runtime/actor/make-scope.ts';
import type { Explanation, Finding, Row, Surroundings } from '../runtime/explanation.ts';
import { rehearse } from '../runtime/root/rehearse.ts';
import { TerminalError } from '../runtime/terminal-error.ts';
import { explainDrift } from './explain-drift.ts';
import { naturalOrder } from './wording.ts';

/** A running runtime's caches, or an Inventory. */
export interface World {
  storeOf<V extends View>(kind: Kind<V>): Store<V>;
  /** Default: the kinds that the type reads. */
  knows?(kind: Kind): boolean;
}

/** One actor's explanation: its type's own, the Warnings that it would record, and what it would still write. */
export async function explainActor(live: Host, world: World): Promise<{ rows: Row[]; findings: Finding[] }> {
  const { type, namespace } = live;
  const safe = <T extends Row | Finding>(told: T): T => ({
    ...told,
    message: conceal(told.message, namespace, type.kinds, world),
  });
  if (live.fault) return { rows: [], findings: [safe(failureOf(live, live.fault))] };
  const rehearsal = await rehearse(live);
  const { actor, summaries, warnings, error } = rehearsal;
  const knows = (kind: Kind): boolean => world.knows?.(kind) ?? type.kinds.includes(kind);
  const objects: Surroundings['objects'] = (kind) =>
    knows(kind) ? world.storeOf(kind).in(kind.namespaced ? namespace : '') : new Map();
  const { rows = [], findings = [], covers = [] } = ask(actor, { knows, objects, summaries });
  const covered = new Set([...covers, ...findings.map(({ reason }) => reason)]);
  return {
    rows: rows.map(safe).sort((a, b) => naturalOrder(a.name, b.name)),
    findings: [
      ...findings,
      ...warnings.filter(({ reason }) => !covered.has(reason)),
      ...(error ? [failureOf(live, error)] : []),
      ...explainDrift(rehearsal, knows),
    ].map(safe),
  };
}

/** One type's fault does not cost the others' answers. */
function ask(actor: Host, surroundings: Surroundings): Explanation {
  const { type, wanted } = actor;
  try {
    return (wanted && type.explain?.(makeScope(actor, new Each(), new AbortController(), {}), surroundings)) || {};
  } catch (thrown) {
    const message = `The ${type.name} actor cannot explain itself: ${asError(thrown).message}`;
    return { findings: [{ reason: 'ExplainFailed', message }] };
  }
}

function failureOf({ type }: Host, error: Error): Finding {
  const reason = error instanceof TerminalError ? error.reason : 'PlanFailed';
  return { reason, message: `The ${type.name} actor cannot plan: ${error.message}` };
}
