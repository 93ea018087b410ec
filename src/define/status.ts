import { copyJson, isRecord, sameJson } from '../base/json.ts';
import type { Kind, View } from '../kube/kind.ts';
import { timestamp } from '../kube/wire/timestamp.ts';
import type { Changeset } from '../kube/changeset.ts';
import { wants } from '../runtime/wants.ts';
import type { Output, OwnerType } from '../runtime/output.ts';
import type { SchemaNode } from '../kube/admission/schema-node.ts';
import { isCustom } from '../kube/resource-name.ts';
import type { Failure } from '../runtime/actor/failure.ts';
import { type FailureOutput, isWordedFor } from '../runtime/actor/failure-log.ts';
import type { Host } from '../runtime/actor/host.ts';
import { ownSubject, patching } from './own-subject.ts';
import { requireField } from './require-field.ts';

/** An entry of `status.conditions`, as it is stored. */
export interface Condition {
  readonly type: string;
  readonly status: 'True' | 'False' | 'Unknown';
  readonly reason: string;
  readonly message: string;
  readonly observedGeneration?: number;
  readonly lastTransitionTime: string;
}

/** The runtime adds `observedGeneration` and `lastTransitionTime`. */
export interface DesiredCondition {
  readonly type: string;
  readonly status: boolean | Condition['status'];
  readonly reason: string;
  readonly message?: string;
}

const STATUSES = new Map<unknown, Condition['status']>([
  [true, 'True'],
  [false, 'False'],
  ['True', 'True'],
  ['False', 'False'],
  ['Unknown', 'Unknown'],
]);

type StatusOf<V> = V extends { readonly status?: infer Status } ? NonNullable<Status> : never;

/** Each field that is given replaces the stored one, and `null` removes it. Conditions are merged by type. */
export type DesiredStatus<V> = {
  readonly [K in Exclude<keyof StatusOf<V>, 'conditions'>]?: StatusOf<V>[K] | null;
} & { readonly conditions?: readonly DesiredCondition[] };

/** What a type has been seen to do: report `Ready`, leave another's alone, or neither. */
type ReadyUse = 'reports' | 'leaves' | 'omits';

/**
 * The subject's own status subresource, patched once the other writes are made. `kind` is the type's subject. While
 * another write fails or waits, the status stays as it is, except that a `True` condition can be taken back. Conditions
 * get `lastTransitionTime`, and as `observedGeneration` the generation that the actor decided for; so does the status
 * itself, if the kind's schema has that field.
 *
 * If the type reports a `Ready` condition, a failure turns it False, with the reason and message of the `Failure`.
 * Until its first status, a type is taken to report one if the subject is a custom resource that has one, or whose
 * schema has `conditions`.
 */
export function status<V extends View>(kind: Kind<V>): Output<V, DesiredStatus<V>> {
  const known = (kind.schema as SchemaNode | undefined)?.properties?.status?.properties;
  const uses = new WeakMap<OwnerType, ReadyUse>();
  const output: FailureOutput<V, DesiredStatus<V>> = {
    ...ownSubject(kind, wants),
    subresource: 'status',
    check(type) {
      if (type.subject !== kind) throw new TypeError(`status() takes the subject's kind, not ${kind.kind}`);
      requireField(kind, 'status', 'status()');
    },
    plan(want, { actor, subject, objects: [before], generation, now }) {
      if (before?.metadata.uid !== subject.metadata.uid) return {};
      const { conditions: desired, ...fields } = copyJson(want);
      const [stored, reports] = [conditionsOf(before), desired?.some(isReady)];
      const kept = reports ? stored : stored.filter((it) => !isFailure(it, actor as Host));
      if (reports) uses.set(actor.type, 'reports');
      else if ((uses.get(actor.type) ?? 'omits') === 'omits')
        uses.set(actor.type, kept.some(isReady) ? 'leaves' : 'omits');
      const conditions =
        desired || kept.length < stored.length ? mergeConditions(desired ?? [], kept, generation, now) : undefined;
      const observed = known?.observedGeneration && observing(before, generation);
      return {
        ...setting(kind, before, { ...observed, ...fields, ...(conditions && { conditions }) }),
        fallback: setting(kind, before, stored.length > 0 ? { conditions: retracted(stored, conditions) } : {}),
      };
    },
    failed({ reason, message }, live, generation, actor) {
      const stored = conditionsOf(live);
      const [ready, use] = [stored.find(isReady), uses.get(actor.type)];
      // A type that fails from its start has yet to say whether it reports one. It does not if another writes it back.
      const undone = ready && actor.shownFailure && !isFailure(ready, actor);
      const presumed = isCustom(kind) && (ready ? use !== 'leaves' && !undone : !use && known?.conditions);
      if (use !== 'reports' && !presumed) return {};
      const failed = { type: 'Ready', status: false, reason, message };
      return setting(kind, live, { conditions: mergeConditions([failed], stored, generation, actor.clock.now()) });
    },
    recovered(live, actor) {
      const stored = conditionsOf(live);
      const conditions = stored.filter((it) => !isFailure(it, actor));
      return conditions.length < stored.length ? { ...setting(kind, live, { conditions }), fallback: {} } : {};
    },
  };
  return output;
}

type WithStatus = View & {
  readonly status?: { readonly conditions?: readonly Condition[]; readonly observedGeneration?: number };
};

function conditionsOf({ status }: WithStatus): readonly Condition[] {
  return Array.isArray(status?.conditions) ? status.conditions : [];
}

function isReady({ type }: { readonly type: string }): boolean {
  return type === 'Ready';
}

/** It shows a failure of this actor's, and goes with the first run that succeeds. */
function isFailure(condition: Condition, { type, shownFailure }: Host): boolean {
  const says = (failure?: Failure): boolean =>
    failure?.reason === condition.reason && failure.message === condition.message;
  return isReady(condition) && condition.status === 'False' && (isWordedFor(type, condition) || says(shownFailure));
}

/** It does not go back, as two types that write one status would then undo each other. */
function observing({ metadata, status }: WithStatus, generation: number | undefined): object {
  const stored = status?.observedGeneration ?? 0;
  return generation && (generation > stored || stored > (metadata.generation ?? 0))
    ? { observedGeneration: generation }
    : {};
}

function setting<V extends View>(kind: Kind<V>, subject: V, fields: object): Changeset<V> {
  const live: Record<string, unknown> = (subject as WithStatus).status ?? {};
  const changes = Object.entries(fields)
    .filter(([key, value]) => !sameJson(value ?? undefined, live[key]))
    .map(([key, value]) => [key, replacing(live[key], value)]);
  if (changes.length === 0) return {};
  return patching(kind, subject, { body: { status: Object.fromEntries(changes) }, subresource: 'status' });
}

/** What a plan whose writes failed may still say: that a stored `True` no longer holds. It claims no generation. */
function retracted(stored: readonly Condition[], planned: readonly Condition[] = []): Condition[] {
  return stored.map((last) => {
    const next = planned.find(({ type }) => type === last.type);
    const retracts = next && last.status === 'True' && next.status !== 'True';
    return retracts ? { ...next, observedGeneration: last.observedGeneration } : last;
  });
}

/** A merge patch that leaves exactly `value`. */
function replacing(live: unknown, value: unknown): unknown {
  if (!isRecord(live) || !isRecord(value)) return value;
  const keys = [...new Set([...Object.keys(live), ...Object.keys(value)])];
  return Object.fromEntries(
    keys.map((key) => [key, Object.hasOwn(value, key) ? replacing(live[key], value[key]) : null]),
  );
}

function mergeConditions(
  desired: readonly DesiredCondition[],
  live: readonly Condition[],
  observedGeneration: number | undefined,
  now: number,
): Condition[] {
  const merged = new Map(live.map((condition) => [condition.type, condition]));
  for (const { type, status: truth, reason, message = '', ...rest } of desired) {
    const status = STATUSES.get(truth);
    if (!status)
      throw new TypeError(
        `the condition ${type} needs true, false or "Unknown" as its status, not ${JSON.stringify(truth)}`,
      );
    const last = merged.get(type);
    const lastTransitionTime = last?.status === status ? last.lastTransitionTime : timestamp(now);
    // Any other field is the server's to keep or refuse.
    merged.set(type, { ...rest, type, status, reason, message, observedGeneration, lastTransitionTime });
  }
  return [...merged.values()];
}
