import { defaultService, hasNodePorts } from './default-service.ts';
import { sameJson } from '../../base/json.ts';
import type { WireService, WireServiceSpec } from './wire-objects.ts';
import { DNS_LABEL } from './field-errors.ts';
import type { KindRules } from './kind-rules.ts';
import { ServiceAllocator } from './service-allocator.ts';
import {
  boolean,
  integer,
  integerOrString,
  listOf,
  mapOf,
  objectWith,
  string,
  struct,
  text,
  unlessZero,
} from './shape.ts';
import { validateService } from './validate-service.ts';

const shape = objectWith({
  spec: struct({
    type: text,
    selector: mapOf(string),
    ports: listOf(
      struct({
        name: text,
        protocol: text,
        port: integer,
        targetPort: integerOrString,
        nodePort: unlessZero(integer),
        appProtocol: string,
      }),
    ),
    clusterIP: text,
    clusterIPs: listOf(string),
    ipFamilies: listOf(string),
    ipFamilyPolicy: string,
    externalName: text,
    externalIPs: listOf(string),
    publishNotReadyAddresses: unlessZero(boolean),
    trafficDistribution: string,
  }),
});

/** Each call has address ranges of its own. */
export function serviceRules(): KindRules<WireService> {
  const allocator = new ServiceAllocator();
  return {
    apiVersion: 'v1',
    kind: 'Service',
    plural: 'services',
    namespaced: true,
    shape,
    nameFormat: {
      fits: (name) => DNS_LABEL.fits(name) && /^[a-z]/.test(name),
      rule: `${DNS_LABEL.rule}, a letter first`,
    },
    statusSubresource: true,
    initialStatus: { status: { loadBalancer: {} } },
    createsOnUpdate: true,
    returnsDeleted: true,
    selectableFields: ['spec.clusterIP', 'spec.type'],
    prepare: (service, old) =>
      defaultService(old?.spec ? { ...service, spec: carryOver(service.spec ?? {}, old.spec) } : service),
    validate: validateService,
    allocate: (errors, service, old) => allocator.allocate(errors, service, old),
    track: (before, after) => allocator.track(before, after),
  };
}

/** An update keeps the allocations that it does not mention, and sheds the untouched fields that no longer apply. */
function carryOver(spec: WireServiceSpec, old: WireServiceSpec): WireServiceSpec {
  const untouched = (field: keyof WireServiceSpec): boolean => sameJson(spec[field], old[field]);
  const shed = (...fields: (keyof WireServiceSpec)[]): WireServiceSpec =>
    Object.fromEntries(fields.filter(untouched).map((field) => [field, undefined]));
  const ports = spec.ports?.map((port) => {
    const before = old.ports?.find(({ name }) => name === port.name)?.nodePort;
    if (hasNodePorts(spec)) return { ...port, nodePort: port.nodePort ?? before };
    return port.nodePort === before ? { ...port, nodePort: undefined } : port;
  });
  const result = {
    ...spec,
    ports,
    ...(hasNodePorts(old) && !hasNodePorts(spec) ? shed('externalTrafficPolicy') : {}),
    ...(spec.type === 'LoadBalancer' ? {} : shed('allocateLoadBalancerNodePorts')),
  };
  if (spec.type === 'ExternalName')
    return { ...result, ...shed('clusterIP', 'clusterIPs', 'ipFamilies', 'ipFamilyPolicy') };
  const clusterIP = spec.clusterIP ?? old.clusterIP;
  const ipFamilyPolicy = spec.ipFamilyPolicy ?? old.ipFamilyPolicy;
  const inherit = (field: 'clusterIPs' | 'ipFamilies'): readonly string[] | undefined =>
    spec[field] && !untouched(field) ? spec[field] : old[field]?.slice(0, ipFamilyPolicy === 'SingleStack' ? 1 : 2);
  const clusterIPs = clusterIP !== old.clusterIP && untouched('clusterIPs') ? undefined : inherit('clusterIPs');
  return { ...result, clusterIP, clusterIPs, ipFamilyPolicy, ipFamilies: inherit('ipFamilies') };
}
