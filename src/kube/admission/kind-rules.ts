import type { Resource } from '../kind.ts';
import type { WireObject } from './wire-objects.ts';
import type { FieldErrors, Format } from './field-errors.ts';
import type { Shape } from './shape.ts';

/** How the API server treats one kind. In each method, `old` is absent for a creation. */
export interface KindRules<T extends WireObject = WireObject> extends Resource {
  readonly shape: Shape;
  /** All of its fields beside apiVersion, kind and metadata, where they are known. A strict write refuses others. */
  readonly fields?: readonly string[];
  /** It is defined by a CRD, not built in. */
  readonly custom?: boolean;
  /** Default: a DNS subdomain. */
  readonly nameFormat?: Format;
  /** The status is written through `/status` alone. */
  readonly statusSubresource?: boolean;
  /** What replaces the status sent with a creation. Without it, that status is kept. */
  readonly initialStatus?: { readonly status: object | undefined };
  /** A PUT to a missing name creates the object. */
  readonly createsOnUpdate?: boolean;
  /** A PUT must carry a resourceVersion. */
  readonly requiresVersion?: boolean;
  /** A DELETE answers with the object, not with a Status. */
  readonly returnsDeleted?: boolean;
  /** Paths for field selectors, besides the name and the namespace. */
  readonly selectableFields?: readonly string[];
  /** Applies defaults, and carries over what the server had chosen for `old`. */
  prepare?(object: T, old: T | undefined): T;
  validate?(errors: FieldErrors, object: T, old: T | undefined): void;
  /** Hands out what the valid object still lacks. Nothing is taken until `track` sees it stored. */
  allocate?(errors: FieldErrors, object: T, old: T | undefined): T;
  /** Sees each committed change. */
  track?(before: T | undefined, after: T | undefined): void;
  /** The part whose change raises `metadata.generation`. Without it, the kind has no generation. */
  generationOf?(object: T): unknown;
  /** The seconds that the object gets to shut down. Without it, the kind has no graceful deletion. */
  gracePeriod?(object: T, requested: number | undefined): number;
}
