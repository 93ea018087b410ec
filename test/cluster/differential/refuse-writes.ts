import { expect } from 'vitest';
import { eventually } from '../control-plane.ts';
import type { Stage } from './stage.ts';

const POLICIES = 'admissionregistration.k8s.io/v1/validatingadmissionpolicies';
const BINDINGS = 'admissionregistration.k8s.io/v1/validatingadmissionpolicybindings';

/** Makes the servers refuse to store slices and Endpoints in the stage's namespace. Gives the function that ends it. */
export async function refuseWrites(stage: Stage): Promise<() => Promise<void>> {
  await stage.each(async (api, name) => {
    const resources = ['endpoints', 'endpointslices'];
    const matchConstraints = {
      namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': name } },
      resourceRules: [{ apiGroups: ['*'], apiVersions: ['v1'], operations: ['CREATE', 'UPDATE'], resources }],
    };
    const validations = [{ expression: 'false', reason: 'Forbidden' }];
    await api.create(POLICIES, '', { metadata: { name }, spec: { matchConstraints, validations } });
    await api.create(BINDINGS, '', { metadata: { name }, spec: { policyName: name, validationActions: ['Deny'] } });
    const trial = () => api.request('POST', `/api/v1/namespaces/${name}/endpoints?dryRun=All`, { metadata: { name } });
    await eventually(() => expect(trial()).rejects.toMatchObject({ code: 403 }));
  });
  return () => stage.each((api, name) => api.delete(BINDINGS, '', name));
}
