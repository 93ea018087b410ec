import { expect } from 'vitest';
import { TRIGGER_TIME } from '../../../oracle/snapshot.ts';
import { eventually } from '../../control-plane.ts';
import type { Scenarios } from '../play.ts';
import { refuseWrites } from '../refuse-writes.ts';
import { bothFamilies, PORTLESS, SELECTORLESS, serving, subset } from '../shapes.ts';

const OWN_LABEL = { 'endpoints.kubernetes.io/managed-by': 'endpoint-controller' };

/** Legacy Endpoints. Every other scenario compares them too; these state what is particular to them. */
export const endpointsScenarios: Scenarios = {
  async 'an Endpoints lists Pods by readiness in the order of their text, and no terminating ones'(s) {
    await s.service('web');
    await s.agree((v) => expect(v.subsets('web')).toEqual({}));
    await Promise.all([s.pod(2), s.pod(10), s.pod(1), s.pod(3, { ready: false }), s.pod(4)]);
    await s.terminate('p4');
    const listed = (...ips: string[]) => s.agree((v) => expect(v.subsets('web')).toEqual({ 'http:8080': ips }));
    await listed('10.0.0.1', '10.0.0.10', '10.0.0.2', '10.0.0.3 unready');
    await s.patch('services', 'web', { spec: { publishNotReadyAddresses: true } });
    await listed('10.0.0.1', '10.0.0.10', '10.0.0.2', '10.0.0.3', '10.0.0.4');
  },

  async 'each port is in one subset, shared by the ports that have the same addresses'(s) {
    await s.pod(1, serving({ web: 8080 }));
    await s.pod(2, serving({ web: 9090 }));
    await s.pod(3, { ...serving({ web: 8080 }), ready: false });
    const numbered = [81, 82].map((port) => ({ name: `m${port}`, port }));
    await s.service('web', { ports: [{ name: 'web', port: 80, targetPort: 'web' }, ...numbered] });
    await s.agree((v) =>
      expect(v.subsets('web')).toEqual({
        'm81:81 m82:82': ['10.0.0.1', '10.0.0.2', '10.0.0.3 unready'],
        'web:8080': ['10.0.0.1', '10.0.0.3 unready'],
        'web:9090': ['10.0.0.2'],
      }),
    );
  },

  async 'an Endpoints has the first family only, and does not care whether a Node exists'(s) {
    await Promise.all([s.pod(1, bothFamilies(1)), s.pod(2), s.pod(3, { ...bothFamilies(3), node: 'missing' })]);
    await s.service('web', { ipFamilyPolicy: 'RequireDualStack', ipFamilies: ['IPv6', 'IPv4'] });
    await s.agree((v) => expect(v.subsets('web')).toEqual({ 'http:8080': ['fd00::1', 'fd00::3'] }), {
      nudgeStock: true,
    });
  },

  async 'a hand-made Endpoints is taken over: its labels are replaced, its annotations kept'(s) {
    const annotations = { 'example.test/note': 'mine' };
    await s.endpoints('web', [subset({ old: 1 }, ['10.1.1.1'])], { labels: { foreign: 'x' }, annotations });
    await s.pod(1);
    await s.caughtUp();
    await s.service('web', PORTLESS, { labels: { team: 'a' } });
    await s.agree((v) => {
      expect(v.subsets('web')).toEqual({ '': ['10.0.0.1'] });
      expect(v.legacy('web').metadata.labels).toEqual({
        ...OWN_LABEL,
        team: 'a',
        'service.kubernetes.io/headless': '',
      });
      expect(v.legacy('web').metadata.annotations).toMatchObject(annotations);
    });
  },

  async 'a deleted Endpoints comes back, unless its Service has no selector or is gone'(s) {
    await Promise.all([s.service('web'), s.service('bare', SELECTORLESS), s.pod(1)]);
    const exists = () => s.agree((v) => expect(v.snapshot.endpoints).toMatchObject([{ metadata: { name: 'web' } }]));
    await exists();
    await s.delete('endpoints', 'web');
    await exists();
    await s.delete('services', 'web');
    await s.agree((v) => expect(v.snapshot.endpoints).toEqual([]));
  },

  async 'an Endpoints carries the time of the change that caused its last write'(s) {
    await s.pods(1, 2);
    await s.caughtUp();
    await s.service('web');
    const stamped = (time: (created: string) => unknown) =>
      s.agree((v) =>
        expect(v.legacy('web').metadata.annotations?.[TRIGGER_TIME]).toBe(
          time(v.snapshot.services[0].metadata.creationTimestamp),
        ),
      );
    await stamped((created) => created);
    await s.setPod('p1', { ready: false, since: '2024-05-06T07:08:09Z' });
    await stamped(() => '2024-05-06T07:08:09Z');
    await s.delete('pods', 'p2');
    await stamped(() => undefined);
  },

  async 'refused writes raise Warnings, and are made once they are allowed'(s) {
    await Promise.all([s.service('web'), s.pod(1)]);
    await s.agree((v) => expect(v.sizes('web')).toEqual([1]));
    const allow = await refuseWrites(s);
    await Promise.all([s.pod(2), s.service('refused', { selector: { app: 'web' } })]);
    const warning = (reason: string, about: string, component: string) =>
      s.event({ type: 'Warning', reason, about, component });
    await warning('FailedToUpdateEndpointSlices', 'Service/web', 'endpoint-slice-controller');
    await warning('FailedToUpdateEndpoint', 'Endpoints/web', 'endpoint-controller');
    // The stock controller files this one in the wrong namespace.
    for (const { api, runner } of s.sides) {
      const events = () => api.list('events', runner === 'stock' ? 'default' : s.namespace);
      const event = { reason: 'FailedToCreateEndpoint', involvedObject: expect.objectContaining({ name: 'refused' }) };
      await eventually(async () => expect(await events()).toContainEqual(expect.objectContaining(event)));
    }
    await allow();
    await s.agree((v) => expect([v.sizes('web'), v.sizes('refused')]).toEqual([[2], [2]]), { nudgeStock: true });
  },
};
