import { checkSelector, type LabelSelector, parseLabelSelector } from '../../base/label-selector.ts';
import type { Labels } from '../../base/labels.ts';
import type { Service } from '../../kube/kinds/service.ts';

export const SELECTOR_ANNOTATION = 'kube-troupe.dev/selector';

/** What a Service chooses Pods by: its `spec.selector`, or else its annotation. Undefined if it chooses none. */
export function selectorOf({ metadata, spec }: Service): LabelSelector | undefined {
  if (spec.type === 'ExternalName') return undefined;
  if (spec.selector) return asSelector(spec.selector);
  const text = metadata.annotations?.[SELECTOR_ANNOTATION]?.trim();
  return text && !checkSelector(text) ? parseLabelSelector(text) : undefined;
}

export function asSelector(pairs: Labels): LabelSelector {
  return Object.entries(pairs).map(([key, value]) => ({ key, operator: 'In', values: [value] }));
}

/** The pairs that every match has. */
export function pairsOf(selector: LabelSelector): [key: string, value: string][] {
  return selector.flatMap(({ key, operator, values }): [string, string][] =>
    operator === 'In' && values.length === 1 ? [[key, values[0] ?? '']] : [],
  );
}
