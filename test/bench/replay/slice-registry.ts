import { randomUUID } from 'node:crypto';
import type { Json } from '../../cluster/harness/api.ts';
import { Published } from '../measure/published.ts';
import { encodeSlice } from './encode-slice.ts';
import { Feed } from './feed.ts';

/** Stores the slices that are written, with names, versions and preconditions but no validation. */
export class SliceRegistry {
  readonly feed = new Feed('discovery.k8s.io/v1', 'EndpointSlice');
  readonly published = new Published();
  /** By name. */
  readonly slices = new Map<string, Json>();
  writes = 0;

  /** Gives the stored slice, or the status code of a refusal. */
  write(method: string, name: string, body: Json): Json {
    const version = ++this.writes;
    if (method === 'POST') {
      const generated = `${body.metadata.generateName}${version.toString(36).padStart(5, '0')}`;
      return this.#store('ADDED', body, { name: body.metadata.name || generated, uid: randomUUID(), generation: 1 });
    }
    const old = this.slices.get(name);
    if (!old) return 404;
    const { uid, generation, resourceVersion } = old.metadata;
    const required = (body.metadata ?? body.preconditions)?.resourceVersion;
    if (required && required !== resourceVersion) return 409;
    if (method === 'DELETE') return this.#store('DELETED', old, {});
    return this.#store('MODIFIED', body, { uid, generation: generation + 1 });
  }

  #store(type: 'ADDED' | 'MODIFIED' | 'DELETED', body: Json, assigned: Json): Json {
    const resourceVersion = String(this.feed.version + 1);
    const slice = { ...body, metadata: { ...body.metadata, ...assigned, resourceVersion } };
    const { name } = slice.metadata;
    if (type === 'DELETED') this.slices.delete(name);
    else this.slices.set(name, slice);
    this.feed.apply(type, name, () => encodeSlice(slice));
    this.published.onSlice(type, slice);
    return slice;
  }
}
