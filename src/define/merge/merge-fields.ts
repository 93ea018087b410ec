import { isRecord, mergePatch } from '../../base/json.ts';
import { pathTo } from '../../kube/admission/schema-node.ts';
import { byKey, findItems, itemKeys, type KeysAt } from './lists.ts';
import { isExcluded } from './unions.ts';
import { holds, type Json, own, withFields } from './values.ts';

/** What an actor has set in another's object, and what it found there. */
export interface Claim {
  /** The value before any actor set it. Absent if there was none. */
  readonly was?: unknown;
  /** There was a value, which may not be noted. What is there at the end stays in its place. */
  readonly stays?: true;
  /** The map, list or item did not exist. */
  readonly made?: true;
  readonly fields?: Readonly<Record<string, Claim>>;
  readonly items?: readonly (readonly [key: Json, claim: Claim])[];
}

/** A place in the object. */
export interface Place {
  readonly keysAt: KeysAt;
  readonly path: string;
  readonly ours: Claim | undefined;
  /** Other actors' claims on it. */
  readonly theirs: readonly Claim[];
  readonly inItem?: boolean;
  /** Whether the value found at a path may be kept in the claim. */
  remembers(path: string): boolean;
  /** Another actor holds a different value at the path, and keeps it. */
  onConflict(path: string): void;
}

export interface Merged {
  /** Undefined is a missing value. */
  readonly value: unknown;
  readonly claim?: Claim;
}

export function isClaim(value: unknown): value is Claim {
  if (!isRecord(value)) return false;
  const { fields = {}, items = [] } = value;
  const isItem = (item: unknown): boolean => Array.isArray(item) && isRecord(item[0]) && isClaim(item[1]);
  return isRecord(fields) && Object.values(fields).every(isClaim) && Array.isArray(items) && items.every(isItem);
}

/** `live` with what is wanted. What is claimed and wanted no more is put back as it was found, by its last claimant. */
export function mergeFields(wanted: unknown, live: unknown, place: Place): Merged {
  const { ours, theirs, path } = place;
  const first = ours ?? theirs[0];
  const keys = itemKeys(wanted, place.keysAt(path));
  const withdraws = wanted === undefined;
  const isMap = withdraws ? ours?.fields && isRecord(live) : isRecord(wanted) && isRecord(live ?? {});
  const isList = withdraws ? ours?.items && Array.isArray(live) : keys && Array.isArray(live ?? []);
  if ((isMap || isList) && ours && isSingle(ours)) {
    // A list's keys may be known only once it has items.
    const { claim } = mergeFields(wanted, ours.was, { ...place, ours: undefined, theirs: [] });
    if (claim && !isSingle(claim)) return mergeFields(wanted, live, { ...place, ours: claim });
  }
  if (isMap || isList) {
    const made = (first ? first.made : live === undefined) || undefined;
    const { value, claim } = isMap
      ? mergeMaps((wanted ?? {}) as Json, (live ?? {}) as Json, place)
      : mergeLists((wanted ?? []) as Json[], keys ?? [], (live ?? []) as unknown[], place);
    const isEmpty = Object.keys(value as object).length === 0;
    // The server leaves out most empty maps, but `emptyDir: {}` means something, so one is sent once.
    if (!withdraws) return { value: isEmpty && ours ? live && value : value, claim: { made, ...claim } };
    // An item, or a structure in one, goes whole: its defaults could not stand alone.
    return { value: made && theirs.length === 0 && (isEmpty || (isMap && place.inItem)) ? undefined : value };
  }
  if (withdraws) return { value: ours && isSingle(ours) && theirs.length === 0 && !ours.stays ? ours.was : live };
  const isSet = holds(live, wanted);
  if (!isSet && theirs.length > 0) {
    place.onConflict(path);
    return { value: live };
  }
  const found = first ? mergeFields(undefined, live, { ...place, ours: first, theirs: [] }).value : live;
  const claim: Claim = place.remembers(path)
    ? { was: found }
    : { stays: first?.stays || found !== undefined || undefined };
  return { value: isSet ? live : (mergePatch({}, wanted) ?? undefined), claim };
}

function isSingle({ fields, items }: Claim): boolean {
  return !fields && !items;
}

function mergeMaps(wanted: Json, live: Json, place: Place): Merged {
  const { ours, theirs, path } = place;
  const excluded = Object.keys({ ...live, ...ours?.fields }).filter((key) => isExcluded(key, wanted, path));
  const all = { ...wanted, ...Object.fromEntries(excluded.map((key) => [key, null])) };
  const parts = Object.keys({ ...ours?.fields, ...all })
    .sort()
    .map((key) => {
      const claims = { ours: own(ours?.fields, key), theirs: theirs.flatMap(({ fields }) => own(fields, key) ?? []) };
      return { key, ...mergeFields(own(all, key), own(live, key), { ...place, ...claims, path: pathTo(path, key) }) };
    });
  const values = parts.map(({ key, value }) => [key, value] as const);
  const fields = Object.fromEntries(parts.flatMap(({ key, claim }) => (claim ? [[key, claim]] : [])));
  return { value: withFields(live, values), claim: { fields } };
}

/** No item moves, and new ones come last. */
function mergeLists(wanted: readonly Json[], keys: readonly Json[], live: readonly unknown[], place: Place): Merged {
  const listKeys = place.keysAt(place.path);
  const [ours, ...theirs] = [place.ours, ...place.theirs].map((list) => byKey(list?.items ?? [], listKeys));
  const placeOf = (item: unknown): Place => ({
    ...place,
    inItem: true,
    ours: ours?.(item),
    theirs: theirs.flatMap((claimOn) => claimOn(item) ?? []),
  });
  const found = findItems(live, keys, listKeys);
  const parts = wanted.map((item, at) => {
    const before = live[found[at] ?? -1];
    return mergeFields(item, before, placeOf(before));
  });
  const kept = live.map((item, at) => {
    if (found.includes(at)) return parts[found.indexOf(at)]?.value;
    return placeOf(item).ours ? mergeFields(undefined, item, placeOf(item)).value : item;
  });
  const added = parts.filter((_, at) => found[at] === -1).map(({ value }) => value);
  const items = keys.map((key, at) => [key, parts[at]?.claim ?? {}] as const);
  return { value: [...kept, ...added].filter((item) => item !== undefined), claim: { items } };
}
