import type { Json } from '../../oracle/snapshot.ts';
import type { Sight } from '../history.ts';

/** Nothing can be created for an owner that is being deleted, or in a namespace that is. */
export function isClosing(sight: Sight, { metadata }: Json): boolean {
  return Boolean(
    metadata.deletionTimestamp || sight.get('Namespace', '', metadata.namespace)?.metadata.deletionTimestamp,
  );
}
