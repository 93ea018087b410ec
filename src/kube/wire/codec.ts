import type { ApiCause } from '../api-error.ts';
import type { Kind, Metadata, View } from '../kind.ts';
import type { ChunkJoiner } from './chunk-joiner.ts';

/** Reads the API server's replies in one media type. Whatever is malformed throws a DecodeError. */
export interface Codec {
  object<V extends View>(kind: Kind<V>, body: Buffer): V;
  /** At least what the server sets in the metadata of an object of any kind, PartialObjectMetadata included. */
  metadata(body: Buffer): Metadata;
  status(body: Buffer): Status;
  page<V extends View>(kind: Kind<V>): PageDecoder<V>;
  /** Calls `onEvent` for each whole frame that is pushed into the result. */
  events<V extends View>(kind: Kind<V>, onEvent: (event: WatchEvent<V> | WatchFailure) => void): ChunkJoiner;
}

export interface PageDecoder<V> {
  push(chunk: Buffer): void;
  /** The items that are whole so far. Neither a later call nor `end` gives them again. */
  take(): V[];
  /** The next page's token, if the bytes so far have given it; else empty. */
  token(): string;
  end(): Page<V>;
}

export interface Page<V> {
  readonly items: V[];
  readonly resourceVersion: string;
  /** Empty on the last page. */
  readonly continueToken: string;
}

export type WatchEvent<V> =
  | { readonly type: 'ADDED' | 'MODIFIED' | 'DELETED'; readonly resourceVersion: string; readonly view: V }
  | { readonly type: 'BOOKMARK'; readonly resourceVersion: string };

export interface WatchFailure {
  readonly type: 'ERROR';
  readonly status: Status;
}

/** What matters of a meta/v1 Status. Absent fields are empty or 0. */
export interface Status {
  readonly code: number;
  readonly reason: string;
  readonly message: string;
  readonly causes: readonly ApiCause[];
  readonly retryAfterSeconds: number;
}
