import { parseIp } from '../../base/ip.ts';
import type { WireService, WireServiceSpec } from './wire-objects.ts';

/** Fills in what a dual-stack, IPv4-first API server would, short of allocating addresses and node ports. */
export function defaultService(service: WireService): WireService {
  const spec = service.spec ?? {};
  const type = spec.type || 'ClusterIP';
  const sessionAffinity = spec.sessionAffinity || 'None';
  const exposed = hasNodePorts(spec) || (type === 'ClusterIP' && Boolean(spec.externalIPs?.length));
  return {
    ...service,
    spec: {
      ...spec,
      type,
      ports: spec.ports?.map((port) => ({
        ...port,
        protocol: port.protocol || 'TCP',
        targetPort: port.targetPort || port.port,
      })),
      sessionAffinity,
      sessionAffinityConfig:
        sessionAffinity === 'None'
          ? undefined
          : (spec.sessionAffinityConfig ?? { clientIP: { timeoutSeconds: 10800 } }),
      internalTrafficPolicy: type === 'ExternalName' ? undefined : (spec.internalTrafficPolicy ?? 'Cluster'),
      externalTrafficPolicy: spec.externalTrafficPolicy || (exposed ? 'Cluster' : undefined),
      allocateLoadBalancerNodePorts: spec.allocateLoadBalancerNodePorts ?? (type === 'LoadBalancer' || undefined),
      ...(type === 'ExternalName' ? {} : addressing(spec)),
    },
  };
}

export function hasNodePorts({ type }: WireServiceSpec): boolean {
  return type === 'NodePort' || type === 'LoadBalancer';
}

function addressing(spec: WireServiceSpec): WireServiceSpec {
  const clusterIPs = spec.clusterIPs ?? (spec.clusterIP ? [spec.clusterIP] : undefined);
  const handFed = spec.clusterIP === 'None' && Object.keys(spec.selector ?? {}).length === 0;
  const ipFamilyPolicy = spec.ipFamilyPolicy ?? (handFed ? 'RequireDualStack' : 'SingleStack');
  const ipFamilies = [...(spec.ipFamilies ?? [])];
  for (const ip of clusterIPs?.slice(ipFamilies.length) ?? []) ipFamilies.push(parseIp(ip)?.family ?? 'IPv4');
  if (ipFamilies.length === 0) ipFamilies.push('IPv4');
  if (ipFamilies.length === 1 && ipFamilyPolicy !== 'SingleStack') {
    ipFamilies.push(ipFamilies[0] === 'IPv4' ? 'IPv6' : 'IPv4');
  }
  return { clusterIPs, ipFamilyPolicy, ipFamilies };
}
