import {
  type DesiredEndpoint,
  type Endpoint,
  type EndpointPort,
  type EndpointSlice,
  familiesOf,
  type Service,
} from 'kube-troupe';

export const MANAGER = 'fallback.kube-troupe.dev';

/** All slices that are labelled with a Service's name, whoever manages them. */
export type SlicesOf = (service: Service) => readonly EndpointSlice[];

export const isCover = ({ metadata }: EndpointSlice): boolean =>
  metadata.labels['endpointslice.kubernetes.io/managed-by'] === MANAGER;

export const hasReady = ({ endpoints }: EndpointSlice): boolean =>
  endpoints.some(({ conditions }) => conditions.ready !== false);

/** `publishNotReadyAddresses` calls a dead Pod ready, which is meant for that Service's own clients. */
const mayBeLent = ({ conditions: { ready, serving, terminating } }: Endpoint): boolean =>
  ready !== false && serving !== false && !terminating;

/** As kube-proxy pairs a Service's port with a slice's. */
export function pairs(a: Pick<EndpointPort, 'name' | 'protocol'>, b: Pick<EndpointPort, 'name' | 'protocol'>): boolean {
  return a.name === b.name && a.protocol === b.protocol;
}

/** Whether the slice is no fallback's copy, and has a ready endpoint that the Service's clients could use. */
export function canServe(service: Service, slice: EndpointSlice): boolean {
  const fits = service.spec.ports.length === 0 || portsFor(service, slice).length > 0;
  return fits && !isCover(slice) && familiesOf(service).includes(slice.addressType) && hasReady(slice);
}

/**
 * The ready endpoints of the first link that has some for the Service, and of those that still cover for that link.
 * Copies are never copied, so no cycle can keep a dead address alive.
 */
export function coverFor(
  service: Service,
  links: readonly Service[],
  slicesOf: SlicesOf,
): { readonly endpoints: DesiredEndpoint[]; readonly from: string[] } {
  const endpoints = new Map<string, DesiredEndpoint>();
  const from: string[] = [];
  for (const link of links) {
    const slices = link.spec.type === 'ExternalName' ? [] : slicesOf(link);
    const serving = slices.filter((slice) => canServe(service, slice) && slice.endpoints.some(mayBeLent));
    // An endpoint may be listed twice, and the same listing must win after a restart.
    for (const slice of serving.sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1))) {
      const ports = portsFor(service, slice);
      const numbers = ports.map(({ name, port }) => `${name}:${port}`).join();
      // A hostname is left out: it names the endpoint within the other Service, and may be taken in this one.
      for (const { addresses, nodeName, zone, targetRef } of slice.endpoints.filter(mayBeLent)) {
        const [address] = addresses;
        if (!address) continue;
        endpoints.set(`${address} ${targetRef?.name} ${numbers}`, { address, ports, nodeName, zone, targetRef });
      }
    }
    if (serving.length === 0) continue;
    from.push(link.metadata.name);
    if (!slices.some((slice) => isCover(slice) && hasReady(slice))) break;
  }
  return { endpoints: [...endpoints.values()], from };
}

function portsFor({ spec }: Service, { ports }: EndpointSlice): EndpointPort[] {
  return spec.ports.flatMap((wanted) => ports.find((port) => port.port !== undefined && pairs(port, wanted)) ?? []);
}
