import { expect, it } from 'vitest';
import { aNode, anEndpoints, aPod, aService } from '../../../src/sim/builders.ts';
import type { Json } from '../../cluster/harness/api.ts';
import { type Client, causesOf } from './client.ts';
import { aConfigMap, aSlice, withSpec } from './objects.ts';

const many = <T>(length: number, make: (i: number) => T) => Array.from({ length }, (_, i) => make(i));
const ip = (i: number) => `10.0.${i >> 8}.${i & 255}`;
const endpoint = (fields: Json, addressType = 'IPv4') =>
  aSlice('a', { addressType, endpoints: [{ addresses: ['10.0.0.1'], ...fields }] });
const address = (text: string, addressType?: string) => endpoint({ addresses: [text] }, addressType);
const subset = (fields: Json) => anEndpoints('a', { subsets: [{ addresses: [{ ip: '10.0.0.1' }], ...fields }] });
const service = (spec: Json) => withSpec(aService('a'), spec);
const owner = (name: string) => ({ apiVersion: 'example.com/v1', kind: 'Unknown', name, uid: name, controller: true });
const topology = {
  'service.kubernetes.io/topology-mode': 'Auto',
  'service.kubernetes.io/topology-aware-hints': 'Disabled',
};
const BAD_ADDRESS = 'Invalid endpoints[0].addresses[0]';

/** What is created, and the causes of its 422 or else the status. */
const CREATIONS: [string, Json, string | number][] = [
  ['no name', aConfigMap(''), 'Required metadata.name'],
  ['an upper-case name', aConfigMap('A'), 'Invalid metadata.name'],
  [
    'a bad generateName',
    aConfigMap('', { generateName: 'a_' }),
    'Invalid metadata.generateName, Invalid metadata.name',
  ],
  ['a bad label key', aConfigMap('a', { labels: { 'a/b/c': '' } }), 'Invalid metadata.labels'],
  ['a label value of 64 characters', aConfigMap('a', { labels: { a: 'x'.repeat(64) } }), 'Invalid metadata.labels'],
  ['a bad annotation key', aConfigMap('a', { annotations: { 'a b': '' } }), 'Invalid metadata.annotations'],
  [
    '256 KiB of annotations',
    aConfigMap('a', { annotations: { a: 'x'.repeat(2 ** 18) } }),
    'TooLong metadata.annotations',
  ],
  [
    'two controllers',
    aConfigMap('a', { ownerReferences: [owner('a'), owner('b')] }),
    'Invalid metadata.ownerReferences',
  ],
  [
    'an owner without a UID',
    aConfigMap('a', { ownerReferences: [{ ...owner('a'), uid: '' }] }),
    'Invalid metadata.ownerReferences.uid',
  ],

  ['a slice without a type', aSlice('a', { addressType: '' }), 'Required addressType'],
  ['a slice of an unknown type', aSlice('a', { addressType: 'IP' }), 'NotSupported addressType'],
  ['a slice of 1000 endpoints', aSlice('a', { endpoints: many(1000, (i) => ({ addresses: [ip(i)] })) }), 201],
  [
    'a slice of 1001 endpoints',
    aSlice('a', { endpoints: many(1001, (i) => ({ addresses: [ip(i)] })) }),
    'TooMany endpoints',
  ],
  ['a slice of 20001 ports', aSlice('a', { ports: many(20001, (i) => ({ name: `p${i}` })) }), 'TooMany ports'],
  ['an endpoint without addresses', endpoint({ addresses: [] }), 'Required endpoints[0].addresses'],
  ['an endpoint of 101 addresses', endpoint({ addresses: many(101, ip) }), 'TooMany endpoints[0].addresses'],
  ...['web', '0.0.0.0', '127.0.0.1', '169.254.1.1', '224.0.0.1'].map((text): [string, Json, string] => [
    `${text} in an IPv4 slice`,
    address(text),
    BAD_ADDRESS,
  ]),
  ['an IPv6 address in an IPv4 slice', address('fd00::1'), 'Invalid endpoints[0].addresses'],
  ['an IPv4 address in an IPv6 slice', address('10.0.0.1', 'IPv6'), 'Invalid endpoints[0].addresses'],
  ['leading zeros in an IPv4 slice', address('010.0.0.1'), 201],
  ['a mapped address in an IPv4 slice', address('::ffff:10.0.0.1'), 201],
  ...['FD00::1', 'fd00:0::1', '::1', 'fe80::1', '::ffff:10.0.0.1'].map((text): [string, Json, string] => [
    `${text} in an IPv6 slice`,
    address(text, 'IPv6'),
    BAD_ADDRESS,
  ]),
  ['a domain in an FQDN slice', address('db.example.com', 'FQDN'), 201],
  ['one word in an FQDN slice', address('db', 'FQDN'), BAD_ADDRESS],
  ['an endpoint with a dotted hostname', endpoint({ hostname: 'a.b' }), 'Invalid endpoints[0].hostname'],
  ['an endpoint with an empty hostname', endpoint({ hostname: '' }), 'Invalid endpoints[0].hostname'],
  ['an endpoint with an empty nodeName', endpoint({ nodeName: '' }), 'Invalid endpoints[0].nodeName'],
  ['an endpoint with an empty zone', endpoint({ zone: '' }), 201],
  [
    '9 zone hints',
    endpoint({ hints: { forZones: many(9, (i) => ({ name: `z${i}` })) } }),
    'TooMany endpoints[0].hints.forZones',
  ],
  [
    'a repeated node hint',
    endpoint({ hints: { forNodes: many(2, () => ({ name: 'n' })) } }),
    'Duplicate endpoints[0].hints.forNodes[1].name',
  ],
  ['a slice with two unnamed ports', aSlice('a', { ports: [{ port: 1 }, { port: 2 }] }), 'Duplicate ports[1].name'],
  ['a slice with port 70000', aSlice('a', { ports: [{ port: 70000 }] }), 201],
  [
    'a slice with a bad port',
    aSlice('a', { ports: [{ name: 'A', protocol: 'HTTP', appProtocol: 'a b' }] }),
    'Invalid ports[0].appProtocol, Invalid ports[0].name, NotSupported ports[0].protocol',
  ],

  ['a subset without addresses', subset({ addresses: [], ports: [{ port: 80 }] }), 'Required subsets[0]'],
  ['a subset of 1001 addresses and no ports', subset({ addresses: many(1001, (i) => ({ ip: ip(i) })) }), 201],
  ['a subset with odd spellings', subset({ addresses: [{ ip: '010.0.0.1' }, { ip: 'FD00:0::1' }] }), 201],
  [
    'a subset with a link-local address',
    subset({ notReadyAddresses: [{ ip: '169.254.1.1' }] }),
    'Invalid subsets[0].notReadyAddresses[0].ip',
  ],
  [
    'a subset with an empty nodeName',
    subset({ addresses: [{ ip: '10.0.0.1', nodeName: '' }] }),
    'Invalid subsets[0].addresses[0].nodeName',
  ],
  ['a subset with port 0', subset({ ports: [{ port: 0 }] }), 'Invalid subsets[0].ports[0].port'],
  [
    'a subset with one of two ports unnamed',
    subset({ ports: [{ name: 'a', port: 1 }, { port: 2 }] }),
    'Required subsets[0].ports[1].name',
  ],
  ['a subset with a repeated port name', subset({ ports: many(2, (i) => ({ name: 'a', port: i + 1 })) }), 201],

  ['a Service named from a digit', aService('1a'), 'Invalid metadata.name'],
  ['a Service without ports', service({ ports: [] }), 'Required spec.ports'],
  ['a headless Service without ports', service({ ports: [], clusterIP: 'None' }), 201],
  [
    'a Service with one of two ports unnamed',
    service({ ports: [{ name: 'a', port: 1 }, { port: 2 }] }),
    'Required spec.ports[1].name',
  ],
  [
    'a Service with a repeated port',
    service({ ports: many(2, () => ({ name: 'a', port: 1 })) }),
    'Duplicate spec.ports[1], Duplicate spec.ports[1].name',
  ],
  [
    'a Service with port 65536',
    service({ ports: [{ port: 65536 }] }),
    'Invalid spec.ports[0].port, Invalid spec.ports[0].targetPort',
  ],
  [
    'a Service with a quoted target port',
    service({ ports: [{ port: 80, targetPort: '8080' }] }),
    'Invalid spec.ports[0].targetPort',
  ],
  [
    'a ClusterIP Service with a node port',
    service({ ports: [{ port: 80, nodePort: 30001 }] }),
    'Forbidden spec.ports[0].nodePort',
  ],
  ['a Service with a bad selector', service({ selector: { app: 'a b' } }), 'Invalid spec.selector'],
  ['a Service of an unknown type', service({ type: 'Mesh' }), 'NotSupported spec.type'],
  ['a headless NodePort Service', service({ type: 'NodePort', clusterIP: 'None' }), 'Invalid spec.clusterIPs[0]'],
  ['an ExternalName Service without a name', service({ type: 'ExternalName' }), 'Required spec.externalName'],
  [
    'a single-stack Service with two families',
    service({ ipFamilies: ['IPv4', 'IPv6'] }),
    'Invalid spec.ipFamilyPolicy',
  ],
  ['a Service with an address out of range', service({ clusterIP: '10.1.0.1' }), 'Invalid spec.clusterIPs'],
  [
    'a Service with an unknown distribution',
    service({ trafficDistribution: 'Far' }),
    'NotSupported spec.trafficDistribution',
  ],
  [
    'a Service whose topology annotations disagree',
    aService('a', { annotations: topology }),
    'Invalid metadata.annotations[service.kubernetes.io/topology-mode]',
  ],

  ['a Pod without containers', withSpec(aPod('a'), { containers: [] }), 'Required spec.containers'],
  ['a Pod without an image', withSpec(aPod('a'), { containers: [{ name: 'a' }] }), 'Required spec.containers[0].image'],
  [
    'a Pod with a dotted hostname',
    aPod('a', { hostname: 'a.b', subdomain: 'C' }),
    'Invalid spec.hostname, Invalid spec.subdomain',
  ],
  [
    'a Pod with a repeated port name',
    aPod('a', { ports: many(2, (i) => ({ name: 'a', containerPort: i + 1 })) }),
    'Duplicate spec.containers[0].ports[1].name',
  ],
  ['a Pod whose sidecar shares a port name', aPod('a', { sidecarPorts: [{ name: 'http', containerPort: 1 }] }), 201],
  [
    'a Node with negative CPU',
    aNode('negative', { cpu: -1 }),
    'Invalid status.allocatable.cpu, Invalid status.capacity.cpu',
  ],
  ['a Node with words for CPU', aNode('wordy', { cpu: 'four' }), 400],
];

/** What exists, the patch with its subresource, and the causes of the 422 or else the status. */
const PATCHES: [string, Json, Json, string, string | number][] = [
  ['a Service turning headless', aService('a'), { spec: { clusterIP: 'None' } }, '', 'Invalid spec.clusterIPs[0]'],
  [
    'a headless Service changing family',
    aService('a', { headless: true }),
    { spec: { ipFamilies: ['IPv6'] } },
    '',
    200,
  ],
  ['a Service losing its selector', aService('a'), { spec: { selector: null } }, '', 200],
  ['a Pod changing Node', aPod('a'), { spec: { nodeName: 'other' } }, '', 'Forbidden spec'],
  ['a Pod getting a Node', aPod('a', { node: null }), { spec: { nodeName: 'other' } }, '', 'Forbidden spec'],
  ['a Pod getting a link-local address', aPod('a'), { status: { podIP: '169.254.1.1' } }, '/status', 200],
  [
    'a Pod getting a word for an address',
    aPod('a'),
    { status: { podIP: 'web' } },
    '/status',
    'Invalid status.podIPs[0]',
  ],
  [
    'a Pod getting two IPv4 addresses',
    aPod('a'),
    { status: { podIPs: many(2, (i) => ({ ip: ip(i + 1) })) } },
    '/status',
    'Invalid status.podIPs',
  ],
  [
    'an immutable ConfigMap changing',
    { ...aConfigMap('a'), immutable: true },
    { data: { a: 'b' } },
    '',
    'Forbidden data',
  ],
];

export function validationContract(api: Client) {
  it.each(CREATIONS)('judges %s', async (_, object, verdict) => {
    expect(causesOf(await api.post(object))).toBe(verdict);
  });

  it.each(PATCHES)('judges %s', async (_, object, patch, subresource, verdict) => {
    expect(causesOf(await api.patch(await api.create(object), patch, subresource))).toBe(verdict);
  });
}
