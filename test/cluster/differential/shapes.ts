import type { Json, PodOptions } from '../control-plane.ts';

/** A Service's metadata. */
export const TOPOLOGY_AWARE = { annotations: { 'service.kubernetes.io/topology-mode': 'Auto' } };

/** Parts of a Service's spec. */
export const DUAL_STACK = { ipFamilyPolicy: 'RequireDualStack', ipFamilies: ['IPv4', 'IPv6'] };
export const PORTLESS = { clusterIP: 'None', ports: undefined };
export const SELECTORLESS = { selector: undefined };

/** A patch of a Service's spec. */
export const TO_EXTERNAL_NAME = {
  type: 'ExternalName',
  externalName: 'db.example.test',
  clusterIP: null,
  clusterIPs: null,
  ipFamilies: null,
  ipFamilyPolicy: null,
};

/** Puts Pods 1, 2, 3, 4 ... in zones a, b, c, a ... */
export const acrossZones = (n: number): Partial<PodOptions> => ({ node: `node-${'cab'[n % 3]}` });

export const bothFamilies = (n: number): Partial<PodOptions> => ({ ips: [`10.0.0.${n}`, `fd00::${n}`] });

export const container = (ports: Json[], more?: Json): Json => ({ name: 'main', image: 'x', ports, ...more });

/** A Pod whose container declares these named ports. */
export const serving = (ports: Record<string, number>): Partial<PodOptions> => ({
  spec: { containers: [container(Object.entries(ports).map(([name, containerPort]) => ({ name, containerPort })))] },
});

/** A subset of a hand-made Endpoints. */
export function subset(ports: Record<string, number>, ready: string[], unready: string[] = []): Json {
  return {
    ports: Object.entries(ports).map(([name, port]) => ({ name, port })),
    addresses: ready.map((ip) => ({ ip })),
    notReadyAddresses: unready.map((ip) => ({ ip })),
  };
}
