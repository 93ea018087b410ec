import { nodeKind } from '../kinds/node.ts';
import type { Kind } from '../kube/kind.ts';
import type { Finding } from '../runtime/explanation.ts';
import type { Rehearsal } from '../runtime/rehearse.ts';
import { count } from './wording.ts';

/** How what is published differs from what should be. Without all of the type's inputs there is no telling. */
export function explainDrift({ type, writes }: Rehearsal, knows: (kind: Kind) => boolean): Finding[] {
  if (writes.length === 0 || !type.kinds.every((kind) => kind === nodeKind || knows(kind))) return [];
  const message = `The ${type.name} actor would make ${count(writes.length, 'write')}; "troupe plan" shows them.`;
  return [{ reason: 'Drift', message }];
}
