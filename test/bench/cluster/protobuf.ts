// Protobuf as latin1 strings, a character a byte: joining strings is the quickest way to build millions of messages.

function varint(value: number): string {
  return value < 128 ? String.fromCharCode(value) : String.fromCharCode((value & 127) | 128) + varint(value >>> 7);
}

/** A string or a nested message; nothing if it is undefined. */
export const field = (number: number, bytes?: string): string =>
  bytes === undefined ? '' : varint(number * 8 + 2) + varint(bytes.length) + bytes;

/** An integer or a boolean; nothing if it is undefined. */
export const scalar = (number: number, value?: number | boolean): string =>
  value === undefined ? '' : varint(number * 8) + varint(Number(value));

/** What precedes an object of this length. */
export const envelopeHead = (apiVersion: string, kind: string, length: number): string =>
  `k8s\0${field(1, field(1, apiVersion) + field(2, kind))}${varint(2 * 8 + 2)}${varint(length)}`;

/** An object as the API server sends and stores it. */
export const envelope = (apiVersion: string, kind: string, object: string): string =>
  envelopeHead(apiVersion, kind, object.length) + object;
