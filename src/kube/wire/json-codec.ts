import { isSecret } from '../is-secret.ts';
import type { Kind, View } from '../kind.ts';
import { ChunkJoiner } from './chunk-joiner.ts';
import type { Codec, Status, WatchEvent, WatchFailure } from './codec.ts';
import { DecodeError } from './decode-error.ts';
import * as json from './json-fields.ts';
import { fullMetadataFromJson } from './metadata.ts';

const NEWLINE = 0x0a;
/** Just under the longest string that V8 can hold. */
const MAX_PAGE_BYTES = 500 * 2 ** 20;

export const jsonCodec: Codec = {
  object: (kind, body) => kind.fromJson(parse(body.toString(), kind)),
  metadata: (body) => fullMetadataFromJson(parse(body.toString()).metadata),
  status: (body) => statusFromJson(parse(body.toString())),

  page(kind) {
    const chunks: Buffer[] = [];
    let size = 0;
    return {
      push(chunk) {
        size += chunk.length;
        if (size > MAX_PAGE_BYTES) throw new DecodeError('a page of a list is longer than 500 MiB');
        chunks.push(chunk);
      },
      take: () => [],
      token: () => '',
      end() {
        const page = parse(Buffer.concat(chunks.splice(0)).toString(), kind);
        const metadata = json.fields(page.metadata, 'metadata');
        return {
          items: json.list(page.items, 'items').map((item) => kind.fromJson(item)),
          resourceVersion: json.text(metadata.resourceVersion, 'metadata.resourceVersion'),
          continueToken: json.text(metadata.continue, 'metadata.continue'),
        };
      },
    };
  },

  events: (kind, onEvent) =>
    new ChunkJoiner((bytes, seen) => {
      let start = 0;
      for (let end = bytes.indexOf(NEWLINE, seen); end >= 0; end = bytes.indexOf(NEWLINE, start)) {
        const line = bytes.toString(undefined, start, end);
        if (line.trim() !== '') onEvent(eventOf(kind, parse(line, kind)));
        start = end + 1;
      }
      return start;
    }),
};

function parse(text: string, kind?: Kind): json.Fields {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (cause) {
    if (kind && isSecret(kind)) throw new DecodeError('corrupt JSON');
    throw new DecodeError(`corrupt JSON, starting ${JSON.stringify(text.slice(0, 40))}`, { cause });
  }
  return json.fields(value, 'the reply');
}

function eventOf<V extends View>(kind: Kind<V>, { type, object }: json.Fields): WatchEvent<V> | WatchFailure {
  const fields = json.fields(object, "a watch event's object");
  if (type === 'ERROR') return { type, status: statusFromJson(fields) };
  if (type === 'BOOKMARK') return { type, resourceVersion: fullMetadataFromJson(fields.metadata).resourceVersion };
  if (type !== 'ADDED' && type !== 'MODIFIED' && type !== 'DELETED') {
    throw new DecodeError('a watch event has no known type');
  }
  const view = kind.fromJson(fields);
  return { type, resourceVersion: view.metadata.resourceVersion, view };
}

export function statusFromJson(status: json.Fields): Status {
  const details = json.fields(status.details, 'details');
  return {
    code: json.integer(status.code, 'code') ?? 0,
    reason: json.text(status.reason, 'reason'),
    message: json.text(status.message, 'message'),
    causes: json.objects(details.causes, 'details.causes', ({ reason, field, message }) => ({
      reason: json.text(reason, "a cause's reason"),
      ...(field ? { field: json.text(field, "a cause's field") } : {}),
      ...(message ? { message: json.text(message, "a cause's message") } : {}),
    })),
    retryAfterSeconds: json.integer(details.retryAfterSeconds, 'details.retryAfterSeconds') ?? 0,
  };
}
