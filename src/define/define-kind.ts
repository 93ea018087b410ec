import { checkSelector, isDnsLabel, isDnsSubdomain } from '../base/label-selector.ts';
import type { ValidationRule } from '../kube/admission/schema-node.ts';
import type { Kind, Labels, PrinterColumn, Schema, View } from '../kube/kind.ts';
import { jsonKind } from '../kube/kinds/json-kind.ts';
import { printerColumns } from './printer-columns.ts';
import { kindSchema } from './kind-schema.ts';
import type { OutputOf, StandardSchema } from './standard-schema.ts';
import type { Condition } from './status.ts';

export interface KindDefinition {
  /** Such as `v1` or `example.com/v1alpha1`. */
  readonly apiVersion: string;
  readonly kind: string;
  /** The resource's name in URLs and RBAC, such as `configmaps`. */
  readonly plural: string;
  /** Default: true. */
  readonly namespaced?: boolean;
  /** A cluster that does not serve the kind is taken to have none of it. Default: false. */
  readonly emptyIfUnserved?: true;
  /** The `openAPIV3Schema` of a CRD that is installed by other means. `plan` and `explain` hold files to it. */
  readonly schema?: Schema;
  /**
   * Only objects with these labels are seen: a map, or text such as `tier in (a,b)`. Default: all. One that stops
   * matching counts as gone, but a subject keeps the children in its own namespace. A child must match. A subject with
   * either selector cannot have `finalize`: use `filter`.
   */
  readonly labelSelector?: string | Labels;
  /** Only objects with these fields are seen, such as `type=kubernetes.io/tls`. Default: all. */
  readonly fieldSelector?: string;
}

/** A kind of the user's own, whose CRD follows from its schemas. */
export interface CustomKindDefinition<
  Spec extends StandardSchema = StandardSchema,
  Status extends StandardSchema = StandardSchema,
> extends Omit<KindDefinition, 'schema'> {
  /**
   * An object's schema: from `kube-troupe/zod`, zod 4.2 or later, or any library with Standard JSON Schema. A field
   * takes Kubernetes' own keywords through `.meta()`, such as `'x-kubernetes-validations': [{ rule }]` or
   * `'x-kubernetes-list-type': 'set'`.
   *
   * The API server checks objects and fills in the defaults, and zod never runs on one. So these are refused:
   * - `refine`, and constraints on a record's keys: use a CEL rule.
   * - `transform`, `pipe`, `catch`, `trim` and the like: use code in the actor.
   * - `date`, `bigint`, `map`, `set` and `tuple`: use `z.iso.datetime()`, `z.int()`, a record or an array.
   * - A schema that contains itself: use `z.unknown()` or `z.looseObject()` from some depth on.
   * - A pattern with flags, look-around or back-references: use RE2's syntax.
   * - A union, unless of literals, of an integer and a string, with `null`, or of objects whose common fields agree:
   *   use optional fields and a CEL rule.
   */
  readonly spec: Spec;
  /** Its fields are all optional, and `conditions` is added. The status subresource is there even without it. */
  readonly status?: Status;
  /** CEL rules, in which `self` is the spec. One that names `oldSelf` applies to updates. */
  readonly rules?: readonly ValidationRule[];
  /** For `kubectl get`, by heading: a path such as `.spec.replicas`, or a column as a CRD has it. `Age` is added. */
  readonly columns?: Readonly<Record<string, string | Omit<PrinterColumn, 'name'>>>;
  readonly shortNames?: readonly string[];
}

export interface CustomView<Spec, Status> extends View {
  readonly spec: Spec;
  readonly status?: Partial<Status> & { readonly conditions?: readonly Condition[] };
}

/** The type of a kind's objects: `ViewOf<typeof widgetKind>`. */
export type ViewOf<K> = K extends Kind<infer V> ? V : never;

type AnyDefinition = KindDefinition & Partial<CustomKindDefinition> & { readonly metadataOnly?: boolean };

const defined = new Map<string, Kind>();

/** Declares a kind of which only the metadata is read. It cannot be that of `children`. */
export function defineKind(definition: KindDefinition & { readonly metadataOnly: true }): Kind;
/**
 * Declares a kind, built-in or custom, whose objects are read whole. `Body` gives the fields beside `metadata`; it is
 * not checked at run time. Equal declarations share one watch.
 */
export function defineKind<Body extends object = Record<string, unknown>>(
  definition: KindDefinition & { readonly metadataOnly?: false; readonly spec?: undefined },
): Kind<View & Body>;
/** Declares a kind of your own. Its type, its CRD, and TestBed's defaults and validation follow from the schemas. */
export function defineKind<Spec extends StandardSchema, Status extends StandardSchema = StandardSchema<object>>(
  definition: CustomKindDefinition<Spec, Status>,
): Kind<CustomView<OutputOf<Spec>, OutputOf<Status>>>;
export function defineKind(definition: AnyDefinition): Kind {
  const { apiVersion, kind, plural, namespaced = true, emptyIfUnserved, schema } = definition;
  for (const [field, value] of Object.entries({ apiVersion, kind, plural })) {
    if (typeof value !== 'string' || !/^[\w./-]+$/.test(value)) throw new TypeError(`a kind needs a valid "${field}"`);
  }
  const resource = { apiVersion, kind, plural, namespaced, metadataOnly: definition.metadataOnly || undefined };
  const settings = { emptyIfUnserved, schema, ...selectorsOf(definition), ...crdOf(definition) };
  const key = JSON.stringify([resource, settings]);
  const made = defined.get(key) ?? { ...jsonKind(resource), ...settings };
  defined.set(key, made);
  return made;
}

const FIELD_TERM = /^[\w./-]+(==?|!=)(\\[\\,=]|[^\\,=])*$/;

function selectorsOf(definition: AnyDefinition): Pick<Kind, 'labelSelector' | 'fieldSelector'> {
  const { kind, labelSelector: labels = '', fieldSelector = '' } = definition;
  const pairs = (map: Labels): string[] => Object.entries(map).map(([key, value]) => `${key}=${value}`);
  const labelSelector = typeof labels === 'string' ? labels : pairs(labels).sort().join();
  const fault = checkSelector(labelSelector);
  if (fault) throw new TypeError(`the labelSelector of ${kind} is wrong: ${fault}`);
  const terms = typeof fieldSelector === 'string' ? fieldSelector.split(/(?<!\\),/) : [''];
  if (fieldSelector && !terms.every((term) => FIELD_TERM.test(term))) {
    throw new TypeError(`the fieldSelector of ${kind} must be text such as "type=Opaque,metadata.name!=old"`);
  }
  return { labelSelector: labelSelector || undefined, fieldSelector: fieldSelector || undefined };
}

function crdOf(definition: AnyDefinition): Pick<Kind, 'schema' | 'crd'> {
  const { apiVersion, kind, plural, spec, shortNames = [], columns = {} } = definition;
  const need = (holds: boolean, what: string): void => {
    if (!holds) throw new TypeError(`the kind ${kind} ${what}`);
  };
  if (spec === undefined) {
    const stray = (['status', 'rules', 'columns', 'shortNames'] as const).find((field) => definition[field]);
    need(!stray, `has "${stray}", which needs a "spec" schema`);
    return {};
  }
  const [, group = '', version = ''] = /^(.*)\/(.*)$/.exec(apiVersion) ?? [];
  need(!definition.schema, 'takes "spec" or "schema", not both');
  need(
    isDnsSubdomain(group) && group.includes('.') && !/(^|\.)(k8s|kubernetes)\.io$/.test(group),
    `has a "spec", and so a CRD, which needs a group of your own such as example.com/v1; to read ${apiVersion}, give a type: defineKind<{ spec: ... }>`,
  );
  for (const name of [version, plural, kind.toLowerCase(), ...shortNames]) {
    need(isDnsLabel(name) && /^[a-z]/.test(name), `cannot use "${name}": give lower-case letters, digits and dashes`);
  }
  const schema = kindSchema(kind, definition);
  return { schema, crd: { columns: printerColumns(kind, columns, schema), shortNames } };
}
