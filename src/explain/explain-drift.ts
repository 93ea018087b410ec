import { DRIFT_KINDS } from '../endpoints/difference.ts';
import { differencesOf } from '../observe/drift/differences.ts';
import { nodeKind } from '../kube/kinds/node.ts';
import type { Kind } from '../kube/kind.ts';
import type { Finding } from '../runtime/explanation.ts';
import type { Rehearsal } from '../runtime/root/rehearse.ts';
import { naturalOrder } from './wording.ts';
import { firstFew } from '../base/first-few.ts';

const EXAMPLES = 3;
const NEEDS_NODES = new Set(['WrongZone', 'WrongHints']);
const HARMLESS = new Set(['WrongTarget', 'WrongMetadata']);

/** How what is published differs from what should be, a finding for each kind of difference, the gravest first. */
export function explainDrift(
  { actor: { type, owned }, plan, writes }: Rehearsal,
  knows: (kind: Kind) => boolean,
): Finding[] {
  // Leftovers that are meant to stay have a Warning of their own. And an input that was not read only seems empty.
  if (writes.length === 0 || !type.kinds.every((kind) => kind === nodeKind || knows(kind))) return [];
  const differences = differencesOf(plan, owned);
  return DRIFT_KINDS.filter((kind) => knows(nodeKind) || !NEEDS_NODES.has(kind)).flatMap((kind): Finding[] => {
    const found = differences.filter((difference) => difference.kind === kind);
    if (!found[0]) return [];
    const shown = firstFew(found.map(({ message }) => message).sort(naturalOrder), EXAMPLES);
    const where = found[0].resource === 'Endpoints' ? 'the Endpoints object' : 'the EndpointSlices';
    const message = `${kind} in ${where}: ${shown.join('; ')}.`;
    const cure = 'Just after a change, this is lag. If it lasts, look at the controller that writes them.';
    return [{ severity: HARMLESS.has(kind) ? 'info' : 'warning', reason: 'Drift', message, cure }];
  });
}
