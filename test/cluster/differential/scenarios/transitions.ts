import { expect } from 'vitest';
import { MIRRORED_SLICES } from '../../../oracle/snapshot.ts';
import type { Scenarios } from '../play.ts';
import { SELECTORLESS, subset, TO_EXTERNAL_NAME } from '../shapes.ts';
import type { Stage } from '../stage.ts';

/** The last octets that each controller's objects hold for `db`. */
function published(s: Stage, due: Record<'slices' | 'mirror' | 'legacy', number[]>) {
  const octets = (groups: Record<string, string[]>) =>
    Object.values(groups).flatMap((ips) => ips.map((ip) => Number(ip.split('.')[3])));
  return s.agree((v) =>
    expect({
      slices: octets(v.groups('db')),
      mirror: octets(v.groups('db', MIRRORED_SLICES)),
      legacy: octets(v.subsets('db')),
    }).toEqual(due),
  );
}

const selector = { app: 'web' };

/** A Service passes from one controller to another. */
export const transitionScenarios: Scenarios = {
  async 'adding a selector replaces the hand-made addresses and their mirror'(s) {
    await Promise.all([s.service('db', SELECTORLESS), s.endpoints('db', [subset({ a: 80 }, ['10.0.0.99'])]), s.pod(1)]);
    await published(s, { slices: [], mirror: [99], legacy: [99] });
    await s.patch('services', 'db', { spec: { selector } });
    await published(s, { slices: [1], mirror: [], legacy: [1] });
  },

  async 'removing the selector freezes the slices and hands the Endpoints to its owner and the mirror'(s) {
    await Promise.all([s.service('db', { selector }), s.pod(1)]);
    await published(s, { slices: [1], mirror: [], legacy: [1] });
    await s.patch('services', 'db', { spec: { selector: null } });
    await published(s, { slices: [1], mirror: [1], legacy: [1] });
    await s.pod(2);
    await s.endpoints('db', [subset({ a: 80 }, ['10.0.0.99'])]);
    await published(s, { slices: [1], mirror: [99], legacy: [99] });
    await s.patch('services', 'db', { spec: { selector } });
    await published(s, { slices: [1, 2], mirror: [], legacy: [1, 2] });
  },

  async 'of the Service types, only ExternalName stops the controllers, and it comes back as headless'(s) {
    await s.service('db', { selector });
    for (const [index, type] of ['NodePort', 'LoadBalancer', 'ClusterIP'].entries()) {
      await s.patch('services', 'db', { spec: { type } });
      await s.pod(index + 1);
    }
    await published(s, { slices: [1, 2, 3], mirror: [], legacy: [1, 2, 3] });
    await s.patch('services', 'db', { spec: TO_EXTERNAL_NAME });
    await s.caughtUp();
    await s.patch('pods', 'p3', { metadata: { labels: { app: 'other' } } });
    await s.caughtUp();
    await published(s, { slices: [1, 2, 3], mirror: [], legacy: [1, 2, 3] });
    await s.patch('services', 'db', { spec: { type: 'ClusterIP', externalName: null, clusterIP: 'None' } });
    await published(s, { slices: [1, 2], mirror: [], legacy: [1, 2] });
  },
};
