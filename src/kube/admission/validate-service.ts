import { parseIp } from '../../base/ip.ts';
import type { WireService, WireServiceSpec } from './wire-objects.ts';
import { DNS_LABEL, DNS_SUBDOMAIN, type FieldErrors, IP, PORT_NAME } from './field-errors.ts';

const DISTRIBUTIONS = ['PreferClose', 'PreferSameZone', 'PreferSameNode'];
const TOPOLOGY_MODE = 'service.kubernetes.io/topology-mode';
const TOPOLOGY_HINTS = 'service.kubernetes.io/topology-aware-hints';

/** Takes a defaulted Service. */
export function validateService(errors: FieldErrors, service: WireService, old: WireService | undefined): void {
  const { spec = {}, metadata } = service;
  const { [TOPOLOGY_MODE]: mode, [TOPOLOGY_HINTS]: hints } = metadata.annotations ?? {};
  if (mode !== undefined && hints !== undefined && mode !== hints) {
    errors.invalid(`metadata.annotations[${TOPOLOGY_MODE}]`, mode, `must match annotations[${TOPOLOGY_HINTS}]`);
  }
  errors.oneOf('spec.type', spec.type, ['ClusterIP', 'ExternalName', 'LoadBalancer', 'NodePort']);
  errors.oneOf('spec.sessionAffinity', spec.sessionAffinity, ['ClientIP', 'None']);
  errors.oneOf('spec.internalTrafficPolicy', spec.internalTrafficPolicy, ['Cluster', 'Local']);
  errors.oneOf('spec.trafficDistribution', spec.trafficDistribution, DISTRIBUTIONS);
  errors.labels('spec.selector', spec.selector);
  validatePorts(errors, spec);
  if (spec.type === 'ExternalName') validateExternalName(errors, spec);
  else validateAddressing(errors, spec, old?.spec);
}

function validatePorts(errors: FieldErrors, { ports, type, clusterIP }: WireServiceSpec): void {
  if (!ports && clusterIP !== 'None' && type !== 'ExternalName') errors.required('spec.ports');
  const names = new Set<string>();
  const numbers = new Set<string>();
  ports?.forEach((port, i) => {
    const field = `spec.ports[${i}]`;
    if (port.name) errors.unique(`${field}.name`, port.name, names);
    else if (ports.length > 1) errors.required(`${field}.name`);
    errors.format(`${field}.name`, port.name, DNS_LABEL);
    errors.portNumber(`${field}.port`, port.port);
    errors.protocols(field, port);
    if (typeof port.targetPort === 'string') errors.format(`${field}.targetPort`, port.targetPort, PORT_NAME);
    else errors.portNumber(`${field}.targetPort`, port.targetPort);
    if (port.nodePort && type === 'ClusterIP') {
      errors.forbidden(`${field}.nodePort`, "may not be used when `type` is 'ClusterIP'");
    }
    errors.unique(field, `${port.port}/${port.protocol}`, numbers);
  });
}

function validateExternalName(errors: FieldErrors, spec: WireServiceSpec): void {
  if (spec.clusterIP) errors.forbidden('spec.clusterIPs', 'may not be set for ExternalName services');
  for (const field of ['ipFamilies', 'ipFamilyPolicy'] as const) {
    if (spec[field]) errors.forbidden(`spec.${field}`, 'may not be set for ExternalName services');
  }
  if (!spec.externalName) errors.required('spec.externalName');
  errors.format('spec.externalName', spec.externalName?.replace(/\.$/, ''), DNS_SUBDOMAIN);
}

function validateAddressing(errors: FieldErrors, spec: WireServiceSpec, old: WireServiceSpec | undefined): void {
  const { clusterIP, clusterIPs = [], ipFamilies = [], ipFamilyPolicy, type } = spec;
  errors.oneOf('spec.ipFamilyPolicy', ipFamilyPolicy, ['PreferDualStack', 'RequireDualStack', 'SingleStack']);
  const families = new Set<string>();
  ipFamilies.forEach((family, i) => {
    errors.oneOf(`spec.ipFamilies[${i}]`, family, ['IPv4', 'IPv6']);
    errors.unique(`spec.ipFamilies[${i}]`, family, families);
  });
  if (ipFamilies.length > 1 && ipFamilyPolicy === 'SingleStack') {
    errors.invalid(
      'spec.ipFamilyPolicy',
      ipFamilyPolicy,
      "must be 'RequireDualStack' or 'PreferDualStack' for two families",
    );
  }
  if (clusterIPs[0] !== clusterIP)
    errors.invalid('spec.clusterIPs', clusterIPs, 'the first value must match `clusterIP`');
  clusterIPs.forEach((ip, i) => {
    const field = `spec.clusterIPs[${i}]`;
    const before = old?.clusterIPs?.[i];
    if (before && before !== ip) errors.invalid(field, clusterIPs, 'may not change once set');
    else if (ip === 'None') {
      if (type !== 'ClusterIP') errors.invalid(field, ip, `may not be set to 'None' for ${type} services`);
    } else if (!IP.fits(ip)) errors.invalid(field, ip, IP.rule);
    else if (parseIp(ip)?.family !== ipFamilies[i]) errors.invalid(field, ip, `expected an ${ipFamilies[i]} value`);
  });
  if (old?.ipFamilies && old.ipFamilies[0] !== ipFamilies[0] && clusterIP !== 'None') {
    errors.invalid('spec.ipFamilies[0]', ipFamilies, 'may not change once set');
  }
}
