import type { Json } from '../../oracle/snapshot.ts';
import { Violation } from '../violation.ts';
import type { World } from '../world.ts';
import type { Write } from './write.ts';

/** How to tell, from the cluster alone, which version of a subject some work was done for. */
export interface Evidence {
  readonly childKind: string;
  isPlannedFor(condition: Json, subject: Json): boolean;
  isWrittenFor(child: Json, subject: Json): boolean;
}

/**
 * A status never claims a generation that was not planned, or whose writes failed, but to say that they have. The child
 * has the subject's name.
 */
export function checkStatusClaims({ before, after }: Write, { history }: World, evidence: Evidence): void {
  if (!after) return;
  const { namespace, name, uid } = after.metadata;
  const versionsOf = (kind: string): Json[] =>
    history
      .changes(kind, 0, namespace)
      .map((version) => history.at({ [kind]: version }).get(kind, namespace, name))
      .filter(Boolean);
  for (const condition of after.status?.conditions ?? []) {
    const { type, observedGeneration: claimed } = condition;
    const repeats = (old: Json): boolean => old.type === type && old.observedGeneration === claimed && !isFailure(old);
    if (isFailure(condition) || before.status?.conditions?.some(repeats)) continue;
    const claim = `the ${after.kind} ${name} claims generation ${claimed}`;
    const subject = versionsOf(after.kind).find(
      ({ metadata }) => metadata.uid === uid && metadata.generation === claimed,
    );
    if (!subject || !evidence.isPlannedFor(condition, subject)) {
      throw new Violation('true-status', `${claim}, which was not planned`);
    }
    if (!versionsOf(evidence.childKind).some((child) => evidence.isWrittenFor(child, subject))) {
      throw new Violation('true-status', `${claim}, whose ${evidence.childKind} was never written`);
    }
  }
}

function isFailure({ status, reason }: Json): boolean {
  return status === 'False' && ['Crashed', 'WriteFailed', 'NameTaken'].includes(reason);
}
