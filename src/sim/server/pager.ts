import type { Stored } from '../../kube/admission/wire-objects.ts';
import { type ApiRequest, wholeNumber } from './api-request.ts';
import { objectFilter } from './object-filter.ts';
import { StatusError } from '../../kube/admission/status-error.ts';
import type { Table } from './table.ts';

export interface Page {
  readonly metadata: { readonly resourceVersion: string; readonly continue?: string };
  readonly items: readonly Stored[];
}

/** Answers lists. All pages of one list show the objects as they were at its first. */
export class Pager {
  /** The latest unfinished list of each table, so that a page costs its own size and not the table's. */
  readonly #unfinished = new Map<Table, { readonly id: string; readonly objects: readonly Stored[] }>();

  /** Throws 400, 410 for a token that has expired, and 504 for a version yet to come. */
  page(request: ApiRequest, current: number): Page {
    const { table, namespace, query } = request;
    const { version, start } = position(query, current);
    const selectors = [query.get('labelSelector'), query.get('fieldSelector')];
    const id = JSON.stringify([version, namespace, selectors]);
    const kept = this.#unfinished.get(table);
    table.assertRemembers(version);
    const objects = kept?.id === id ? kept.objects : table.list(namespace, version).filter(objectFilter(request));
    const limit = query.get('resourceVersion') === '0' && start === 0 ? 0 : wholeNumber(query, 'limit');
    const end = limit ? start + limit : objects.length;
    const items = objects.slice(start, end);
    const resourceVersion = String(version);
    if (end >= objects.length) {
      if (kept?.id === id) this.#unfinished.delete(table);
      return { metadata: { resourceVersion }, items };
    }
    this.#unfinished.set(table, { id, objects });
    const token = Buffer.from(`${version}/${end}`).toString('base64url');
    return { metadata: { resourceVersion, continue: token }, items };
  }
}

function position(query: URLSearchParams, current: number): { version: number; start: number } {
  const asked = wholeNumber(query, 'resourceVersion');
  const token = query.get('continue');
  if (token) {
    if (asked) throw StatusError.badRequest('specifying resource version is not allowed when using continue');
    const parts = /^(\d+)\/(\d+)$/.exec(Buffer.from(token, 'base64url').toString());
    if (!parts) throw StatusError.badRequest('invalid continue token: pass on the one from the previous page');
    return { version: Number(parts[1]), start: Number(parts[2]) };
  }
  if (asked && asked > current) {
    throw new StatusError(504, 'Timeout', `Timeout: Too large resource version: ${asked}, current: ${current}`, {
      causes: [{ reason: 'ResourceVersionTooLarge', message: 'Too large resource version' }],
    });
  }
  return { version: current, start: 0 };
}
