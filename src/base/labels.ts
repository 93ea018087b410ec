/** Keys such as `constructor` are ordinary: compare a value with `===`, and test for a key with `Object.hasOwn`. */
export type Labels = Readonly<Record<string, string>>;

export const NO_LABELS: Labels = Object.freeze({});

/** For labels and annotations alike. An absent map is an empty one. */
export function sameLabels(a: Labels = NO_LABELS, b: Labels = NO_LABELS): boolean {
  return a === b || (Object.keys(a).length === Object.keys(b).length && hasLabels(a, b));
}

/** Whether `labels` has every one of the pairs. */
export function hasLabels(labels: Labels, pairs: Labels): boolean {
  for (const key in pairs) if (labels[key] !== pairs[key]) return false;
  return true;
}

/** A copy with some keys set, and those given as `undefined` removed. */
export function withLabels(labels: Labels | undefined, edits: Readonly<Record<string, string | undefined>>): Labels {
  const entries = Object.entries({ ...labels, ...edits });
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => entry[1] !== undefined));
}

export function labelOf(labels: Labels | undefined, key: string): string | undefined {
  return labels && Object.hasOwn(labels, key) ? labels[key] : undefined;
}

/** The API server's limit for the keys and values of one object's annotations. */
const ANNOTATION_BYTES = 256 * 1024;

function fit(annotations: Labels): boolean {
  let bytes = 0;
  for (const key in annotations) bytes += Buffer.byteLength(key) + Buffer.byteLength(annotations[key] ?? '');
  return bytes <= ANNOTATION_BYTES;
}

/**
 * Metadata with its annotations edited as `withLabels` does. It has no empty map. Where the server would refuse them
 * for their size, the edited ones give way, the first first.
 */
export function annotated<M extends { readonly annotations?: Labels }>(
  { annotations: old, ...metadata }: M,
  edits: Parameters<typeof withLabels>[1],
): M {
  let annotations = withLabels(old, edits);
  for (const key in edits) {
    if (fit(annotations)) break;
    annotations = withLabels(annotations, { [key]: undefined });
  }
  return (Object.keys(annotations).length > 0 ? { ...metadata, annotations } : metadata) as M;
}
