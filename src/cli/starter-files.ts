// What `troupe new` writes. `name` is a DNS label, so it needs no escaping.

export function testCommand(name: string): string {
  return `node --import kube-troupe/register --test ${name}.test.ts`;
}

export function starterType(name: string): string {
  return `import { children, defineActor, defineKind, podKind, serviceKind } from 'kube-troupe';

const configMapKind = defineKind<{ data?: Record<string, string> }>({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  plural: 'configmaps',
});

/** Keeps a ConfigMap beside each Service, with the addresses of its ready Pods. */
export default defineActor({
  name: '${name}',
  // There is one actor for each subject that passes the filter.
  subject: serviceKind,
  filter: (service) => Object.keys(service.spec.selector ?? {}).length > 0,
  // It runs whenever its subject, an input or something that it owns changes.
  inputs: ({ selected }) => ({ pods: selected(podKind, (service) => service.spec.selector) }),
  owns: { configMaps: children(configMapKind) },
  // Say what should exist. The runtime creates, repairs and deletes to match.
  desired({ name, inputs }) {
    const ready = inputs.pods.all().filter((pod) => pod.ready && !pod.terminating);
    const addresses = ready.flatMap((pod) => pod.ips).sort();
    return { configMaps: [{ metadata: { name: \`\${name}-${name}\` }, data: { addresses: addresses.join(',') } }] };
  },
});
`;
}

export function starterTest(name: string): string {
  return `// Run with: ${testCommand(name)}
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { aPod, aService, TestBed, type WireObject } from 'kube-troupe/testing';
import actorType from './${name}.js';

type ConfigMap = WireObject & { data: Record<string, string> };

test('the ConfigMap follows the ready Pods of its Service', async (t) => {
  // A cluster in memory, on a virtual clock.
  const bed = new TestBed(actorType);
  t.after(() => bed.stop());
  const addresses = () => bed.cluster.get<ConfigMap>('ConfigMap', 'default', 'web-${name}')?.data.addresses;

  bed.cluster.create(aService('web'));
  bed.cluster.create(aPod('web-1', { ip: '10.0.0.1' }));
  bed.cluster.create(aPod('web-2', { ip: '10.0.0.2', ready: false }));
  await bed.settle();
  assert.equal(addresses(), '10.0.0.1');

  bed.cluster.apply(aPod('web-2', { ip: '10.0.0.2', ready: true }));
  assert.deepEqual(await bed.settle(), [{ verb: 'update', kind: 'ConfigMap', name: 'web-${name}' }]);
  assert.equal(addresses(), '10.0.0.1,10.0.0.2');
});
`;
}
