import { expect } from 'vitest';
import { MANAGED_BY, MIRRORED_SLICES, SERVICE_NAME, TRIGGER_TIME } from '../../../oracle/snapshot.ts';
import { mirrored } from '../expectations.ts';
import type { Scenarios } from '../play.ts';
import { SELECTORLESS, subset } from '../shapes.ts';
import type { Stage } from '../stage.ts';

async function dbWithOneAddress(s: Stage): Promise<void> {
  await Promise.all([s.service('db', SELECTORLESS), s.endpoints('db', [subset({ a: 1 }, ['fd00::1'])])]);
  await mirrored(s, { 'IPv6 a:1': ['fd00::1'] });
}

export const mirroringFaults: Scenarios = {
  async 'a new port and a new family together are one update and one create'(s) {
    await dbWithOneAddress(s);
    const writes = await s.writes('endpointslices', async () => {
      await s.endpoints('db', [subset({ a: 2 }, ['fd00::1', '10.0.0.1'])]);
      await mirrored(s, { 'IPv4 a:2': ['10.0.0.1'], 'IPv6 a:2': ['fd00::1'] });
    });
    expect(writes).toEqual(['create', 'update']);
  },

  async 'two unnamed ports of the same addresses are mirrored in a slice each'(s) {
    await s.service('db', SELECTORLESS);
    await s.endpoints('db', [subset({ '': 80 }, ['10.0.0.1']), subset({ '': 81 }, ['10.0.0.1'])]);
    await mirrored(s, { 'IPv4 :80': ['10.0.0.1'], 'IPv4 :81': ['10.0.0.1'] });
  },

  async 'ports with an appProtocol are compared by value'(s) {
    const twin = { addresses: [{ ip: '10.0.0.1' }], ports: [{ name: 'a', port: 80, appProtocol: 'http' }] };
    await Promise.all([s.service('db', SELECTORLESS), s.endpoints('db', [twin, twin])]);
    await mirrored(s, { 'IPv4 a:80': ['10.0.0.1'] });
  },

  async 'a mirror that is relabelled to another manager is replaced, and mirroring goes on'(s) {
    await dbWithOneAddress(s);
    await s.patchSlices('db', { metadata: { labels: { [MANAGED_BY]: 'example.test' } } });
    await s.endpoints('db', [subset({ a: 1 }, ['fd00::2'])]);
    await mirrored(s, { 'IPv6 a:1': ['fd00::2'] });
  },

  async 'a mirror without ports, or of an Endpoints with the service-name label, is not rewritten'(s) {
    await s.service('db', SELECTORLESS);
    await s.endpoints('db', [subset({}, ['10.0.0.1'])], { labels: { [SERVICE_NAME]: 'db' } });
    await mirrored(s, { IPv4: ['10.0.0.1'] });
    const touch = () => s.patch('endpoints', 'db', { metadata: { annotations: { [TRIGGER_TIME]: 'now' } } });
    expect(await s.writes('endpointslices', touch)).toEqual([]);
  },

  async 'addresses beyond the limit spill into another slice'(s) {
    const ips = Array.from({ length: 1005 }, (_, n) => `10.1.${n >> 8}.${n & 255}`);
    await Promise.all([s.service('db', SELECTORLESS), s.endpoints('db', [subset({ a: 1 }, [...ips, 'fd00::1'])])]);
    await s.agree((v) => expect(v.sizes('db', MIRRORED_SLICES)).toEqual([1000, 5, 1]));
  },

  async 'a foreign finalizer survives the update of a mirror'(s) {
    await dbWithOneAddress(s);
    const metadata = { finalizers: ['example.test/hold'] };
    await s.patchSlices('db', { metadata });
    await s.endpoints('db', [subset({ a: 2 }, ['fd00::2'])]);
    await s.agree((v) => expect(v.slices('db', MIRRORED_SLICES)).toMatchObject([{ metadata, ports: [{ port: 2 }] }]));
  },

  async 'one address under two hostnames is mirrored under both'(s) {
    const addresses = ['one', 'two'].map((hostname) => ({ ip: '10.0.0.1', hostname }));
    await Promise.all([s.service('db', SELECTORLESS), s.endpoints('db', [{ addresses, ports: [{ port: 80 }] }])]);
    await mirrored(s, { 'IPv4 :80': ['10.0.0.1', '10.0.0.1'] });
  },

  async 'a mirror that loses its owner is replaced by one that has it'(s) {
    await dbWithOneAddress(s);
    await s.patchSlices('db', { metadata: { ownerReferences: null } });
    await s.agree((v) =>
      expect(v.slices('db', MIRRORED_SLICES)).toMatchObject([
        { metadata: { ownerReferences: [{ kind: 'Endpoints' }] } },
      ]),
    );
  },
};
