import type { Draft } from '../wire/draft.ts';
import { intern } from '../wire/intern.ts';
import * as json from '../wire/json-fields.ts';
import type { ProtobufReader } from '../wire/protobuf-reader.ts';

/** A port of a slice or of a legacy Endpoints object. */
export interface EndpointPort {
  /** May be empty. */
  readonly name: string;
  readonly protocol: string;
  readonly port?: number;
  readonly appProtocol?: string;
}

export function portFromJson(fields: json.Fields): EndpointPort {
  const port: Draft<EndpointPort> = {
    name: intern(json.text(fields.name, 'ports[].name')),
    protocol: intern(json.text(fields.protocol, 'ports[].protocol') || 'TCP'),
  };
  const number = json.integer(fields.port, 'ports[].port');
  const appProtocol = json.optionalText(fields.appProtocol, 'ports[].appProtocol');
  if (number !== undefined) port.port = number;
  if (appProtocol !== undefined) port.appProtocol = intern(appProtocol);
  return port;
}

/** The two kinds number two of the fields differently. */
export function portFromProtobuf(reader: ProtobufReader, numbers: { protocol: number; port: number }): EndpointPort {
  const fields: Draft<json.Fields> = {};
  while (reader.next()) {
    if (reader.field === 1) fields.name = reader.text();
    else if (reader.field === numbers.protocol) fields.protocol = reader.text();
    else if (reader.field === numbers.port) fields.port = reader.integer();
    else if (reader.field === 4) fields.appProtocol = reader.text();
  }
  return portFromJson(fields);
}
