import type { Http2ServerResponse } from 'node:http2';
import { envelope, envelopeHead, field, scalar } from '../cluster/protobuf.ts';

export const PROTOBUF = 'application/vnd.kubernetes.protobuf';

/** Encodes an object. It is called late, so that a large cluster is never in memory as bytes. */
export type Encoder = () => string;

function frame(type: string, object: string): Buffer {
  const event = field(1, type) + field(2, field(1, object));
  const bytes = Buffer.from(`\0\0\0\0${event}`, 'latin1');
  bytes.writeUInt32BE(event.length);
  return bytes;
}

const EXPIRED = frame(
  'ERROR',
  envelope(
    'v1',
    'Status',
    field(2, 'Failure') + field(3, 'too old resource version') + field(4, 'Expired') + scalar(6, 410),
  ),
);

/** The lists and watches of one kind, across all namespaces. */
export class Feed {
  readonly watchers = new Set<Http2ServerResponse>();
  version = 1;
  readonly #objects = new Map<string, Encoder>();
  /** The changes after version `#oldest`. */
  #history: (() => Buffer)[] = [];
  #oldest = 1;
  #listing = { version: 0, objects: [] as Encoder[] };

  constructor(
    private readonly apiVersion: string,
    private readonly kind: string,
  ) {}

  /** `encode` is given the object's new resourceVersion. */
  apply(type: 'ADDED' | 'MODIFIED' | 'DELETED', key: string, encode: (version: string) => string): void {
    const version = String(++this.version);
    if (type === 'DELETED') this.#objects.delete(key);
    else this.#objects.set(key, () => encode(version));
    const event = () => frame(type, envelope(this.apiVersion, this.kind, encode(version)));
    this.#history.push(event);
    for (const watcher of this.watchers) watcher.write(event());
  }

  /** Ends every watch with a 410, so that its client must list again. */
  expire(): void {
    this.#history = [];
    this.#oldest = ++this.version;
    for (const watcher of this.watchers) watcher.end(EXPIRED);
    this.watchers.clear();
  }

  serve(query: URLSearchParams, response: Http2ServerResponse): void {
    if (query.get('watch') === 'true') this.#watch(Number(query.get('resourceVersion')), response);
    else this.#list(query, response);
  }

  #watch(since: number, response: Http2ServerResponse): void {
    response.writeHead(200, { 'content-type': `${PROTOBUF};stream=watch` });
    if (since < this.#oldest) return void response.end(EXPIRED);
    for (const event of this.#history.slice(since - this.#oldest)) response.write(event());
    this.watchers.add(response.on('close', () => this.watchers.delete(response)));
  }

  /** Like the real server, it ignores the limit at resourceVersion 0. */
  #list(query: URLSearchParams, response: Http2ServerResponse): void {
    const first = Number(query.get('continue'));
    if (first === 0) this.#listing = { version: this.version, objects: [...this.#objects.values()] };
    const { version, objects } = this.#listing;
    const end = first + ((query.get('resourceVersion') !== '0' && Number(query.get('limit'))) || objects.length);
    const metadata = field(1, field(2, String(version)) + field(3, end < objects.length ? String(end) : ''));
    const items = objects.slice(first, end).map((encode) => Buffer.from(field(2, encode()), 'latin1'));
    const length = items.reduce((sum, item) => sum + item.length, metadata.length);
    const head = envelopeHead(this.apiVersion, `${this.kind}List`, length) + metadata;
    response.writeHead(200, { 'content-type': PROTOBUF });
    response.end(Buffer.concat([Buffer.from(head, 'latin1'), ...items]));
  }
}
