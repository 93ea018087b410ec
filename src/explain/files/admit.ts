import type { Kind, View } from '../../kube/kind.ts';
import { isSecret } from '../../kube/is-secret.ts';
import { keepManagedFields } from '../../kube/managed-fields.ts';
import { hasSelectors, selects } from '../../kube/selects.ts';
import { DecodeError } from '../../kube/wire/decode-error.ts';
import type { Fields } from '../../kube/wire/json-fields.ts';
import { endpointSliceRules } from '../../kube/admission/endpoint-slice-rules.ts';
import { endpointsRules } from '../../kube/admission/endpoints-rules.ts';
import { FieldErrors } from '../../kube/admission/field-errors.ts';
import type { KindRules } from '../../kube/admission/kind-rules.ts';
import { nodeRules } from '../../kube/admission/node-rules.ts';
import { podRules } from '../../kube/admission/pod-rules.ts';
import { serviceRules } from '../../kube/admission/service-rules.ts';
import { objectWith, type Shape, struct } from '../../kube/admission/shape.ts';
import { isRecord } from '../../base/json.ts';
import { StatusError } from '../../kube/admission/status-error.ts';
import type { WireObject, WireService } from '../../kube/admission/wire-objects.ts';
import { UNALLOCATED_IP } from '../kinds/wired-service.ts';
import { fileError } from './file-error.ts';
import { misspeltField } from './misspelt-field.ts';
import type { FileObject } from './read-objects.ts';
import { schemaShape } from './schema-shape.ts';

const RULES: readonly KindRules[] = [podRules, serviceRules(), nodeRules, endpointSliceRules, endpointsRules];
const ANY_OBJECT = objectWith({});
const WORKLOAD = objectWith({ spec: struct({ template: podRules.shape }) });

/**
 * The server's objections that are enforced: those to values that would be misread. Others pass, since a sketch may
 * lack an image, and a dump may come from a cluster with other rules.
 */
const ENFORCED = /^(addressType|spec\.(type|ipFamilies\[\d+\]|ports\[\d+\]\.(port|targetPort|protocol)))$/;
const VALIDATED = new Set(['Service', 'EndpointSlice']);

/**
 * An object's view, after the API server's type checks and defaults. Undefined if the kind's selectors leave it
 * out. Throws an InputError that names line and field.
 */
export function admit(kind: Kind, object: FileObject, defaultNamespace: string): View | undefined {
  const { metadata } = object.fields;
  const name = isRecord(metadata) && typeof metadata.name === 'string' && metadata.name ? ` ${metadata.name}` : '';
  const refusal = (field: string, why: string): Error => fileError(object.locate(field), `${kind.kind}${name}: ${why}`);
  const slip = misspeltField(kind.kind, object.fields);
  if (slip) throw refusal(slip.path, `${slip.path} is not a field; did you mean ${slip.meant}?`);

  const rules = RULES.find((each) => each.kind === kind.kind && each.apiVersion === kind.apiVersion);
  const shape: Shape = rules?.shape ?? (kind.apiVersion === 'apps/v1' ? WORKLOAD : ANY_OBJECT);
  try {
    const shaped = shape(asMeant(object.fields), '');
    const typed = (kind.schema ? schemaShape(kind.schema)(shaped, '') : shaped) as WireObject;
    if (!typed.metadata?.name && !typed.metadata?.generateName) throw refusal('metadata', 'metadata.name is missing');
    const namespace = kind.namespaced ? (typed.metadata.namespace ?? defaultNamespace) : undefined;
    const placed = { ...typed, metadata: { ...typed.metadata, namespace, managedFields: undefined } };
    const prepared = rules?.prepare?.(placed, undefined) ?? placed;
    const errors = new FieldErrors();
    if (VALIDATED.has(kind.kind)) rules?.validate?.(errors, prepared, undefined);
    const { field, message } = errors.causes.find((cause) => ENFORCED.test(cause.field ?? '')) ?? {};
    if (field) throw refusal(field, `${field}: ${message}`);
    if (hasSelectors(kind) && !selects(kind, { ...(isSecret(kind) && { type: 'Opaque' }), ...prepared }))
      return undefined;
    // A parser's strings are slices, and would keep the whole file in memory.
    const view = kind.fromJson(JSON.parse(JSON.stringify(kind.kind === 'Service' ? allocated(prepared) : prepared)));
    if (!kind.fromProtobuf && isRecord(metadata)) keepManagedFields(view.metadata, metadata.managedFields);
    return view;
  } catch (error) {
    if (!(error instanceof StatusError || error instanceof DecodeError)) throw error;
    throw refusal(error.message.split(' must be ', 1)[0] ?? '', error.message + cureFor(error.message));
  }
}

/** The server would choose a cluster IP. Which one does not matter, but a Service without one counts as headless. */
function allocated(service: WireService): WireService {
  const { spec = {} } = service;
  if (spec.clusterIP || spec.type === 'ExternalName') return service;
  return { ...service, spec: { ...spec, clusterIP: spec.clusterIPs?.[0] ?? UNALLOCATED_IP } };
}

/** Undoes YAML's guesses where the meaning is plain. */
function asMeant(fields: Fields): Fields {
  const { status } = fields;
  if (!isRecord(status) || !Array.isArray(status.conditions)) return fields;
  const conditions = status.conditions.map((each: unknown) => (isRecord(each) ? conditionAsMeant(each) : each));
  return { ...fields, status: { ...status, conditions } };
}

/** Python's YAML writer, for one, puts a space between a date and its time. */
function conditionAsMeant({ status, lastTransitionTime: time, ...rest }: Fields): Fields {
  return {
    ...rest,
    status: typeof status === 'boolean' ? (status ? 'True' : 'False') : status,
    lastTransitionTime: typeof time === 'string' ? time.replace(' ', 'T').replace(/([+-]\d\d)(\d\d)$/, '$1:$2') : time,
  };
}

function cureFor(message: string): string {
  if (message.startsWith('spec.selector[match'))
    return "; a Service's selector is the labels alone, without matchLabels";
  return message.endsWith('must be a string') ? '; quote a value such as 1, true or yes' : '';
}
