import { type LoadOptions, loadFiles } from './files/load-files.ts';
import { endpointSliceKind } from '../kube/kinds/endpoint-slice.ts';
import { nodeKind } from '../kube/kinds/node.ts';
import { serviceKind } from '../kube/kinds/service.ts';
import { type Kind, objectKey, type View } from '../kube/kind.ts';
import { decoderOf, Inventory } from './inventory.ts';

/** A kind of which the files have no object counts as unknown, since a dump may simply leave it out. */
export function readFiles(paths: readonly string[], kinds: readonly Kind[], options: LoadOptions): Inventory {
  const inventory = new Inventory();
  const found = loadFiles(paths, kinds.map(decoderOf), options);
  for (const kind of kinds) {
    const views = found.get(decoderOf(kind)) ?? [];
    if (views.length > 0)
      inventory.add(kind, kind === serviceKind ? withUids(views, found.get(endpointSliceKind)) : views);
  }
  if (!inventory.knows(nodeKind)) inventory.assumeNodes();
  return inventory;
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
