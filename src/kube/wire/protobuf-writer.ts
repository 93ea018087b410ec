const VARINT = 0;
const BYTES = 2;

/** Builds protobuf in one growing buffer. An `undefined` value is left out, and a mistyped one throws a TypeError. */
export class ProtobufWriter {
  #bytes = Buffer.allocUnsafe(2048);
  #end = 0;

  /** All that was written. */
  get bytes(): Buffer {
    return this.#bytes.subarray(0, this.#end);
  }

  /** Bytes outside any field. */
  raw(bytes: Buffer): void {
    this.#reserve(bytes.length);
    this.#end += bytes.copy(this.#bytes, this.#end);
  }

  text(field: number, text: string | undefined): void {
    if (text === undefined) return;
    if (typeof text !== 'string') throw new TypeError(`field ${field} is not a string`);
    const start = this.begin(field);
    this.#reserve(3 * text.length);
    // Short ASCII, which is nearly all that there is, is copied faster than a call into Node returns.
    const bytes = this.#bytes;
    let seen = 0;
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      bytes[start + index] = code;
      seen |= code;
    }
    this.#end += seen < 0x80 ? text.length : bytes.write(text, start);
    this.finish(start);
  }

  texts(field: number, list: readonly string[] | undefined): void {
    // Unlike a loop, this refuses a string.
    list?.forEach((text) => this.text(field, text));
  }

  flag(field: number, value: boolean | undefined): void {
    if (value === undefined) return;
    if (typeof value !== 'boolean') throw new TypeError(`field ${field} is not a boolean`);
    this.integer(field, Number(value));
  }

  integer(field: number, value: number | undefined): void {
    if (value === undefined) return;
    if (!Number.isSafeInteger(value)) throw new TypeError(`field ${field} is not an integer`);
    this.#reserve(16);
    this.#end = this.#varint(this.#end, field * 8 + VARINT);
    let rest = value;
    // A negative number takes ten bytes. Rounding down makes each the right one of its two's complement.
    for (let count = 0; rest < 0 && count < 9; count++, rest = Math.floor(rest / 128)) {
      this.#bytes[this.#end++] = (rest & 0x7f) | 0x80;
    }
    this.#end = this.#varint(this.#end, rest < 0 ? 1 : rest);
  }

  /** Opens a nested message. Pass the result to `finish` after its fields. */
  begin(field: number): number {
    this.#reserve(6);
    this.#end = this.#varint(this.#end, field * 8 + BYTES) + 1;
    return this.#end;
  }

  /** One byte was left for the length, so a longer message moves up. */
  finish(start: number): void {
    const length = this.#end - start;
    let more = 0;
    for (let rest = length >>> 7; rest > 0; rest >>>= 7) more++;
    if (more > 0) {
      this.#reserve(more);
      this.#bytes.copyWithin(start + more, start, this.#end);
      this.#end += more;
    }
    this.#varint(start - 1, length);
  }

  /** Returns where it ends. */
  #varint(start: number, value: number): number {
    let at = start;
    let rest = value;
    for (; rest >= 128; rest = Math.floor(rest / 128)) this.#bytes[at++] = (rest & 0x7f) | 0x80;
    this.#bytes[at] = rest;
    return at + 1;
  }

  #reserve(length: number): void {
    if (this.#end + length <= this.#bytes.length) return;
    const larger = Buffer.allocUnsafe(4 * this.#bytes.length + length);
    this.#bytes.copy(larger, 0, 0, this.#end);
    this.#bytes = larger;
  }
}
