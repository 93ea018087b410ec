import type { KindRules } from '../../kube/admission/kind-rules.ts';
import type { Stored } from '../../kube/admission/wire-objects.ts';
import { StatusError } from '../../kube/admission/status-error.ts';
import { Table } from './table.ts';

/**
 * A creation has no `before` and a deletion no `after`; both objects are shared and must not be changed.
 * `viaTransport` is false for direct calls and for the cluster's own doing, such as garbage collection.
 */
export type ChangeListener = (before: Stored | undefined, after: Stored | undefined, viaTransport: boolean) => void;

/** A table for each kind, under one rising version. It takes what it is given: the rules are applied above it. */
export class Storage {
  readonly tables: Table[] = [];
  readonly listeners = new Set<ChangeListener>();
  readonly #historyLimit: number;
  /** Never 0, which means "any version" to a list or a watch. */
  #version = 1;

  constructor(historyLimit: number) {
    this.#historyLimit = historyLimit;
  }

  get version(): number {
    return this.#version;
  }

  add(rules: KindRules): Table {
    const table = new Table(rules, this.#historyLimit);
    this.tables.push(table);
    return table;
  }

  /** Without an apiVersion, the first kind of that name. */
  find(kind: string, apiVersion?: string): Table | undefined {
    return this.tables.find(({ rules }) => rules.kind === kind && (!apiVersion || rules.apiVersion === apiVersion));
  }

  /** Throws 404. */
  require(kind: string, apiVersion?: string): Table {
    const table = this.find(kind, apiVersion);
    if (table) return table;
    const what = `${kind}${apiVersion ? ` in ${apiVersion}` : ''}`;
    throw new StatusError(404, 'NotFound', `no kind ${what} is served: register it first`);
  }

  /** Stores the object under the next version. */
  put(table: Table, object: Stored, viaTransport: boolean): Stored {
    const after = stamped(object, this.#version + 1);
    this.#commit(table, table.get(object.metadata.namespace ?? '', object.metadata.name), after, viaTransport);
    return after;
  }

  /** Does nothing if the object is already gone. */
  remove(table: Table, { metadata }: Stored, viaTransport: boolean): void {
    const before = table.get(metadata.namespace ?? '', metadata.name);
    if (before?.metadata.uid === metadata.uid) this.#commit(table, before, undefined, viaTransport);
  }

  /** Expires every version handed out so far. */
  compact(): void {
    this.#version++;
    for (const table of this.tables) table.compact(this.#version);
  }

  #commit(table: Table, before: Stored | undefined, after: Stored | undefined, viaTransport: boolean): void {
    table.record({ version: ++this.#version, before, after });
    for (const listener of this.listeners) listener(before, after, viaTransport);
  }
}

export function stamped(object: Stored, version: number): Stored {
  return withMetadata(object, { resourceVersion: String(version) });
}

export function withMetadata(object: Stored, changes: Partial<Stored['metadata']>): Stored {
  return { ...object, metadata: { ...object.metadata, ...changes } };
}
