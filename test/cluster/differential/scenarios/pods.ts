import { expect } from 'vitest';
import type { Scenarios } from '../play.ts';
import { bothFamilies, container, DUAL_STACK, PORTLESS, serving } from '../shapes.ts';

/** Which Pods become endpoints, and with what fields and ports. */
export const podScenarios: Scenarios = {
  async 'an endpoint follows its Pod from pending through ready and terminating to gone'(s) {
    await s.service('web');
    await s.pod(1, { ips: [], phase: 'Pending', ready: false });
    await s.agree((v) => expect(v.groups('web')).toEqual({ IPv4: [] }));
    await s.patch('pods', 'p1/status', {
      status: { phase: 'Running', podIP: '10.0.0.1', podIPs: [{ ip: '10.0.0.1' }] },
    });
    const conditions = (ready: boolean, serving: boolean, terminating: boolean) =>
      s.agree((v) => expect(v.byPod('web').p1.conditions).toEqual({ ready, serving, terminating }));
    await conditions(false, false, false);
    await s.setPod('p1', { ready: true });
    await conditions(true, true, false);
    await s.terminate('p1');
    await conditions(false, true, true);
    await s.setPod('p1', { ready: false });
    await conditions(false, false, true);
    await s.delete('pods', 'p1');
    await s.agree((v) => expect(v.groups('web')).toEqual({ IPv4: [] }));
  },

  async 'finished Pods, Pods without an address and Pods that match only in part are left out'(s) {
    const labels = { app: 'web', constructor: '' };
    await s.pod(1, { labels });
    await s.pod(2, { labels, phase: 'Succeeded' });
    await s.pod(3, { labels, phase: 'Failed' });
    await s.pod(4, { labels, ips: [] });
    await s.pod(5);
    await s.pod(6, { labels, phase: 'Pending', ready: false });
    await s.service('web', { selector: labels });
    await s.agree((v) => expect(v.groups('web')).toEqual({ 'IPv4 http:8080': ['10.0.0.1', '10.0.0.6 unready'] }));
  },

  async 'a relabelled Pod moves between Services, and so does a changed selector'(s) {
    await Promise.all([s.service('web'), s.service('api'), s.pods(1, 2)]);
    await s.agree((v) => expect([v.sizes('web'), v.sizes('api')]).toEqual([[2], [0]]));
    await s.patch('pods', 'p1', { metadata: { labels: { app: 'api' } } });
    await s.agree((v) => expect([v.sizes('web'), v.sizes('api')]).toEqual([[1], [1]]));
    await s.patch('services', 'web', { spec: { selector: { app: 'api' } } });
    await s.agree((v) => expect(Object.keys(v.byPod('web'))).toEqual(['p1']));
  },

  async 'a Pod that is replaced under its name and address is referred to by its new UID'(s) {
    await Promise.all([s.service('web'), s.pod(1)]);
    await s.agree();
    await s.delete('pods', 'p1');
    await s.pod(1);
    await s.agree((v) => expect(v.byPod('web').p1.targetRef.uid).toBe(v.snapshot.pods[0].metadata.uid));
  },

  async 'Pods that share an address stay distinct, and a changed address replaces the old one'(s) {
    await Promise.all([s.service('web'), s.pods(1, 2, () => ({ ips: ['10.0.0.7'] }))]);
    await s.agree((v) => expect(v.groups('web')).toEqual({ 'IPv4 http:8080': ['10.0.0.7', '10.0.0.7'] }));
    await s.patch('pods', 'p2/status', { status: { podIP: '10.0.0.8', podIPs: [{ ip: '10.0.0.8' }] } });
    await s.agree((v) => expect(v.groups('web')).toEqual({ 'IPv4 http:8080': ['10.0.0.7', '10.0.0.8'] }));
  },

  async 'publishNotReadyAddresses makes unready and terminating Pods ready, but not serving'(s) {
    await s.pod(1, { ready: false });
    await s.pod(2);
    await s.terminate('p2');
    await s.service('web', { publishNotReadyAddresses: true });
    await s.agree((v) =>
      expect(v.byPod('web')).toMatchObject({
        p1: { conditions: { ready: true, serving: false } },
        p2: { conditions: { ready: true, terminating: true } },
      }),
    );
    await s.patch('services', 'web', { spec: { publishNotReadyAddresses: false } });
    await s.agree((v) => expect(v.groups('web')['IPv4 http:8080']).toEqual(['10.0.0.1 unready', '10.0.0.2 unready']));
  },

  async 'a Pod on a missing Node is left out with a Warning, unless unready addresses are published'(s) {
    await s.pod(1);
    await s.pod(2, { node: 'missing' });
    await s.pod(3, { node: 'spare' });
    await s.service('web');
    await s.service('all', { selector: { app: 'web' }, publishNotReadyAddresses: true });
    await s.agree((v) => {
      expect(Object.keys(v.byPod('web')).sort()).toEqual(['p1', 'p3']);
      expect(['p1', 'p2', 'p3'].map((pod) => v.byPod('all')[pod].zone)).toEqual(['a', undefined, undefined]);
    });
    const reason = 'FailedToUpdateEndpointSlices';
    await s.event({ type: 'Warning', reason, about: 'Service/web', component: 'endpoint-slice-controller' });
  },

  async 'a hostname is published only to the Service that the subdomain names'(s) {
    await s.pod(1, { spec: { hostname: 'one', subdomain: 'web' } });
    await s.pod(2, { spec: { hostname: 'two', subdomain: 'other' } });
    await s.pod(3, { spec: { subdomain: 'web' } });
    await s.service('web', { clusterIP: 'None' });
    await s.agree((v) =>
      expect(['p1', 'p2', 'p3'].map((pod) => v.byPod('web')[pod].hostname)).toEqual(['one', undefined, undefined]),
    );
  },

  async 'named ports are resolved per Pod, and Pods are grouped by the result'(s) {
    await s.pod(1, serving({ web: 8080 }));
    await s.pod(2, serving({ web: 9090 }));
    await s.pod(3, { ...serving({ web: 8080 }), ready: false });
    await s.pod(4);
    const web = { name: 'web', port: 80, targetPort: 'web', appProtocol: 'kubernetes.io/h2c' };
    await s.service('web', { ports: [web, { name: 'm', port: 81 }] });
    await s.agree((v) =>
      expect(v.groups('web')).toEqual({
        'IPv4 m:81 web:8080': ['10.0.0.1', '10.0.0.3 unready'],
        'IPv4 m:81 web:9090': ['10.0.0.2'],
        'IPv4 m:81': ['10.0.0.4'],
      }),
    );
    await s.patch('services', 'web', { spec: { ports: [{ port: 80, targetPort: 'web' }] } });
    await s.agree((v) => expect(Object.keys(v.groups('web')).sort()).toEqual(['IPv4', 'IPv4 :8080', 'IPv4 :9090']));
  },

  async 'a named port needs the same protocol, and comes from a container, else a sidecar'(s) {
    const dns = (containerPort: number, protocol = 'UDP') => [{ name: 'dns', containerPort, protocol }];
    const sidecar = container(dns(2), { name: 'sidecar', restartPolicy: 'Always' });
    await s.pod(1, { spec: { containers: [container(dns(1))], initContainers: [sidecar] } });
    await s.pod(2, { spec: { containers: [container(dns(1, 'TCP'))], initContainers: [sidecar] } });
    await s.pod(3, { spec: { initContainers: [container(dns(3), { name: 'init' })] } });
    await s.service('web', { ports: [{ name: 'dns', port: 53, protocol: 'UDP', targetPort: 'dns' }] });
    await s.agree((v) =>
      expect(v.groups('web')).toEqual({ 'IPv4 dns:1': ['10.0.0.1'], 'IPv4 dns:2': ['10.0.0.2'], IPv4: ['10.0.0.3'] }),
    );
  },

  async 'a headless Service without ports publishes its Pods without ports'(s) {
    await Promise.all([s.service('web', PORTLESS), s.pods(1, 2)]);
    await s.agree((v) => {
      expect(v.groups('web')).toEqual({ IPv4: ['10.0.0.1', '10.0.0.2'] });
      expect(v.slices('web')[0].metadata.labels['service.kubernetes.io/headless']).toBe('');
    });
  },

  async 'each family of a Service has its own slices, which come and go with it'(s) {
    await s.pod(1, bothFamilies(1));
    await s.pod(2);
    await s.pod(3, { ips: ['FD00:0::3'] });
    await s.service('web');
    await s.service('six', { selector: { app: 'web' }, ipFamilies: ['IPv6'] });
    const v4 = { 'IPv4 http:8080': ['10.0.0.1', '10.0.0.2'] };
    const v6 = { 'IPv6 http:8080': ['fd00::1', 'fd00::3'] };
    await s.agree((v) => expect([v.groups('web'), v.groups('six')]).toEqual([v4, v6]));
    await s.patch('services', 'web', { spec: DUAL_STACK });
    await s.agree((v) => expect(v.groups('web')).toEqual({ ...v4, ...v6 }));
    await s.patch('services', 'web', { spec: { ipFamilyPolicy: 'SingleStack' } });
    await s.agree((v) => expect(v.groups('web')).toEqual(v4));
  },

  async 'a family without Pods has a placeholder of its own'(s) {
    await Promise.all([s.service('web', DUAL_STACK), s.pod(1)]);
    await s.agree((v) => expect(v.groups('web')).toEqual({ 'IPv4 http:8080': ['10.0.0.1'], IPv6: [] }));
  },
};
