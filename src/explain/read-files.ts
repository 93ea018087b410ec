import { isDeepStrictEqual } from 'node:util';
import type { Environment } from './check/check-environments.ts';
import { environmentsOf } from './files/environments.ts';
import { type Loaded, type LoadOptions, loadFiles } from './files/load-files.ts';
import { endpointSliceKind } from '../kube/kinds/endpoint-slice.ts';
import { nodeKind } from '../kube/kinds/node.ts';
import { serviceKind } from '../kube/kinds/service.ts';
import { type Kind, objectKey, type View } from '../kube/kind.ts';
import { isRecord } from '../base/json.ts';
import { about } from './check/problem.ts';
import type { FileObject } from './files/read-objects.ts';
import { lacksSeparator } from './files/piece-parser.ts';
import { Inventory, wired } from './inventory.ts';
import { type Workload, workloadKind } from './kinds/workload.ts';

export interface ReadOptions extends Pick<LoadOptions, 'namespace' | 'onProgress'> {
  /** Also read what only checks need: wiring, and every kind that has a Pod template. */
  readonly toCheck?: boolean;
}

/** What was read, by the kinds that were asked for. */
interface Input extends ReturnType<typeof loadFiles> {
  readonly otherWorkloadKinds: readonly Kind<Workload>[];
}

/** Two different objects of one name are an error. */
export function readFiles(paths: readonly string[], kinds: readonly Kind[], options: ReadOptions): Inventory {
  return inventoryOf(load(paths, kinds, options));
}

/** Like `readFiles`, but files with different objects of one name go to different inventories, each made when asked for. */
export function readEnvironments(
  paths: readonly string[],
  kinds: readonly Kind[],
  options: ReadOptions,
): Iterable<Environment> {
  const input = load(paths, kinds, { ...options, keepsCopies: true });
  const copiesOf = (first: Loaded): Loaded[] => [first, ...(first.copies ?? [])];
  const filesOf = (first: Loaded): string[] => copiesOf(first).map(({ place }) => place.file);
  const all = [...input.objects.values()].flat();
  const clashes = all.filter(({ view, copies }) => copies?.some((copy) => !isDeepStrictEqual(copy.view, view)));
  const environments = environmentsOf([...new Set(all.flatMap(filesOf))], clashes.map(filesOf));
  return (function* (): Generator<Environment> {
    for (const [name, files] of environments) {
      const own = new Set(files);
      const pick = (first: Loaded): Loaded | [] => copiesOf(first).find(({ place }) => own.has(place.file)) ?? [];
      const objects = new Map(Array.from(input.objects, ([kind, found]) => [kind, found.flatMap(pick)]));
      yield { name, files, inventory: inventoryOf({ ...input, objects }) };
    }
  })();
}

function load(paths: readonly string[], kinds: readonly Kind[], options: ReadOptions & LoadOptions): Input {
  const otherWorkloadKinds: Kind<Workload>[] = [];
  const decoders = new Map(kinds.map((kind) => [options.toCheck ? wired(kind) : kind, kind]));
  const otherKind = (object: FileObject): Kind | undefined => {
    if (!options.toCheck || !hasPodTemplate(object)) return undefined;
    const { apiVersion, kind } = object;
    const known = otherWorkloadKinds.find((each) => each.kind === kind && each.apiVersion === apiVersion);
    return known ?? otherWorkloadKinds[otherWorkloadKinds.push(workloadKind([apiVersion], kind)) - 1];
  };
  const { objects, unrendered } = loadFiles(paths, [...decoders.keys()], { ...options, otherKind });
  const asked = new Map(Array.from(objects, ([decoder, found]) => [decoders.get(decoder) ?? decoder, found]));
  return { objects: asked, unrendered, otherWorkloadKinds };
}

/** A kind of which the files have no object counts as unknown, since a dump may simply leave it out. */
function inventoryOf({ objects, unrendered, otherWorkloadKinds }: Input): Inventory {
  const inventory = new Inventory({ fromFiles: true });
  const { notes } = inventory;
  inventory.otherWorkloadKinds.push(...otherWorkloadKinds);
  const slices = objects.get(endpointSliceKind)?.map(({ view }) => view);
  for (const [kind, found] of objects) {
    const views = found.map(({ view }) => view);
    if (views.length > 0) inventory.add(kind, kind === serviceKind ? withUids(views, slices) : views);
    for (const { view, place, conflict } of found) {
      inventory.place(kind, view, place);
      if (!conflict) continue;
      const message = `The field ${conflict.key} is given twice, with different values, and the last counts.`;
      const cure = lacksSeparator(conflict.key) ? 'Put a line of --- between documents.' : 'Remove one.';
      const finding = { severity: 'warning', reason: 'DuplicateKey', message, cure } as const;
      const problems = about(kind.kind, view.metadata, [finding], kind === serviceKind ? view.metadata : undefined);
      notes.push(...problems.map((problem) => ({ ...problem, ...conflict.place })));
    }
  }
  for (const { file, what, command } of unrendered) {
    const [message, cure] = [`This ${what} was passed over.`, `Pipe "${command}" to troupe with "-f -".`];
    notes.push({ severity: 'info', reason: 'NotRendered', message, cure, file });
  }
  if (!inventory.knows(nodeKind)) inventory.assumeNodes();
  return inventory;
}

/** A custom kind may mean something else by these fields, and is then passed over. */
function hasPodTemplate({ apiVersion, kind, fields }: FileObject): boolean {
  const template = isRecord(fields.spec) ? fields.spec.template : undefined;
  if (!isRecord(template) || !isRecord(template.spec) || !Array.isArray(template.spec.containers)) return false;
  try {
    return Boolean(workloadKind([apiVersion], kind).fromJson(fields));
  } catch {
    return !apiVersion.includes('.');
  }
}

/** A manifest has no UID. Next to a cluster's slices, it stands for an edit of the Service that owns them. */
function withUids(services: readonly View[], slices: readonly View[] = []): View[] {
  const uids = new Map<string, string>();
  for (const { metadata } of slices) {
    const owner = metadata.ownerReferences?.find(({ kind }) => kind === serviceKind.kind);
    if (owner) uids.set(objectKey(metadata.namespace, owner.name), owner.uid);
  }
  return services.map(({ metadata, ...service }) => {
    const uid = metadata.uid || (uids.get(objectKey(metadata.namespace, metadata.name)) ?? '');
    return { ...service, metadata: { ...metadata, uid } };
  });
}
