// The `Ready` condition of a Pod or a Node. If there are several, the first counts.
import * as json from '../wire/json-fields.ts';

export function readyConditionFromJson(status: json.Fields): json.Fields | undefined {
  for (const item of json.list(status.conditions, 'status.conditions')) {
    const condition = json.fields(item, 'a condition');
    if (condition.type === 'Ready') return condition;
  }
  return undefined;
}
