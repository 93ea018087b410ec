import { LabelSelectorError, matchesLabelSelector, parseLabelSelector } from '../../base/label-selector.ts';
import type { Stored } from '../../kube/admission/wire-objects.ts';
import type { ApiRequest } from './api-request.ts';
import { selects } from '../../kube/selects.ts';
import { StatusError } from '../../kube/admission/status-error.ts';

export type ObjectFilter = (object: Stored) => boolean;

/** Picks the objects that the request's namespace, label selector and field selector ask for. Throws 400. */
export function objectFilter({ table, namespace, query }: ApiRequest): ObjectFilter {
  const selectable = ['metadata.name', 'metadata.namespace', ...(table.rules.selectableFields ?? [])];
  const terms = query.get('fieldSelector')?.match(/(?:\\.|[^,])+/g) ?? [];
  const filters = [
    labelFilter(query.get('labelSelector') ?? ''),
    ...terms.map((term) => fieldFilter(term, selectable)),
  ];
  return (object) => (!namespace || object.metadata.namespace === namespace) && filters.every((fits) => fits(object));
}

function labelFilter(text: string): ObjectFilter {
  try {
    const selector = parseLabelSelector(text);
    return ({ metadata }) => matchesLabelSelector(selector, metadata.labels);
  } catch (error) {
    throw error instanceof LabelSelectorError ? StatusError.badRequest(error.message) : error;
  }
}

function fieldFilter(term: string, selectable: readonly string[]): ObjectFilter {
  const [, field = '', operator] = /^(.*?)(!=|==|=)/.exec(term) ?? [];
  if (!operator) throw StatusError.badRequest(`invalid field selector ${JSON.stringify(term)}: write field=value`);
  if (!selectable.includes(field)) throw StatusError.badRequest(`field label not supported: ${field}`);
  return (object) => selects({ fieldSelector: term }, object);
}
