import type { Manifest } from '../kind.ts';
import { encodeObject } from '../wire/encode-object.ts';
import type { ProtobufWriter } from '../wire/protobuf-writer.ts';
import type { Endpoint, EndpointSlice } from './endpoint-slice.ts';

/** The slice as a request body in protobuf. It has every field that a view has, and no other. */
export function encodeEndpointSlice(manifest: Manifest): Buffer {
  const slice = manifest as EndpointSlice;
  return encodeObject(slice, (writer) => {
    for (const endpoint of slice.endpoints) writeEndpoint(writer, endpoint);
    for (const { name, protocol, port, appProtocol } of slice.ports) {
      if (port !== undefined && port !== (port | 0)) throw new TypeError('a port is not a 32-bit integer');
      const start = writer.begin(3);
      writer.text(1, name);
      writer.text(2, protocol);
      writer.integer(3, port);
      writer.text(4, appProtocol);
      writer.finish(start);
    }
    writer.text(4, slice.addressType);
  });
}

function writeEndpoint(writer: ProtobufWriter, endpoint: Endpoint): void {
  const { conditions, targetRef, hints } = endpoint;
  const start = writer.begin(2);
  writer.texts(1, endpoint.addresses);
  const state = writer.begin(2);
  writer.flag(1, conditions.ready);
  writer.flag(2, conditions.serving);
  writer.flag(3, conditions.terminating);
  writer.finish(state);
  writer.text(3, endpoint.hostname);
  if (targetRef) {
    const reference = writer.begin(4);
    writer.text(1, targetRef.kind);
    writer.text(2, targetRef.namespace);
    writer.text(3, targetRef.name);
    writer.text(4, targetRef.uid);
    writer.text(5, targetRef.apiVersion);
    writer.text(6, targetRef.resourceVersion);
    writer.text(7, targetRef.fieldPath);
    writer.finish(reference);
  }
  writer.text(6, endpoint.nodeName);
  writer.text(7, endpoint.zone);
  if (hints) {
    const all = writer.begin(8);
    writeNames(writer, 1, hints.forZones);
    writeNames(writer, 2, hints.forNodes);
    writer.finish(all);
  }
  writer.finish(start);
}

function writeNames(writer: ProtobufWriter, field: number, list: readonly { readonly name: string }[] = []): void {
  for (const { name } of list) {
    const start = writer.begin(field);
    writer.text(1, name);
    writer.finish(start);
  }
}
