import type { ApiRequest } from './api-request.ts';
import { StatusError } from '../../kube/admission/status-error.ts';

/** `fieldValidation=Strict`, for the kinds whose fields are all known. Throws 422 for a patch, and otherwise 400. */
export function refuseUnknownFields({ verb, name, table: { rules } }: ApiRequest, body: object = {}): void {
  if (!rules.fields || verb === 'delete') return;
  const known = ['apiVersion', 'kind', 'metadata', ...rules.fields];
  // In a patch, null removes a field, and so never brings one.
  const [unknown] =
    Object.entries(body).find(([key, value]) => !known.includes(key) && !(verb === 'patch' && value === null)) ?? [];
  if (unknown === undefined) return;
  const message = `strict decoding error: unknown field "${unknown}"`;
  if (verb !== 'patch') throw StatusError.badRequest(message);
  throw StatusError.invalid(rules, name, [{ reason: 'FieldValueInvalid', field: 'patch', message }]);
}
