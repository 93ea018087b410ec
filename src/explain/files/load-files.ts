import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../../base/input-error.ts';
import { type Kind, objectKey, type View } from '../../kube/kind.ts';
import { apiGroupOf } from '../../kube/resource-name.ts';
import { isAtLeast } from '../../kube/resource-version.ts';
import type { CheckKind } from '../kinds/check-kind.ts';
import { isTypo } from '../look-alike.ts';
import { admit } from './admit.ts';
import { fileError, type Place } from './file-error.ts';
import { findSources, renderFirst, type Source, type Unrendered } from './find-sources.ts';
import { MAX_INPUT_BYTES, MAX_OBJECTS } from './limits.ts';
import type { Conflict } from './piece-parser.ts';
import { readChunks } from './read-chunks.ts';
import { type FileObject, ObjectReader } from './read-objects.ts';
import { splitDocuments } from './split-documents.ts';
import { TextWindow } from './text-window.ts';

export interface LoadOptions {
  /** For objects that name none. Default `default`. */
  readonly namespace?: string;
  /** Called about once a megabyte. `total` is 0 if it is unknown. */
  onProgress?(bytes: number, total: number): void;
  /** The kind to decode an object with that is of none of the given ones, if it is wanted. */
  otherKind?(object: FileObject): Kind | undefined;
  /** Lets two files hold different objects of one name, and keeps every file's. */
  readonly keepsCopies?: boolean;
}

export interface Loaded {
  readonly view: View;
  readonly place: Place;
  readonly conflict: Conflict | undefined;
  /** The objects of its name in later files, under `keepsCopies`. */
  copies?: Loaded[];
}

type Found = Map<string, Loaded>;

/** A YAML document's fields at its margin, or a JSON one's anywhere. */
const MANIFEST_SIGNS = ['apiVersion', 'kind'].map((key) => new RegExp(`^${key}:[ \\t]+\\S|"${key}"\\s*:\\s*"`, 'm'));

/**
 * Reads files, folders and standard input (`-`) in one pass, and returns the views of the given kinds in the order of
 * their appearance. Other kinds are passed over. Throws an InputError for anything wrong with the input.
 */
export function loadFiles(
  paths: readonly string[],
  kinds: readonly Kind[],
  options: LoadOptions = {},
): { objects: Map<Kind, Loaded[]>; unrendered: Unrendered[] } {
  const { sources, unrendered } = findSources(paths);
  const known = sources.reduce((sum, { bytes }) => sum + bytes, 0);
  const total = sources.some(({ path }) => path === undefined) ? 0 : known;
  checkSize(known);
  const found = new Map<Kind, Found>(kinds.map((kind) => [kind, new Map()]));
  let [bytes, count, sawKubernetes] = [0, 0, false];
  const onBytes = (more: number): void => {
    checkSize((bytes += more));
    options.onProgress?.(bytes, total);
  };

  const kindsByType = new Map<string, Kind[]>();
  const take = (object: FileObject): void => {
    const type = `${object.apiVersion} ${object.kind}`;
    const given = kindsByType.get(type) ?? kinds.filter((kind) => isOfKind(object, kind));
    kindsByType.set(type, given);
    const other = given.length === 0 ? options.otherKind?.(object) : undefined;
    for (const kind of other ? [other] : given) {
      if (++count > MAX_OBJECTS) throw fileError(object.place, `the input exceeds the limit of ${MAX_OBJECTS} objects`);
      const views = found.get(kind) ?? new Map<string, Loaded>();
      const view = admit(kind, object, options.namespace || 'default');
      if (view) add(views, view, object, options.keepsCopies);
      found.set(kind, views);
    }
  };

  for (const source of sources) {
    const reader = new ObjectReader(source.incidental);
    try {
      for (const object of objectsOf(source, reader, onBytes)) take(object);
    } catch (error) {
      checkSize(bytes);
      if (!(error instanceof InputError) || !source.incidental || reader.sawKubernetes || looksLikeManifest(source))
        throw error;
    }
    if (reader.stray && !reader.sawKubernetes && !source.incidental) {
      throw fileError(
        reader.stray,
        'this is not a Kubernetes object: it needs the fields apiVersion, kind and metadata',
      );
    }
    sawKubernetes ||= reader.sawKubernetes;
  }
  if (count === 0 && unrendered.length > 0) throw renderFirst(...unrendered.slice(0, 100));
  if (!sawKubernetes) {
    const names = paths.map((path) => (path === '-' ? 'standard input' : path));
    throw new InputError(`there is no Kubernetes object in ${names.join(', ')}`);
  }
  return { objects: new Map([...found].map(([kind, views]) => [kind, [...views.values()]])), unrendered };
}

/** Judges a file that does not parse by its first chunk. */
function looksLikeManifest(source: Source): boolean {
  const [text = ''] = readChunks(source, () => {});
  return MANIFEST_SIGNS.every((sign) => sign.test(text));
}

function* objectsOf(source: Source, reader: ObjectReader, onBytes: (count: number) => void): Generator<FileObject> {
  const chunks = readChunks(source, onBytes);
  try {
    yield* reader.read(splitDocuments(new TextWindow(source.name, chunks)));
  } finally {
    chunks.return(undefined);
  }
}

function checkSize(bytes: number): void {
  if (bytes <= MAX_INPUT_BYTES) return;
  throw new InputError(`the input exceeds the limit of ${MAX_INPUT_BYTES / 2 ** 30} GiB; pass one namespace at a time`);
}

/** Kinds of one name in different API groups, such as Knative's Service, are different kinds. */
function isOfKind(object: FileObject, kind: CheckKind): boolean {
  if (object.kind !== kind.kind && !isSlipFor(object, kind)) return false;
  // A bare version is the core group's, which has no namesake of another group's kind that could be meant.
  if (object.apiVersion.includes('/') && apiGroupOf(object) !== apiGroupOf(kind)) return false;
  if (object.kind !== kind.kind) throw fileError(object.locate('kind'), `kind must be spelled ${kind.kind}`);
  if (['', kind.apiVersion, ...(kind.otherVersions ?? [])].includes(object.apiVersion)) return true;
  throw fileError(object.locate('apiVersion'), `apiVersion must be ${kind.apiVersion} for the kind ${kind.kind}`);
}

/** No two of the core and apps kinds are within a typo of each other, which is not so in every group. */
function isSlipFor(object: FileObject, { apiVersion, kind }: Kind): boolean {
  const letters = object.kind.normalize('NFKC').replace(/[^a-z\d]/gi, '');
  const isClosedGroup = object.apiVersion === apiVersion && (apiVersion === 'v1' || apiVersion === 'apps/v1');
  return isClosedGroup ? isTypo(letters, kind) : letters.toLowerCase() === kind.toLowerCase();
}

/** A second copy of an object must be the same, or another version of it from the same cluster: the later one counts. */
function add(views: Found, given: View, object: FileObject, keepsCopies = false): void {
  const name = given.metadata.name || `${given.metadata.generateName}${views.size + 1}`;
  const view = given.metadata.name ? given : { ...given, metadata: { ...given.metadata, name } };
  const { namespace, uid, resourceVersion } = view.metadata;
  const key = objectKey(namespace, name);
  const loaded = { view, place: object.place, conflict: object.conflict };
  const first = views.get(key);
  if (!first) return void views.set(key, loaded);
  const other = first.view.metadata;
  if (
    uid &&
    uid === other.uid &&
    resourceVersion &&
    other.resourceVersion &&
    resourceVersion !== other.resourceVersion
  ) {
    if (!isAtLeast(other.resourceVersion, resourceVersion)) views.set(key, { ...first, ...loaded });
    return;
  }
  const last = first.copies?.at(-1) ?? first;
  if (keepsCopies && last.place.file !== object.place.file) return void (first.copies ??= []).push(loaded);
  if (isDeepStrictEqual(last.view, view)) return;
  throw fileError(
    object.locate('metadata.name'),
    `metadata.name: ${object.kind} ${key} is also at ${last.place.file}:${last.place.line}, and the two differ; give only files that are applied together`,
  );
}
