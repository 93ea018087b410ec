import type { Json } from '../../cluster/harness/api.ts';
import { field, scalar } from '../cluster/protobuf.ts';

const each = (items: Json[] | null | undefined, encode: (item: Json) => string) => (items ?? []).map(encode).join('');
const map = (number: number, entries: Json) =>
  each(Object.entries(entries ?? {}), ([key, value]) => field(number, field(1, key) + field(2, value)));
const named = (number: number, items?: Json[]) => each(items, ({ name }) => field(number, field(1, name)));

const owner = ({ kind, name, uid, apiVersion, controller, blockOwnerDeletion }: Json) =>
  field(1, kind) +
  field(3, name) +
  field(4, uid) +
  field(5, apiVersion) +
  scalar(6, controller) +
  scalar(7, blockOwnerDeletion);

/** The API server writes a reference's other fields although they are empty. */
const UNSET = field(5, '') + field(6, '') + field(7, '');

const endpoint = ({ addresses, conditions, targetRef: to, nodeName, zone, hints }: Json) =>
  each(addresses, (address) => field(1, address)) +
  field(2, scalar(1, conditions.ready) + scalar(2, conditions.serving) + scalar(3, conditions.terminating)) +
  field(4, field(1, to.kind) + field(2, to.namespace) + field(3, to.name) + field(4, to.uid) + UNSET) +
  field(6, nodeName) +
  field(7, zone) +
  field(8, hints && named(1, hints.forZones) + named(2, hints.forNodes));

/** A PartialObjectMetadata. Text must be ASCII. */
export function encodeMetadata({ metadata }: Json): string {
  const { name, generateName, namespace, uid, resourceVersion, generation } = metadata;
  return field(
    1,
    field(1, name) +
      field(2, generateName) +
      field(3, namespace) +
      field(5, uid) +
      field(6, resourceVersion) +
      scalar(7, generation) +
      map(11, metadata.labels) +
      map(12, metadata.annotations) +
      each(metadata.ownerReferences, (reference) => field(13, owner(reference))),
  );
}

/** The fields that the slices of a layout's Pods use. */
export function encodeSlice(slice: Json): string {
  return (
    encodeMetadata(slice) +
    each(slice.endpoints, (item) => field(2, endpoint(item))) +
    each(slice.ports, ({ name, protocol, port }) => field(3, field(1, name) + field(2, protocol) + scalar(3, port))) +
    field(4, slice.addressType)
  );
}
