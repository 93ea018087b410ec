// Just enough of a protobuf encoder to write replies by hand.
type Value = string | number | bigint | Buffer;

function varint(value: number | bigint): Buffer {
  const bytes = [];
  let rest = BigInt.asUintN(64, BigInt(value));
  for (; rest >= 128n; rest >>= 7n) bytes.push(Number(rest & 127n) | 128);
  return Buffer.from([...bytes, Number(rest)]);
}

/** From field numbers to values; a list is a repeated field. */
export function message(fields: Record<number, Value | Value[]>): Buffer {
  const parts = Object.entries(fields).flatMap(([field, values]) =>
    [values].flat().flatMap((value) => {
      if (typeof value === 'number' || typeof value === 'bigint') return [varint(Number(field) * 8), varint(value)];
      return [varint(Number(field) * 8 + 2), varint(Buffer.byteLength(value)), Buffer.from(value)];
    }),
  );
  return Buffer.concat(parts);
}

export function envelope(object: Buffer): Buffer {
  return Buffer.concat([Buffer.from('k8s\0'), message({ 1: message({ 1: 'v1', 2: 'Any' }), 2: object, 3: '', 4: '' })]);
}

export function frame(type: string, object: Buffer): Buffer {
  const event = message({ 1: type, 2: message({ 1: envelope(object) }) });
  const length = Buffer.alloc(4);
  length.writeUInt32BE(event.length);
  return Buffer.concat([length, event]);
}

export function podMessage(name: string, resourceVersion: string, labels: [string, string][] = []): Buffer {
  const container = message({ 1: 'main', 6: message({ 1: 'http', 3: 8080, 4: 'TCP' }) });
  const entries = labels.map(([key, value]) => message({ 1: key, 2: value }));
  return message({
    1: message({ 1: name, 3: 'ns', 5: `uid-${name}`, 6: resourceVersion, 11: entries }),
    2: message({ 2: container, 10: 'node-1' }),
    3: message({
      1: 'Running',
      2: message({ 1: 'Ready', 2: 'True', 4: message({ 1: 1_700_000_000 }) }),
      12: message({ 1: '10.0.0.1' }),
    }),
  });
}
