import type { Draft } from '../wire/draft.ts';
import { intern } from '../wire/intern.ts';
import * as json from '../wire/json-fields.ts';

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

export function portText({ name, port, protocol, appProtocol }: EndpointPort): string {
  return `${name && `${name}:`}${port ?? 'any'}/${protocol}${appProtocol ? ` (${appProtocol})` : ''}`;
}
