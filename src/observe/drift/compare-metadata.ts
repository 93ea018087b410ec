import type { Labels, Manifest } from '../../kube/kind.ts';
import { labelOf } from '../../base/labels.ts';
import { TRIGGER_TIME_ANNOTATION } from '../../endpoints/slices/slice-labels.ts';
import { isOwnedBy } from '../../endpoints/slices/slice-template.ts';
import { ENDPOINTS_MANAGED_BY_LABEL } from '../../endpoints/subsets/endpoints-labels.ts';
import type { Finding } from '../../endpoints/difference.ts';

/** The first differs on every write. Stock controllers before 1.33 do not set the second. */
const IGNORED = new Set([TRIGGER_TIME_ANNOTATION, ENDPOINTS_MANAGED_BY_LABEL]);
/** How much of a value a message quotes. */
const SHOWN = 80;

/** The labels and annotations that an update would correct. */
export function compareMetadata(before: Manifest, after: Manifest): Finding[] {
  const compare = (noun: string, published: Labels | undefined, wanted: Labels | undefined): Finding[] =>
    Object.keys({ ...published, ...wanted }).flatMap((key) => {
      const [is, should] = [labelOf(published, key), labelOf(wanted, key)];
      if (is === should || IGNORED.has(key)) return [];
      const subject = `the ${noun} ${key} of ${before.kind} ${before.metadata.name} is`;
      const message = `${subject} ${valueOf(is)} instead of ${valueOf(should)}`;
      return [{ kind: 'WrongMetadata', key: `${subject} ${JSON.stringify(is)}`, message }];
    });
  return [
    ...compare('label', before.metadata.labels, after.metadata.labels),
    ...compare('annotation', before.metadata.annotations, after.metadata.annotations),
  ];
}

/** Whether an object is deleted for having another owner than the `fresh` one that is created. */
export function compareOwner(deleted: Manifest, fresh: Manifest | undefined): Finding[] {
  const owner = fresh?.metadata.ownerReferences?.[0];
  if (!owner || isOwnedBy(deleted, owner)) return [];
  const message = `${deleted.kind} ${deleted.metadata.name} is not owned by the present ${owner.kind} ${owner.name}`;
  return [{ kind: 'WrongMetadata', key: message, message }];
}

function valueOf(value: string | undefined): string {
  if (value === undefined) return 'absent';
  return JSON.stringify(value.length > SHOWN ? `${value.slice(0, SHOWN)}...` : value);
}
