import type { View } from '../../kube/kind.ts';
import type { Changeset, Plan } from '../../kube/changeset.ts';
import { compareListings } from './compare-listings.ts';
import { compareMetadata, compareOwner } from './compare-metadata.ts';
import type { Difference, Finding } from '../../endpoints/difference.ts';
import { isPublication, type Listing, listingsOf, type Publication } from './listings.ts';

/** A changeset of slices or Endpoints objects. */
interface Change {
  readonly created: readonly Publication[];
  readonly updated: readonly { readonly before: Publication; readonly after: Publication }[];
  readonly deleted: readonly Publication[];
  readonly untouched: readonly Publication[];
}

/**
 * Names what a plan would correct in slices and Endpoints objects, as a consumer sees it. A plan that only packs the
 * same endpoints in another way yields nothing. `owned` is the actor's objects: without them, an endpoint that is also
 * in a slice that the plan leaves alone is judged by its other listings only.
 */
export function differencesOf(plan: Plan, owned: Readonly<Record<string, readonly View[]>> = {}): Difference[] {
  return Object.entries(plan).flatMap(([name, changeset]) =>
    changeset ? ofChangeset(changeset, owned[name] ?? []) : [],
  );
}

function ofChangeset(changeset: Changeset, owned: readonly View[]): Difference[] {
  const { create = [], update = [], delete: remove = [], leftover = [], ifKept = [], withoutAdding } = changeset;
  const sample = create[0] ?? update[0]?.before ?? remove[0] ?? leftover[0];
  if (!sample || !isPublication(sample)) return [];
  const touched = new Set(
    [...update.map(({ before }) => before), ...remove, ...leftover].map(({ metadata }) => metadata.name),
  );
  const stale = new Set(leftover);
  // A changeset is of one kind.
  const change = {
    created: create,
    updated: [...update, ...ifKept],
    deleted: remove.filter((object) => !stale.has(object)),
    untouched: owned.filter(({ metadata }) => !touched.has(metadata.name)),
  } as unknown as Change;

  const resource = 'subsets' in sample ? 'Endpoints' : 'EndpointSlice';
  return [...leftover.map((object) => leftoverOf(resource, object)), ...findingsOf(change)]
    .filter(({ kind }) => !withoutAdding || (kind !== 'MissingAddress' && kind !== 'MissingObject'))
    .map(({ kind, key, message }) => ({ kind, resource, key: `${kind} ${resource} ${key}`, message }));
}

function findingsOf(change: Change): Finding[] {
  const { created, updated, deleted, untouched } = change;
  const published = [...updated.map(({ before }) => before), ...deleted];
  const wanted = [...updated.map(({ after }) => after), ...created];
  const { findings, rehinted } = compareListings(
    published.flatMap(listingsOf),
    wanted.flatMap(listingsOf),
    (addresses) => untouched.flatMap((object) => listingsAt(addresses, object)),
  );
  const all = [
    ...findings,
    ...updated.flatMap(({ before, after }) => compareMetadata(before, after)),
    ...deleted.flatMap((object) => compareOwner(object, created[0])),
    ...emptyAndAlone(created, [...published, ...untouched]).map(missing),
    ...emptyAndAlone(deleted, [...wanted, ...untouched]).map((object) => leftoverOf(object.kind, object)),
  ];
  // A slice that is written for any reason has its zone hints dealt afresh, valid as they may have been.
  return all.length > 0 || repacks(change) ? all : rehinted;
}

function listingsAt(addresses: ReadonlySet<string | undefined>, object: Publication): Listing[] {
  if (!('endpoints' in object)) return listingsOf(object);
  return listingsOf({
    ...object,
    endpoints: object.endpoints.filter((endpoint) => addresses.has(endpoint.addresses[0])),
  });
}

function repacks({ created, updated, deleted }: Change): boolean {
  return created.length + deleted.length > 0 || updated.some(({ before, after }) => sizeOf(before) !== sizeOf(after));
}

/** An empty object differs in no address, so it matters only where the other side has nothing of its family. */
function emptyAndAlone(objects: readonly Publication[], others: readonly Publication[]): Publication[] {
  return objects.filter(
    (object) => sizeOf(object) === 0 && !others.some((other) => familyOf(other) === familyOf(object)),
  );
}

function sizeOf(object: Publication): number {
  return 'endpoints' in object ? object.endpoints.length : object.subsets.length;
}

function familyOf(object: Publication): string {
  return 'addressType' in object ? object.addressType : '';
}

function missing(object: Publication): Finding {
  const family = familyOf(object);
  return {
    kind: 'MissingObject',
    key: family,
    message: `there is no ${family ? `${family} EndpointSlice` : 'Endpoints object'}`,
  };
}

function leftoverOf(kind: string, { metadata: { name = '' } }: Pick<Publication, 'metadata'>): Finding {
  return { kind: 'Leftover', key: name, message: `${kind} ${name} is left over: nothing keeps it up to date` };
}
