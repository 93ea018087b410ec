import type { Kind, Metadata, View } from '../kind.ts';
import { ChunkJoiner, MAX_FRAME_BYTES } from './chunk-joiner.ts';
import type { Codec, PageDecoder, Status, WatchEvent, WatchFailure } from './codec.ts';
import { DecodeError } from './decode-error.ts';
import { statusFromJson } from './json-codec.ts';
import { NO_METADATA } from './metadata.ts';
import { attributedMetadataFromProtobuf } from './protobuf-metadata.ts';
import { ProtobufReader } from './protobuf-reader.ts';
import * as pb from './protobuf-types.ts';

/** `k8s\0`. It is followed by an envelope whose field 2 is the object. */
const MAGIC = 0x6b_38_73_00;
const EVENT_TYPES = ['MODIFIED', 'ADDED', 'DELETED', 'BOOKMARK', 'ERROR'] as const;

const CAUSE = pb.message({ reason: [1, pb.text], message: [2, pb.text], field: [3, pb.text] });
const DETAILS = pb.message({ causes: [4, pb.listOf(CAUSE)], retryAfterSeconds: [5, pb.integer] });
const STATUS = pb.message({
  message: [3, pb.text],
  reason: [4, pb.text],
  details: [5, DETAILS],
  code: [6, pb.integer],
});

export const protobufCodec: Codec = {
  object: (kind, body) => viewOf(kind, unwrap(body, 0, body.length)),
  metadata: (body) => metadataOf(unwrap(body, 0, body.length)),
  status: (body) => statusOf(unwrap(body, 0, body.length)),
  page: pageDecoder,
  events: (kind, onEvent) =>
    new ChunkJoiner((bytes) => {
      let start = 0;
      while (start + 4 <= bytes.length) {
        const length = bytes.readUInt32BE(start);
        if (length > MAX_FRAME_BYTES) throw new DecodeError(`corrupt protobuf: a frame claims ${length} bytes`);
        const end = start + 4 + length;
        if (end > bytes.length) break;
        onEvent(eventOf(kind, new ProtobufReader(bytes, start + 4, end)));
        start = end;
      }
      return start;
    }),
};

interface Span {
  readonly bytes: Buffer;
  readonly start: number;
  readonly end: number;
}

function checkMagic(bytes: Buffer, start: number, end: number): void {
  if (end - start < 4 || bytes.readUInt32BE(start) !== MAGIC) {
    throw new DecodeError('corrupt protobuf: the "k8s" prefix is missing');
  }
}

/** The object in an envelope. The fields after it are walked too: that exposes a frame that was cut and spliced. */
function unwrap(bytes: Buffer, start: number, end: number): Span {
  checkMagic(bytes, start, end);
  let object: Span | undefined;
  for (const envelope = new ProtobufReader(bytes, start + 4, end); envelope.next(); ) {
    if (envelope.field > 4) throw new DecodeError('corrupt protobuf: an envelope has a stray field');
    if (envelope.field === 2) object = { bytes, start: envelope.start, end: envelope.end };
  }
  if (!object) throw new DecodeError('corrupt protobuf: an envelope holds no object');
  return object;
}

function viewOf<V extends View>(kind: Kind<V>, { bytes, start, end }: Span): V {
  if (!kind.fromProtobuf) throw new DecodeError('the server sent protobuf, but was asked for JSON');
  return kind.fromProtobuf(bytes, start, end);
}

function metadataOf({ bytes, start, end }: Span): Metadata {
  const object = new ProtobufReader(bytes, start, end);
  return object.seek(1) ? attributedMetadataFromProtobuf(object.message()) : NO_METADATA;
}

function statusOf({ bytes, start, end }: Span): Status {
  return statusFromJson(STATUS.decode(bytes, start, end));
}

function eventOf<V extends View>(kind: Kind<V>, frame: ProtobufReader): WatchEvent<V> | WatchFailure {
  const type = frame.seek(1) ? EVENT_TYPES.find((known) => frame.is(known)) : undefined;
  if (!type) throw new DecodeError('a watch event has no known type');
  const raw = frame.seek(2) ? frame.message() : undefined;
  if (!raw?.seek(1)) throw new DecodeError('a watch event has no object');
  const object = unwrap(raw.bytes, raw.start, raw.end);
  if (frame.seek(1)) throw new DecodeError('corrupt protobuf: a frame holds two events');
  if (type === 'ERROR') return { type, status: statusOf(object) };
  if (type === 'BOOKMARK') return { type, resourceVersion: metadataOf(object).resourceVersion };
  const view = viewOf(kind, object);
  return { type, resourceVersion: view.metadata.resourceVersion, view };
}

/** Decodes each item as its bytes arrive, so that a page is never in memory as a whole. */
function pageDecoder<V extends View>(kind: Kind<V>): PageDecoder<V> {
  const page = { items: [] as V[], resourceVersion: '', continueToken: '' };
  let begun = false;
  /** How many bytes of the list are still to come; undefined until the envelope reaches it. */
  let left: number | undefined;

  const readListField = (field: number, span: Span): void => {
    if (field === 2) page.items.push(viewOf(kind, span));
    else if (field === 1) {
      for (const metadata = new ProtobufReader(span.bytes, span.start, span.end); metadata.next(); ) {
        if (metadata.field === 2) page.resourceVersion = metadata.text();
        else if (metadata.field === 3) page.continueToken = metadata.text();
      }
    }
  };

  const joiner = new ChunkJoiner((bytes) => {
    let at = 0;
    if (!begun) {
      if (bytes.length < 4) return 0;
      checkMagic(bytes, 0, 4);
      begun = true;
      at = 4;
    }
    for (let head = headAt(bytes, at); head; head = headAt(bytes, at)) {
      const { field, start, end } = head;
      if (left === undefined && field === 2) {
        left = end - start;
        at = start;
        continue;
      }
      if (left && end - at > left) throw new DecodeError('corrupt protobuf: an item overruns its list');
      if (end > bytes.length) break;
      if (left) {
        readListField(field, { bytes, start, end });
        left -= end - at;
      }
      at = end;
    }
    return at;
  });

  return {
    push: (chunk) => joiner.push(chunk),
    take: () => page.items.splice(0),
    token: () => page.continueToken,
    end() {
      if (left !== 0 || joiner.midFrame) throw new DecodeError('the list was cut short');
      return page;
    },
  };
}

/** The number and extent of the length-delimited field at `at`; undefined while its header is incomplete. */
function headAt(bytes: Buffer, at: number): { field: number; start: number; end: number } | undefined {
  const tag = bytes[at];
  if (tag === undefined) return undefined;
  if (tag < 8 || (tag & 0x87) !== 2) throw new DecodeError('corrupt protobuf: a list has a stray field');
  let length = 0;
  for (let index = 0; index < 5; index++) {
    const byte = bytes[at + 1 + index];
    if (byte === undefined) return undefined;
    length += (byte & 0x7f) * 128 ** index;
    const start = at + 2 + index;
    if (byte < 0x80) return { field: tag >>> 3, start, end: start + length };
  }
  throw new DecodeError('corrupt protobuf: a length has no end');
}
