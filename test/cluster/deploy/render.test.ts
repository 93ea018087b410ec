import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import manifest from '../../../package.json' with { type: 'json' };
import { Troupe } from '../control-plane.ts';
import { CHART, describeChart, helm, objectsIn, render } from './helm.ts';

/** One line for each verb that the roles allow, less what a Role repeats of the ClusterRole. */
function rightsIn(objects) {
  const rights = objects.flatMap(({ rules = [], metadata: { namespace = '*' } }) =>
    rules.flatMap(({ apiGroups, resources, resourceNames = [], verbs }) =>
      verbs.map((verb) => [namespace, verb, apiGroups, resources, resourceNames].join(' ')),
    ),
  );
  return new Set(rights.filter((right) => right.startsWith('*') || !rights.includes(right.replace(/^\S+/, '*'))));
}

const find = (objects, kind) => objects.find((object) => object.kind === kind);

describeChart('the rendered chart', () => {
  it('passes helm lint', async () => {
    const values = { serviceMonitor: { enabled: true }, alerts: { enabled: true } };
    expect(await helm(['lint', '--strict', '--kube-version=1.34.0', CHART], values)).toContain('0 chart(s) failed');
  });

  it.each([
    { mode: 'shadow' },
    { mode: 'alongside' },
    { mode: 'replace' },
    { mode: 'replace', controllers: ['mirroring', 'selector'], namespaces: ['no', 'ops'], leaseName: 'shard-1' },
    { mode: 'alongside', controllers: ['catalog'], namespaces: ['vms'], allowCidrs: ['192.0.2.0/24'] },
    { mode: 'alongside', controllers: ['endpoints'] },
  ])('grants what `troupe rbac` derives from the flags that it passes: %j', async (values) => {
    const objects = await render(values);
    const [, ...flags] = find(objects, 'Deployment').spec.template.spec.containers[0].args;
    const rbac = new Troupe([
      'rbac',
      '--service-account=ops/kube-troupe',
      ...flags.filter((flag) => !flag.startsWith('--listen')),
    ]);
    expect([await rbac.exited, rbac.stderr]).toEqual([0, '']);
    expect(rightsIn(objects)).toEqual(rightsIn(objectsIn(rbac.stdout)));
    expect(rightsIn(objects).size).toBeGreaterThan(3);
  });

  it('runs a type of --actor alone, with the Lease and no right of a built-in type', async () => {
    const objects = await render({ mode: 'alongside', controllers: ['mine'], extraArgs: ['--actor=/types/mine.ts'] });
    expect(find(objects, 'Deployment').spec.template.spec.containers[0].args).toContain('--controllers=mine');
    expect(new Set([...rightsIn(objects)].map((right) => right.split(' ')[3]))).toEqual(new Set(['leases']));
    expect([...rightsIn(objects)].filter((right) => right.startsWith('ops get'))).toEqual([
      'ops get coordination.k8s.io leases kube-troupe-kube-troupe',
      'ops get coordination.k8s.io leases kube-troupe',
    ]);
  });

  it("puts an operator's rules in the Roles of their namespaces", async () => {
    const extraRoles = { shop: [{ apiGroups: ['apps'], resources: ['deployments'], verbs: ['list'] }] };
    const objects = await render({ builtIn: false, namespaces: ['shop'], extraRoles });
    expect(rightsIn(objects)).toEqual(new Set(['shop list apps deployments ']));
  });

  it("has two replicas of this version, which need neither a Service of their own nor the cluster's DNS", async () => {
    const objects = await render();
    const container = {
      image: `example.test/kube-troupe:${manifest.version}`,
      securityContext: { readOnlyRootFilesystem: true },
    };
    expect(find(objects, 'Deployment').spec).toMatchObject({
      replicas: 2,
      template: { spec: { dnsPolicy: 'Default', containers: [container] } },
    });
    expect([find(objects, 'Service'), find(objects, 'PodDisruptionBudget').spec.maxUnavailable]).toEqual([
      undefined,
      1,
    ]);
  });

  it('carries the alert rules unchanged, and a ServiceMonitor that finds the Pods', async () => {
    const on = { enabled: true, labels: { release: 'prometheus' } };
    const objects = await render({ serviceMonitor: on, alerts: on });
    const [rule, monitor, service, deployment] = ['PrometheusRule', 'ServiceMonitor', 'Service', 'Deployment'].map(
      (kind) => find(objects, kind),
    );
    expect(rule.spec).toEqual(parse(readFileSync(join(CHART, 'alerts.yaml'), 'utf8')));
    expect([rule, monitor]).toMatchObject([{ metadata: { labels: on.labels } }, { metadata: { labels: on.labels } }]);
    expect(service.metadata.labels).toMatchObject(monitor.spec.selector.matchLabels);
    expect(deployment.spec.template.metadata.labels).toMatchObject(service.spec.selector);
  });

  it("passes on a numeric tag and the API server's address as text", async () => {
    const values = { image: { repository: 'r', tag: 20260101 }, apiServer: { host: 'api.example.test', port: 6443 } };
    expect(find(await render(values), 'Deployment').spec.template.spec.containers[0]).toMatchObject({
      image: 'r:20260101',
      env: [{ value: 'api.example.test' }, { value: '6443' }],
    });
  });

  it.each([
    [{ mode: 'replce' }, /mode/],
    [{ replicaCount: 3 }, /replicaCount/],
    [{ controllers: ['slices'] }, /controllers cannot hold "slices": choose from .*endpointslice/],
    [{ extraArgs: ['--leader-elect=false'] }, /extraArgs cannot hold --leader-elect=false/],
    [{ leaseName: 'kube-controller-manager' }, /leaseName/],
    [{ image: {} }, /set image.repository/],
  ])('refuses %j', async (values, message) => {
    await expect(render(values)).rejects.toThrow(message);
  });
});
