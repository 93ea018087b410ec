import type { View } from '../../kube/kind.ts';
import type { Output, OwnerType } from '../output.ts';

/**
 * Whether an actor may adopt the object, if it desires one of that name: its subject is the controller, and no other of
 * the running types has labelled it. What it does not desire may be another controller's work for the same subject.
 */
export function mayAdopt(
  object: View,
  { label = '', controllerUidOf }: Output,
  { type, subject }: { readonly type: OwnerType; readonly subject?: View | undefined },
  running: readonly OwnerType[],
): boolean {
  const { labels, deletionTimestamp } = object.metadata;
  if (!subject?.metadata.uid || controllerUidOf?.(object) !== subject.metadata.uid || deletionTimestamp) return false;
  return !running.some(({ name }) => name !== type.name && name === labels[label]);
}
