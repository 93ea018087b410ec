import { MAX_ANNOTATION_BYTES } from '../../kube/admission/validate-metadata.ts';
import type { Labels } from '../../kube/kind.ts';
import { withFields } from './values.ts';

/** A quarter of what the server allows for all annotations, so that others can still add theirs. */
const LONGEST = MAX_ANNOTATION_BYTES / 4;

/** The object with the first of the texts that there is room for as that annotation, or else without it. */
export function annotate<T extends { readonly metadata: { readonly annotations?: Labels } }>(
  object: T,
  name: string,
  texts: Iterable<string>,
): T {
  const others = withFields(object.metadata.annotations ?? {}, [[name, undefined]]);
  const used = Buffer.byteLength([name, ...Object.entries(others).flat()].join(''));
  let annotations = others;
  for (const text of texts) {
    if (Buffer.byteLength(text) > Math.min(LONGEST, MAX_ANNOTATION_BYTES - used)) continue;
    annotations = { ...others, [name]: text };
    break;
  }
  const kept = Object.keys(annotations).length > 0 ? annotations : undefined;
  return { ...object, metadata: withFields(object.metadata, [['annotations', kept]]) };
}
