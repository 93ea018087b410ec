import type { View } from './kind.ts';

/** Makes a change to any part of the view throw, but for the two fields that a store renews in place. */
export function freezeView(view: View): void {
  if (Object.isSealed(view)) return;
  // A tenant's object may be nested deeper than the stack allows.
  const parts = [...freezeBut('resourceVersion', view.metadata), ...freezeBut('detail', view)];
  for (const part of parts) {
    if (typeof part !== 'object' || part === null || Object.isSealed(part) || ArrayBuffer.isView(part)) continue;
    for (const inner of Object.values(Object.freeze(part))) parts.push(inner);
  }
}

/** Returns the object's values. */
function freezeBut(open: string, object: object): unknown[] {
  if (!Object.hasOwn(object, open)) return Object.values(Object.freeze(object));
  for (const key in object) if (key !== open) Object.defineProperty(object, key, { writable: false });
  return Object.values(Object.seal(object));
}
