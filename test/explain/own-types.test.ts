import { describe, expect, it } from 'vitest';
import { children, defineActor, defineKind, serviceKind, status } from 'kube-troupe';
import peers from '../../actors/examples/peers.ts';
import { collectPlan } from '../../src/explain/collect-plan.ts';
import { explainService } from '../../src/explain/explain-service.ts';
import { Inventory } from '../../src/explain/inventory.ts';
import { planLines } from '../../src/explain/plan-lines.ts';
import { podKind } from '../../src/kube/kinds/pod.ts';
import { findActors, rehearse } from '../../src/runtime/root/rehearse.ts';
import { pod, service } from './manifests.ts';

const subject = { namespace: 'shop', name: 'web' };

function inventory(): Inventory {
  const result = new Inventory();
  result.add(serviceKind, [
    serviceKind.fromJson(service({}, { ...subject, annotations: { 'example.com/peers': 'true' } })),
  ]);
  result.add(podKind, [podKind.fromJson(pod(1, { metadata: { namespace: 'shop' } }))]);
  return result;
}

const typeWith = (name: string, more: object) =>
  defineActor({ name, subject: serviceKind, desired: () => ({}), ...more });
const fail = () => {
  throw new Error('oops');
};

describe("a user's actor type", () => {
  it('is planned like any other', async () => {
    expect(planLines(collectPlan(await Promise.all(findActors([peers], inventory().storeOf).map(rehearse))))).toEqual(
      expect.arrayContaining([
        '+ create ConfigMap shop/web-peers (peers, for shop/web)',
        '    + data.peers: "10.0.0.1"',
      ]),
    );
  });

  it('shows every patch of its subject', async () => {
    const [widgets, parts] = ['Widget', 'Part'].map((kind) =>
      defineKind({ apiVersion: 'a.test/v1', kind, plural: `${kind.toLowerCase()}s` }),
    );
    const type = typeWith('maker', {
      subject: widgets,
      owns: { parts: children(parts, { once: true }), status: status(widgets) },
      desired: () => ({ parts: [{ metadata: { name: 'p' } }], status: { made: 1 } }),
      finalize() {},
    });
    const files = new Inventory();
    files.add(widgets, [widgets.fromJson({ metadata: subject })]);
    const changes = collectPlan(await Promise.all(findActors([type], files.storeOf).map(rehearse)));
    expect(changes.find(({ verb }) => verb === 'update').after).toMatchObject({
      metadata: {
        finalizers: ['kube-troupe.dev/maker'],
        annotations: { 'made.kube-troupe.dev/parts': expect.any(String) },
      },
      status: { made: 1 },
    });
  });

  it('adds its rows and Warnings to an explanation, even where another type throws', async () => {
    const row = { name: 'vm-1', published: true, ready: true, reason: 'Healthy', message: '' };
    const types = [
      typeWith('mute', { explain: fail }),
      typeWith('broken', { desired: fail }),
      typeWith('vms', {
        explain: () => ({
          rows: [row],
          findings: [
            { reason: 'Note', message: '' },
            { severity: 'error', reason: 'Lost', message: '' },
          ],
        }),
      }),
      typeWith('warner', { desired: (scope: any) => (scope.event('Warning', 'Odd', 'It is odd'), {}) }),
    ];
    expect(await explainService(types, inventory(), subject)).toMatchObject({
      verdict: 'Service shop/web has 1 ready endpoint. It has 1 error and 3 warnings.',
      pods: [row],
      findings: [
        { severity: 'error', reason: 'Lost' },
        { reason: 'ExplainFailed', message: 'The mute actor cannot explain itself: oops' },
        { reason: 'PlanFailed', message: 'The broken actor cannot plan: oops' },
        { severity: 'warning', reason: 'Odd', message: 'It is odd' },
        { severity: 'info', reason: 'Note' },
        { reason: 'NodesAssumed' },
      ],
    });
  });

  it('is left out, if it is optional, until one of its custom kinds has been read', () => {
    const kind = defineKind({ apiVersion: 'example.test/v1', kind: 'Machine', plural: 'machines' });
    const [type, read] = [typeWith('machines', { subject: kind, optional: true }), inventory()];
    expect(read.serves(type)).toBe(false);
    read.add(kind, []);
    expect(read.serves(type)).toBe(true);
  });
});
