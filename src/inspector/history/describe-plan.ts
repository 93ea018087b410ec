import { sameJson } from '../../base/json.ts';
import { type Endpoint, type EndpointSlice, endpointSliceKind } from '../../kube/kinds/endpoint-slice.ts';
import { type EndpointAddress, type Endpoints, endpointsKind } from '../../kube/kinds/endpoints.ts';
import type { Kind, Manifest, View } from '../../kube/kind.ts';
import type { ActorType } from '../../runtime/actor-type.ts';
import { type Changeset, inPlainOrder, type Plan, type Write, writesOf } from '../../kube/changeset.ts';
import type { Output } from '../../runtime/output.ts';
import type { Changes } from '../../runtime/actor/mailbox.ts';
import { sameEndpointState } from '../../endpoints/slices/endpoint-identity.ts';
import { conditionOf } from '../condition-of.ts';

const KEYS_SHOWN = 2;
const OBJECTS_SHOWN = 5;
const LINES_SHOWN = 3;

/** What woke the actor, a line for each source. */
export function describeCause({ subject, inputs, owned }: Changes, type: ActorType): string {
  const lines = subject ? [`${type.subject.kind} changed, or a full replan`] : [];
  for (const name in inputs) {
    const keys = inputs[name] ?? new Set<string>();
    const shown: string[] = [];
    for (const key of keys) if (shown.push(key) === KEYS_SHOWN) break;
    const more = keys.size > shown.length ? ` and ${keys.size - shown.length} more` : '';
    lines.push([name, ' changed', shown[0] ? ': ' : '', shown.join(', '), more].join(''));
  }
  if (owned) lines.push('its objects were changed by someone else');
  return lines.join('\n');
}

/** The first few changes of a plan. Of a kind other than slices and Endpoints it names fields, and never their values. */
export function describePlan(plan: Plan, type: ActorType): string {
  const changes: Change[] = [];
  for (const name in plan) {
    const [changeset, output] = [plan[name], type.owns[name]];
    if (!changeset || !output) continue;
    for (const write of writesIn(changeset, output)) {
      const verb = write.verb === 'update' && write.recycled ? 'recycle' : write.verb;
      changes.push({ verb, kind: output.kind, before: write.before, after: write.after });
    }
  }
  return describeChanges(changes);
}

export interface Change {
  readonly verb: string;
  readonly kind: Kind;
  readonly before: View | undefined;
  readonly after: Manifest | View | undefined;
}

export function describeChanges(changes: readonly Change[]): string {
  const lines = changes.slice(0, OBJECTS_SHOWN).flatMap(({ verb, kind, before, after }) => {
    const { name, generateName = '' } = (before ?? after)?.metadata ?? {};
    const note = verb === 'recycle' ? ' (one update, for a create and a delete)' : '';
    return [`${verb} ${kind.kind} ${name || `${generateName}*`}${note}`, ...contentLines(kind, before, after)];
  });
  if (changes.length > OBJECTS_SHOWN) lines.push(`and ${changes.length - OBJECTS_SHOWN} more objects`);
  return lines.join('\n');
}

/** Only a changeset that both creates and deletes is worth ordering: the root may recycle an object. */
function writesIn(changeset: Changeset, output: Output): Write[] {
  try {
    if (output.order && changeset.create?.length && changeset.delete?.length) return writesOf(output.order(changeset));
  } catch {
    // The root refuses it too, and says why.
  }
  return [...inPlainOrder(changeset)];
}

function contentLines(kind: Kind, before: Change['before'], after: Change['after']): string[] {
  let lines: string[] = [];
  if (kind === endpointSliceKind) {
    const [was, is] = [before, after] as (EndpointSlice | undefined)[];
    lines = diffLines(was?.endpoints ?? [], is?.endpoints ?? []);
  } else if (kind === endpointsKind) {
    const [was, is] = [before, after] as (Endpoints | undefined)[];
    lines = addressLines(was, is);
  }
  if (lines.length > 0 || !before || !after) return lines;
  const fields = [...changedFields(before, after), ...changedFields(before.metadata, after.metadata)];
  const named = fields.filter((field) => !UNREMARKABLE.has(field)).slice(0, LINES_SHOWN);
  return named.length > 0 ? [`~ ${named.join(', ')}`] : [];
}

const UNREMARKABLE = new Set(['metadata', 'uid', 'resourceVersion', 'generation', 'creationTimestamp']);

function changedFields(before: object, after: object): string[] {
  const [was, is] = [before, after] as Record<string, unknown>[];
  return Object.keys({ ...was, ...is }).filter((field) => !sameJson(was?.[field], is?.[field]));
}

function isSame(a: Endpoint, b: Endpoint): boolean {
  return a.addresses[0] === b.addresses[0] && sameEndpointState(a, b) && sameJson(a.hints, b.hints);
}

function stateOf(endpoint: Endpoint): string {
  const zones = endpoint.hints?.forZones?.map(({ name }) => name).join(', ');
  return zones ? `${conditionOf(endpoint)}, for ${zones}` : conditionOf(endpoint);
}

/** Of the addresses, only those that moved between ready and not ready, or came or went, reach `diffLines`. */
function addressLines(before: Endpoints | undefined, after: Endpoints | undefined): string[] {
  const [was, is]: [Endpoint[], Endpoint[]] = [[], []];
  for (const field of ['addresses', 'notReadyAddresses'] as const) {
    const conditions = { ready: field === 'addresses' };
    const listOf = (object: Endpoints | undefined): readonly EndpointAddress[] =>
      ([] as EndpointAddress[]).concat(...(object?.subsets ?? []).map((subset) => subset[field] ?? []));
    const [gone, come] = differing(listOf(before), listOf(after), (a, b) => a.ip === b.ip);
    for (const { ip, targetRef } of gone) was.push({ addresses: [ip], conditions, targetRef });
    for (const { ip, targetRef } of come) is.push({ addresses: [ip], conditions, targetRef });
  }
  return diffLines(was, is);
}

function diffLines(before: readonly Endpoint[], after: readonly Endpoint[]): string[] {
  const [was, is] = differing(before, after, isSame);
  const old = new Map(was.map((item) => [item.addresses[0], item]));
  const lines: string[] = [];
  let count = 0;
  const tell = (sign: string, item: Endpoint, former?: Endpoint): void => {
    if (++count > LINES_SHOWN) return;
    const [from, to] = [former && stateOf(former), stateOf(item)];
    const state = !from ? to : from === to ? 'details changed' : `${from} → ${to}`;
    lines.push(`${sign} ${item.targetRef?.name ? `${item.targetRef.name} ` : ''}${item.addresses[0]}: ${state}`);
  };
  for (const item of is) {
    const former = old.get(item.addresses[0]);
    old.delete(item.addresses[0]);
    if (!former) tell('+', item);
    else if (!isSame(former, item)) tell('~', item, former);
  }
  for (const item of old.values()) tell('-', item);
  if (count > LINES_SHOWN) lines.push(`… and ${count - LINES_SHOWN} more`);
  return lines;
}

/** Both lists without the start and the end that they share, which after one change is nearly everything. */
function differing<T>(a: readonly T[], b: readonly T[], same: (a: T, b: T) => boolean): [T[], T[]] {
  const equal = (i: number, j: number): boolean => a[i] === b[j] || same(a[i] as T, b[j] as T);
  let [start, endA, endB] = [0, a.length, b.length];
  while (start < endA && start < endB && equal(start, start)) start++;
  for (; start < endA && start < endB && equal(endA - 1, endB - 1); endB--) endA--;
  return [a.slice(start, endA), b.slice(start, endB)];
}
