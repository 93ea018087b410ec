import { InputError } from '../base/input-error.ts';
import { objectKey, type Resource } from './kind.ts';

/** What a request does, and to what. */
export interface ApiCall {
  readonly verb: 'get' | 'list' | 'watch' | 'create' | 'update' | 'patch' | 'delete';
  readonly resource: Resource;
  /** Empty for all namespaces. Ignored for a cluster-scoped resource. */
  readonly namespace: string;
  /** Absent for a list or a watch. For a create it only labels errors. */
  readonly name?: string;
  readonly subresource?: string;
}

/** The call's encoded path, without a query. */
export function pathOf(call: ApiCall): string {
  const { apiVersion, plural, namespaced } = call.resource;
  let path = apiVersion.includes('/') ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
  if (namespaced && (call.namespace !== '' || call.name !== undefined)) {
    path += `/namespaces/${segment(call, call.namespace, 'namespace')}`;
  }
  path += `/${plural}`;
  if (call.name !== undefined && call.verb !== 'create') path += `/${segment(call, call.name, 'name')}`;
  return call.subresource ? `${path}/${segment(call, call.subresource, 'subresource')}` : path;
}

/** One line that says which call failed, and why. */
export function failureOf({ verb, resource, namespace, name, subresource }: ApiCall, cause: string): string {
  const scope = resource.namespaced ? namespace : '';
  const target =
    name === undefined
      ? `${resource.plural}${scope === '' ? '' : ` in namespace ${scope}`}`
      : `${subresource ? `the ${subresource} of ` : ''}${resource.kind} ${objectKey(scope, name)}`;
  return `cannot ${verb} ${target}: ${cause}`.replace(/[\s\p{Cc}]+/gu, ' ').trim();
}

/** Encoding leaves these three as they are, and each would address something else: a delete, the whole collection. */
function segment(call: ApiCall, text: string, what: string): string {
  if (text === '' || text === '.' || text === '..') {
    throw new InputError(failureOf(call, `"${text}" is not a ${what}; give a valid one`));
  }
  return encodeURIComponent(text);
}
