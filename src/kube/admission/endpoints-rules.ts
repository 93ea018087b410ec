import { parseIp } from '../../base/ip.ts';
import type { WireEndpoints, WireSubset } from './wire-objects.ts';
import { DNS_LABEL, DNS_SUBDOMAIN, type FieldErrors, IP, NOT_ROUTABLE } from './field-errors.ts';
import type { KindRules } from './kind-rules.ts';
import { integer, listOf, objectReference, objectWith, string, struct, text } from './shape.ts';

const addresses = listOf(struct({ ip: string, hostname: text, nodeName: string, targetRef: objectReference }));
const ports = listOf(struct({ name: text, protocol: text, port: integer, appProtocol: string }));

export const endpointsRules: KindRules<WireEndpoints> = {
  apiVersion: 'v1',
  kind: 'Endpoints',
  plural: 'endpoints',
  namespaced: true,
  createsOnUpdate: true,
  shape: objectWith({ subsets: listOf(struct({ addresses, notReadyAddresses: addresses, ports })) }),
  prepare: defaultEndpoints,
  validate(errors, { subsets }) {
    subsets?.forEach((subset, i) => validateSubset(errors, `subsets[${i}]`, subset));
  },
};

function validateSubset(errors: FieldErrors, field: string, subset: WireSubset): void {
  if (!subset.addresses && !subset.notReadyAddresses) {
    errors.required(field, 'must specify `addresses` or `notReadyAddresses`');
  }
  for (const list of ['addresses', 'notReadyAddresses'] as const) {
    subset[list]?.forEach(({ ip = '', hostname, nodeName }, i) => {
      const parsed = parseIp(ip);
      if (!parsed?.routable) errors.invalid(`${field}.${list}[${i}].ip`, ip, parsed ? NOT_ROUTABLE : IP.rule);
      errors.format(`${field}.${list}[${i}].hostname`, hostname, DNS_LABEL);
      errors.format(`${field}.${list}[${i}].nodeName`, nodeName, DNS_SUBDOMAIN);
    });
  }
  subset.ports?.forEach((port, i, all) => {
    if (!port.name && all.length > 1) errors.required(`${field}.ports[${i}].name`);
    errors.format(`${field}.ports[${i}].name`, port.name, DNS_LABEL);
    errors.portNumber(`${field}.ports[${i}].port`, port.port);
    errors.protocols(`${field}.ports[${i}]`, port);
  });
}

/** Fills in the API server's one default, the ports' protocol. It neither repacks nor sorts. */
function defaultEndpoints(endpoints: WireEndpoints): WireEndpoints {
  return {
    ...endpoints,
    subsets: endpoints.subsets?.map((subset) => ({
      ...subset,
      ports: subset.ports?.map((port) => ({ ...port, protocol: port.protocol || 'TCP' })),
    })),
  };
}
