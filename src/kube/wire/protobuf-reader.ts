import { DecodeError } from './decode-error.ts';

const VARINT = 0;
const FIXED_64 = 1;
const BYTES = 2;
const FIXED_32 = 5;

/** The years 1 to 9999, which is all that RFC 3339 can express. */
const FIRST_SECOND = -62_135_596_800;
const LAST_SECOND = 253_402_300_799;

/**
 * A cursor over the fields of one protobuf message. A field that nobody reads is skipped at no cost. Every step is
 * checked against the message's bounds and moves forward, so corrupt input ends in a DecodeError.
 */
export class ProtobufReader {
  readonly bytes: Buffer;
  /** The current field's number. */
  field = 0;
  /** Where the current field's content starts, and where the field ends. */
  start: number;
  end: number;
  readonly #limit: number;
  #tagAt = 0;
  #wireType = VARINT;
  #value = 0;

  constructor(bytes: Buffer, start: number, end: number) {
    this.bytes = bytes;
    this.start = start;
    this.end = start;
    this.#limit = end;
  }

  /** Moves to the next field; false at the message's end. */
  next(): boolean {
    if (this.end >= this.#limit) return false;
    this.#tagAt = this.end;
    const tag = this.#varint();
    if (tag < 8 || tag > 0xffff_ffff) throw this.#corrupt('a field has no valid number');
    this.field = tag >>> 3;
    this.#wireType = tag & 7;
    let length = 0;
    if (this.#wireType === BYTES) length = this.#varint();
    else if (this.#wireType === VARINT) this.#value = this.#varint();
    else if (this.#wireType === FIXED_64) length = 8;
    else if (this.#wireType === FIXED_32) length = 4;
    else throw this.#corrupt(`field ${this.field} has an unknown wire type`);
    if (length < 0 || length > this.#limit - this.end) throw this.#corrupt(`field ${this.field} overruns its message`);
    this.start = this.end;
    this.end += length;
    return true;
  }

  /** Moves to the next field with this number; false if there is none. */
  seek(field: number): boolean {
    while (this.next()) if (this.field === field) return true;
    return false;
  }

  /** A reader of this field and of those with its number that directly follow it. This one moves past them. */
  run(): ProtobufReader {
    const [from, tag] = [this.#tagAt, this.bytes[this.#tagAt]];
    while (this.end < this.#limit && this.field < 16 && this.bytes[this.end] === tag) this.next();
    return new ProtobufReader(this.bytes, from, this.end);
  }

  /** Exact up to 2^53. */
  integer(): number {
    this.#expect(VARINT);
    return this.#value;
  }

  flag(): boolean {
    return this.integer() !== 0;
  }

  /** A copy, which does not retain the buffer. */
  text(): string {
    this.#expect(BYTES);
    return this.start === this.end ? '' : this.bytes.toString(undefined, this.start, this.end);
  }

  /** Whether the field is this ASCII text, without making a string. */
  is(text: string): boolean {
    this.#expect(BYTES);
    if (this.end - this.start !== text.length) return false;
    for (let i = 0; i < text.length; i++) if (this.bytes[this.start + i] !== text.charCodeAt(i)) return false;
    return true;
  }

  message(): ProtobufReader {
    this.#expect(BYTES);
    return new ProtobufReader(this.bytes, this.start, this.end);
  }

  /** The text of a message that wraps one string, such as a Quantity. */
  wrappedText(): string {
    const wrapper = this.message();
    return wrapper.seek(1) ? wrapper.text() : '';
  }

  /** An entry of a map of strings. */
  entry(): [string, string] {
    const entry: [string, string] = ['', ''];
    for (const part = this.message(); part.next(); ) {
      if (part.field === 1) entry[0] = part.text();
      else if (part.field === 2) entry[1] = part.text();
    }
    return entry;
  }

  /** A meta/v1 Time in whole epoch seconds; undefined if it is unset. */
  seconds(): number | undefined {
    const time = this.message();
    if (!time.seek(1)) return undefined;
    const seconds = time.integer();
    if (seconds < FIRST_SECOND || seconds > LAST_SECOND) throw this.#corrupt('a timestamp is out of range');
    return seconds;
  }

  #varint(): number {
    const first = this.bytes[this.end] ?? 0x80;
    if (first >= 0x80 || this.end >= this.#limit) return this.#longVarint();
    this.end++;
    return first;
  }

  /** A signed 64-bit integer, gathered in two halves. */
  #longVarint(): number {
    let low = 0;
    let high = 0;
    for (let shift = 0; shift < 70 && this.end < this.#limit; shift += 7) {
      const byte = this.bytes[this.end++] ?? 0x80;
      const bits = byte & 0x7f;
      if (shift < 32) low |= bits << shift;
      if (shift >= 28) high |= shift === 28 ? bits >>> 4 : bits << (shift - 32);
      if (byte < 0x80) return high === low >> 31 ? low : high * 2 ** 32 + (low >>> 0);
    }
    throw this.#corrupt('a number has no end');
  }

  #expect(wireType: number): void {
    if (this.#wireType !== wireType) throw this.#corrupt(`field ${this.field} has the wrong wire type`);
  }

  #corrupt(what: string): DecodeError {
    return new DecodeError(`corrupt protobuf: ${what}`);
  }
}
