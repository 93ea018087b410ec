import { matchesLabelSelector, parseLabelSelector, type Requirement } from '../base/label-selector.ts';
import type { Kind } from '../kube/kind.ts';
import { resourceName } from '../kube/resource-name.ts';

/** Whether one object could be of both kinds, whatever their versions. */
export function mayOverlap(a: Kind, b: Kind): boolean {
  if (resourceName(a) !== resourceName(b)) return false;
  const all = [a, b].flatMap(requirementsOf);
  return !all.some((one) => all.some((other) => excludes(one, other)));
}

/** A field's key has a leading dot, which no label's has. */
function requirementsOf({ labelSelector = '', fieldSelector = '' }: Kind): Requirement[] {
  const terms = [...fieldSelector.matchAll(/([^,!=]+)(!=|==?)((?:\\.|[^,])*)/g)];
  const ofFields = terms.map(
    ([, field, sign, value = '']): Requirement => ({
      key: `.${field}`,
      operator: sign === '!=' ? 'NotIn' : 'In',
      values: [value],
    }),
  );
  return [...parseLabelSelector(labelSelector), ...ofFields];
}

function excludes({ key, operator, values }: Requirement, other: Requirement): boolean {
  if (key !== other.key) return false;
  if (operator === 'DoesNotExist') return !matchesLabelSelector([other], {});
  return operator === 'In' && !values.some((value) => matchesLabelSelector([other], { [key]: value }));
}
