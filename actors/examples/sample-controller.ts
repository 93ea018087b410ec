import { children, defineActor, defineKind, status } from 'kube-troupe';
import { z } from 'kube-troupe/zod';

const fooKind = defineKind({
  apiVersion: 'samples.example.com/v1alpha1',
  kind: 'Foo',
  plural: 'foos',
  spec: z.object({ deploymentName: z.string().min(1), replicas: z.int().min(1).max(10).default(1) }),
  status: z.object({ availableReplicas: z.int() }),
  columns: { Replicas: '.spec.replicas', Available: '.status.availableReplicas' },
});

const deploymentKind = defineKind<{ spec: object; status?: { availableReplicas?: number } }>({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  plural: 'deployments',
});

/** Does the job of Kubernetes' sample controller: a Deployment for each Foo, whose status says how much of it is up. */
export default defineActor({
  name: 'sample-controller',
  subject: fooKind,
  owns: { deployments: children(deploymentKind), status: status(fooKind) },
  desired({ name, subject, owned }) {
    const { deploymentName, replicas } = subject.spec;
    const labels = { app: 'nginx', controller: name };
    const template = { metadata: { labels }, spec: { containers: [{ name: 'nginx', image: 'nginx:latest' }] } };
    const live = owned.deployments.find(({ metadata }) => metadata.name === deploymentName);
    const availableReplicas = live?.status?.availableReplicas ?? 0;
    const ready = availableReplicas >= replicas;
    return {
      deployments: [
        { metadata: { name: deploymentName }, spec: { replicas, selector: { matchLabels: labels }, template } },
      ],
      status: {
        availableReplicas,
        conditions: [{ type: 'Ready', status: ready, reason: ready ? 'Available' : 'Progressing' }],
      },
    };
  },
});
