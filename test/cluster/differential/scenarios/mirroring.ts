import { expect } from 'vitest';
import { MANAGED_BY, MIRRORED_SLICES, SERVICE_NAME, TRIGGER_TIME } from '../../../oracle/snapshot.ts';
import { mirrored } from '../expectations.ts';
import type { Scenarios } from '../play.ts';
import { SELECTORLESS, subset } from '../shapes.ts';

const ONE = [subset({ a: 80 }, ['10.0.0.1'])];
const MIRROR_OF_ONE = { 'IPv4 a:80': ['10.0.0.1'] };

export const mirroringScenarios: Scenarios = {
  async 'subsets are repacked before they are mirrored, and not ready wins'(s) {
    await s.service('db', SELECTORLESS);
    await s.endpoints('db', [subset({ a: 80, b: 81 }, ['10.0.0.1', '10.0.0.2']), subset({ a: 80 }, ['10.0.0.3'])]);
    await mirrored(s, { 'IPv4 a:80': ['10.0.0.1', '10.0.0.2', '10.0.0.3'], 'IPv4 b:81': ['10.0.0.1', '10.0.0.2'] });
    await s.endpoints('db', [subset({ a: 80 }, ['10.0.0.4']), subset({ a: 80 }, [], ['10.0.0.4'])]);
    await mirrored(s, { 'IPv4 a:80': ['10.0.0.4 unready'] });
    await s.endpoints('db', [subset({}, ['10.0.0.5'])]);
    await mirrored(s, { IPv4: ['10.0.0.5'] });
    await s.endpoints('db', []);
    await mirrored(s, {});
  },

  async 'addresses are mirrored in canonical form, in a slice per family, whatever the Service’s family'(s) {
    await s.service('db', SELECTORLESS);
    await s.endpoints('db', [subset({ a: 80, b: 81 }, ['010.0.0.7', '::ffff:10.0.0.8', 'FD00:0::1'])]);
    await mirrored(s, { 'IPv4 a:80 b:81': ['10.0.0.7', '10.0.0.8'], 'IPv6 a:80 b:81': ['fd00::1'] });
    await s.endpoints('db', [subset({ a: 80 }, ['fd00::2'])]);
    await mirrored(s, { 'IPv6 a:80': ['fd00::2'] });
  },

  async 'a mirror copies the fields of addresses and ports, and adds no zone or further condition'(s) {
    const targetRef = { apiVersion: 'v1', kind: 'Machine', name: 'm', uid: 'typed-by-hand', resourceVersion: '7' };
    const fields = { hostname: 'one', nodeName: 'node-a', targetRef };
    const ports = [{ name: 'dns', port: 53, protocol: 'UDP', appProtocol: 'example.test/dns' }];
    await s.service('db', SELECTORLESS);
    await s.endpoints('db', [{ addresses: [{ ip: '10.0.0.1', ...fields }], ports }]);
    await s.agree((v) =>
      expect(v.slices('db', MIRRORED_SLICES).map(({ ports, endpoints }) => ({ ports, endpoints }))).toEqual([
        { ports, endpoints: [{ addresses: ['10.0.0.1'], conditions: { ready: true }, ...fields }] },
      ]),
    );
  },

  async 'a mirror belongs to the Endpoints and follows its labels and annotations, but for two'(s) {
    const own = { [SERVICE_NAME]: 'db', [MANAGED_BY]: MIRRORED_SLICES };
    const excluded = {
      [TRIGGER_TIME]: '2024-01-01T00:00:00Z',
      'kubectl.kubernetes.io/last-applied-configuration': '{}',
    };
    await s.service('db', SELECTORLESS, { labels: { of: 'service' } });
    for (const labels of [{ team: 'a' }, { constructor: 'b' }] as object[]) {
      await s.endpoints('db', ONE, { labels, annotations: { ...labels, ...excluded } });
      await s.agree((v) => {
        const [{ metadata }] = v.slices('db', MIRRORED_SLICES);
        expect([metadata.labels, metadata.annotations]).toEqual([{ ...labels, ...own }, labels]);
        expect(metadata.ownerReferences).toMatchObject([{ kind: 'Endpoints', uid: v.legacy('db').metadata.uid }]);
      });
    }
  },

  async 'the skip label and the leader annotation each remove the mirror'(s) {
    const skip = (value: string) => ({ labels: { 'endpointslice.kubernetes.io/skip-mirror': value } });
    await s.service('db', SELECTORLESS);
    for (const excluding of [skip('true'), { annotations: { 'control-plane.alpha.kubernetes.io/leader': '' } }]) {
      await s.endpoints('db', ONE, skip('True'));
      await mirrored(s, MIRROR_OF_ONE);
      await s.endpoints('db', ONE, excluding);
      await mirrored(s, {});
    }
  },

  async 'a mirror needs both the Endpoints and a Service, which may be an ExternalName'(s) {
    await s.endpoints('db', ONE);
    await mirrored(s, {});
    await s.service('db', { ...SELECTORLESS, type: 'ExternalName', externalName: 'db.example.test' });
    await mirrored(s, MIRROR_OF_ONE);
    await s.delete('endpoints', 'db');
    await mirrored(s, {});
    await s.endpoints('db', ONE);
    await mirrored(s, MIRROR_OF_ONE);
    await s.delete('services', 'db');
    await mirrored(s, {});
  },

  async 'a mirror that someone empties or deletes is restored'(s) {
    await Promise.all([s.service('db', SELECTORLESS), s.endpoints('db', ONE)]);
    await mirrored(s, MIRROR_OF_ONE);
    await s.patchSlices('db', { endpoints: [] });
    await mirrored(s, MIRROR_OF_ONE);
    await s.deleteSlices('db');
    await mirrored(s, MIRROR_OF_ONE);
  },
};
