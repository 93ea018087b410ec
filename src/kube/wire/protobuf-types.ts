// Tables that name a message's field numbers. What they read is what JSON would hold, so that one decoder makes the view.
import { PbfWriter } from 'pbf';
import { isRecord } from '../../base/json.ts';
import type { Manifest } from '../kind.ts';
import type { Fields } from './json-fields.ts';
import { ProtobufReader } from './protobuf-reader.ts';

export interface Type {
  /** `earlier` is what the field's earlier occurrences came to. */
  read(reader: ProtobufReader, earlier?: unknown): unknown;
  /** Throws a TypeError for a mistyped value, where pbf would convert it. */
  write(writer: PbfWriter, field: number, value: never): void;
  /** What the server writes for a field that is unset, if anything. */
  readonly unset?: unknown;
}

export interface Message extends Type {
  decode(bytes: Buffer, start: number, end: number): Fields;
}

function checked<T>(value: T, fits: boolean): T {
  if (!fits) throw new TypeError('a field has the wrong type');
  return value;
}

export const text: Type = {
  read: (reader) => reader.text(),
  write: (writer, field, value: string) => writer.writeStringField(field, checked(value, typeof value === 'string')),
};

export const flag: Type = {
  read: (reader) => reader.flag(),
  write: (writer, field, value: boolean) => writer.writeBooleanField(field, checked(value, typeof value === 'boolean')),
};

export const integer: Type = {
  read: (reader) => reader.integer(),
  write: (writer, field, value: number) => writer.writeVarintField(field, checked(value, Number.isSafeInteger(value))),
};

/** The server would cut a longer one short. */
export const int32: Type = {
  ...integer,
  write: (writer, field, value: number) => writer.writeVarintField(field, checked(value, value === (value | 0))),
};

/** Read as a Date. */
export const time: Type = {
  read(reader) {
    const seconds = reader.seconds();
    return seconds === undefined ? undefined : new Date(seconds * 1000);
  },
  write: (writer, field, value: string) =>
    SECONDS.write(writer, field, { seconds: Math.floor(Date.parse(value) / 1000) } as never),
};

export function listOf(item: Type): Type {
  return {
    read: (reader, list = []) => ((list as unknown[]).push(item.read(reader)), list),
    // Unlike a loop, this refuses a string.
    write: (writer, field, list: never[]) => list.forEach((value) => item.write(writer, field, value)),
  };
}

export function mapOf(item: Type): Type {
  const entry = message({ key: [1, text], value: [2, item] });
  return {
    read(reader, map = Object.create(null)) {
      const { key = '', value } = entry.read(reader) as Fields;
      (map as Record<string, unknown>)[key as string] = value;
      return map;
    },
    write(writer, field, map: Fields) {
      for (const [key, value] of Object.entries(checked(map, isRecord(map)))) {
        if (value !== undefined) entry.write(writer, field, { key, value } as never);
      }
    },
  };
}

/** A field that is not named is skipped in reading, and refused in writing. They are written in the table's order. */
export function message(table: Readonly<Record<string, readonly [field: number, type: Type]>>): Message {
  const byNumber: { name: string; type: Type }[] = [];
  for (const [name, [field, type]] of Object.entries(table)) byNumber[field] = { name, type };
  const fields = Object.entries(table).map(([name, [field, type]]) => ({ name, field, type }));
  const readFields = (reader: ProtobufReader): Fields => {
    const object: Record<string, unknown> = {};
    while (reader.next()) {
      const known = byNumber[reader.field];
      if (known) object[known.name] = known.type.read(reader, object[known.name]);
    }
    return object;
  };
  const writeFields = (object: Fields, writer: PbfWriter): void => {
    for (const name in object) checked(name, Object.hasOwn(table, name) || object[name] === undefined);
    for (const { name, field, type } of fields) {
      const value = object[name] === undefined ? type.unset : object[name];
      if (value !== undefined) type.write(writer, field, value as never);
    }
  };
  return {
    read: (reader) => readFields(reader.message()),
    decode: (bytes, start, end) => readFields(new ProtobufReader(bytes, start, end)),
    write: (writer, field, object: Fields) =>
      writer.writeMessage(field, writeFields, checked(object, isRecord(object))),
  };
}

const SECONDS = message({ seconds: [1, integer] });
const TYPE_META = message({ apiVersion: [1, text], kind: [2, text] });

/** A request body: the object in its envelope. */
export function encodeObject(type: Message, { apiVersion, kind, ...object }: Manifest): Buffer {
  const writer = new PbfWriter(Buffer.allocUnsafe(2048));
  writer.writeFixed32(Buffer.from('k8s\0').readUInt32LE());
  TYPE_META.write(writer, 1, { apiVersion, kind } as never);
  type.write(writer, 2, object as never);
  const { buffer, byteOffset, length } = writer.finish();
  return Buffer.from(buffer, byteOffset, length);
}
