import { type EndpointSlice, endpointSliceKind } from '../../../src/kube/kinds/endpoint-slice.ts';
import type { Write } from '../../../src/kube/changeset.ts';
import type { Json } from '../../oracle/snapshot.ts';

/** Slices as a server keeps them: names are generated, versions rise, and a write from an old version throws. */
export class SliceStore {
  #slices = new Map<string, EndpointSlice>();
  #version = 0;

  get all(): EndpointSlice[] {
    return [...this.#slices.values()];
  }

  copy(): SliceStore {
    const copy = new SliceStore();
    copy.#slices = new Map(this.#slices);
    copy.#version = this.#version;
    return copy;
  }

  /** Creates or overwrites without conditions, as an outsider may. */
  put(slice: Json): EndpointSlice {
    const resourceVersion = String(++this.#version);
    const { generateName, name = `${generateName}${resourceVersion}`, uid = `uid-${resourceVersion}` } = slice.metadata;
    const stored = endpointSliceKind.fromJson({
      ...slice,
      metadata: { ...slice.metadata, name, uid, resourceVersion },
    });
    this.#slices.set(name, stored);
    return stored;
  }

  remove(name: string): void {
    this.#slices.delete(name);
  }

  apply({ before, after }: Write<EndpointSlice, Json>): EndpointSlice {
    if (!before && after.metadata.name) throw new Error(`a create is named ${after.metadata.name}`);
    if (before && this.#slices.get(before.metadata.name) !== before)
      throw new Error(`${before.metadata.name} is stale`);
    if (before && after && (after.metadata.name !== before.metadata.name || after.addressType !== before.addressType)) {
      throw new Error(`an update changes the name or family of ${before.metadata.name}`);
    }
    if (after) return this.put(after);
    this.remove(before.metadata.name);
    return before;
  }
}
