import { createHash } from 'node:crypto';
import { isRecord } from '../base/json.ts';
import { inPlainOrder, type Update } from '../kube/changeset.ts';
import { isSecret } from '../kube/is-secret.ts';
import { type Kind, type Manifest, objectKey, type SubjectName, type View } from '../kube/kind.ts';
import type { Output, OutputScope, Owner } from '../runtime/output.ts';
import { type Child, type DesiredObject, desiredObjects, keyOf } from './desired-objects.ts';
import { annotate } from './merge/annotate.ts';
import { FutilePatches } from './merge/futile-patches.ts';
import { keysIn } from './merge/lists.ts';
import { type Claim, isClaim, mergeFields } from './merge/merge-fields.ts';
import { type Json, parsed } from './merge/values.ts';
import { keepsAllFields, requireField } from './require-field.ts';

/** Each actor that sets fields of an object keeps a `Note` there, in an annotation of its own with this prefix. */
const PREFIX = 'fields.kube-troupe.dev/';

interface Note extends SubjectName {
  readonly type: string;
  readonly claim: Claim;
}

/**
 * Some fields of objects that the actor never creates or deletes: those of the subject's namespace, cluster-scoped
 * ones, or the subject. While one is missing the status waits, and the subject gets a `FieldsWaiting` Event. Of actors
 * that want different values in one field, the first keeps it, and the other gets a `FieldConflict` Event.
 *
 * A field that is desired no more, or whose subject goes, gets back the value that it had. That is noted in an
 * annotation `fields.kube-troupe.dev/TYPE.HASH`. A Secret's data is never noted, so a key that it had before keeps its
 * last value. If the note would pass 64 KiB or has no room, the fields are set for good, with a `FieldsNotNoted` Event.
 */
export function fields<V extends View>(kind: Kind<V>): Output<V, readonly Child<V>[]> {
  return {
    kind,
    verbs: ['patch'],
    check: () => requireField(kind, 'metadata', 'fields()'),
    subjectOf: () => undefined,
    subjectsOf(object, { name, subject }) {
      const home = object.metadata.namespace;
      const reaches = ({ namespace }: Note): boolean =>
        subject.namespaced ? namespace !== '' && (!home || namespace === home) : namespace === '';
      return notesOn(object).filter((note) => note.type === name && reaches(note));
    },
    query: () => ({}),
    // Others write these objects too, and a conflict over one must not hold up the rest.
    order: ({ update = [] }) => update.map((one) => inPlainOrder({ update: [one] })),
    plan(want, scope) {
      const [{ actor }, futile] = [scope, futileOf(scope)];
      const desired = desiredObjects(want, kind, scope.subject);
      const held = new Map(scope.objects.map((object) => [keyOf(object), object]));
      const update: Update<V>[] = [];
      let incomplete = false;
      for (const key of new Set([...desired.keys(), ...held.keys()])) {
        const object = desired.get(key);
        const wanted = object && wantedOf(object, kind);
        const before = held.get(key) ?? (object && actor.lookUp(kind, actor.namespace ? object.name : key));
        const { after, conflicts } = before ? merged(kind, before, wanted, actor) : { after: before, conflicts: true };
        if (before) update.push(...futile.updates(kind, before, after));
        else actor.event('Warning', 'FieldsWaiting', `the ${kind.kind} ${key}, whose fields it sets, does not exist`);
        incomplete ||= conflicts;
      }
      futile.keepOnly(desired);
      return { update, incomplete };
    },
    release(objects, actor) {
      const futile = new FutilePatches();
      const update = objects.flatMap((it) => futile.updates(kind, it, merged(kind, it, undefined, actor).after));
      return { update, ifSubjectGone: !actor.subject };
    },
    report: (outcome, scope) => futileOf(scope).note(outcome, scope.objects),
  };
}

function futileOf({ remember }: OutputScope): FutilePatches {
  return remember(() => new FutilePatches());
}

function wantedOf({ name, labels, annotations, body }: DesiredObject<View>, kind: Kind): Json {
  const [field] = Object.keys(body);
  if (field && !keepsAllFields(kind)) {
    const cure = 'declare that kind with defineKind, and without "metadataOnly"';
    throw new Error(`fields() must read the whole ${kind.kind} ${name} to set its "${field}": ${cure}`);
  }
  const metadata = Object.entries({ labels, annotations }).filter(([, map]) => Object.keys(map).length > 0);
  return { ...body, ...(metadata.length > 0 && { metadata: Object.fromEntries(metadata) }) };
}

/** The object with the actor's fields and its note; or without both, if none is wanted. */
function merged(kind: Kind, live: View, wanted: Json | undefined, actor: Owner): { after: View; conflicts: boolean } {
  const self = { type: actor.type.name, namespace: actor.namespace, name: actor.name };
  const [annotation, notes, what] = [annotationOf(self), notesOn(live), `the ${kind.kind} ${keyOf(live)}`];
  const others = notes.filter((note) => annotationOf(note) !== annotation);
  const paths: string[] = [];
  const { value, claim } = mergeFields(wanted, live, {
    keysAt: keysIn(kind, live),
    path: '',
    ours: notes.find((note) => !others.includes(note))?.claim ?? { fields: {} },
    theirs: others.map((note) => note.claim),
    // More may read a Secret's annotations than its data.
    remembers: (path) => !isSecret(kind) || !/^data(\.|$)/.test(path),
    onConflict: (path) => paths.push(path),
  });
  const after = annotate(value as View, annotation, claim ? [JSON.stringify({ ...self, claim })] : []);
  if (paths.length > 0) {
    const who = others.map(({ type, namespace, name }) => `${type} ${objectKey(namespace, name)}`).join(', ');
    actor.event('Warning', 'FieldConflict', `another actor (of ${who}) has set ${paths.join(', ')} in ${what}`);
  }
  if (claim && !after.metadata.annotations?.[annotation]) {
    actor.event(
      'Warning',
      'FieldsNotNoted',
      `${what} has no room to note the fields set, so they will not be withdrawn`,
    );
  }
  return { after, conflicts: paths.length > 0 };
}

/** A name may have 63 characters. */
function annotationOf({ type, namespace, name }: Omit<Note, 'claim'>): string {
  const digest = createHash('sha256').update(`${type}/${namespace}/${name}`).digest('hex');
  return `${PREFIX}${type.slice(0, 46)}.${digest.slice(0, 16)}`;
}

function notesOn({ metadata }: Manifest | View): Note[] {
  return Object.entries(metadata.annotations ?? {}).flatMap(([key, text]) => {
    const note = key.startsWith(PREFIX) && parsed(text);
    return isNote(note) && annotationOf(note) === key ? [note] : [];
  });
}

function isNote(value: unknown): value is Note {
  if (!isRecord(value) || !isClaim(value.claim) || !value.claim.fields || value.claim.made) return false;
  return [value.type, value.namespace, value.name].every((text) => typeof text === 'string') && value.name !== '';
}
