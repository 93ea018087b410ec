import { InputError } from '../base/input-error.ts';
import { objectKey } from '../kube/kind.ts';
import { SERVICE_NAME_LABEL } from '../endpoints/slices/slice-labels.ts';
import { type ApiObject, keyOf } from './api-object.ts';

/** `namespace/name` of the slice's Service. Throws if there is no slice, or it names no Service. */
export function serviceControllerKey(slice: ApiObject | null | undefined): string {
  if (!slice) throw new InputError('serviceControllerKey needs an EndpointSlice');
  const key = serviceKeyOf(slice);
  if (!key) throw new InputError(`EndpointSlice ${keyOf(slice)} lacks the label ${SERVICE_NAME_LABEL}`);
  return key;
}

export function serviceKeyOf({ metadata }: ApiObject): string | undefined {
  const name = metadata?.labels?.[SERVICE_NAME_LABEL];
  return name ? objectKey(metadata.namespace ?? '', name) : undefined;
}
