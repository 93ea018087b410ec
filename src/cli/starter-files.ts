// What `troupe new` writes. `name` is a DNS label, so it needs no escaping.

export function testCommand(name: string): string {
  return `node --import kube-troupe/register --test ${name}.test.ts`;
}

export function starterType(name: string): string {
  return `import { children, defineActor, defineKind, status } from 'kube-troupe';
import { z } from 'kube-troupe/zod';

// The types, the CRD and the test's validation all follow from this.
export const websiteKind = defineKind({
  apiVersion: '${name}.example.com/v1',
  kind: 'Website',
  plural: 'websites',
  spec: z.object({ image: z.string().min(1), replicas: z.int().min(0).default(1) }),
  status: z.object({ available: z.int(), observedGeneration: z.int() }),
  rules: [{ rule: "!self.image.endsWith(':latest')", message: 'pin the image to a version' }],
  columns: { Available: '.status.available', Ready: '.status.conditions[?(@.type=="Ready")].status' },
});

// A kind that the cluster has already needs only a type.
const deploymentKind = defineKind<{ spec: object; status?: { availableReplicas?: number } }>({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  plural: 'deployments',
});

export default defineActor({
  name: '${name}',
  // There is one actor for each Website. It runs whenever that changes, or something that it owns.
  subject: websiteKind,
  owns: { deployments: children(deploymentKind), status: status(websiteKind) },
  // Say what should exist. The runtime creates, repairs and deletes to match.
  desired({ name, subject, owned }) {
    const { image, replicas } = subject.spec;
    const labels = { website: name };
    const template = { metadata: { labels }, spec: { containers: [{ name: 'web', image }] } };
    const available = owned.deployments[0]?.status?.availableReplicas ?? 0;
    const ready = available >= replicas;
    return {
      deployments: [{ metadata: { name }, spec: { replicas, selector: { matchLabels: labels }, template } }],
      status: { available, conditions: [{ type: 'Ready', status: ready, reason: ready ? 'Available' : 'Starting' }] },
    };
  },
});
`;
}

export function starterTest(name: string): string {
  return `// Run with: ${testCommand(name)}
import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { ViewOf } from 'kube-troupe';
import { TestBed, type WireObject } from 'kube-troupe/testing';
import actorType, { type websiteKind } from './${name}.js';

type Website = WireObject & Pick<ViewOf<typeof websiteKind>, 'status'>;

const website = (spec: object) => ({
  apiVersion: '${name}.example.com/v1',
  kind: 'Website',
  metadata: { name: 'blog' },
  spec,
});

test('a Website gets a Deployment, and is Ready once that is', async (t) => {
  // A cluster in memory, on a virtual clock.
  const bed = new TestBed(actorType);
  t.after(() => bed.stop());
  const ready = () => bed.cluster.get<Website>('Website', 'default', 'blog')?.status?.conditions?.[0]?.status;

  assert.throws(() => bed.cluster.create(website({ image: 'nginx:latest' })), /pin the image/);
  bed.cluster.create(website({ image: 'nginx:1.29' }));
  await bed.settle();
  assert.equal(ready(), 'False');

  bed.cluster.patch('Deployment', 'default', 'blog', { status: { availableReplicas: 1 } });
  await bed.settle();
  assert.equal(ready(), 'True');

  // The leader is killed, and its successor finds nothing to write.
  await bed.failOver();
  assert.deepEqual(await bed.settle(), []);
});
`;
}
