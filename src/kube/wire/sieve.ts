// Tables that also give a key for what they would read, at a fraction of the cost of reading it.
import type { ProtobufReader } from './protobuf-reader.ts';
import * as pb from './protobuf-types.ts';

/** By field number. */
type Holes = readonly (Sieved | undefined)[];
type Sieved = pb.Type & { readonly holes?: Holes };

/** No tag begins with these. */
const [OPEN, CLOSE] = [1, 2];
const key = Buffer.alloc(2048);

/** The fields' numbers are below 256. */
export function message(table: Parameters<typeof pb.message>[0]): pb.Message & { readonly holes: Holes } {
  const holes: Sieved[] = [];
  for (const [field, type] of Object.values(table)) holes[field] = type;
  return { holes, ...pb.message(table) };
}

export function listOf(item: Sieved): Sieved {
  return { holes: item.holes, ...pb.listOf(item) };
}

/** Messages with the same key are read alike. There is none for one that is long, or has a time among the table's fields. */
export function keyOf({ holes }: { readonly holes: Holes }, reader: ProtobufReader): string | undefined {
  const length = sift(holes, reader, 0);
  return length > key.length ? undefined : key.toString('latin1', 0, length);
}

/** Adds to the key from `at`, and returns its new length. What does not fit is lost. */
function sift(holes: Holes, reader: ProtobufReader, at: number): number {
  const { bytes } = reader;
  for (let from = reader.end; at <= key.length && reader.next(); from = reader.end) {
    const type = holes[reader.field];
    if (type === pb.time) return key.length + 1;
    if (type?.holes) {
      key[at++] = OPEN;
      key[at++] = reader.field;
      at = sift(type.holes, reader.message(), at);
      key[at++] = CLOSE;
    } else if (type) while (from < reader.end) key[at++] = bytes[from++] as number;
  }
  return at;
}
