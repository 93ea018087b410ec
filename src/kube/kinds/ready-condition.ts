// The `Ready` condition of a Pod or a Node. If there are several, the first counts.
import * as json from '../wire/json-fields.ts';
import type { ProtobufReader } from '../wire/protobuf-reader.ts';

export function readyConditionFromJson(status: json.Fields): json.Fields | undefined {
  for (const item of json.list(status.conditions, 'status.conditions')) {
    const condition = json.fields(item, 'a condition');
    if (condition.type === 'Ready') return condition;
  }
  return undefined;
}

/** Whether the condition is `True`; undefined if it is not the `Ready` one. */
export function isReadyInProtobuf(condition: ProtobufReader): boolean | undefined {
  if (!condition.seek(1) || !condition.is('Ready')) return undefined;
  return condition.seek(2) && condition.is('True');
}
