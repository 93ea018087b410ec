import { isRecord } from '../base/json.ts';
import { matchesLabelSelector, parseLabelSelector } from '../base/label-selector.ts';
import type { Kind, Labels } from './kind.ts';

type Selectors = Pick<Kind, 'labelSelector' | 'fieldSelector'>;

/** The selectors for what matches both. */
export function bothSelectors(a: Selectors, b: Selectors): Selectors {
  const both = (field: keyof Selectors): string | undefined => [a[field], b[field]].filter(Boolean).join() || undefined;
  return { labelSelector: both('labelSelector'), fieldSelector: both('fieldSelector') };
}

/** Selectors as parameters to append to a query. */
export function selectorParameters({ labelSelector, fieldSelector }: Selectors): string {
  const labels = labelSelector ? `&labelSelector=${encodeURIComponent(labelSelector)}` : '';
  return fieldSelector ? `${labels}&fieldSelector=${encodeURIComponent(fieldSelector)}` : labels;
}

export function hasSelectors({ labelSelector, fieldSelector }: Selectors): boolean {
  return Boolean(labelSelector || fieldSelector);
}

/** Whether the server would list this object, given whole and with its defaults, under the selectors. */
export function selects(
  { labelSelector, fieldSelector = '' }: Selectors,
  object: { readonly metadata: { readonly labels?: Labels } },
): boolean {
  if (labelSelector && !matchesLabelSelector(parseLabelSelector(labelSelector), object.metadata.labels ?? {}))
    return false;
  return (fieldSelector.match(/(?:\\.|[^,])+/g) ?? []).every((term) => {
    const [, field = '', operator, escaped = ''] = /^(.*?)(!=|==|=)(.*)$/.exec(term) ?? [];
    const actual = field.split('.').reduce<unknown>((part, key) => (isRecord(part) ? part[key] : undefined), object);
    const text = typeof actual === 'string' ? actual : (JSON.stringify(actual) ?? '');
    return (text === escaped.replaceAll(/\\(.)/g, '$1')) === (operator !== '!=');
  });
}
