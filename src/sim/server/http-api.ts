import type { TransportRequest } from '../../kube/transport.ts';
import type { Clock } from '../../base/clock.ts';
import { integer, string, struct } from '../../kube/admission/shape.ts';
import type { Stored } from '../../kube/admission/wire-objects.ts';
import { type ApiRequest, parseBody, routeRequest } from './api-request.ts';
import type { DeleteOptions } from './deletion.ts';
import type { ReplyStream } from './reply-stream.ts';
import { type Page, Pager } from './pager.ts';
import type { Registry } from './registry.ts';
import { refuseUnknownFields } from './refuse-unknown-fields.ts';
import { detailsOf, StatusError } from '../../kube/admission/status-error.ts';
import type { Storage } from './storage.ts';
import { streamWatch } from './stream-watch.ts';

/** A request that the cluster has answered. */
export type ServedRequest = Pick<TransportRequest, 'method' | 'path'> & { readonly status: number };

interface Reply {
  readonly status: number;
  /** Absent for a watch, which writes its own. */
  readonly body?: object;
}

/** A request that names no policy orphans the dependents of these. */
const ORPHANING = new Set(['batch/v1 Job', 'v1 ReplicationController']);
const deleteOptions = struct({
  gracePeriodSeconds: integer,
  propagationPolicy: string,
  preconditions: struct({ uid: string, resourceVersion: string }),
});

/** Turns the HTTP requests that `ApiClient` makes into reads and writes, and their results into JSON replies. */
export class HttpApi {
  readonly listeners = new Set<(request: ServedRequest) => void>();
  readonly watches = new Set<ReplyStream>();
  readonly #storage: Storage;
  readonly #registry: Registry;
  readonly #clock: Clock;
  readonly #pager = new Pager();

  constructor(storage: Storage, registry: Registry, clock: Clock) {
    this.#storage = storage;
    this.#registry = registry;
    this.#clock = clock;
  }

  /** What a listener throws goes to the caller, so that a failed check is never mistaken for a server's error. */
  serve(http: TransportRequest, stream: ReplyStream): void {
    let reply: Reply;
    try {
      reply = this.#perform(
        routeRequest(this.#storage.tables, http),
        parseBody(http),
        wantsMetadataOnly(http.accept),
        stream,
      );
    } catch (error) {
      if (!(error instanceof StatusError)) {
        stream.exchange.fail(error);
        throw error;
      }
      reply = { status: error.code, body: error };
    }
    stream.begin(reply.status);
    if (reply.body) {
      stream.write(reply.body);
      stream.end();
    }
    for (const listener of this.listeners) listener({ ...http, status: reply.status });
  }

  #perform(request: ApiRequest, body: object | undefined, metadataOnly: boolean, stream: ReplyStream): Reply {
    const { table, namespace, name, query } = request;
    const present = (object: Stored): object => (metadataOnly ? partial(object) : object);
    if (query.get('fieldValidation') === 'Strict') refuseUnknownFields(request, body);
    switch (request.verb) {
      case 'get':
        return { status: 200, body: present(table.require(namespace, name)) };
      case 'list':
        return { status: 200, body: listBody(request, this.#pager.page(request, this.#storage.version), metadataOnly) };
      case 'watch':
        streamWatch(request, stream, { storage: this.#storage, clock: this.#clock, present });
        this.watches.add(stream);
        stream.whenOver(() => this.watches.delete(stream));
        return { status: 200 };
      case 'create':
        return { status: 201, body: present(this.#registry.create(request, body)) };
      case 'update':
        return { status: table.get(namespace, name) ? 200 : 201, body: present(this.#registry.update(request, body)) };
      case 'patch':
        return { status: 200, body: present(this.#registry.patch(request, body)) };
      case 'delete': {
        const last = this.#registry.delete(request, optionsOf(request, body));
        if (table.rules.returnsDeleted || table.get(namespace, name)) return { status: 200, body: present(last) };
        const details = { ...detailsOf(table.rules, name), uid: last.metadata.uid };
        return { status: 200, body: { kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Success', details } };
      }
    }
  }
}

/** The first JSON entry of the Accept header decides. */
function wantsMetadataOnly(accept: string): boolean {
  return (
    accept
      .split(',')
      .find((type) => type.includes('application/json'))
      ?.includes('as=PartialObjectMetadata') ?? false
  );
}

function partial({ metadata }: Stored): object {
  return { kind: 'PartialObjectMetadata', apiVersion: 'meta.k8s.io/v1', metadata };
}

function listBody({ table: { rules } }: ApiRequest, { metadata, items }: Page, metadataOnly: boolean): object {
  if (metadataOnly)
    return { kind: 'PartialObjectMetadataList', apiVersion: 'meta.k8s.io/v1', metadata, items: items.map(partial) };
  // Only the items of a custom resource's list say what they are.
  const shown = rules.custom ? items : items.map((item) => ({ ...item, kind: undefined, apiVersion: undefined }));
  return { kind: `${rules.kind}List`, apiVersion: rules.apiVersion, metadata, items: shown };
}

function optionsOf({ table: { rules } }: ApiRequest, body: object = {}): DeleteOptions {
  const options = deleteOptions(body, '') as DeleteOptions;
  const orphans = !options.propagationPolicy && ORPHANING.has(`${rules.apiVersion} ${rules.kind}`);
  return orphans ? { ...options, propagationPolicy: 'Orphan' } : options;
}
