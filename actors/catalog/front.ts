import { type Child, type DesiredCondition, isHeadless, type Service } from 'kube-troupe';
import { API_VERSION, type CatalogService } from './kinds.ts';
import { joinPorts, type PublishedPort, publishedPorts } from './service-ports.ts';

/** On an existing Service: its owner lets the CatalogService of its name add endpoints to it. */
export const JOIN_ANNOTATION = 'kube-troupe.dev/catalog';

/** How a CatalogService appears as a Kubernetes Service. */
export interface Front {
  readonly role: 'own' | 'joined' | 'clash';
  /** The Service to own, if any. */
  readonly services: readonly Child<Service>[];
  readonly ports: readonly PublishedPort[];
  readonly headless: boolean;
  readonly condition: DesiredCondition;
}

export function frontOf({ metadata: { name }, spec }: CatalogService, existing: Service | undefined): Front {
  const ports = publishedPorts(spec?.ports);
  const condition = (status: boolean, reason: string, message = '') => ({ type: 'Published', status, reason, message });
  const owner = existing?.metadata.ownerReferences?.find(({ controller }) => controller);
  if (!existing || (owner?.apiVersion === API_VERSION && owner.kind === 'CatalogService')) {
    const numbered = ports.flatMap(({ name, virtualPort: port, appProtocol }) =>
      port > 0 ? [{ name, protocol: 'TCP', port, appProtocol }] : [],
    );
    const headless = numbered.length === 0;
    const service = { metadata: { name }, spec: headless ? { clusterIP: 'None' } : { ports: numbered } };
    return { role: 'own', services: [service], ports, headless, condition: condition(true, 'ServiceOwned') };
  }
  const headless = isHeadless(existing);
  if (existing.metadata.annotations?.[JOIN_ANNOTATION] === 'true') {
    const joined = joinPorts(ports, existing);
    const unused = joined
      .filter((port) => !existing.spec.ports.some(({ name }) => name === port.name))
      .map(({ name }) => name);
    const message = unused.length > 0 ? `the Service has no port for ${unused.join(', ')}` : '';
    return {
      role: 'joined',
      services: [],
      ports: joined,
      headless,
      condition: condition(true, 'ServiceJoined', message),
    };
  }
  const message = `the Service ${name} is someone else's; annotate it with ${JOIN_ANNOTATION}="true" to join it`;
  return { role: 'clash', services: [], ports, headless, condition: condition(false, 'NameClash', message) };
}
