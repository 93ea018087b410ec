import { PbfWriter } from 'pbf';

/** Builds protobuf. An `undefined` value is left out, and a mistyped one throws a TypeError, where pbf would convert it. */
export class ProtobufWriter extends PbfWriter {
  text(field: number, text: string | undefined): void {
    if (text === undefined) return;
    if (typeof text !== 'string') throw new TypeError(`field ${field} is not a string`);
    this.writeStringField(field, text);
  }

  texts(field: number, list: readonly string[] | undefined): void {
    // Unlike a loop, this refuses a string.
    list?.forEach((text) => this.text(field, text));
  }

  flag(field: number, value: boolean | undefined): void {
    if (value === undefined) return;
    if (typeof value !== 'boolean') throw new TypeError(`field ${field} is not a boolean`);
    this.writeBooleanField(field, value);
  }

  integer(field: number, value: number | undefined): void {
    if (value === undefined) return;
    if (!Number.isSafeInteger(value)) throw new TypeError(`field ${field} is not an integer`);
    this.writeVarintField(field, value);
  }

  message<T>(field: number, write: (value: T, writer: ProtobufWriter) => void, value: T | undefined): void {
    if (value !== undefined) this.writeMessage(field, write as (value: T, writer: PbfWriter) => void, value);
  }
}
