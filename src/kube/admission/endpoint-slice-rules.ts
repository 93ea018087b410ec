import type { Endpoint } from '../kinds/endpoint-slice.ts';
import { parseIp } from '../../base/ip.ts';
import type { WireEndpointSlice } from './wire-objects.ts';
import { DNS_LABEL, DNS_SUBDOMAIN, type FieldErrors, IP, LABEL_VALUE, NOT_ROUTABLE } from './field-errors.ts';
import type { KindRules } from './kind-rules.ts';
import { boolean, integer, listOf, objectReference, objectWith, string, struct, text } from './shape.ts';

const hints = listOf(struct({ name: string }));

export const endpointSliceRules: KindRules<WireEndpointSlice> = {
  apiVersion: 'discovery.k8s.io/v1',
  kind: 'EndpointSlice',
  plural: 'endpointslices',
  namespaced: true,
  shape: objectWith({
    addressType: text,
    endpoints: listOf(
      struct({
        addresses: listOf(string),
        conditions: struct({ ready: boolean, serving: boolean, terminating: boolean }),
        hostname: string,
        nodeName: string,
        zone: string,
        targetRef: objectReference,
        hints: struct({ forZones: hints, forNodes: hints }),
      }),
    ),
    ports: listOf(struct({ name: string, protocol: string, port: integer, appProtocol: string })),
  }),
  prepare: defaultEndpointSlice,
  generationOf: ({ endpoints, ports, metadata }) => [endpoints, ports, metadata.labels],
  validate(errors, slice, old) {
    const { addressType } = slice;
    const endpoints = slice.endpoints ?? [];
    const ports = slice.ports ?? [];
    if (!addressType) errors.required('addressType');
    errors.oneOf('addressType', addressType, ['FQDN', 'IPv4', 'IPv6']);
    if (errors.atMost('endpoints', endpoints, 1000)) {
      endpoints.forEach((endpoint, i) => validateEndpoint(errors, `endpoints[${i}]`, endpoint, addressType));
    }
    if (errors.atMost('ports', ports, 20000)) {
      const names = new Set<string>();
      ports.forEach((port, i) => {
        errors.format(`ports[${i}].name`, port.name || undefined, DNS_LABEL);
        errors.unique(`ports[${i}].name`, port.name ?? '', names);
        errors.protocols(`ports[${i}]`, port);
      });
    }
    if (old) errors.immutable('addressType', addressType, old.addressType);
  },
};

function validateEndpoint(errors: FieldErrors, field: string, endpoint: Partial<Endpoint>, type?: string): void {
  const { addresses = [] } = endpoint;
  if (addresses.length === 0) errors.required(`${field}.addresses`, 'must contain at least 1 address');
  errors.atMost(`${field}.addresses`, addresses, 100);
  addresses.forEach((address, i) => {
    const problem = addressProblem(address, type);
    if (problem) errors.invalid(`${field}.addresses[${i}]`, address, problem);
    else if ((type === 'IPv4' || type === 'IPv6') && parseIp(address)?.family !== type) {
      errors.invalid(`${field}.addresses`, address, `must be an ${type} address`);
    }
  });
  errors.format(`${field}.nodeName`, endpoint.nodeName, DNS_SUBDOMAIN);
  errors.format(`${field}.hostname`, endpoint.hostname, DNS_LABEL);
  for (const list of ['forZones', 'forNodes'] as const) {
    const hinted: readonly { name?: string }[] | undefined = endpoint.hints?.[list];
    if (!hinted || !errors.atMost(`${field}.hints.${list}`, hinted, 8)) continue;
    const names = new Set<string>();
    hinted.forEach(({ name = '' }, i) => {
      errors.unique(`${field}.hints.${list}[${i}].name`, name, names);
      errors.format(`${field}.hints.${list}[${i}].name`, name, list === 'forZones' ? LABEL_VALUE : DNS_SUBDOMAIN);
    });
  }
}

function addressProblem(address: string, type: string | undefined): string | undefined {
  if (type === 'FQDN') {
    const name = address.replace(/\.$/, '');
    return DNS_SUBDOMAIN.fits(name) && name.includes('.') ? undefined : 'must be a domain of at least two parts';
  }
  if (type !== 'IPv4' && type !== 'IPv6') return undefined;
  const ip = parseIp(address);
  if (!ip) return IP.rule;
  if (type === 'IPv6' && ip.canonical !== address) return `must be in canonical form ("${ip.canonical}")`;
  return ip.routable ? undefined : NOT_ROUTABLE;
}

/** Fills in the API server's defaults. Empty lists become `null`, as they read back from it. */
function defaultEndpointSlice(slice: WireEndpointSlice): WireEndpointSlice {
  const { endpoints, ports } = slice;
  return {
    ...slice,
    endpoints: endpoints?.length ? endpoints.map((each) => ({ ...each, conditions: each.conditions ?? {} })) : null,
    ports: ports?.length
      ? ports.map((port) => ({ ...port, name: port.name ?? '', protocol: port.protocol ?? 'TCP' }))
      : null,
  };
}
