import { describe, expect, it } from 'vitest';
import { endpointSliceKind } from '../../../src/kube/kinds/endpoint-slice.ts';
import { endpointsKind } from '../../../src/kube/kinds/endpoints.ts';
import { jsonKind } from '../../../src/kube/kinds/json-kind.ts';
import { nodeKind } from '../../../src/kube/kinds/node.ts';
import { podKind } from '../../../src/kube/kinds/pod.ts';
import { serviceKind } from '../../../src/kube/kinds/service.ts';
import type { Kind } from '../../../src/kube/kind.ts';

const bare = { name: 'x', namespace: '', uid: '', resourceVersion: '', labels: {} };
const ready = (status: string, lastTransitionTime?: unknown) => [{ type: 'Ready', status, lastTransitionTime }];

describe('fromJson', () => {
  it('reads a client-node Pod as it reads the wire', () => {
    const at = '2024-05-06T07:08:09Z';
    const pod = (time: unknown, nothing: unknown) => ({
      metadata: { name: 'x', deletionTimestamp: time, labels: nothing },
      spec: { containers: [{ ports: nothing }], initContainers: nothing },
      status: { conditions: ready('True', time), podIPs: nothing },
    });
    const view = podKind.fromJson(pod(new Date(at), null));
    expect(view).toStrictEqual(podKind.fromJson(pod(at, undefined)));
    expect(view).toMatchObject({ metadata: bare, terminating: true, ready: true, readyChangedAt: 1_714_979_289 });
  });

  it("applies the server's defaults to a Pod from a file", () => {
    const containers = [{ ports: [{ name: 'http', containerPort: 80 }] }];
    expect(podKind.fromJson({ spec: { containers }, status: { podIP: '10.0.0.1' } })).toMatchObject({
      ips: ['10.0.0.1'],
      ports: [{ name: 'http', protocol: 'TCP', port: 80 }],
    });
  });

  it("applies the server's defaults to a Service from a file", () => {
    const ports = [{ port: 80 }, { port: 81, targetPort: 0 }, { port: 82, targetPort: '' }];
    expect(serviceKind.fromJson({ metadata: { name: 'x' }, spec: { selector: {}, ports } })).toStrictEqual({
      metadata: bare,
      spec: {
        type: 'ClusterIP',
        clusterIP: '',
        ipFamilies: [],
        publishNotReadyAddresses: false,
        ports: [80, 81, 82].map((port) => ({ name: '', protocol: 'TCP', port, targetPort: port })),
      },
    });
  });

  it('gives lists for null, and nothing for empty metadata', () => {
    const metadata = { name: 'x', creationTimestamp: null, annotations: {}, finalizers: [], managedFields: [{}] };
    const slice = endpointSliceKind.fromJson({ metadata, addressType: 'IPv4', endpoints: null, ports: null });
    expect([slice.metadata, slice.endpoints, slice.ports]).toStrictEqual([bare, [], []]);
    expect(endpointsKind.fromJson({ subsets: [{}] }).subsets).toStrictEqual([
      { addresses: [], notReadyAddresses: [], ports: [] },
    ]);
  });

  it('takes a bare number for a quantity, as YAML does', () => {
    expect(nodeKind.fromJson({ status: { allocatable: { cpu: 0.5 } } }).cpuMillis).toBe(500);
  });

  it('takes `__proto__` and `constructor` for ordinary keys', () => {
    const keys = JSON.parse('{"__proto__": "a", "constructor": "b"}');
    const { metadata, spec } = serviceKind.fromJson({
      metadata: { labels: keys, annotations: keys },
      spec: { selector: keys },
    });
    for (const map of [metadata.labels, metadata.annotations, spec.selector]) {
      expect(JSON.stringify(map)).toBe('{"__proto__":"a","constructor":"b"}');
    }
  });

  it('shares equal labels and ports between Pods, but nothing with its input', () => {
    const pod = () => ({
      metadata: { labels: { app: 'web' } },
      spec: { containers: [{ ports: [{ name: 'http', containerPort: 80 }] }] },
    });
    const input = pod();
    const [a, b] = [podKind.fromJson(input), podKind.fromJson(pod())];
    input.metadata.labels.app = 'changed';
    expect(a.metadata.labels).toBe(b.metadata.labels);
    expect(a.ports).toBe(b.ports);
    expect(a.metadata.labels).toEqual({ app: 'web' });
  });

  it.each<[Kind, unknown, string]>([
    [podKind, 'text', 'a Pod must be an object, not "text"'],
    [podKind, { metadata: { labels: { version: 1 } } }, 'metadata.labels["version"] must be a string, not 1'],
    [podKind, { spec: { containers: {} } }, 'spec.containers must be a list, not an object'],
    [serviceKind, { spec: { ports: [{ port: '80' }] } }, 'spec.ports[].port must be an integer, not "80"'],
    [serviceKind, { metadata: { creationTimestamp: 'soon' } }, 'metadata.creationTimestamp must be a timestamp'],
    [endpointSliceKind, { endpoints: [{ conditions: { ready: 'yes' } }] }, 'conditions.ready must be true or false'],
  ])('names the field that has the wrong type (%#)', (kind, object, message) => {
    expect(() => kind.fromJson(object)).toThrow(message);
  });

  it('keeps the whole of any other kind, less managedFields', () => {
    const kind = jsonKind({ apiVersion: 'example.test/v1', kind: 'Thing', plural: 'things', namespaced: false });
    expect(kind.fromJson({ metadata: { name: 'x', managedFields: [{}] }, spec: { any: [1] } })).toStrictEqual({
      apiVersion: 'example.test/v1',
      kind: 'Thing',
      metadata: bare,
      spec: { any: [1] },
    });
  });
});

type Parts = { metadata?: object; spec?: object; status?: object };

describe.each<{ kind: Kind; base: Parts; noise: Parts; news: Parts[] }>([
  {
    kind: podKind,
    base: { status: { conditions: ready('True'), podIPs: [{ ip: '10.0.0.1' }] } },
    noise: { metadata: { annotations: { a: 'b' } }, status: { phase: 'Running', containerStatuses: [{}] } },
    news: [
      { metadata: { deletionTimestamp: '2024-01-01T00:00:00Z' } },
      { spec: { nodeName: 'n' } },
      { spec: { hostname: 'h' } },
      { spec: { subdomain: 's' } },
      { spec: { containers: [{ ports: [{ name: 'p', containerPort: 1 }] }] } },
      { status: { phase: 'Failed' } },
      { status: { podIPs: [{ ip: '10.0.0.2' }] } },
      { status: { podIPs: [{ ip: '10.0.0.1' }, { ip: 'fd00::1' }] } },
      { status: { conditions: ready('False') } },
      { status: { conditions: ready('True', '2024-01-01T00:00:00Z') } },
    ],
  },
  {
    kind: nodeKind,
    base: { status: { conditions: ready('True'), allocatable: { cpu: '1' } } },
    noise: { status: { conditions: ready('True', '2024-01-01T00:00:00Z'), allocatable: { cpu: '1000m' } } },
    news: [{ status: { conditions: ready('Unknown') } }, { status: { allocatable: { cpu: '2' } } }],
  },
  {
    kind: serviceKind,
    base: { spec: { selector: { constructor: 'a' }, ports: [{ port: 80 }] } },
    noise: { spec: { sessionAffinity: 'ClientIP' }, status: { loadBalancer: {} } },
    news: [
      { metadata: { annotations: { a: 'b' } } },
      { metadata: { deletionTimestamp: '2024-01-01T00:00:00Z' } },
      { spec: { selector: { constructor: 'b' } } },
      { spec: { ports: [{ port: 80, appProtocol: 'http' }] } },
      { spec: { trafficDistribution: 'PreferClose' } },
    ],
  },
])('`same` for a $kind.kind', ({ kind, base, noise, news }) => {
  const view = (resourceVersion: string, { metadata, spec, status }: Parts) =>
    kind.fromJson({
      metadata: { name: 'x', uid: 'u', resourceVersion, labels: { a: '1', b: '2' }, ...metadata },
      spec: { ...base.spec, ...spec },
      status: { ...base.status, ...status },
    });

  it('overlooks the version, the order of labels and whatever the view leaves out', () => {
    expect(kind.same?.(view('1', {}), view('2', noise))).toBe(true);
    expect(kind.same?.(view('1', {}), view('2', { metadata: { labels: { b: '2', a: '1' } } }))).toBe(true);
  });

  it.each([...news, { metadata: { labels: { a: '1' } } }, { metadata: { uid: 'v' } }])('notices %j', (change) => {
    expect(kind.same?.(view('1', {}), view('2', change))).toBe(false);
    expect(kind.same?.(view('2', change), view('3', {}))).toBe(false);
  });
});
