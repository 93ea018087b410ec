import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { children, defineActor, defineKind, fields, startTroupe } from 'kube-troupe';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { type ControlPlane, describeCluster, eventually, startControlPlane, Troupe } from './control-plane.ts';
import appType from './first-release/app-type.ts';
import { CRDS } from './first-release/crds.ts';
import { leastRights, SERVICE_ACCOUNT } from './harness/least-rights.ts';

const pathOf = (file) => fileURLToPath(new URL(file, import.meta.url));
const [APPS, PARTS, DEPLOYMENTS] = ['example.com/v1/apps', 'example.com/v1/parts', 'apps/v1/deployments'];
const LABEL = 'kube-troupe.dev/actor-type';
const RELEASED = JSON.parse(readFileSync(pathOf('first-release/children.json'), 'utf8'));
const deploymentKind = defineKind({ apiVersion: 'apps/v1', kind: 'Deployment', plural: 'deployments' });

function aDeployment(container = {}, spec = {}, metadata = {}) {
  const labels = { app: 'web' };
  const template = { metadata: { labels }, spec: { containers: [{ name: 'web', image: 'web:1', ...container }] } };
  return { metadata: { name: 'web', ...metadata }, spec: { selector: { matchLabels: labels }, template, ...spec } };
}

describeCluster('living with other writers', () => {
  let plane: ControlPlane;
  let api;
  beforeAll(async () => {
    plane = await startControlPlane({ audit: true });
    api = plane.api;
    for (const crd of CRDS) await api.create('customresourcedefinitions', '', crd);
    await eventually(() => plane.kubectl('wait', '--for=condition=Established', 'crd', '--all'));
  });
  afterAll(() => plane?.stop());

  const createApp = (ns, spec) =>
    api.create(APPS, ns, { apiVersion: 'example.com/v1', kind: 'App', metadata: { name: 'web' }, spec });
  const want = (ns, spec) => api.patch(APPS, ns, 'web', { spec });
  const specOf = async (ns) => (await api.get(DEPLOYMENTS, ns, 'web')).spec;
  const containersOf = async (ns) => (await specOf(ns)).template.spec.containers;
  const inject = (ns) =>
    api.patch(DEPLOYMENTS, ns, 'web', [
      { op: 'add', path: '/spec/template/spec/containers/0/env/-', value: { name: 'INJECTED' } },
      { op: 'add', path: '/spec/template/spec/containers/-', value: { name: 'proxy', image: 'proxy:1' } },
    ]);
  const names = (items) => items.map(({ name }) => name);

  async function embed(ns, type = appType) {
    const options = { mode: 'alongside', namespaces: [ns], kubeconfig: plane.kubeconfigFor('troupe'), lease: false };
    const troupe = await startTroupe({ types: [type], ...options });
    onTestFinished(() => troupe.stop());
    await troupe.ready();
    return troupe;
  }

  /** With only the rights that `troupe rbac` prints. `requests` gives those made since it was ready. */
  async function runExample(name) {
    const flags = [
      '--mode=alongside',
      `--controllers=${name}`,
      `--actor=${pathOf(`../../actors/examples/${name}.ts`)}`,
    ];
    const granted = await leastRights(plane, [...flags, '--leader-elect=false']);
    const troupe = await plane.startTroupe(['run', ...granted]);
    onTestFinished(() => troupe.stop());
    await troupe.ready();
    const from = plane.audit().length;
    const requests = () =>
      plane
        .audit()
        .slice(from)
        .filter(({ user }) => user === SERVICE_ACCOUNT);
    return { troupe, requests };
  }

  /** Stores the subject and its children as the first release left them, managedFields included. */
  async function restore(ns) {
    const [app, ...stored] = structuredClone(RELEASED);
    const { uid } = (await createApp(ns, app.spec)).metadata;
    for (const { metadata, ...child } of stored) {
      const { labels, annotations, managedFields, namespace } = metadata;
      const ownerReferences = metadata.ownerReferences?.map((owner) => ({ ...owner, uid }));
      if (!namespace && ns !== 'default') continue;
      if (child.kind === 'Service') child.spec = { ...child.spec, clusterIP: undefined, clusterIPs: undefined };
      const resource = `${child.apiVersion}/${child.kind.toLowerCase()}s`.replace(/^v1\//, '');
      await api.create(resource, namespace ? ns : '', {
        ...child,
        metadata: { name: 'web', labels, annotations, ownerReferences },
      });
      await api.patch(resource, namespace ? ns : '', 'web', { metadata: { managedFields } });
    }
    return app.spec;
  }

  function withLess(spec) {
    const [deployment, [service], [part]] = [spec.deployments[0].spec, spec.services, spec.parts];
    const [web] = deployment.template.spec.containers;
    deployment.template.spec.containers = [{ ...web, env: web.env.slice(0, 1), workingDir: undefined }];
    deployment.minReadySeconds = undefined;
    service.spec.ports.pop();
    part.spec.routes = [{ host: 'a' }];
    spec.maps[0].data = { a: '1' };
    spec.roles[0].rules[0].resourceNames = undefined;
    return spec;
  }

  async function expectLess(ns) {
    const [web, ...others] = await containersOf(ns);
    expect([names(web.env), web.workingDir, names(others)]).toEqual([['A', 'INJECTED'], undefined, ['proxy']]);
    expect((await specOf(ns)).minReadySeconds).toBeUndefined();
    expect(names((await api.get('services', ns, 'web')).spec.ports)).toEqual(['http']);
    expect((await api.get('configmaps', ns, 'web')).data).toEqual({ a: '1' });
    expect((await api.get(PARTS, ns, 'web')).spec.routes).toEqual([{ host: 'a' }]);
  }

  it("the first release's children carry over with no rollout, and lose what is then dropped", async () => {
    const spec = await restore('default');
    await inject('default');
    const [before, patches] = [await specOf('default'), []];
    const troupe = await embed('default');
    await eventually(async () => JSON.stringify((await api.get(PARTS, 'default', 'web')).metadata).includes('[[{'));
    expect(await specOf('default')).toEqual(before);
    expect((await api.get(PARTS, 'default', 'web')).metadata.generation).toBe(1);
    troupe.bus.on('write', ({ error }) => patches.push(error));
    await want('default', withLess(spec));
    await eventually(() => expectLess('default'));
    expect((await api.get('clusterroles', '', 'web')).rules[0].resourceNames).toBeUndefined();
    expect(patches.filter(Boolean)).toEqual([]);
  });

  it('they lose what is dropped in the same upgrade too', async () => {
    const ns = await api.createNamespace();
    await want(ns, { ...withLess(await restore(ns)), roles: [] });
    await inject(ns);
    await embed(ns);
    await eventually(() => expectLess(ns));
  });

  it('injected items survive a change, and a Deployment switches to Recreate and to other alternatives', async () => {
    const ns = await api.createNamespace();
    await embed(ns);
    const fromField = { name: 'A', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } };
    const first = aDeployment({
      env: [fromField],
      readinessProbe: { httpGet: { port: 80 } },
      livenessProbe: { grpc: { port: 1 } },
    });
    await createApp(ns, {
      deployments: [first],
      parts: [{ metadata: { name: 'web' }, spec: { routes: [{ host: 'a' }] } }],
    });
    await eventually(() =>
      api.patch(PARTS, ns, 'web', [{ op: 'add', path: '/spec/routes/-', value: { host: 'theirs' } }]),
    );
    await inject(ns);
    const container = { image: 'web:2', env: [{ name: 'A', value: '1' }], readinessProbe: { tcpSocket: { port: 80 } } };
    const deployments = [aDeployment(container, { strategy: { type: 'Recreate' } })];
    await want(ns, { deployments, parts: [{ metadata: { name: 'web' }, spec: { routes: [{ host: 'b' }] } }] });
    await eventually(async () => expect((await specOf(ns)).strategy).toEqual({ type: 'Recreate' }));
    const containers = await containersOf(ns);
    expect(containers).toMatchObject([
      { ...container, env: [...container.env, { name: 'INJECTED' }] },
      { name: 'proxy' },
    ]);
    expect(containers[0].livenessProbe).toBeUndefined();
    await eventually(async () =>
      expect((await api.get(PARTS, ns, 'web')).spec.routes).toEqual([{ host: 'b' }, { host: 'theirs' }]),
    );
  });

  it("another operator's children are adopted, as plan foretells, though their creates fail otherwise", async () => {
    const ns = await api.createNamespace();
    const service = { metadata: { name: 'web' }, spec: { type: 'NodePort', ports: [{ port: 80, nodePort: 30080 }] } };
    const { uid } = (await createApp(ns, { services: [service], deployments: [aDeployment({ image: 'web:2' })] }))
      .metadata;
    const ownerReferences = [{ apiVersion: 'example.com/v1', kind: 'App', name: 'web', uid, controller: true }];
    await api.create('services', ns, { ...service, metadata: { name: 'web', ownerReferences } });
    await api.create(DEPLOYMENTS, ns, aDeployment({}, {}, { ownerReferences }));
    const flags = [`--actor=${pathOf('first-release/app-type.ts')}`, '--controllers=app', `--namespace=${ns}`];
    const plan = new Troupe(['plan', ...flags, '-o', 'json', '--kubeconfig', plane.kubeconfig]);
    await plan.exited;
    expect(JSON.parse(plan.stdout)).toMatchObject({
      create: [],
      update: [{ kind: 'Deployment' }, { kind: 'Service' }],
    });
    await embed(ns);
    await eventually(async () => expect((await containersOf(ns))[0].image).toBe('web:2'));
    await eventually(async () =>
      expect((await api.get('services', ns, 'web')).metadata.labels).toEqual({ [LABEL]: 'app' }),
    );
  });

  it('initial leaves the scale alone, and once makes no second Job', async () => {
    const ns = await api.createNamespace();
    const jobKind = defineKind({ apiVersion: 'batch/v1', kind: 'Job', plural: 'jobs' });
    const owns = {
      jobs: children(jobKind, { once: true }),
      deployments: children(deploymentKind, { initial: ['spec.replicas'] }),
    };
    const type = defineActor({ name: 'app', subject: appType.subject, owns, desired: ({ subject }) => subject.spec });
    const troupe = await embed(ns, type);
    const template = { spec: { restartPolicy: 'Never', containers: [{ name: 'job', image: 'job:1' }] } };
    await createApp(ns, {
      jobs: [{ metadata: { name: 'j' }, spec: { template } }],
      deployments: [aDeployment({}, { replicas: 2 })],
    });
    await eventually(async () => expect((await api.get(APPS, ns, 'web')).metadata.annotations).toBeDefined());
    await troupe.stop();
    await api.delete('batch/v1/jobs', ns, 'j', { propagationPolicy: 'Background' });
    await api.patch(DEPLOYMENTS, ns, 'web/scale', { spec: { replicas: 7 } });
    await want(ns, { deployments: [aDeployment({ image: 'web:2' }, { replicas: 2 })] });
    await embed(ns, type);
    await eventually(async () => expect((await containersOf(ns))[0].image).toBe('web:2'));
    expect([(await specOf(ns)).replicas, await api.list('batch/v1/jobs', ns)]).toEqual([7, []]);
  });

  it('fields leave nothing behind, not even defaults or an item of a list whose keys only the server knows', async () => {
    const ns = await api.createNamespace();
    const partKind = appType.owns.parts.kind;
    const owns = { deployments: fields(deploymentKind), parts: fields(partKind) };
    await embed(
      ns,
      defineActor({ name: 'app', subject: appType.subject, owns, desired: ({ subject }) => subject.spec }),
    );
    const before = await api.create(DEPLOYMENTS, ns, aDeployment({}, { replicas: 3 }));
    await api.create(PARTS, ns, { apiVersion: 'example.com/v1', kind: 'Part', metadata: { name: 'web' }, spec: {} });
    const containers = [
      { name: 'web', image: 'web:2', livenessProbe: { httpGet: { port: 80 } } },
      { name: 'proxy', image: 'p' },
    ];
    const spec = { replicas: 0, strategy: { type: 'Recreate' }, template: { spec: { containers } } };
    const metadata = { name: 'web' };
    await createApp(ns, {
      deployments: [{ metadata, spec }],
      parts: [{ metadata, spec: { routes: [{ host: 'ours' }] } }],
    });
    await eventually(async () => expect(await specOf(ns)).toMatchObject(spec));
    await eventually(async () => JSON.stringify((await api.get(PARTS, ns, 'web')).metadata).includes('items'));
    await api.patch(PARTS, ns, 'web', [{ op: 'add', path: '/spec/routes/-', value: { host: 'theirs' } }]);
    await api.delete(APPS, ns, 'web');
    await eventually(async () => expect(await specOf(ns)).toEqual(before.spec));
    await eventually(async () => expect((await api.get(PARTS, ns, 'web')).spec.routes).toEqual([{ host: 'theirs' }]));
  });

  it('the reloader rolls a Deployment for its data alone, under its own RBAC', async () => {
    const ns = await api.createNamespace();
    const { requests } = await runExample('reloader');
    await api.create('configmaps', ns, { metadata: { name: 'c' }, data: { a: '1' } });
    await api.create('secrets', ns, { metadata: { name: 's' }, stringData: { a: '1' } });
    const envFrom = [{ configMapRef: { name: 'c' } }, { secretRef: { name: 's' } }];
    const annotations = { 'example.com/reload': 'true' };
    const before = await api.create(DEPLOYMENTS, ns, aDeployment({ envFrom }, {}, { annotations }));
    const seen = new Set([undefined]);
    const rolls = () =>
      eventually(async () => {
        const digest = (await specOf(ns)).template.metadata.annotations?.['example.com/config'];
        return !seen.has(digest) && seen.add(digest);
      });
    await rolls();
    await api.patch('configmaps', ns, 'c', { data: { a: '2' } });
    await rolls();
    await api.patch('secrets', ns, 's', { stringData: { a: '2' } });
    await rolls();
    await api.patch(DEPLOYMENTS, ns, 'web', { metadata: { annotations: { 'example.com/reload': null } } });
    await eventually(async () => expect(await specOf(ns)).toEqual(before.spec));
    expect(requests().filter(({ code }) => code === 403)).toEqual([]);
  });

  it('the reflector copies a Secret, caches no other, and cleans up, under its own RBAC', async () => {
    const [home, target] = [await api.createNamespace(), await api.createNamespace()];
    await api.create('secrets', home, { metadata: { name: 'unrelated' } });
    const { troupe, requests } = await runExample('reflector');
    const label = (resource, ns, name, labels) => api.patch(resource, ns, name, { metadata: { labels } });
    const copies = (expected) =>
      eventually(async () => expect((await api.list('secrets', target)).map(({ data }) => data)).toEqual(expected));
    await label('namespaces', '', target, { 'example.com/reflect-from': home });
    await api.create('secrets', home, {
      metadata: { name: 's', labels: { 'example.com/reflect': 'true' } },
      data: { a: 'eA==' },
    });
    await copies([{ a: 'eA==' }]);
    await label('secrets', target, 's', null);
    await api.patch('secrets', home, 's', { data: { a: null, b: 'eQ==' } });
    await copies([{ b: 'eQ==' }]);
    await eventually(async () => {
      const metrics = await (await fetch(`${troupe.url}/metrics`)).text();
      expect(metrics).toMatch(/^troupe_cache_objects\{resource="secrets"\} 2$/m);
      expect(metrics).toMatch(/^troupe_watch_up\{resource="secrets",namespace=""\} 1$/m);
    });
    for (const [offer, expected] of [
      [null, []],
      ['true', [{ b: 'eQ==' }]],
    ]) {
      await label('secrets', home, 's', { 'example.com/reflect': offer });
      await copies(expected);
    }
    await api.delete('secrets', home, 's');
    await copies([]);
    expect(requests().filter(({ code }) => code === 403)).toEqual([]);
  });
});
