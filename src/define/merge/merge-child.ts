import { isRecord, mergePatch } from '../../base/json.ts';
import { pathTo } from '../../kube/admission/schema-node.ts';
import { digestOf, type FieldSet, fieldSetOf, fieldsIn, itemsIn, type MergeRules } from './field-set.ts';
import { byKey, findItems, itemKeys } from './lists.ts';
import { clashes, isExcluded } from './unions.ts';
import { holds, type Json, own, withFields } from './values.ts';

/** A place in the child. */
export interface Place extends MergeRules {
  readonly path: string;
  /** What we set there the last time. */
  readonly set: FieldSet | undefined;
  /** What the server's managedFields put down to us there. Undefined if they say nothing of the child. */
  readonly managed: FieldSet | undefined;
  readonly inItem?: boolean;
  /** A digest has shown that no field was dropped here, though an item may have been. */
  readonly sameOutline?: boolean;
}

/**
 * `live` with what is wanted, and without what was set before and is wanted no more. All else stays, be it the server's
 * default or another party's. Undefined is a missing value.
 */
export function mergeChild(wanted: unknown, live: unknown, place: Place): unknown {
  if (place.initial.includes(place.path)) return live;
  if (wanted === undefined) return dropped(live, place);
  if (isRecord(wanted) && isRecord(live)) return mergeMaps(wanted, live, spelledOut(wanted, live, place));
  if (Array.isArray(wanted)) {
    const keys = itemKeys(wanted, place.keysAt(place.path));
    if (keys && Array.isArray(live)) return mergeLists(wanted, keys, live, spelledOut(wanted, live, place));
    const inside = !keys && wanted.length > 0 && place.initial.find((path) => path.startsWith(`${place.path}.`));
    if (inside) throw new Error(`"${inside}" cannot be initial, as the list ${place.path} has no keys`);
    const lostField = wanted.length > 0 && !place.sameOutline && (place.set ?? digestOf(wanted)) !== digestOf(wanted);
    return holds(live, wanted) && !lostField ? live : wanted;
  }
  // An empty map may mean something, as `emptyDir: {}` does, so it is sent once.
  const isNew = isRecord(wanted) && place.set === undefined && !place.sameOutline;
  return holds(live, wanted) && !isNew ? live : (mergePatch({}, wanted) ?? undefined);
}

/** Of a map or a keyed list, only our part goes. A structure in an item goes whole: its defaults could not stand alone. */
function dropped(live: unknown, place: Place): unknown {
  const isKeyed = Array.isArray(live) && (Array.isArray(place.set) || place.keysAt(place.path));
  if (!isKeyed && (!isRecord(live) || place.inItem)) return undefined;
  const ours = spelledOut(undefined, live, place);
  const rest = Array.isArray(live) ? mergeLists([], [], live, ours) : mergeMaps({}, live as Json, ours);
  return Object.keys(rest).length > 0 ? rest : undefined;
}

/** Where the stored set does not say which parts are ours, managedFields do. Failing those, they all are. */
function spelledOut(wanted: unknown, live: unknown, place: Place): Place {
  const { set, managed, path } = place;
  if (set !== 0 && typeof set !== 'string') return place;
  const sameOutline = place.sameOutline || (wanted !== undefined && set === digestOf(wanted));
  // Item by item, as two of them may have one key.
  const all = (): FieldSet =>
    Array.isArray(live)
      ? live.flatMap((item) => itemsIn(fieldSetOf([item], place, path)))
      : fieldSetOf(live, place, path);
  return { ...place, sameOutline, set: (set !== 0 && managed) || all() };
}

function mergeMaps(wanted: Json, live: Json, place: Place): Json {
  const set = fieldsIn(place.set);
  const merged = Object.keys(place.sameOutline ? wanted : { ...set, ...wanted }).map((key) => {
    const managed = place.managed && (own(fieldsIn(place.managed), key) ?? {});
    const inner = { ...place, path: pathTo(place.path, key), set: own(set, key), managed };
    return [key, mergeChild(own(wanted, key), own(live, key), inner)] as const;
  });
  const excluded = Object.keys(live).filter((key) => isExcluded(key, wanted, place.path));
  return withFields(live, [...merged, ...excluded.map((key) => [key, undefined] as const)]);
}

/** Our items come in the order wanted, a new one behind its predecessor. Other parties' items keep their places. */
function mergeLists(wanted: readonly Json[], keys: readonly Json[], live: readonly unknown[], place: Place): unknown[] {
  const listKeys = place.keysAt(place.path);
  const found = findItems(live, keys, listKeys);
  const [setIn, managedIn] = [byKey(itemsIn(place.set), listKeys), byKey(itemsIn(place.managed), listKeys)];
  // Each run is an item that exists, and the new ones that follow it. The first has only new ones.
  const runs: unknown[][] = [[]];
  for (const [at, item] of wanted.entries()) {
    const before = live[found[at] ?? -1];
    const managed = place.managed && (managedIn(before) ?? {});
    if (!before) runs.at(-1)?.push(mergePatch({}, item));
    else runs.push([mergeChild(item, before, { ...place, inItem: true, set: setIn(before), managed })]);
  }
  const [leading = [], ...others] = runs;
  const merged = live.flatMap((item, at) => {
    if (found.includes(at)) return [...leading.splice(0), ...(others.shift() ?? [])];
    const clash = isRecord(item) && wanted.some((ours) => clashes(item, ours, place.path));
    return clash || setIn(item) !== undefined ? leading.splice(0) : [item];
  });
  return [...merged, ...leading];
}
