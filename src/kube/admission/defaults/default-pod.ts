import type { WireContainer, WirePod } from '../wire-objects.ts';

/** Fills in the API server's defaults for the Pod's own settings, its ports and its addresses. */
export function defaultPod(pod: WirePod): WirePod {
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
