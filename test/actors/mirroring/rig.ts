import { onTestFinished } from 'vitest';
import { mirroringType } from '../../../actors/mirroring/index.ts';
import { anEndpoints, aService, TestBed } from '../../../src/testing.ts';

/** `subset('10.0.0.1 !10.0.0.2', 'a:80 b:81')`, where `!` marks an address that is not ready. */
export function subset(ips: string, ports = 'a:80') {
  const words = (text) => text.split(' ').filter(Boolean);
  return {
    addresses: words(ips).flatMap((ip) => (ip.startsWith('!') ? [] : [{ ip }])),
    notReadyAddresses: words(ips).flatMap((ip) => (ip.startsWith('!') ? [{ ip: ip.slice(1) }] : [])),
    ports: words(ports).map((port) => ({ name: port.split(':')[0], port: Number(port.split(':')[1]) })),
  };
}

/** One line for each slice, such as `a:80 b:81 -> 10.0.0.1 !10.0.0.2`. */
export function layoutOf(slices): string[] {
  const line = ({ ports, endpoints }) => {
    const named = (ports ?? []).map(({ name, port }) => `${name}:${port}`).sort();
    const ips = (endpoints ?? []).map(
      ({ addresses, conditions }) => `${conditions.ready ? '' : '!'}${addresses.join()}`,
    );
    return [...named, '->', ...ips.sort()].join(' ');
  };
  return slices.map(line).sort();
}

/** The mirroring type, and a Service `db` without a selector. */
export function startMirroring(typeOptions = {}, bedOptions = {}) {
  const bed = new TestBed(mirroringType(typeOptions), bedOptions);
  onTestFinished(() => bed.stop());
  const { cluster } = bed;
  cluster.create(aService('db', { selector: null }));
  const slices = (): any[] => cluster.list('EndpointSlice');
  return {
    bed,
    cluster,
    slices,
    layout: () => layoutOf(slices()),
    /** Applies the Endpoints object, and gives the verbs of the writes that follow. */
    apply: async (subsets, metadata = {}) => {
      cluster.apply(anEndpoints('db', { subsets, ...metadata }));
      return (await bed.settle()).map(({ verb }) => verb).sort();
    },
    editSlice: (patch) => cluster.patch('EndpointSlice', 'default', slices()[0].metadata.name, patch),
  };
}
