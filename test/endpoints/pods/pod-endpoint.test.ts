import { describe, expect, it } from 'vitest';
import { podKind } from '../../../src/kube/kinds/pod.ts';
import { serviceKind } from '../../../src/kube/kinds/service.ts';
import { podEndpoint, portResolver } from '../../../src/endpoints/pods/endpoints-of-pod.ts';
import { familiesOf, isHeadless, podSelectorOf } from '../../../src/endpoints/pods/service-traits.ts';
import { aPod, aService, type PodOptions, type ServiceOptions } from '../../../src/sim/builders.ts';

const service = (options?: ServiceOptions) => serviceKind.fromJson(aService('web', options));
const pod = (options?: PodOptions) => podKind.fromJson(aPod('web-1', { ip: '10.0.0.1', ...options }));
const publishing = service({ publishNotReadyAddresses: true });

describe('a Pod as an endpoint', () => {
  it.each([
    { serving: true, terminating: false, ready: true },
    { serving: true, terminating: true, ready: false },
    { serving: false, terminating: false, ready: false },
    { serving: false, terminating: true, ready: false },
  ])('has the conditions %o, and is always ready under publishNotReadyAddresses', (conditions) => {
    const subject = { ...pod({ ready: conditions.serving }), terminating: conditions.terminating };
    expect(podEndpoint(service(), subject, 'IPv4', 'a')).toStrictEqual({
      addresses: ['10.0.0.1'],
      conditions,
      targetRef: { kind: 'Pod', namespace: 'default', name: 'web-1', uid: '' },
      nodeName: 'node-1',
      zone: 'a',
    });
    expect(podEndpoint(publishing, subject, 'IPv4', 'a')).toMatchObject({ conditions: { ...conditions, ready: true } });
  });

  it.each<[PodOptions, string]>([
    [{ phase: 'Failed' }, 'Finished'],
    [{ phase: 'Succeeded' }, 'Finished'],
    [{ ips: [] }, 'NoIP'],
    [{ ip: 'fd00::1' }, 'WrongFamily'],
    [{ ip: '127.0.0.1' }, 'InvalidIP'],
    [{ ip: 'nonsense' }, 'InvalidIP'],
  ])('with %o is left out as %s, even under publishNotReadyAddresses', (options, reason) => {
    expect(podEndpoint(publishing, pod(options), 'IPv4', '')).toBe(reason);
  });

  it('needs its Node, unless unready addresses are published', () => {
    expect(podEndpoint(service(), pod(), 'IPv4', undefined)).toBe('NodeMissing');
    const endpoint = podEndpoint(publishing, pod({ node: null }), 'IPv4', undefined);
    expect(Object.keys(endpoint)).toEqual(['addresses', 'conditions', 'targetRef']);
  });

  it('has the canonical address of the family', () => {
    const dual = pod({ ips: ['FD00:0::1', '010.0.0.7'] });
    const endpoints = ['IPv4', 'IPv6'].map((family) => podEndpoint(service(), dual, family, ''));
    expect(endpoints).toMatchObject([{ addresses: ['10.0.0.7'] }, { addresses: ['fd00::1'] }]);
  });

  it('takes an IPv4-mapped address for IPv4', () => {
    const endpoints = ['IPv4', 'IPv6'].map((family) => podEndpoint(service(), pod({ ip: '::FFFF:a00:8' }), family, ''));
    expect(endpoints).toMatchObject([{ addresses: ['10.0.0.8'] }, 'WrongFamily']);
  });

  it('has a hostname only in the subdomain of the Service', () => {
    const under = (subdomain: string) => podEndpoint(service(), pod({ hostname: 'h', subdomain }), 'IPv4', '');
    expect(under('web')).toHaveProperty('hostname', 'h');
    expect(under('other')).not.toHaveProperty('hostname');
  });
});

it('resolves a named port by name and protocol, in containers before sidecars', () => {
  const portsOf = portResolver(
    service({
      ports: [
        { name: 'fixed', port: 1, targetPort: 11, appProtocol: 'h2c' },
        { name: 'udp', port: 2, targetPort: 'dns', protocol: 'UDP' },
        { name: 'main', port: 3, targetPort: 'http' },
      ],
    }),
  );
  const fixed = { name: 'fixed', protocol: 'TCP', port: 11, appProtocol: 'h2c' };
  const full = pod({
    ports: [
      { name: 'dns', containerPort: 21 },
      { name: 'http', containerPort: 31 },
    ],
    sidecarPorts: [
      { name: 'dns', containerPort: 22, protocol: 'UDP' },
      { name: 'http', containerPort: 32 },
    ],
  });
  expect(portsOf(full)).toEqual([
    fixed,
    { name: 'udp', protocol: 'UDP', port: 22 },
    { name: 'main', protocol: 'TCP', port: 31 },
  ]);
  expect(portsOf(pod({ ports: [] }))).toEqual([fixed]);
});

it.each([
  [{ clusterIP: '10.96.0.1', ipFamilies: ['IPv4', 'IPv6'] }, ['IPv4', 'IPv6'], false],
  [{ clusterIP: 'fd00::1' }, ['IPv6'], false],
  [{ clusterIP: 'None' }, ['IPv4', 'IPv6'], true],
  [{}, ['IPv4', 'IPv6'], true],
])('takes a Service with %o to have the families %o', (spec, families, headless) => {
  const view = serviceKind.fromJson({ spec });
  expect([familiesOf(view), isHeadless(view)]).toEqual([families, headless]);
});

it('selects no Pods for an ExternalName or an empty selector', () => {
  const selectors = [{}, { type: 'ExternalName' }, { selector: {} }].map((options) => podSelectorOf(service(options)));
  expect(selectors).toEqual([{ app: 'web' }, undefined, undefined]);
});
