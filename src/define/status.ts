import { copyJson, isRecord, sameJson } from '../json.ts';
import type { Kind, View } from '../kube/kind.ts';
import { timestamp } from '../kube/wire/timestamp.ts';
import { wants } from '../runtime/wants.ts';
import type { Output } from './output.ts';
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

/** The subject's own status subresource. `kind` is the type's subject. */
export function status<V extends View>(kind: Kind<V>): Output<V, DesiredStatus<V>> {
  return {
    kind,
    bind(type) {
      if (type.subject !== kind) throw new TypeError(`status() takes the subject's kind, not ${kind.kind}`);
      requireField(kind, 'status', 'status()');
      return {
        ...ownSubject(kind, (subject) => wants(type, subject)),
        subresource: 'status',
        differ: (_, clock) => ({
          toward(want, _subject, [before]) {
            const change = before && statusPatch(copyJson(want), before, clock.now());
            return change ? patching(kind, before, { body: { status: change }, subresource: 'status' }) : {};
          },
          release: () => ({}),
        }),
      };
    },
  };
}

function statusPatch(
  { conditions, ...fields }: { conditions?: readonly DesiredCondition[] },
  subject: View & { status?: { conditions?: readonly Condition[] } },
  now: number,
): object | undefined {
  const live: Record<string, unknown> = subject.status ?? {};
  const merged = conditions && mergeConditions(conditions, subject.status?.conditions ?? [], subject, now);
  const changes = Object.entries({ ...fields, ...(merged && { conditions: merged }) })
    .filter(([key, value]) => !sameJson(value ?? undefined, live[key]))
    .map(([key, value]) => [key, replacing(live[key], value)]);
  return changes.length > 0 ? Object.fromEntries(changes) : undefined;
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
  { metadata }: View,
  now: number,
): Condition[] {
  const merged = new Map(live.map((condition) => [condition.type, condition]));
  for (const { type, status: truth, reason, message = '' } of desired) {
    const status = STATUSES.get(truth);
    if (!status)
      throw new TypeError(
        `the condition ${type} needs true, false or "Unknown" as its status, not ${JSON.stringify(truth)}`,
      );
    const last = merged.get(type);
    const lastTransitionTime = last?.status === status ? last.lastTransitionTime : timestamp(now);
    merged.set(type, { type, status, reason, message, observedGeneration: metadata.generation, lastTransitionTime });
  }
  return [...merged.values()];
}
