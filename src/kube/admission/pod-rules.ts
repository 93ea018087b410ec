import { parseIp } from '../../base/ip.ts';
import { sameJson } from '../../base/json.ts';
import type { WireContainer, WirePod } from './wire-objects.ts';
import { DNS_LABEL, DNS_SUBDOMAIN, type FieldErrors, IP, PORT_NAME } from './field-errors.ts';
import type { KindRules } from './kind-rules.ts';
import { conditions, integer, listOf, objectWith, string, struct, text } from './shape.ts';

const ports = listOf(struct({ name: text, containerPort: integer, protocol: text }));
const containers = listOf(struct({ name: text, image: text, restartPolicy: string, ports }));

export const podRules: KindRules<WirePod> = {
  apiVersion: 'v1',
  kind: 'Pod',
  plural: 'pods',
  namespaced: true,
  statusSubresource: true,
  initialStatus: { status: { phase: 'Pending' } },
  returnsDeleted: true,
  selectableFields: ['spec.nodeName', 'spec.restartPolicy', 'spec.schedulerName', 'status.phase', 'status.podIP'],
  shape: objectWith({
    spec: struct({
      nodeName: text,
      hostname: text,
      subdomain: text,
      containers,
      initContainers: containers,
      terminationGracePeriodSeconds: integer,
    }),
    status: struct({ phase: text, podIP: text, podIPs: listOf(struct({ ip: string })), conditions }),
  }),
  prepare: defaultPod,
  generationOf: (pod) => pod.spec,
  gracePeriod({ spec, status }, requested) {
    const running = spec?.nodeName && status?.phase !== 'Succeeded' && status?.phase !== 'Failed';
    return running ? (requested ?? spec.terminationGracePeriodSeconds ?? 0) : 0;
  },
  validate(errors, pod, old) {
    const { spec = {}, status = {} } = pod;
    if (!spec.containers) errors.required('spec.containers');
    const names = new Set<string>();
    for (const list of ['containers', 'initContainers'] as const) {
      spec[list]?.forEach((container, i) => validateContainer(errors, `spec.${list}[${i}]`, container, names));
    }
    errors.format('spec.nodeName', spec.nodeName, DNS_SUBDOMAIN);
    errors.format('spec.hostname', spec.hostname, DNS_LABEL);
    errors.format('spec.subdomain', spec.subdomain, DNS_LABEL);
    const ips = status.podIPs?.map(({ ip = '' }) => ip) ?? [];
    ips.forEach((ip, i) => errors.format(`status.podIPs[${i}]`, ip, IP));
    if (new Set(ips.map((ip) => parseIp(ip)?.family)).size < ips.length) {
      errors.invalid('status.podIPs', status.podIPs, 'may specify no more than one IP for each IP family');
    }
    if (old && !sameJson(fixedPart(pod), fixedPart(old))) {
      errors.forbidden('spec', 'pod updates may change only images, tolerations and activeDeadlineSeconds');
    }
  },
};

function validateContainer(errors: FieldErrors, field: string, container: WireContainer, names: Set<string>): void {
  if (container.name) errors.unique(`${field}.name`, container.name, names);
  else errors.required(`${field}.name`);
  errors.format(`${field}.name`, container.name, DNS_LABEL);
  if (!container.image) errors.required(`${field}.image`);
  const portNames = new Set<string>();
  container.ports?.forEach((port, i) => {
    errors.format(`${field}.ports[${i}].name`, port.name, PORT_NAME);
    if (port.name) errors.unique(`${field}.ports[${i}].name`, port.name, portNames);
    if (port.containerPort) errors.portNumber(`${field}.ports[${i}].containerPort`, port.containerPort);
    else errors.required(`${field}.ports[${i}].containerPort`);
    errors.protocols(`${field}.ports[${i}]`, port);
  });
}

function fixedPart({ spec }: WirePod): object {
  const withoutImage = (container: WireContainer): WireContainer => ({ ...container, image: undefined });
  return {
    ...spec,
    containers: spec?.containers?.map(withoutImage),
    initContainers: spec?.initContainers?.map(withoutImage),
    tolerations: undefined,
    activeDeadlineSeconds: undefined,
  };
}

/** Fills in the API server's defaults for the Pod's own settings, its ports and its addresses. */
function defaultPod(pod: WirePod): WirePod {
  const { spec = {}, status = {} } = pod;
  // Where the two disagree, the older field wins.
  const podIP = status.podIP || status.podIPs?.[0]?.ip;
  const podIPs = podIP && podIP !== status.podIPs?.[0]?.ip ? [{ ip: podIP }] : status.podIPs;
  return {
    ...pod,
    spec: {
      restartPolicy: 'Always',
      dnsPolicy: 'ClusterFirst',
      schedulerName: 'default-scheduler',
      terminationGracePeriodSeconds: 30,
      enableServiceLinks: true,
      ...spec,
      containers: spec.containers?.map(defaultContainer),
      initContainers: spec.initContainers?.map(defaultContainer),
    },
    status: { ...status, podIP, podIPs },
  };
}

function defaultContainer(container: WireContainer): WireContainer {
  return { ...container, ports: container.ports?.map((port) => ({ ...port, protocol: port.protocol || 'TCP' })) };
}
