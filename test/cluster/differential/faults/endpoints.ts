import { expect } from 'vitest';
import { forRange } from '../for-range.ts';
import type { Scenarios } from '../play.ts';
import { serving, subset } from '../shapes.ts';
import type { View } from '../view.ts';

const overCapacity = (v: View) => v.legacy('web').metadata.annotations?.['endpoints.kubernetes.io/over-capacity'];

export const endpointsFaults: Scenarios = {
  async 'an Endpoints over capacity is valid, is not rewritten, and recovers when the Pods go'(s) {
    await s.pods(1, 1001, () => serving({ web: 8080 }));
    await s.pod(1002, { ...serving({ web: 9090 }), ready: false });
    await s.caughtUp();
    await s.service('web', { ports: [{ port: 80, targetPort: 'web' }] });
    await s.agree((v) => {
      expect(Object.entries(v.subsets('web')).map(([ports, ips]) => [ports, ips.length])).toEqual([[':8080', 1000]]);
      expect(overCapacity(v)).toBe('truncated');
    });
    const touchThrice = async () => {
      for (let n = 0; n < 3; n++) await s.touch('web');
    };
    expect(await s.writes('endpoints', touchThrice)).toEqual([]);
    await forRange(3, 1002, (n) => s.delete('pods', `p${n}`));
    await s.agree((v) =>
      expect([v.subsets('web'), overCapacity(v)]).toEqual([{ ':8080': ['10.0.0.1', '10.0.0.2'] }, undefined]),
    );
  },

  async 'an outside edit of an Endpoints is repaired'(s) {
    await Promise.all([s.service('web'), s.pod(1)]);
    const isRight = () => s.agree((v) => expect(v.subsets('web')).toEqual({ 'http:8080': ['10.0.0.1'] }));
    await isRight();
    await s.patch('endpoints', 'web', { subsets: [subset({ http: 8080 }, ['10.6.6.6'])] });
    await isRight();
  },

  async 'a Pod with an address but no Node is listed without a nodeName'(s) {
    await Promise.all([s.pod(1), s.pod(2, { node: undefined })]);
    await s.service('web');
    await s.agree((v) => expect(v.subsets('web')).toEqual({ 'http:8080': ['10.0.0.1', '10.0.0.2'] }));
  },

  async 'the reserved labels on a Service cause no rewriting of its Endpoints'(s) {
    const labels = { 'service.kubernetes.io/headless': '', 'endpoints.kubernetes.io/managed-by': 'example.test' };
    await Promise.all([s.service('web', {}, { labels }), s.pod(1)]);
    await s.agree((v) => expect(v.subsets('web')).toEqual({ 'http:8080': ['10.0.0.1'] }));
    expect(await s.writes('endpoints', () => s.touch('web'))).toEqual([]);
  },
};
