import { expect } from 'vitest';
import { ZONE_LABEL } from '../../control-plane.ts';
import { readyCondition } from '../../harness/fixtures.ts';
import { hinted } from '../expectations.ts';
import type { Scenarios } from '../play.ts';
import { acrossZones, bothFamilies, DUAL_STACK, TOPOLOGY_AWARE } from '../shapes.ts';
import type { Stage } from '../stage.ts';

const hintEvent = (s: Stage, type: string, reason: string) =>
  s.event({ type, reason, about: 'Service/web', component: 'endpoint-slice-controller' });

export const hintScenarios: Scenarios = {
  async 'trafficDistribution hints each ready endpoint to where it runs'(s) {
    await s.pod(1);
    await s.pod(2, { node: 'node-b', ready: false });
    await s.pod(3, { node: 'spare' });
    await s.service('web');
    const [zone, node] = [{ forZones: [{ name: 'a' }] }, (name: string) => ({ forNodes: [{ name }] })];
    for (const [trafficDistribution, first, third] of [
      ['PreferClose', zone, undefined],
      ['PreferSameNode', { ...zone, ...node('node-a') }, node('spare')],
      ['PreferSameZone', zone, undefined],
      [null, undefined, undefined],
    ]) {
      await s.patch('services', 'web', { spec: { trafficDistribution } });
      await s.agree((v) =>
        expect(['p1', 'p2', 'p3'].map((pod) => v.byPod('web')[pod].hints)).toEqual([first, undefined, third]),
      );
    }
  },

  async 'topology-aware hints lend endpoints to zones that have none'(s) {
    await s.pods(1, 7);
    await s.caughtUp();
    await s.service('web', {}, TOPOLOGY_AWARE);
    await hinted(s, { a: 3, b: 2, c: 2 });
    await hintEvent(s, 'Normal', 'TopologyAwareHintsEnabled');
    await s.patch('services', 'web', { metadata: { annotations: null } });
    await hinted(s, {});
    await hintEvent(s, 'Warning', 'TopologyAwareHintsDisabled');
  },

  async 'topology-aware hints go on and off with the number of ready endpoints'(s) {
    await s.pods(1, 2, acrossZones);
    await s.service('web', { trafficDistribution: 'PreferClose' }, TOPOLOGY_AWARE);
    await hinted(s, {});
    await hintEvent(s, 'Warning', 'TopologyAwareHintsDisabled');
    await s.pod(3, acrossZones(3));
    await hinted(s, { a: 1, b: 1, c: 1 });
    await s.pod(4);
    await hinted(s, {});
    await s.setPod('p1', { ready: false });
    await hinted(s, { a: 1, b: 1, c: 1 });
  },

  async 'the older annotation switches hints on too, and each family is judged alone'(s) {
    await s.pods(1, 3, (n) => ({ ...acrossZones(n), ...(n < 3 && bothFamilies(n)) }));
    await s.service('web', DUAL_STACK, { annotations: { 'service.kubernetes.io/topology-aware-hints': 'auto' } });
    await hinted(s, { a: 1, b: 1, c: 1 });
  },

  async 'a ready endpoint without a zone switches topology-aware hints off'(s) {
    await s.pods(1, 6, acrossZones);
    await s.pod(7, { node: 'spare', ready: false });
    await s.service('web', {}, TOPOLOGY_AWARE);
    await hinted(s, { a: 2, b: 2, c: 2 });
    await s.setPod('p7', { ready: true });
    await hinted(s, {});
  },
};

/** The stock controller misses most Node changes, so it is nudged throughout. troupe must notice by itself. */
const nudged = { nudgeStock: true };

export const nodeScenarios: Scenarios = {
  async 'zone capacity follows the Nodes’ CPU, readiness, roles and zones'(s) {
    await s.pods(1, 12, acrossZones);
    await s.service('web', {}, TOPOLOGY_AWARE);
    await hinted(s, { a: 4, b: 4, c: 4 }, nudged);
    await s.patch('nodes', 'node-a/status', { status: { allocatable: { cpu: '16000m' } } });
    await hinted(s, { a: 8, b: 2, c: 2 }, nudged);
    await s.patch('nodes', 'spare/status', { status: { conditions: [readyCondition(true)] } });
    await hinted(s, {}, nudged);
    await s.patch('nodes', 'spare', { metadata: { labels: { 'node-role.kubernetes.io/control-plane': '' } } });
    await hinted(s, { a: 8, b: 2, c: 2 }, nudged);
    await s.patch('nodes', 'node-c', { metadata: { labels: { [ZONE_LABEL]: 'b' } } });
    await hinted(s, { a: 8, b: 4 }, nudged);
    await s.patch('nodes', 'node-a/status', { status: { conditions: [readyCondition(false)] } });
    await hinted(s, {}, nudged);
  },

  async 'an endpoint in a zone without capacity keeps its own zone'(s) {
    await s.each((api) => api.createNode({ name: 'node-d', zone: 'd', ready: false }));
    await s.pods(1, 6, acrossZones);
    await s.pod(7, { node: 'node-d' });
    await s.service('web', {}, TOPOLOGY_AWARE);
    await hinted(s, { a: 2, b: 2, c: 2, d: 1 }, nudged);
  },

  async 'a Pod is published when its Node arrives, and withdrawn when it goes'(s) {
    await Promise.all([s.service('web'), s.pod(1), s.pod(2, { node: 'late' })]);
    await s.agree((v) => expect(v.sizes('web')).toEqual([1]), nudged);
    await s.each((api) => api.createNode({ name: 'late', zone: 'z' }));
    await s.agree((v) => expect(v.byPod('web').p2).toMatchObject({ nodeName: 'late', zone: 'z' }), nudged);
    await s.delete('nodes', 'late');
    await s.agree((v) => expect(v.sizes('web')).toEqual([1]), nudged);
  },
};
