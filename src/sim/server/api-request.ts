import { unescape } from 'node:querystring';
import type { TransportRequest } from '../../kube/transport.ts';
import { isRecord } from '../../base/json.ts';
import type { Target } from './registry.ts';
import { StatusError } from '../../kube/admission/status-error.ts';
import type { Table } from './table.ts';
import type { ApiCall } from '../../kube/api-call.ts';

type Verb = ApiCall['verb'];

/** What an HTTP request asks of which objects. The namespace is empty for all of them, the name for a collection. */
export interface ApiRequest extends Target {
  readonly verb: Verb;
  readonly query: URLSearchParams;
}

const PATH =
  /^\/(?:api\/(v1)|apis\/([^/]+\/[^/]+))\/(?:namespaces\/([^/]+)\/(?!status$))?([^/]+)(?:\/([^/]+)(\/status)?)?$/;
const OBJECT_VERBS: Partial<Record<string, Verb>> = { GET: 'get', PUT: 'update', PATCH: 'patch', DELETE: 'delete' };
const COLLECTION_VERBS: Partial<Record<string, Verb>> = { GET: 'list', POST: 'create' };

/** Throws 404 for a path that no table serves, and 405 for a method that the path does not take. */
export function routeRequest(tables: readonly Table[], { method, path }: TransportRequest): ApiRequest {
  const [pathname = '', ...search] = path.split('?');
  const [, core, grouped, namespace = '', plural, name = '', status] = PATH.exec(pathname) ?? [];
  const table = tables.find(({ rules }) => rules.plural === plural && rules.apiVersion === (core ?? grouped));
  const placed = table?.rules.namespaced ? namespace !== '' || name === '' : namespace === '';
  if (!table || !placed || (status && !table.rules.statusSubresource)) {
    throw new StatusError(404, 'NotFound', 'the server could not find the requested resource', {});
  }
  const verb = (name ? OBJECT_VERBS : COLLECTION_VERBS)[method];
  if (!verb || (status && verb === 'delete') || (table.rules.namespaced && !namespace && verb !== 'list')) {
    throw new StatusError(405, 'MethodNotAllowed', 'the resource does not take this method', {});
  }
  const query = new URLSearchParams(search.join('?'));
  return {
    verb: verb === 'list' && flag(query, 'watch') ? 'watch' : verb,
    table,
    namespace: unescape(namespace),
    name: unescape(name),
    part: status ? 'status' : 'main',
    query,
  };
}

export function flag(query: URLSearchParams, name: string): boolean {
  return !['0', 'false'].includes(query.get(name)?.toLowerCase() ?? 'false');
}

/** `undefined` for a parameter that is absent or empty. Throws 400. */
export function wholeNumber(query: URLSearchParams, name: string): number | undefined {
  const text = query.get(name);
  if (!text) return undefined;
  if (!/^\d+$/.test(text)) throw StatusError.badRequest(`${name} must be a whole number, not ${JSON.stringify(text)}`);
  return Number(text);
}

/** `undefined` for a request without one. Throws 400 and 415. */
export function parseBody({ method, contentType, body = '' }: TransportRequest): Record<string, unknown> | undefined {
  if (body.length === 0) return undefined;
  const supported = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
  if ((contentType?.split(';')[0] ?? 'application/json') !== supported) {
    throw new StatusError(415, 'UnsupportedMediaType', `the body is in an unknown format: send ${supported}`);
  }
  let parsed: unknown;
  try {
    parsed = JSON.parse(typeof body === 'string' ? body : Buffer.from(body).toString());
  } catch (error) {
    throw StatusError.badRequest(`the body is not JSON: ${String(error)}`);
  }
  if (!isRecord(parsed)) throw StatusError.badRequest('the body must be a JSON object');
  return parsed;
}
