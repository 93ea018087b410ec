import { isRecord, sameJson } from '../base/json.ts';
import { MASK } from '../kube/conceal.ts';
import { isSecret } from '../kube/is-secret.ts';
import type { Manifest } from '../kube/kind.ts';

/** An annotation that holds a whole Secret: kubectl's last-applied one, which a type may copy to another kind. */
const HOLDS_SECRET = /"kind":\s*"Secret"/;

type Versions = Record<'before' | 'after', Manifest | undefined>;

/** Two versions of an object without any Secret's values. The masks of a value that changes differ, so a diff shows it. */
export function maskSecrets({ before, after }: Versions): Versions {
  return { before: before && masked(before, after, 'before'), after: after && masked(after, before, 'after') };
}

function masked(object: Manifest, other: Manifest | undefined, side: keyof Versions): Manifest {
  const secret = isSecret(object);
  const mask = (value: unknown, counterpart: unknown): string =>
    counterpart === undefined || sameJson(value, counterpart) ? MASK : `${MASK} (${side})`;
  const maskEach = (values: unknown, counterparts: unknown): unknown => {
    if (!isRecord(values)) return values && mask(values, counterparts);
    const entries = Object.entries(values).map(([key, value]) => {
      const hidden = secret || HOLDS_SECRET.test(String(value));
      return [key, hidden ? mask(value, isRecord(counterparts) ? counterparts[key] : undefined) : value];
    });
    return Object.fromEntries(entries);
  };
  // Every other field of a Secret is masked, so that a misspelt `data` is too.
  const fields = Object.entries(object).map(([field, value]) => {
    const shown = !secret || ['apiVersion', 'kind', 'type', 'immutable'].includes(field);
    return [field, shown ? value : maskEach(value, other?.[field as keyof Manifest])];
  });
  const annotations = maskEach(object.metadata.annotations, other?.metadata.annotations);
  return {
    ...Object.fromEntries(fields),
    metadata: { ...object.metadata, ...(isRecord(annotations) && { annotations }) },
  };
}
