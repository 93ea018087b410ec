import { expect, it } from 'vitest';
import { aNode, anEndpoints, aPod, aService, type ServiceOptions } from '../../../src/sim/builders.ts';
import { type Client, ok } from './client.ts';
import { aSlice, withSpec } from './objects.ts';

const V4 = expect.stringMatching(/^10\.96\./);
const V6 = expect.stringMatching(/^fd00:96::/);

export function defaultingContract(api: Client) {
  it('fills in a bare Service', async () => {
    const service = await api.create(withSpec(aService('a', { ports: [{ port: 80 }] }), { selector: {} }));
    expect(service.status).toEqual({ loadBalancer: {} });
    expect(service.spec).toEqual({
      type: 'ClusterIP',
      ports: [{ port: 80, targetPort: 80, protocol: 'TCP' }],
      clusterIP: V4,
      clusterIPs: [service.spec.clusterIP],
      ipFamilies: ['IPv4'],
      ipFamilyPolicy: 'SingleStack',
      sessionAffinity: 'None',
      internalTrafficPolicy: 'Cluster',
    });
  });

  it.each<[string, ServiceOptions, object, unknown[]]>([
    ['IPv6', {}, { ipFamilies: ['IPv6'] }, ['SingleStack', ['IPv6'], [V6]]],
    ['PreferDualStack', {}, { ipFamilyPolicy: 'PreferDualStack' }, ['PreferDualStack', ['IPv4', 'IPv6'], [V4, V6]]],
    ['IPv6-first', { ipFamilies: ['IPv6', 'IPv4'] }, {}, ['RequireDualStack', ['IPv6', 'IPv4'], [V6, V4]]],
    ['chosen-address', {}, { clusterIP: 'fd00:96::9' }, ['SingleStack', ['IPv6'], ['fd00:96::9']]],
    ['headless', { headless: true }, {}, ['SingleStack', ['IPv4'], ['None']]],
    ['headless selectorless', { headless: true, selector: null }, {}, ['RequireDualStack', ['IPv4', 'IPv6'], ['None']]],
    ['ExternalName', { type: 'ExternalName' }, {}, [undefined, undefined, undefined]],
  ])('chooses the families and addresses of a %s Service', async (_, options, fields, expected) => {
    const { spec } = await api.create(withSpec(aService('a', options), fields));
    expect([spec.ipFamilyPolicy, spec.ipFamilies, spec.clusterIPs]).toEqual(expected);
  });

  it('adds and drops a second family, and keeps the first address', async () => {
    const service = await api.create(aService('a'));
    const dual = await ok(api.patch(service, { spec: { ipFamilyPolicy: 'RequireDualStack' } }));
    expect(dual.spec).toMatchObject({ ipFamilies: ['IPv4', 'IPv6'], clusterIPs: [service.spec.clusterIP, V6] });
    expect((await ok(api.put(aService('a')))).spec).toEqual(dual.spec);
    expect((await ok(api.patch(service, { spec: { ipFamilyPolicy: 'SingleStack' } }))).spec).toEqual(service.spec);
  });

  it('allocates and sheds what each change of type calls for', async () => {
    const service = await api.create(aService('a'));
    const become = async (spec: object) => (await ok(api.patch(service, { spec }))).spec;
    expect(await become({ type: 'LoadBalancer' })).toEqual({
      ...service.spec,
      type: 'LoadBalancer',
      ports: [{ ...service.spec.ports[0], nodePort: expect.any(Number) }],
      externalTrafficPolicy: 'Cluster',
      allocateLoadBalancerNodePorts: true,
    });
    expect(await become({ type: 'ClusterIP' })).toEqual(service.spec);
    const { selector, ports, sessionAffinity } = service.spec;
    const external = { type: 'ExternalName', externalName: 'example.com' };
    expect(await become(external)).toEqual({ ...external, selector, ports, sessionAffinity });
    expect(await become({ type: 'ClusterIP', externalName: null })).toEqual({
      ...service.spec,
      clusterIP: V4,
      clusterIPs: [V4],
    });
  });

  it('gives a cluster IP to one Service at a time', async () => {
    const first = await api.create(aService('a'));
    const second = withSpec(aService('b'), { clusterIP: first.spec.clusterIP });
    expect((await api.post(second)).status).toBe(422);
    await ok(api.delete(first));
    expect((await api.post(second)).status).toBe(201);
  });

  it("fills in a Pod's grace period and protocols", async () => {
    const { spec } = await api.create(aPod('a', { sidecarPorts: [{ name: 'mesh', containerPort: 15001 }] }));
    expect(spec).toMatchObject({
      restartPolicy: 'Always',
      terminationGracePeriodSeconds: 30,
      containers: [{ ports: [{ name: 'http', containerPort: 8080, protocol: 'TCP' }] }],
      initContainers: [{ restartPolicy: 'Always', ports: [{ name: 'mesh', containerPort: 15001, protocol: 'TCP' }] }],
    });
  });

  it('keeps podIP and podIPs in step, and podIP wins', async () => {
    const pod = await api.create(aPod('a'));
    const set = async (status: object) => (await ok(api.patch(pod, { status }, '/status'))).status;
    const podIPs = [{ ip: '10.0.0.1' }, { ip: 'fd00::1' }];
    expect(await set({ podIPs })).toMatchObject({ podIP: '10.0.0.1', podIPs });
    expect(await set({ podIP: '10.0.0.2' })).toMatchObject({ podIP: '10.0.0.2', podIPs: [{ ip: '10.0.0.2' }] });
    expect(await set({ podIPs })).toMatchObject({ podIP: '10.0.0.2', podIPs: [{ ip: '10.0.0.2' }] });
  });

  it('cuts times to whole seconds in UTC', async () => {
    const conditions = [{ type: 'Ready', status: 'True', lastTransitionTime: '2025-01-01T02:00:00.750+02:00' }];
    const { status } = await ok(api.patch(await api.create(aPod('a')), { status: { conditions } }, '/status'));
    expect(status.conditions[0].lastTransitionTime).toBe('2025-01-01T00:00:00Z');
  });

  it("keeps a new Node's status, and takes its capacity as allocatable", async () => {
    const node = aNode(api.namespace);
    const { status } = await api.create({
      ...node,
      status: { ...node.status, capacity: { cpu: 8 }, allocatable: undefined },
    });
    expect(status).toMatchObject({ allocatable: { cpu: '8' }, conditions: [{ type: 'Ready', status: 'True' }] });
  });

  it("reads a slice's empty lists back as null, and fills in its ports and conditions", async () => {
    expect(await api.create(aSlice('a', { endpoints: [], ports: [] }))).toMatchObject({ endpoints: null, ports: null });
    const endpoints = [{ addresses: ['10.0.0.1'], hints: { forZones: [] }, targetRef: { name: 'p', uid: '' } }];
    const slice = await api.create(aSlice('b', { endpoints, ports: [{}] }));
    expect(slice.ports).toEqual([{ name: '', protocol: 'TCP' }]);
    expect(slice.endpoints).toEqual([{ addresses: ['10.0.0.1'], conditions: {}, hints: {}, targetRef: { name: 'p' } }]);
  });

  it('neither repacks nor sorts Endpoints, and leaves out what is empty', async () => {
    const subsets = (port: object, address: object = {}) =>
      ['10.0.0.2', '10.0.0.1'].map((ip) => ({ addresses: [{ ip, ...address }], ports: [port] }));
    const given = anEndpoints('a', { subsets: subsets({ name: '', port: 80 }, { hostname: '' }) });
    expect((await api.create(given)).subsets).toEqual(subsets({ port: 80, protocol: 'TCP' }));
    expect(await api.create(anEndpoints('b', { subsets: [] }))).not.toHaveProperty('subsets');
  });
}
