import { afterAll, beforeAll, expect, it } from 'vitest';
import { createIn, installCrds } from '../catalog/install.ts';
import { type ControlPlane, eventually, startControlPlane } from '../control-plane.ts';
import { Rollout } from '../faults/rollout.ts';
import { CHART, describeChart, helm } from './helm.ts';

const ACCOUNT = 'system:serviceaccount:ops:kube-troupe';
const [CATALOG, SELECTOR] = ['catalog.kube-troupe.dev', 'selector.kube-troupe.dev'];
const [PODS, MIRRORS] = ['endpointslice-controller.k8s.io', 'endpointslicemirroring-controller.k8s.io'];
const MANAGED_BY = 'endpointslice.kubernetes.io/managed-by';

describeChart('the chart, installed on a real server', () => {
  let plane: ControlPlane;
  let rollout: Rollout;
  beforeAll(async () => {
    plane = await startControlPlane({ audit: true, admissionPlugins: ['OwnerReferencesPermissionEnforcement'] });
    const { api } = plane;
    const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
    await api.create('namespaces', '', { metadata: { name: 'ops', labels } });
    await api.createNode({ name: 'n1' });
    rollout = await Rollout.start(api, 2);
    const annotations = { 'kube-troupe.dev/selector': 'app in (web)' };
    await api.createService(rollout.namespace, 'chosen', { selector: undefined }, { annotations });
    await api.createService(rollout.namespace, 'manual', { selector: undefined });
    await createManualEndpoints();
    await installCrds(plane);
    const create = createIn(plane, rollout.namespace);
    await create('Workload', 'db-1', { addresses: [{ host: '192.0.2.10' }], ports: { sql: { port: 5432 } } });
    const ports = [{ targetPort: 'sql', virtualPort: 5432, protocol: 'TCP' }];
    await create('CatalogService', 'db', { workloads: { prefixes: ['db-'] }, ports });
  });
  afterAll(() => plane?.stop());

  function createManualEndpoints() {
    const subsets = [{ addresses: [{ ip: '10.9.0.1' }], ports: [{ name: 'http', port: 8080 }] }];
    return plane.api.create('endpoints', rollout.namespace, { metadata: { name: 'manual' }, subsets });
  }

  const release = (values) =>
    helm(
      ['upgrade', '--install', 'kube-troupe', CHART, '--namespace=ops'],
      { allowCidrs: ['192.0.2.0/24'], ...values },
      plane.kubeconfig,
    );

  /** Does the kubelet's part: runs the container's arguments under the ServiceAccount's token, and asks its probes. */
  async function runPod() {
    const { spec } = (await plane.api.get('apps/v1/deployments', 'ops', 'kube-troupe')).spec.template;
    const [{ args, readinessProbe, livenessProbe }] = spec.containers;
    const token = (await plane.kubectl('create', 'token', spec.serviceAccountName, '--namespace=ops')).trim();
    const local = [`--kubeconfig=${plane.kubeconfigFor({ token })}`, '--listen=127.0.0.1:0'];
    const troupe = await plane.startTroupe([...args, ...local]);
    for (const { httpGet } of [readinessProbe, livenessProbe]) {
      await troupe.until(async () => (await fetch(troupe.url + httpGet.path)).ok);
    }
    return troupe;
  }

  const requests = () => plane.audit().filter(({ user }) => user === ACCOUNT);
  const expectManagers = (managers) =>
    eventually(async () => {
      const slices = await plane.api.list('endpointslices', rollout.namespace);
      expect(slices.map(({ metadata }): string => metadata.labels[MANAGED_BY]).sort()).toEqual(managers);
    });
  async function expectCleanRun(troupe) {
    expect(await troupe.stop()).toBe(0);
    expect(requests().filter(({ code }) => code === 401 || code === 403)).toEqual([]);
  }

  it('in shadow mode, it reads all that it needs and writes nothing', async () => {
    await release({});
    await expectCleanRun(await runPod());
    expect(new Set(requests().map(({ verb }) => verb))).toEqual(new Set(['list', 'watch']));
  });

  it('its Pod meets the restricted Pod Security Standard', async () => {
    const { metadata, spec } = (await plane.api.get('apps/v1/deployments', 'ops', 'kube-troupe')).spec.template;
    const create = (name, podSpec) =>
      plane.api.create('pods', 'ops', { metadata: { ...metadata, name }, spec: podSpec });
    await create('as-charted', spec);
    await expect(create('as-root', { ...spec, securityContext: {} })).rejects.toThrow(/violates PodSecurity/);
  });

  it('upgraded to alongside, it publishes only what no stock controller does', async () => {
    await release({ mode: 'alongside' });
    const troupe = await runPod();
    await expectManagers([CATALOG, SELECTOR]);
    await expectCleanRun(troupe);
    expect(await plane.api.list('endpoints', rollout.namespace)).toMatchObject([{ metadata: { name: 'manual' } }]);
  });

  it.each([false, true])('upgraded to replace, it creates, updates and deletes; one namespace: %s', async (scoped) => {
    await release({ mode: 'replace', namespaces: scoped ? [rollout.namespace] : [] });
    const troupe = await runPod();
    const all = [CATALOG, PODS, MIRRORS, SELECTOR];
    await expectManagers(all);
    await rollout.step();
    await rollout.published();
    await plane.api.delete('endpoints', rollout.namespace, 'manual');
    await expectManagers([CATALOG, PODS, SELECTOR]);
    await createManualEndpoints();
    await expectManagers(all);
    await expectCleanRun(troupe);
    expect((await plane.api.get('leases', 'ops', 'kube-troupe')).spec.holderIdentity).toBe('');
  });
});
