import type { Clock, Random } from '../../base/clock.ts';
import { FieldErrors } from '../../kube/admission/field-errors.ts';
import type { KindRules } from '../../kube/admission/kind-rules.ts';
import { namespaceRules } from '../../kube/admission/namespace-rules.ts';
import { validateMetadata } from '../../kube/admission/validate-metadata.ts';
import { randomSuffix } from '../random-suffix.ts';
import { timestamp } from '../../kube/wire/timestamp.ts';
import type { Stored, WireObject, WirePod } from '../../kube/admission/wire-objects.ts';
import { type DeleteOptions, isReleased, markDeleted } from './deletion.ts';
import { copyJson, mergePatch, sameJson } from '../../base/json.ts';
import { StatusError } from '../../kube/admission/status-error.ts';
import { type Storage, withMetadata } from './storage.ts';
import type { Table } from './table.ts';

/** Where a write goes, and what it may change. */
export interface Target {
  readonly table: Table;
  /** Empty for a cluster-scoped kind. */
  readonly namespace: string;
  /** Empty for a creation that leaves the name to the object. */
  readonly name: string;
  /** A request writes either the status or the rest. A direct call writes `all`, as user, scheduler and kubelet. */
  readonly part: 'main' | 'status' | 'all';
}

const MAX_GENERATED_PREFIX = 58;
const MODIFIED = 'the object has been modified; please apply your changes to the latest version and try again';

/** The API server's write path. Each method commits at once, or throws a `StatusError` and changes nothing. */
export class Registry {
  readonly #storage: Storage;
  readonly #clock: Clock;
  readonly #random: Random;
  readonly #removedNamespaces = new Set<string>();
  #created = 0;

  constructor(storage: Storage, clock: Clock, random: Random) {
    this.#storage = storage;
    this.#clock = clock;
    this.#random = random;
  }

  create(target: Target, body: unknown): Stored {
    const { table, namespace, part } = target;
    const { rules } = table;
    const given = decode(target, body);
    const name = given.metadata.name ?? this.#generateName(target, given.metadata.generateName);
    this.#admit(target, name ?? '');
    const keepsStatus = part === 'all' && given.status !== undefined;
    const object = accept(rules, undefined, {
      ...given,
      ...(keepsStatus ? {} : rules.initialStatus),
      metadata: {
        ...given.metadata,
        name,
        uid: this.#newUid(),
        generation: rules.generationOf ? 1 : undefined,
        creationTimestamp: timestamp(this.#clock.now()),
        deletionTimestamp: undefined,
        deletionGracePeriodSeconds: undefined,
      },
    });
    if (part !== 'all' && given.metadata.resourceVersion) {
      throw new StatusError(500, undefined, 'resourceVersion should not be set on objects to be created');
    }
    if (table.get(namespace, object.metadata.name)) throw StatusError.alreadyExists(rules, object.metadata.name);
    return this.#storage.put(table, copyJson(object), part !== 'all');
  }

  /** A PUT. The object's UID and resourceVersion are preconditions, where present. */
  update(target: Target, body: unknown): Stored {
    const { table, namespace, name, part } = target;
    const { rules } = table;
    const given = decode(target, body);
    const { uid, resourceVersion } = given.metadata;
    const mayCreate = rules.createsOnUpdate && part !== 'status';
    const old = table.get(namespace, name);
    if (!old && !mayCreate) throw StatusError.notFound(rules, name);
    if (uid && uid !== old?.metadata.uid) throw failedPrecondition(target, 'UID', uid, old?.metadata.uid);
    if (!old) return this.create(target, { ...given, metadata: { ...given.metadata, resourceVersion: undefined } });
    if (!resourceVersion && rules.requiresVersion && part !== 'all') {
      const errors = new FieldErrors();
      errors.invalid('metadata.resourceVersion', 0, 'must be specified for an update');
      throw StatusError.invalid(rules, name, errors.causes);
    }
    return this.#replace(target, old, given);
  }

  patch(target: Target, patch: unknown): Stored {
    const old = target.table.require(target.namespace, target.name);
    return this.#replace(target, old, decode(target, mergePatch(old, patch)));
  }

  /** Returns the object's last state. It stays while a finalizer or a grace period holds it. */
  delete(target: Target, options: DeleteOptions = {}): Stored {
    const { table, namespace, name, part } = target;
    const old = table.require(namespace, name);
    const { uid, resourceVersion } = old.metadata;
    const expected = { uid, resourceVersion, ...copyJson(options.preconditions ?? {}) };
    if (expected.uid !== uid) throw failedPrecondition(target, 'UID', expected.uid, uid);
    if (expected.resourceVersion !== resourceVersion) {
      throw failedPrecondition(target, 'ResourceVersion', expected.resourceVersion, resourceVersion);
    }
    const marked = markDeleted(table.rules, old, options, this.#clock.now());
    const released = isReleased(marked);
    // A kind with graceful deletion shows the mark even when it goes at once.
    const shown = (!released || table.rules.gracePeriod) && !sameJson(marked, old);
    const last = shown ? this.#storage.put(table, copyJson(marked), part !== 'all') : old;
    if (released) this.#remove(target, last);
    return last;
  }

  /** Deletes what a terminating namespace holds, then the namespace if nothing lingers. Returns whether it is gone. */
  finalizeNamespace(target: Target): boolean {
    const namespace = target.table.require('', target.name);
    if (!namespace.metadata.deletionTimestamp)
      throw StatusError.conflict(namespaceRules, target.name, 'delete it first');
    for (const table of this.#storage.tables) {
      for (const { metadata } of table.list(target.name)) {
        if (table.get(target.name, metadata.name))
          this.delete({ table, namespace: target.name, name: metadata.name, part: 'all' });
      }
    }
    if (namespace.metadata.finalizers || this.#storage.tables.some((table) => table.list(target.name).length > 0))
      return false;
    this.#removedNamespaces.add(target.name);
    this.#remove(target, namespace);
    return true;
  }

  #replace(target: Target, old: Stored, given: WireObject): Stored {
    const { table, part } = target;
    const { rules } = table;
    const { resourceVersion = old.metadata.resourceVersion, uid = old.metadata.uid } = given.metadata;
    if (resourceVersion !== old.metadata.resourceVersion) throw StatusError.conflict(rules, target.name, MODIFIED);
    const { generation, creationTimestamp, deletionGracePeriodSeconds } = old.metadata;
    const written = writtenPart(target, old, given);
    const deletionTimestamp = old.metadata.deletionTimestamp ?? written.metadata.deletionTimestamp;
    const kept = { uid, resourceVersion, generation, creationTimestamp, deletionTimestamp, deletionGracePeriodSeconds };
    const metadata = { ...written.metadata, ...kept };
    let object = accept(rules, part === 'all' ? scheduledLike(old, given) : old, { ...written, metadata });
    if (sameJson(object, old)) return old;
    if (generation && !sameJson(rules.generationOf?.(object), rules.generationOf?.(old))) {
      object = withMetadata(object, { generation: generation + 1 });
    }
    if (!isReleased(object)) return this.#storage.put(table, copyJson(object), part !== 'all');
    // The write that drops the last finalizer is answered but never stored.
    this.#remove(target, old);
    return object;
  }

  #remove({ table, namespace, name, part }: Target, object: Stored): void {
    this.#storage.remove(table, object, part !== 'all');
    const endpoints = table === this.#storage.find('Service') ? this.#storage.find('Endpoints') : undefined;
    if (endpoints?.get(namespace, name)) this.delete({ table: endpoints, namespace, name, part: 'all' });
  }

  #admit({ table, namespace }: Target, name: string): void {
    const declared = this.#storage.find('Namespace')?.get('', namespace);
    if (!declared && this.#removedNamespaces.has(namespace)) throw StatusError.notFound(namespaceRules, namespace);
    if (!declared?.metadata.deletionTimestamp) return;
    const why = `unable to create new content in namespace ${namespace} because it is being terminated`;
    const message = `namespace ${namespace} is being terminated`;
    const cause = { reason: 'NamespaceTerminating', message, field: 'metadata.namespace' };
    throw StatusError.forbidden(table.rules, name, why, [cause]);
  }

  /** Like the real server, it tries eight times to find a free name. */
  #generateName({ table, namespace }: Target, prefix: string | undefined): string | undefined {
    if (!prefix) return undefined;
    for (let attempt = 1; ; attempt++) {
      const name = prefix.slice(0, MAX_GENERATED_PREFIX) + randomSuffix(this.#random);
      if (attempt === 8 || !table.get(namespace, name)) return name;
    }
  }

  /** It ends in a serial number, so UIDs differ however poor the injected randomness is. */
  #newUid(): string {
    const hex = (value: number, digits: number): string => Math.floor(value).toString(16).padStart(digits, '0');
    const random = (digits: number): string => hex(this.#random() * 16 ** digits, digits);
    return `${random(8)}-${random(4)}-4${random(3)}-8${random(3)}-${hex(++this.#created, 12)}`;
  }
}

/** Checks the body's types, and that it is the object that the target names. */
function decode({ table: { rules }, namespace, name }: Target, body: unknown): WireObject {
  const shaped = rules.shape(body, '') as Partial<WireObject>;
  const { apiVersion = rules.apiVersion, kind = rules.kind, metadata = {}, ...fields } = shaped;
  const agree = (what: string, given: string | undefined, expected: string): void => {
    if (given === expected) return;
    throw StatusError.badRequest(
      `the ${what} of the object (${given ?? ''}) does not match the request's (${expected})`,
    );
  };
  agree('API version', apiVersion, rules.apiVersion);
  agree('kind', kind, rules.kind);
  if (name) agree('name', metadata.name, name);
  if (rules.namespaced) agree('namespace', metadata.namespace ?? namespace, namespace);
  return { kind, apiVersion, metadata: { ...metadata, namespace: namespace || undefined }, ...fields };
}

/** Defaults, validates and allocates. Throws 422. */
function accept(rules: KindRules, old: WireObject | undefined, given: WireObject): Stored {
  const errors = new FieldErrors();
  let object = rules.prepare?.(given, old) ?? given;
  validateMetadata(errors, object.metadata, old?.metadata, rules.nameFormat);
  rules.validate?.(errors, object, old);
  if (errors.causes.length === 0) object = rules.allocate?.(errors, object, old) ?? object;
  if (errors.causes.length > 0) throw StatusError.invalid(rules, object.metadata.name ?? '', errors.causes);
  return object as Stored;
}

function writtenPart({ table: { rules }, part }: Target, old: WireObject, given: WireObject): WireObject {
  if (!rules.statusSubresource) return given;
  if (part === 'main') return { ...given, status: old.status };
  if (part === 'all') return { ...given, status: given.status ?? old.status };
  // The built-in kinds let a status write change labels and annotations too.
  const { labels, annotations } = rules.custom ? old.metadata : given.metadata;
  return { ...old, metadata: { ...old.metadata, labels, annotations }, status: given.status };
}

/** Binds an unscheduled Pod to the Node that its next version names, which no plain update may do. */
function scheduledLike(old: WirePod, given: WirePod): WireObject {
  if (old.kind !== 'Pod' || old.spec?.nodeName) return old;
  return { ...old, spec: { ...old.spec, nodeName: given.spec?.nodeName } };
}

function failedPrecondition({ table, name }: Target, field: string, expected: string, actual = ''): StatusError {
  const why = `Precondition failed: ${field} in precondition: ${expected}, ${field} in object meta: ${actual}`;
  return StatusError.conflict(table.rules, name, why);
}
