import { type Json, MANAGED_BY, SERVICE_NAME, type Snapshot, TRIGGER_TIME } from './snapshot.ts';

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** JSON with sorted keys. null, absent, `[]` and `{}` all mean "none" on the wire, so they are left out. */
function canonical(value: Json): string {
  return JSON.stringify(value, (key, part) => {
    if (typeof part !== 'object') return part;
    if (part === null || (key !== '' && Object.keys(part).length === 0)) return undefined;
    return Array.isArray(part) ? part : Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)));
  });
}

const asSet = (items: Json[] | null | undefined): string => `[${(items ?? []).map(canonical).sort().join()}]`;

/**
 * The slices and Endpoints of a snapshot as a sorted list of facts, one a line. Two clusters are equivalent, hints
 * aside, when their lists are equal.
 *
 * Left out: generated names, order, packing, hints (see `hintFaults`) and the trigger time. A UID becomes the object
 * that it points at, so a reference to a predecessor of the same name still shows. So do duplicates and empty slices.
 */
export function normalise(snapshot: Snapshot): string[] {
  const objects = new Map<string, string>();
  for (const resource of ['services', 'pods', 'nodes', 'endpoints'] as const) {
    for (const { metadata } of snapshot[resource]) objects.set(metadata.uid, `${resource}/${metadata.name}`);
  }
  // A UID that no server would generate was typed by a user, and is the same in every cluster.
  const resolve = (uid?: string) => uid && (objects.get(uid) ?? (UUID.test(uid) ? 'gone' : uid));
  const reference = (ref?: Json) => ref && { ...ref, uid: resolve(ref.uid), resourceVersion: undefined };
  const target = (entry: Json) => canonical({ ...entry, targetRef: reference(entry.targetRef), hints: undefined });
  const metadataOf = ({ labels, annotations, finalizers, ownerReferences, deletionTimestamp }: Json) =>
    canonical({
      labels,
      annotations: Object.fromEntries(Object.entries(annotations ?? {}).filter(([key]) => key !== TRIGGER_TIME)),
      finalizers: finalizers?.toSorted(),
      owners: ownerReferences?.map(reference),
      terminating: deletionTimestamp ? true : undefined,
    });

  const facts: string[] = [];
  const sharedByPacking = new Set<string>();
  for (const { metadata, addressType, ports, endpoints } of snapshot.endpointslices) {
    const labels = metadata.labels ?? {};
    const group = `slices ${metadata.namespace}/${labels[SERVICE_NAME]} by ${labels[MANAGED_BY]} ${addressType} ${asSet(ports)}`;
    sharedByPacking.add(`${group} metadata ${metadataOf(metadata)}`);
    if (!endpoints?.length) facts.push(`${group} empty slice`);
    for (const endpoint of endpoints ?? []) facts.push(`${group} endpoint ${target(endpoint)}`);
  }
  for (const { metadata, subsets } of snapshot.endpoints) {
    const object = `endpoints ${metadata.namespace}/${metadata.name}`;
    facts.push(`${object} metadata ${metadataOf(metadata)}`);
    for (const subset of subsets ?? []) {
      const ports = asSet(subset.ports);
      facts.push(`${object} ${ports} subset`);
      for (const list of ['addresses', 'notReadyAddresses']) {
        for (const address of subset[list] ?? []) facts.push(`${object} ${ports} ${list} ${target(address)}`);
      }
    }
  }
  return [...facts, ...sharedByPacking].sort();
}
