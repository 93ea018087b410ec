import { sameJson } from '../../base/json.ts';
import { sameLabels } from '../../base/labels.ts';
import type { EndpointSlice } from '../../kube/kinds/endpoint-slice.ts';
import {
  type Changeset,
  emptiedFirst,
  inPlainOrder,
  OverLimitError,
  sizeOf,
  type Update,
  type Write,
  type WriteSequence,
} from '../../kube/changeset.ts';
import { isReady } from './endpoint-identity.ts';
import { inPlace } from './in-place.ts';
import { ReadyCopies } from './ready-copies.ts';
import {
  isOwnedBy,
  overwritten,
  type SliceManifest,
  type SliceRules,
  unnamed,
  withEndpoints,
} from './slice-template.ts';

export type SliceChangeset = Changeset<EndpointSlice, SliceManifest>;
type Sequence = WriteSequence<EndpointSlice, SliceManifest>;

/**
 * The write policy for slices: one sequence for each family, those that only lose slices last. A create and a delete
 * become one update where that is safe, and no write takes the last copy of an endpoint that stays ready. A
 * slice whose write is refused, or waits for one that was, still loses its dead endpoints.
 */
export function orderSliceWrites(changeset: SliceChangeset, rules: SliceRules): Sequence[] {
  return sequencesOf(changeset, rules).map((sequence) => emptiedFirst(sequence, emptied));
}

function emptied(held: EndpointSlice): SliceManifest | undefined {
  return held.endpoints.length > 0 ? withEndpoints(held, []) : undefined;
}

function sequencesOf(changeset: SliceChangeset, rules: SliceRules): Sequence[] {
  const { create = [], update = [], delete: remove = [], withoutAdding } = changeset;
  const written = [...create, ...update.map(({ after }) => after)];
  for (const { endpoints } of written) {
    if (endpoints.length > rules.limit) {
      throw new OverLimitError(`a slice of ${endpoints.length} endpoints is over the limit of ${rules.limit}`);
    }
  }
  if (sizeOf(changeset) === 1) return [update[0] ? alone(update[0], rules) : inPlainOrder(changeset)];

  const families = new Set(written.map(({ addressType }) => addressType));
  const sequences = [...families].map((family) => {
    const inFamily = ({ addressType }: SliceManifest): boolean => addressType === family;
    // Those that leave nothing ready go last, so that a switch from one slice's endpoints to another's has no gap.
    const updates = update.filter(({ after }) => inFamily(after)).sort((a, b) => serves(b.after) - serves(a.after));
    return inSafeOrder(create.filter(inFamily), updates, remove.filter(inFamily), !withoutAdding, rules);
  });
  const rest = remove.filter(({ addressType }) => !families.has(addressType));
  return [...sequences, ...rest.map((slice) => inPlainOrder<EndpointSlice, SliceManifest>({ delete: [slice] }))];
}

const serves = ({ endpoints }: SliceManifest): number => Number(endpoints.some(isReady));

function* alone({ before, after }: Update<EndpointSlice, SliceManifest>, rules: SliceRules): Sequence {
  if (!(yield { verb: 'update', before, after })) yield* salvage([after], new Map([[before, after]]), rules);
}

/** `left` are the slices that are not as planned, each with its own write if that was refused. */
function* salvage(
  planned: readonly SliceManifest[],
  left: ReadonlyMap<EndpointSlice, SliceManifest | undefined>,
  { limit }: SliceRules,
): Sequence {
  const [mend, owner] = [inPlace(planned), planned[0]?.metadata.ownerReferences?.[0]];
  for (const [before, refused] of left) {
    const after = owner && isOwnedBy(before, owner) && mend(before, !refused);
    const isNew = after && !(refused && sameJson({ ...refused, metadata: 0 }, { ...after, metadata: 0 }));
    const mayDiffer = refused && !sameLabels(refused.metadata.labels, before.metadata.labels);
    if (after && (isNew || mayDiffer) && after.endpoints.length <= limit)
      yield { verb: 'update', before, after, ...(refused && { reduced: true }) };
  }
}

function* inSafeOrder(
  creates: SliceManifest[],
  updates: Update<EndpointSlice, SliceManifest>[],
  deletes: EndpointSlice[],
  mayAdd: boolean,
  rules: SliceRules,
): Sequence {
  const copies = new ReadyCopies(creates, updates, deletes);
  const planned = [...creates, ...updates.map(({ after }) => after)];
  const left = new Map<EndpointSlice, SliceManifest | undefined>();
  let allMade = true;

  function* add(fresh: SliceManifest, after = fresh): Generator<Write<EndpointSlice, SliceManifest>, boolean, unknown> {
    mayAdd &&= Boolean(yield { verb: 'create', after });
    if (mayAdd) copies.record(undefined, fresh);
    return mayAdd;
  }
  function* replace(before: EndpointSlice, fresh: SliceManifest, after = fresh): Sequence {
    if (yield { verb: 'update', before, after, ...(after !== fresh && { recycled: true }) }) {
      return copies.record(before, fresh);
    }
    allMade = false;
    left.set(before, after);
  }

  for (const fresh of creates) {
    const owner = fresh.metadata.ownerReferences?.[0];
    const spare =
      owner &&
      deletes.find(
        (slice) => !slice.metadata.deletionTimestamp && isOwnedBy(slice, owner) && copies.allows(slice, fresh),
      );
    if (spare) {
      deletes.splice(deletes.indexOf(spare), 1);
      yield* replace(spare, fresh, overwritten(spare, fresh, rules));
    } else if (!(yield* add(fresh))) {
      allMade = false;
    }
  }

  for (let [first] = updates; first; [first] = updates) {
    const next = updates.find(({ before, after }) => copies.allows(before, after));
    updates.splice(updates.indexOf(next ?? first), 1);
    if (next) {
      yield* replace(next.before, next.after);
    } else if (allMade && (yield* add(first.after, unnamed(first.after)))) {
      // These slices swap endpoints, so one of them is written as a new slice.
      deletes.push(first.before);
    } else left.set(first.before, undefined);
  }

  for (const before of deletes) {
    if (copies.allows(before) && (yield { verb: 'delete', before })) copies.record(before, undefined);
    else left.set(before, undefined);
  }
  if (left.size > 0) yield* salvage(planned, left, rules);
}
