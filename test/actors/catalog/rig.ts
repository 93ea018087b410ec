import { catalogTypes } from '../../../actors/catalog/index.ts';
import { API_VERSION } from '../../../actors/catalog/kinds.ts';
import { start } from '../../define/rig.ts';

export const SQL = [{ targetPort: 'sql', virtualPort: 5432 }];
export const CHECKED = { checks: [{ tcpSocket: { port: 'sql' }, periodSeconds: 10, failureThreshold: 3 }] };

/** The catalog on a network that is only a record: nothing is sent. */
export function startCatalog(options = {}, bedOptions = {}) {
  const network = {
    down: new Set(),
    silent: new Set(),
    dialed: [],
    open: 0,
    names: new Map(),
    asked: [],
    failingFamily: 0,
  };
  const dialer = ({ ip }, done) => {
    network.dialed.push(ip);
    network.open++;
    if (!network.silent.has(ip)) done(network.down.has(ip) ? 'ECONNREFUSED' : undefined);
    return () => network.open--;
  };
  const lookup = async (host, family) => {
    if (family === 4) network.asked.push(host);
    if (!network.names.has(host)) throw Object.assign(new Error('failed'), { code: 'ESERVFAIL' });
    if (network.failingFamily === family) throw Object.assign(new Error('failed'), { code: 'ETIMEOUT' });
    return network.names
      .get(host)
      .filter((ip) => ip.includes(':') === (family === 6))
      .map((address) => ({ address, ttl: 30 }));
  };
  const rig = start(catalogTypes({ allowCidrs: ['192.0.2.0/24'], dialer, lookup, ...options }), bedOptions);
  const { cluster } = rig;
  const apply = (kind, name, spec, metadata = {}) => {
    const status = cluster.get(kind, metadata.namespace ?? 'default', name)?.status;
    return cluster.apply({ apiVersion: API_VERSION, kind, metadata: { name, ...metadata }, spec, status });
  };
  const endpoints = () => cluster.list('EndpointSlice').flatMap((slice) => slice.endpoints ?? []);
  const addresses = (some) => some.flatMap((endpoint) => endpoint.addresses).sort((a, b) => a.localeCompare(b));
  return {
    ...rig,
    network,
    apply,
    endpoints,
    published: () => addresses(endpoints()),
    ready: () => addresses(endpoints().filter(({ conditions }) => conditions.ready)),
    service: (spec = {}, name = 'db') =>
      apply('CatalogService', name, { workloads: { prefixes: ['db-'] }, ports: SQL, ...spec }),
    workload: (name, host, spec = {}, metadata = {}) =>
      apply('Workload', name, { addresses: [{ host }], ports: { sql: { port: 5432 } }, ...spec }, metadata),
    report: (name, kind, target, status) =>
      apply('HealthStatus', name, { targetRef: { kind, name: target }, type: 'test', status }),
    condition: (kind, name, type) =>
      cluster.get(kind, 'default', name).status.conditions.find((each) => each.type === type),
    warnings: () => cluster.list('Event').map(({ reason, message }) => `${String(reason)}: ${String(message)}`),
    listing: () => cluster.get('ServiceEndpoints', 'default', 'db')?.spec,
  };
}
