import { expect, onTestFinished, test } from 'vitest';
import { catalogTypes, fallbackType, selectorType } from '../../../actors/index.ts';
import { ObservedRuntime } from '../../../src/observe/observed-runtime.ts';
import { aNode, aPod, aService, TestBed } from '../../../src/testing.ts';
import { GRACE_MS } from './rig.ts';

const types = (options?) => [selectorType(), fallbackType(), ...catalogTypes(options)];

test('shadow mode finds no drift beside a troupe that writes, and the dead addresses that one leaves when it stops', async () => {
  const bed = new TestBed(types({ allowCidrs: ['192.0.2.0/24'] }), { mode: 'alongside' });
  const { cluster, clock } = bed;
  const apply = (kind, name, spec) =>
    cluster.apply({ apiVersion: 'catalog.kube-troupe.dev/v1alpha1', kind, metadata: { name }, spec });
  const vm = (n, maintenance) =>
    apply('Workload', `vm-${n}`, { addresses: [{ host: `192.0.2.${n}` }], ports: { http: { port: 80 } }, maintenance });
  const annotations = { 'kube-troupe.dev/selector': 'app in (web)', 'kube-troupe.dev/fallback': 'vms' };
  for (const object of [aNode('node-1'), aPod('web-1'), aService('web', { selector: null, annotations })])
    cluster.create(object);
  const ports = [{ targetPort: 'http', virtualPort: 80 }];
  apply('CatalogService', 'vms', { workloads: { names: ['vm-1'] }, backups: [{ names: ['vm-2'] }], ports });
  for (const n of [1, 2]) vm(n, false);

  const shadow = new ObservedRuntime({ transport: cluster.connect(), types: types(), clock });
  const drift = [];
  shadow.bus.on('drift', ({ actor, appeared }) => drift.push(...appeared.map(({ kind }) => `${actor.type} ${kind}`)));
  shadow.start();
  onTestFinished(() => shadow.stop());
  for (const down of [true, false]) {
    vm(1, down);
    cluster.apply(aPod('web-1', { ready: !down }));
    await clock.advance(2 * GRACE_MS);
  }
  expect(drift).toEqual([]);

  await bed.stop();
  cluster.delete('Pod', 'default', 'web-1', { gracePeriodSeconds: 0 });
  vm(1, true);
  await clock.advance(2 * GRACE_MS);
  expect(new Set(drift)).toEqual(new Set(['catalog WrongCondition', 'selector DeadAddress']));
});
