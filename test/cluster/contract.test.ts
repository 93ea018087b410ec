import { afterAll, beforeAll, describe } from 'vitest';
import { connect } from '../../src/kube/connection/connect.ts';
import type { CustomResource } from '../../src/kube/admission/custom-rules.ts';
import type { Subject } from '../sim/contract/client.ts';
import { apiServerContract } from '../sim/contract.ts';
import { type ControlPlane, describeCluster, startControlPlane } from './control-plane.ts';
import { IS_JUDGE_RELEASE } from './harness/binaries.ts';

function definitionOf({ apiVersion, kind, plural, namespaced }: CustomResource) {
  const [group, name] = apiVersion.split('/');
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  return {
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      names: { kind, plural },
      scope: namespaced ? 'Namespaced' : 'Cluster',
      versions: [{ name, served: true, storage: true, schema, subresources: { status: {} } }],
    },
  };
}

(IS_JUDGE_RELEASE ? describeCluster : describe.skip)('the real API server', () => {
  let plane: ControlPlane;
  let subject: Subject;

  beforeAll(async () => {
    // Without a watch cache, Secrets lose their history as soon as etcd does.
    plane = await startControlPlane({ args: ['--watch-cache-sizes=secrets#0'] });
    await plane.startStock({ controllers: ['garbage-collector-controller'] });
    subject = {
      transport: (await connect({ kubeconfig: plane.kubeconfig })).transport,
      compact: () => plane.compact(),
      register: (resource) =>
        resource.apiVersion !== 'v1' &&
        plane.api.request('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', definitionOf(resource)),
    };
  });

  afterAll(async () => {
    subject?.transport.close();
    await plane?.stop();
  });

  apiServerContract(() => subject);
});
