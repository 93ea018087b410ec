import { InputError } from '../base/input-error.ts';
import { type Kind, objectKey, type View } from '../kube/kind.ts';
import { DecodeError } from '../kube/wire/decode-error.ts';

/** An object from client-node or from parsed JSON: times may be Dates or strings, and lists `null`. */
export interface ApiObject {
  readonly metadata?: {
    readonly name?: string;
    readonly namespace?: string;
    readonly uid?: string;
    readonly resourceVersion?: string;
    readonly labels?: Readonly<Record<string, string>>;
  };
}

/** Throws an InputError that names the object and the field if it is malformed. */
export function viewOf<V extends View>(kind: Kind<V>, object: ApiObject): V {
  try {
    return kind.fromJson(object);
  } catch (cause) {
    if (!(cause instanceof DecodeError)) throw cause;
    throw new InputError(`cannot read ${kind.kind} ${keyOf(object)}: ${cause.message}`, { cause });
  }
}

export function keyOf({ metadata }: ApiObject): string {
  return objectKey(metadata?.namespace ?? '', metadata?.name ?? '');
}
