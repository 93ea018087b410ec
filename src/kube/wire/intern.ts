import { BoundedCache } from '../bounded-cache.ts';

const strings = new BoundedCache<string>(2 ** 20);

/** An equal string that other views share. For values that repeat, such as namespaces and Node names. */
export function intern(text: string): string {
  // Noting each use would cost more than sharing a string anew now and then.
  return text === '' ? '' : (strings.peek(text) ?? strings.add(text, text));
}
