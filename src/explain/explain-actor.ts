import { asError } from '../base/as-error.ts';
import { conceal } from '../kube/conceal.ts';
import type { Kind } from '../kube/kind.ts';
import { Each } from '../runtime/actor/each.ts';
import type { Host } from '../runtime/actor/host.ts';
import { makeScope } from '../runtime/actor/make-scope.ts';
import type { Explanation, Finding, Row, Surroundings } from '../runtime/explanation.ts';
import { unownedFinalizers } from '../runtime/finalizer.ts';
import { rehearse } from '../runtime/root/rehearse.ts';
import { TerminalError } from '../runtime/terminal-error.ts';
import { explainDrift } from './explain-drift.ts';
import { naturalOrder } from './wording.ts';
import type { World } from './world.ts';

/**
 * One actor's explanation: its type's own, the Warnings that it would record, and what it would still write. A world
 * that does not say which kinds it knows has those that the type reads.
 */
export async function explainActor(
  live: Host,
  world: Omit<World, 'knows'> & Partial<World>,
  withRows = true,
): Promise<{ rows: Row[]; findings: Finding[] }> {
  const { type, namespace } = live;
  const safe = <T extends Row | Finding>(told: T): T => ({
    ...told,
    message: conceal(told.message, namespace, type.kinds, world),
    ...('cure' in told && told.cure && { cure: conceal(told.cure, namespace, type.kinds, world) }),
  });
  if (live.fault) return { rows: [], findings: [safe(failureOf(live, live.fault))] };
  const rehearsal = await rehearse(live);
  const { actor, summaries, warnings, error } = rehearsal;
  const knows = (kind: Kind): boolean => world.knows?.(kind) ?? type.kinds.includes(kind);
  const objects: Surroundings['objects'] = (kind) =>
    knows(kind) ? world.storeOf(kind).in(kind.namespaced ? namespace : '') : new Map();
  const { fromFiles, otherWorkloadKinds } = world;
  // Of a kind that is only owned, a runtime has cached no more than the children.
  const knowsAll = (kind: Kind): boolean => knows(kind) && world.storeOf(kind).kind === kind;
  const surroundings = { knows: knowsAll, objects, summaries, fromFiles, otherWorkloadKinds };
  const { rows = [], findings = [], covers = [] } = ask(actor, surroundings, withRows);
  // Nothing is published for a manifest yet.
  const isUnborn = fromFiles && !actor.subject?.metadata.uid && Object.values(actor.owned).flat().length === 0;
  const covered = new Set([...covers, ...findings.map(({ reason }) => reason)]);
  return {
    rows: rows.map(safe).sort((a, b) => naturalOrder(a.name, b.name)),
    findings: [
      ...findings,
      ...warnings
        .filter(({ reason }) => !covered.has(reason))
        .map((each): Finding => ({ severity: 'warning', ...each })),
      ...(actor.subject && world.types ? unownedFinalizers(actor.subject, world.types) : []),
      ...(error ? [failureOf(live, error)] : []),
      ...(isUnborn ? [] : explainDrift(rehearsal, knows)),
    ].map(safe),
  };
}

/** One type's fault does not cost the others' answers. */
function ask(actor: Host, surroundings: Surroundings, withRows: boolean): Explanation {
  const { type, wanted } = actor;
  try {
    const said =
      (wanted && type.explain?.(makeScope(actor, new Each(), new AbortController(), {}), surroundings)) || {};
    return { rows: withRows ? said.rows : [], findings: said.findings, covers: said.covers };
  } catch (thrown) {
    const message = `The ${type.name} actor cannot explain itself: ${asError(thrown).message}`;
    return { findings: [{ severity: 'warning', reason: 'ExplainFailed', message }] };
  }
}

function failureOf({ type }: Host, error: Error): Finding {
  const reason = error instanceof TerminalError ? error.reason : 'PlanFailed';
  return { severity: 'warning', reason, message: `The ${type.name} actor cannot plan: ${error.message}` };
}
