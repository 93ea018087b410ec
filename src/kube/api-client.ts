import { getEventListeners } from 'node:events';
import { type Clock, sleep } from '../base/clock.ts';
import { type ApiCall, failureOf, pathOf } from './api-call.ts';
import { ApiError } from './api-error.ts';
import type { Kind, Manifest, Resource, View } from './kind.ts';
import { nextWaitMs, readPatience } from './read-patience.ts';
import { readRefusal } from './refusal.ts';
import { bothSelectors, selectorParameters } from './selects.ts';
import type { Transport, TransportRequest, TransportResponse } from './transport.ts';
import { type WatchOptions, WatchStream } from './watch-stream.ts';
import { acceptFor, codecOf, JSON_TYPE, requestBody } from './wire/media-types.ts';
import { MAX_FRAME_BYTES } from './wire/chunk-joiner.ts';
import type { Page } from './wire/codec.ts';
import { DecodeError } from './wire/decode-error.ts';
import { protobufCodec } from './wire/protobuf-codec.ts';

/** Its selectors narrow those of the kind. */
export interface ListQuery {
  /** Default: all. */
  readonly namespace?: string;
  readonly labelSelector?: string;
  readonly fieldSelector?: string;
  /** Accepts the server's cache, which may be a moment behind. It answers in one stream, without reading etcd. */
  readonly cached?: boolean;
  /** Default: 500. */
  readonly pageSize?: number;
  /** Asks for each page while the last still arrives. It takes two of the server's seats, so needs `readPatience`. */
  readonly readsAhead?: boolean;
}

interface PageReading {
  readonly signal?: AbortSignal;
  /** The page's body is left unread until this resolves. */
  readonly turn?: Promise<unknown>;
  /** Hears the next page's token as soon as it is known, and maybe again. */
  readonly onToken?: (token: string) => void;
}

export const FIELD_MANAGER = 'kube-troupe';

/** The server gives up on a write before we do, so one that we have abandoned does not land much later. */
const DELETE_QUERY = `?fieldManager=${FIELD_MANAGER}&timeout=30s`;
/** By default the server drops a field that it does not know, and answers with a success. */
const WRITE_QUERY = `${DELETE_QUERY}&fieldValidation=Strict`;
const DEADLINE_MS = 35_000;
const PAGE_DEADLINE_MS = 65_000;
/** A page's time runs while it waits for its turn, on the server too. After this long it is dropped, and asked for later. */
const TURN_WAIT_MS = 5000;
const PAGE_SIZE = 500;
const LIST_RESTARTS = 2;
const MOST_SPARES = 32;

/** Those that have answered some client's list in protobuf. The embedded cluster and some proxies never do. */
const speakProtobuf = new WeakSet<Transport>();

/**
 * The Kubernetes API in terms of kinds and views. Every request has a deadline, and no write is retried. A refusal
 * rejects with an ApiError; after any other error, a write may or may not have been applied.
 */
export class ApiClient {
  readonly #transport: Transport;
  readonly #clock: Clock;
  /** How to cancel each request under way, watches aside. */
  readonly #underWay = new Set<(why: string) => void>();
  /** A signal costs 3% of a change to make, so one is used again if nothing is left listening to it. */
  readonly #spares: AbortController[] = [];
  readonly #whenIdle: (() => void)[] = [];

  constructor(transport: Transport, clock: Clock) {
    this.#transport = transport;
    this.#clock = clock;
  }

  /** Fails the requests under way, watches aside. One that has not left yet never will. */
  abandon(why: string): void {
    for (const cancel of this.#underWay) cancel(why);
  }

  /** Resolves when no request is under way, watches aside. */
  async idle(): Promise<void> {
    if (this.#underWay.size > 0) await new Promise<void>((resolve) => this.#whenIdle.push(resolve));
  }

  /** A live read; undefined if there is no such object. */
  async get<V extends View>(kind: Kind<V>, namespace: string, name: string): Promise<V | undefined> {
    const call: ApiCall = { verb: 'get', resource: kind, namespace, name };
    try {
      const request = { method: 'GET', path: pathOf(call), accept: acceptFor(kind) } as const;
      return await this.#read(call, request, (response) => readObject(kind, response));
    } catch (error) {
      if (error instanceof ApiError && error.status === 404) return undefined;
      throw error;
    }
  }

  /** Asks discovery, which every user may read. */
  async serves(resource: Resource, signal?: AbortSignal): Promise<boolean> {
    const request = { method: 'GET', path: `/apis/${resource.apiVersion}`, accept: JSON_TYPE, signal } as const;
    try {
      const body = await this.#read({ verb: 'list', resource, namespace: '' }, request, readBody);
      const { resources } = JSON.parse(body.toString()) as { resources: { name: string }[] };
      return resources.some(({ name }) => name === resource.plural);
    } catch (error) {
      if (error instanceof ApiError && error.status === 404) return false;
      throw error;
    }
  }

  /** A live read of all that matches, as of one resourceVersion. */
  async list<V extends View>(kind: Kind<V>, query: ListQuery = {}): Promise<{ items: V[]; resourceVersion: string }> {
    let items: V[] = [];
    const resourceVersion = await this.scan(kind, query, (some, first) => {
      if (first) items = some;
      else for (const item of some) items.push(item);
    });
    return { items, resourceVersion };
  }

  /** The server's resourceVersion now, at the price of a list of one object. */
  async version(kind: Kind, query: ListQuery, signal?: AbortSignal): Promise<string> {
    return (await this.#page(kind, { ...query, pageSize: 1 }, '', () => {}, { signal })).resourceVersion;
  }

  /**
   * `list`, with the items handed over as they arrive; resolves with the resourceVersion. If the snapshot expires
   * between pages the list starts again, and `first` says that the earlier items are void.
   */
  async scan<V extends View>(
    kind: Kind<V>,
    query: ListQuery,
    onItems: (items: V[], first: boolean) => void,
    signal?: AbortSignal,
  ): Promise<string> {
    for (let restarts = 0; ; ) {
      let first = true;
      const deliver = (items: V[]): void => {
        signal?.throwIfAborted();
        onItems(items, first);
        first = false;
      };
      try {
        return await this.#pages(kind, query, '', deliver, { signal });
      } catch (error) {
        const expired = !first && error instanceof ApiError && error.status === 410;
        if (!expired || restarts++ === LIST_RESTARTS) throw error;
      }
    }
  }

  /**
   * Streams changes. Resolves when the server ends the watch, it falls silent or overruns its time, or the signal
   * aborts. Rejects with an ApiError for a refusal, in the stream or before it, and a DecodeError for a bad frame.
   */
  watch<V extends View>(kind: Kind<V>, options: WatchOptions<V>): Promise<void> {
    return new WatchStream(kind, options, this.#clock).run(this.#transport);
  }

  create<V extends View>(kind: Kind<V>, manifest: Manifest): Promise<V> {
    const { namespace = '', name, generateName = '' } = manifest.metadata;
    return this.#write(kind, { verb: 'create', resource: kind, namespace, name: name || generateName }, manifest);
  }

  /** The manifest's uid and resourceVersion, if it has them, are preconditions. */
  update<V extends View>(kind: Kind<V>, manifest: Manifest): Promise<V> {
    const { namespace = '', name = '' } = manifest.metadata;
    return this.#write(kind, { verb: 'update', resource: kind, namespace, name }, manifest);
  }

  async patch<V extends View>(
    kind: Kind<V>,
    namespace: string,
    name: string,
    mergePatch: object,
    subresource?: string,
  ): Promise<V> {
    const call: ApiCall = { verb: 'patch', resource: kind, namespace, name, subresource };
    const sent = { contentType: 'application/merge-patch+json', body: JSON.stringify(mergePatch) };
    const request = { method: 'PATCH', path: pathOf(call) + WRITE_QUERY, accept: acceptFor(kind), ...sent } as const;
    return await this.#exchange(call, request, (response) => readObject(kind, response));
  }

  /**
   * Its dependents go too, which for a Job is not the server's default. Rejects with status 404 if the object is
   * already gone, and 409 if a precondition fails.
   */
  async delete(
    kind: Resource,
    namespace: string,
    name: string,
    preconditions?: { uid?: string; resourceVersion?: string },
  ): Promise<void> {
    const call: ApiCall = { verb: 'delete', resource: kind, namespace, name };
    const request: TransportRequest = {
      method: 'DELETE',
      path: pathOf(call) + DELETE_QUERY,
      accept: JSON_TYPE,
      contentType: JSON_TYPE,
      body: JSON.stringify({ apiVersion: 'v1', kind: 'DeleteOptions', propagationPolicy: 'Background', preconditions }),
    };
    await this.#exchange(call, request, (response) => response.read(() => undefined));
  }

  async #write<V extends View>(kind: Kind<V>, call: ApiCall, manifest: Manifest): Promise<V> {
    const request: TransportRequest = {
      method: call.verb === 'create' ? 'POST' : 'PUT',
      path: pathOf(call) + WRITE_QUERY,
      accept: acceptFor(kind, kind.storedAsSent ? 'metadata' : 'object'),
      ...requestBody(kind, manifest, speakProtobuf.has(this.#transport)),
    };
    return await this.#exchange(call, request, async (response) => {
      if (!kind.storedAsSent) return await readObject(kind, response);
      const set = codecOf(response).metadata(await readBody(response));
      const metadata = Object.assign({}, manifest.metadata, set, { labels: manifest.metadata.labels ?? set.labels });
      return named({ ...manifest, metadata } as View as V);
    });
  }

  /** Delivers the pages from `token` on, in order and after `turn`, and resolves with the resourceVersion. */
  async #pages<V extends View>(
    kind: Kind<V>,
    query: ListQuery,
    token: string,
    deliver: (items: V[]) => void,
    { signal, turn }: PageReading,
  ): Promise<string> {
    let ahead: { readonly rest: Promise<string>; readonly signal: AbortSignal; cancelTimer(): void } | undefined;
    const askAhead = (next: string): void => {
      if (ahead) return;
      const late = new AbortController();
      const timer = this.#clock.setTimeout(() => late.abort(), TURN_WAIT_MS);
      const either = signal ? AbortSignal.any([signal, late.signal]) : late.signal;
      const rest = this.#pages(kind, query, next, deliver, { signal: either, turn: delivered });
      // It fails unheard if this page does, or takes too long.
      rest.catch(() => {});
      ahead = { rest, signal: either, cancelTimer: () => this.#clock.clearTimeout(timer) };
    };
    const onToken = query.readsAhead ? askAhead : undefined;
    const delivered = this.#page(kind, query, token, deliver, { signal, turn, onToken })
      .finally(() => ahead?.cancelTimer())
      .then((page) => {
        deliver(page.items.splice(0));
        return page;
      });
    const { continueToken, resourceVersion } = await delivered;
    if (ahead && !ahead.signal.aborted) return await ahead.rest;
    return continueToken === '' ? resourceVersion : await this.#pages(kind, query, continueToken, deliver, { signal });
  }

  /** Resolves with the items that `onItems` has not been given. */
  #page<V extends View>(
    kind: Kind<V>,
    query: ListQuery,
    token: string,
    onItems: (items: V[]) => void,
    { signal, turn, onToken }: PageReading,
  ): Promise<Page<V>> {
    const call: ApiCall = { verb: 'list', resource: kind, namespace: query.namespace ?? '' };
    let path = `${pathOf(call)}?limit=${query.pageSize ?? PAGE_SIZE}${selectorParameters(bothSelectors(kind, query))}`;
    if (token !== '') path += `&continue=${encodeURIComponent(token)}`;
    else if (query.cached) path += '&resourceVersion=0';
    return this.#read(call, { method: 'GET', path, accept: acceptFor(kind, 'list'), signal }, async (response) => {
      const codec = codecOf(response);
      const decoder = codec.page(kind);
      if (codec === protobufCodec) speakProtobuf.add(this.#transport);
      // A body that is never read would keep its stream open.
      if (turn) await turn.catch((error: unknown) => response.read(() => {}).then(() => Promise.reject(error)));
      await response.read((chunk) => {
        decoder.push(chunk);
        if (onToken && decoder.token() !== '') onToken(decoder.token());
        const items = decoder.take();
        if (items.length > 0) onItems(items.map(named));
      });
      const page = decoder.end();
      // Any other 200 would pass for an empty list, and so for the deletion of everything.
      if (page.resourceVersion === '') throw new DecodeError('the reply is not a list: it has no resourceVersion');
      if (token !== '' && page.continueToken === token) throw new DecodeError('the server sent the same page again');
      page.items.forEach(named);
      return page;
    });
  }

  /** An exchange that is sent again if the server is busy and the process has the patience. */
  #read<T>(
    call: ApiCall,
    request: TransportRequest,
    read: (response: TransportResponse) => Promise<T>,
    waits: readonly number[] = [],
  ): Promise<T> {
    const reading = this.#exchange(call, request, read);
    const { onWait } = readPatience;
    if (!onWait) return reading;
    return reading.catch(async (error) => {
      const ms = nextWaitMs(error, waits);
      if (ms === undefined) throw error;
      onWait(error, ms);
      await sleep(this.#clock, ms, request.signal);
      return await this.#read(call, request, read, [...waits, ms]);
    });
  }

  async #exchange<T>(
    call: ApiCall,
    { method, path, accept, contentType, body, signal }: TransportRequest,
    read: (response: TransportResponse) => Promise<T>,
  ): Promise<T> {
    signal?.throwIfAborted();
    const exchange = this.#spares.pop() ?? new AbortController();
    const deadlineMs = call.verb === 'list' ? PAGE_DEADLINE_MS : DEADLINE_MS;
    const cancel = (): void => {
      this.#clock.clearTimeout(timer);
      exchange.abort();
    };
    const timer = this.#clock.setTimeout(cancel, deadlineMs);
    let abandoned: string | undefined;
    const abandon = (why: string): void => {
      abandoned = why;
      cancel();
    };
    this.#underWay.add(abandon);
    signal?.addEventListener('abort', cancel);
    try {
      const response = await this.#transport.send({ method, path, accept, contentType, body, signal: exchange.signal });
      if (response.status >= 300) throw await readRefusal(call, response, this.#clock.now());
      return await read(response);
    } catch (error) {
      if (error instanceof DecodeError) throw new DecodeError(failureOf(call, error.message), { cause: error });
      if (error instanceof ApiError || !exchange.signal.aborted || signal?.aborted) throw error;
      throw new Error(failureOf(call, abandoned ?? `no full answer came in ${deadlineMs / 1000} s`), { cause: error });
    } finally {
      this.#clock.clearTimeout(timer);
      signal?.removeEventListener('abort', cancel);
      this.#underWay.delete(abandon);
      const unused = !exchange.signal.aborted && getEventListeners(exchange.signal, 'abort').length === 0;
      if (unused && this.#spares.length < MOST_SPARES) this.#spares.push(exchange);
      if (this.#underWay.size === 0) while (this.#whenIdle.length > 0) this.#whenIdle.pop()?.();
    }
  }
}

async function readObject<V extends View>(kind: Kind<V>, response: TransportResponse): Promise<V> {
  return named(codecOf(response).object(kind, await readBody(response)));
}

async function readBody(response: TransportResponse): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  await response.read((chunk) => {
    size += chunk.length;
    if (size > MAX_FRAME_BYTES) throw new DecodeError('the reply is too long for one object');
    chunks.push(chunk);
  });
  return chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks, size);
}

function named<V extends View>(view: V): V {
  if (view.metadata.name === '') throw new DecodeError('an object in the reply has no name');
  return view;
}
