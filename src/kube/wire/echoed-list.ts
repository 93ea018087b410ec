import type { PbfWriter } from 'pbf';
import type { Type } from './protobuf-types.ts';

interface Written {
  readonly items: readonly unknown[];
  readonly bytes: Buffer;
  /** Where each item starts in `bytes`, and where the last one ends. */
  readonly bounds: readonly number[];
}

const KEPT_BYTES = 2 ** 20;
/** Counted for each list beside its own bytes, as a short one keeps a slab of Node's buffer pool alive. */
const OVERHEAD = 4096;
/** A list of this many items is kept after its echo, as encoding it again would be a fair part of a write. */
const LONG = 32;

/**
 * A list of immutable items that is written again and again with few changes, and comes back through the watch. An item
 * that has kept its place keeps its bytes; and if the bytes that are read are those that were written, so are the items.
 */
export function echoedListOf(item: Type): Type {
  /** Oldest first. */
  const recent: Written[] = [];
  let size = 0;
  const forget = (at: number): void => void (size -= OVERHEAD + (recent.splice(at, 1)[0] as Written).bytes.length);
  return {
    read(reader, earlier = []) {
      const [run, items] = [reader.run(), earlier as unknown[]];
      const [start, end] = [run.start, reader.end];
      const at = recent.findLastIndex(
        ({ bytes }) => bytes.length === end - start && bytes.compare(run.bytes, start, end) === 0,
      );
      const known = recent[at]?.items;
      if (known && known.length < LONG) forget(at);
      if (!known) while (run.next()) items.push(item.read(run));
      // Unlike `items`, the result has no room to spare.
      return items.concat(known ?? []);
    },
    write(writer, field, items: unknown[]) {
      if (!Array.isArray(items)) throw new TypeError('a list has the wrong type');
      if (items.length === 0) return;
      const at = items.length < LONG ? -1 : recent.findLastIndex((it) => sharesAnEnd(it.items, items));
      const [last, from, bounds] = [recent[at], writer.pos, [0]];
      for (let n = 0; n < items.length; ) {
        const first = n;
        for (; last && n < last.items.length && last.items[n] === items[n]; n++) {
          bounds.push((bounds[n] as number) + (last.bounds[n + 1] as number) - (last.bounds[n] as number));
        }
        if (last && n > first) append(writer, last.bytes.subarray(last.bounds[first], last.bounds[n]));
        else {
          item.write(writer, field, items[n++] as never);
          bounds.push(writer.pos - from);
        }
      }
      if (last) forget(at);
      recent.push({ items: [...items], bytes: Buffer.from(writer.buf.subarray(from, writer.pos)), bounds });
      for (size += OVERHEAD + writer.pos - from; size > KEPT_BYTES; ) forget(0);
    },
  };
}

function sharesAnEnd(a: readonly unknown[], b: readonly unknown[]): boolean {
  return a[0] === b[0] || a.at(-1) === b.at(-1);
}

function append(writer: PbfWriter, bytes: Buffer): void {
  writer.realloc(bytes.length);
  writer.buf.set(bytes, writer.pos);
  writer.pos += bytes.length;
}
