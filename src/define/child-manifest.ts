import { isRecord } from '../base/json.ts';
import type { Kind, Labels, Manifest, View } from '../kube/kind.ts';
import { managedByUs } from '../kube/managed-fields.ts';
import { selects } from '../kube/selects.ts';
import type { OwnerType } from '../runtime/output.ts';
import { isMark, marksFor, TYPE_LABEL } from './child-marks.ts';
import type { DesiredObject } from './desired-objects.ts';
import { annotate } from './merge/annotate.ts';
import {
  digestOf,
  type FieldSet,
  fieldSetOf,
  fieldsIn,
  fromFieldsV1,
  listKeysIn,
  type MergeRules,
} from './merge/field-set.ts';
import { keysIn } from './merge/lists.ts';
import { mergeChild } from './merge/merge-child.ts';
import { parsed } from './merge/values.ts';

/** The `FieldSet` last written, by which a field that is no longer desired is told from another party's. */
const FIELDS_ANNOTATION = 'kube-troupe.dev/fields';

export interface ChildContext<V extends View> {
  readonly kind: Kind<V>;
  readonly type: OwnerType;
  readonly subject: View;
  readonly initial: readonly string[];
}

export function newChild<V extends View>(desired: DesiredObject<V>, context: ChildContext<V>): Manifest {
  const [{ namespace, name, body }, { kind, initial }] = [desired, context];
  const { labels, annotations, ownerReferences } = metadataOf(desired, context);
  const metadata = { name, ...(namespace && { namespace }), labels, annotations };
  const manifest = { ...body, apiVersion: kind.apiVersion, kind: kind.kind };
  const child = { ...manifest, metadata: { ...metadata, ...(ownerReferences && { ownerReferences }) } };
  return annotate(child, FIELDS_ANNOTATION, fieldSets(desired, { keysAt: keysIn(kind), initial }));
}

/** The child as it should be. */
export function updatedChild<V extends View>(desired: DesiredObject<V>, live: V, context: ChildContext<V>): V {
  const { labels, annotations } = metadataOf(desired, context);
  // The first release counted these two among the fields, if the type gave them.
  const {
    apiVersion: _,
    kind: __,
    ...set
  } = fieldsIn(parsed(live.metadata.annotations?.[FIELDS_ANNOTATION]) as FieldSet);
  const rules = { keysAt: keysIn(context.kind, live, listKeysIn(set)), initial: context.initial };
  const ours = managedByUs(live.metadata);
  const place = { ...rules, path: '', set, managed: ours ? fromFieldsV1(ours) : undefined };
  const merged = mergeChild({ ...desired.body, metadata: { labels, annotations } }, live, place) as V;
  return annotate(merged, FIELDS_ANNOTATION, fieldSets(desired, rules));
}

function metadataOf<V extends View>(desired: DesiredObject<V>, { kind, type, subject }: ChildContext<V>) {
  const labels = { ...desired.labels, [TYPE_LABEL]: type.name };
  if (!selects({ labelSelector: kind.labelSelector }, { metadata: { labels } })) {
    throw new Error(`the desired ${kind.kind} ${desired.name} lacks the labels of its kind: ${kind.labelSelector}`);
  }
  const marks = marksFor(desired.namespace, type, subject);
  return { ...marks, labels, annotations: { ...ownAnnotations(desired), ...marks.annotations } };
}

function ownAnnotations({ annotations }: DesiredObject<View>): Labels {
  return Object.fromEntries(Object.entries(annotations).filter(([key]) => key !== FIELDS_ANNOTATION && !isMark(key)));
}

/** The annotation's text, and ever shorter ones for a child that has no room for it. */
function* fieldSets(desired: DesiredObject<View>, rules: MergeRules): Generator<string> {
  const metadata = { labels: desired.labels, annotations: ownAnnotations(desired) };
  const whole = fieldsIn(fieldSetOf({ ...desired.body, metadata }, rules));
  yield JSON.stringify(whole);
  const digests = Object.entries(desired.body).map(([key, it]) => [
    key,
    isRecord(it) || Array.isArray(it) ? digestOf(it) : 0,
  ]);
  yield JSON.stringify({ ...Object.fromEntries(digests), metadata: whole.metadata });
  yield JSON.stringify(Object.fromEntries(digests));
}
