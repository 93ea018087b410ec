import type { View } from './kind.ts';

/** Makes a change to any part of the view throw. Only its resourceVersion can still be set, which the store does. */
export function freezeView(view: View): void {
  if (Object.isFrozen(view)) return;
  const { metadata } = view;
  for (const key in metadata) if (key !== 'resourceVersion') Object.defineProperty(metadata, key, { writable: false });
  Object.seal(metadata);
  // A tenant's object may be nested deeper than the stack allows.
  const parts: unknown[] = [view, ...Object.values(metadata)];
  for (const part of parts) {
    if (typeof part !== 'object' || part === null || part === metadata || ArrayBuffer.isView(part)) continue;
    if (!Object.isFrozen(part)) for (const inner of Object.values(Object.freeze(part))) parts.push(inner);
  }
}
