import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, it } from 'vitest';
import {
  type ControlPlane,
  describeCluster,
  eventually,
  type Json,
  type PodOptions,
  Program,
  startControlPlane,
} from './control-plane.ts';
import { UNREADY, unreadyPod } from '../endpoints/pods/unready-pods.ts';
import { deployment, ingress, policy, route, running, svc } from '../explain/wiring.ts';

const EXECUTABLE = fileURLToPath(new URL('../../dist/troupe.js', import.meta.url));
const NS = 'shop';
const NOTHING = { create: [], update: [], delete: [] };
const containers = (name: string) => [
  { name: 'main', image: 'example.test/main', ports: [{ name, containerPort: 8080 }] },
];

/** By name: how the Pod differs from a ready one, and its row. */
const PODS: Record<string, [Partial<PodOptions>, published: boolean, ready: boolean, reason: string, message: string]> =
  {
    ready: [{}, true, true, 'Ready', '10.0.0.1'],
    crashing: [{}, true, false, 'NotReady', 'container main keeps crashing'],
    gated: [
      { spec: { readinessGates: [{ conditionType: 'example.test/lb' }] } },
      true,
      false,
      'ReadinessGate',
      'example.test/lb is False: draining',
    ],
    leaving: [{}, true, false, 'Terminating', 'still serves'],
    evicted: [{}, false, false, 'Finished', 'it was evicted'],
    pending: [{ ips: [], node: undefined }, false, false, 'NoIP', 'cannot be scheduled: no room'],
    six: [{ ips: ['fd00::1'] }, false, false, 'WrongFamily', 'fd00::1, and the Service is IPv4'],
    stranded: [{ node: 'gone' }, false, false, 'NodeMissing', 'Node gone'],
    portless: [{ spec: { containers: containers('www') } }, true, true, 'PortNotFound', 'it has www (8080/TCP)'],
    typo: [{ labels: { app: 'wbe' } }, false, false, 'SelectorNearMiss', 'label app is "wbe"'],
  };
const unready = { type: 'Ready', status: 'False' };
const STATUSES = {
  crashing: {
    conditions: [unready],
    containerStatuses: [{ name: 'main', ready: false, state: { waiting: { reason: 'CrashLoopBackOff' } } }],
  },
  gated: {
    conditions: [unready, { type: 'example.test/lb', status: 'False', message: 'draining' }],
    containerStatuses: [{ name: 'main', ready: true }],
  },
  evicted: { phase: 'Failed', reason: 'Evicted' },
  pending: { phase: 'Pending', conditions: [{ type: 'PodScheduled', status: 'False', message: 'no room' }] },
};

describeCluster('check, explain and plan, with read-only tokens', () => {
  let plane: ControlPlane;

  async function troupe(args: string[], input?: string) {
    const program = new Program(process.execPath, [EXECUTABLE, ...args], { input });
    return { code: await program.exited, stdout: program.stdout, stderr: program.stderr };
  }
  /** alice reads the namespace and the Nodes, bob the namespace, carol its Services and Pods, and dave nothing. */
  const as = (user: 'alice' | 'bob' | 'carol' | 'dave', ...args: string[]) =>
    troupe([...args, '--kubeconfig', plane.kubeconfigFor(user)]);
  const parsed = async (running: ReturnType<typeof troupe>): Promise<Json> => {
    const { code, stdout, stderr } = await running;
    expect(code === 0 ? '' : stderr).toBe('');
    return JSON.parse(stdout);
  };
  const explain = (name: string, user: 'alice' | 'bob' | 'carol' = 'alice') =>
    parsed(as(user, 'explain', `${NS}/${name}`, '-o=json'));
  const reasons = ({ findings }: Json) => findings.map(({ reason }: Json) => reason);
  const createPod = (name: string, n: number, options: Partial<PodOptions> = {}) =>
    plane.api.createPod(NS, {
      name,
      labels: { app: 'web' },
      node: 'n1',
      ips: [`10.0.0.${n}`],
      ...options,
      spec: { containers: containers('http'), ...options.spec },
    });

  async function grant(user: string, namespace: string, resources: string[]) {
    const [kind, prefix] = namespace ? ['Role', ''] : ['ClusterRole', 'cluster'];
    const metadata = { name: user };
    const rules = [{ apiGroups: ['*'], resources, verbs: ['get', 'list'] }];
    await plane.api.create(`${prefix}roles`, namespace, { metadata, rules });
    await plane.api.create(`${prefix}rolebindings`, namespace, {
      metadata,
      roleRef: { kind, name: user },
      subjects: [{ kind: 'User', name: user }],
    });
  }

  beforeAll(async () => {
    plane = await startControlPlane({ audit: true });
    const { api } = plane;
    await api.create('namespaces', '', { metadata: { name: NS } });
    const namespaced = ['*'];
    await Promise.all([
      grant('alice', NS, namespaced),
      grant('alice', '', ['nodes']),
      grant('bob', NS, namespaced),
      grant('carol', NS, ['services', 'pods']),
      api.createNode({ name: 'n1', zone: 'a' }),
      api.createNode({ name: 'unused', zone: 'b' }),
      ...Object.entries(PODS).map(([name, [options]], at) => createPod(name, at + 1, options)),
      createPod('solo', 50, { labels: { app: 'solo' } }),
    ]);
    for (const [name, status] of Object.entries(STATUSES)) await api.patch('pods', NS, `${name}/status`, { status });
    await api.delete('pods', NS, 'leaving', { gracePeriodSeconds: 300 });
    const selector = { app: 'solo' };
    await api.createService(NS, 'web', { ports: [{ name: 'http', port: 80, targetPort: 'http' }] });
    await api.createService(NS, 'solo');
    await api.createService(NS, 'former', { selector });
    await api.createService(
      NS,
      'hinted',
      { selector },
      { annotations: { 'service.kubernetes.io/topology-mode': 'Auto' } },
    );
    await api.createService(NS, 'idle');

    // The stock controller publishes nothing for a Service while one of its Pods lacks a Node.
    await api.createNode({ name: 'gone', zone: 'a' });
    const stock = await plane.startStock();
    await stock.until(async () => {
      const slices = await api.list('endpointslices', NS);
      const endpoints = await api.list('endpoints', NS);
      if (slices.length < 6 || endpoints.length < 5) throw new Error('the stock controllers have not finished');
    });
    await stock.kill();
  });
  afterAll(() => plane?.stop());

  it('finds nothing to change after the stock controllers', async () => {
    expect(await as('alice', 'plan', '-n', NS, '--exit-code')).toMatchObject({ code: 0, stdout: 'No changes.\n' });
  });

  it('calls published and ready what the stock controller does', async () => {
    const { pods, findings } = await explain('web');
    const endpoints = (await plane.api.slicesOf(NS, 'web')).flatMap((slice) => slice.endpoints);
    expect(reasons({ findings })).not.toContain('Drift');
    expect(new Map(pods.filter((row: Json) => row.published).map((row: Json) => [row.name, row.ready]))).toEqual(
      new Map(endpoints.map(({ targetRef, conditions }) => [targetRef.name, conditions.ready])),
    );
  });

  it("plans the same from kubectl's output", async () => {
    for (const format of ['yaml', 'json']) {
      const dump = await plane.kubectl('get', 'svc,pods,endpoints,endpointslices,nodes', '-n', NS, '-o', format);
      expect(await parsed(troupe(['plan', '-f', '-', '-o=json'], dump))).toEqual(NOTHING);
    }
  });

  it('gives each Pod its deciding reason', async () => {
    await plane.api.delete('nodes', '', 'gone');
    expect((await explain('web')).pods).toEqual(
      Object.entries(PODS)
        .sort(([a], [b]) => a.localeCompare(b))
        .map(([name, [, published, ready, reason, message]]) => ({
          name,
          published,
          ready,
          reason,
          message: expect.stringContaining(message),
        })),
    );
  });

  it.each(['json', 'yaml'])(
    'gives the same reasons from a cluster-info dump in %s, as a folder or as one file',
    async (format) => {
      const { pods } = await explain('web');
      const [folder, file] = [join(plane.dir, format), join(plane.dir, `${format}.txt`)];
      const dump = ['cluster-info', 'dump', '--namespaces', NS, '-o', format];
      await plane.kubectl(...dump, '--output-directory', folder);
      writeFileSync(file, await plane.kubectl(...dump));
      for (const path of [folder, file]) {
        expect(await parsed(troupe(['explain', `${NS}/web`, '-f', path, '-o=json']))).toMatchObject({ pods });
      }
    },
  );

  it('reads only the namespace and the Nodes that it needs', async () => {
    const earlier = plane.audit().length;
    await explain('solo');
    const outside = () =>
      plane
        .audit()
        .slice(earlier)
        .filter(({ user, namespace }) => user === 'alice' && namespace !== NS);
    await eventually(() => expect(outside()).toMatchObject([{ verb: 'get', resource: 'nodes', name: 'n1' }]));
  });

  it('still answers where Nodes or slices are forbidden, and says so', async () => {
    expect(await explain('solo', 'bob')).toMatchObject({
      pods: [{ reason: 'Ready' }],
      findings: [
        { reason: 'Forbidden', message: 'You may not list nodes, so they are left out of account.' },
        { reason: 'NodesAssumed' },
      ],
    });
    expect(reasons(await explain('solo', 'carol'))).toEqual(['Forbidden', 'NodesAssumed']);
  });

  it('names the missing right where it cannot answer', async () => {
    expect(await as('dave', 'explain', `${NS}/web`)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('lacks the RBAC verb "list"'),
    });
  });

  it('suggests the near names of an unknown Service', async () => {
    expect(await as('alice', 'explain', 'svc/wbe', '-n', NS)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('did you mean shop/web?'),
    });
  });

  it('says why hints are off', async () => {
    expect((await explain('hinted')).findings).toMatchObject([
      { reason: 'TopologyAwareHintsDisabled', message: expect.stringContaining('; 2 can') },
    ]);
  });

  it('explains a selector that is an annotation, and one that is faulty', async () => {
    const annotated = (name: string, selector: string) =>
      plane.api.createService(NS, name, { selector: null }, { annotations: { 'kube-troupe.dev/selector': selector } });
    await Promise.all([annotated('chosen', 'app in (solo)'), annotated('faulty', 'app in (')]);
    expect((await explain('chosen')).pods).toMatchObject([{ name: 'solo', reason: 'Ready' }]);
    expect(reasons(await explain('faulty'))).toContain('InvalidSelector');
    for (const name of ['chosen', 'faulty']) await plane.api.delete('services', NS, name);
  });

  it('finds the Deployment that is scaled to zero', async () => {
    const labels = { app: 'idle' };
    await plane.api.create('apps/v1/deployments', NS, {
      metadata: { name: 'idle' },
      spec: {
        replicas: 0,
        selector: { matchLabels: labels },
        template: { metadata: { labels }, spec: { containers: containers('http') } },
      },
    });
    expect(reasons(await explain('idle'))).toEqual(['ScaledToZero']);
  });

  it("reports a removed selector, its leftovers and another manager's slice", async () => {
    await plane.api.patch('services', NS, 'former', { spec: { selector: null } });
    const labels = { 'kubernetes.io/service-name': 'former', 'endpointslice.kubernetes.io/managed-by': 'mesh.test' };
    await plane.api.create('endpointslices', NS, {
      metadata: { name: 'mesh', labels },
      addressType: 'IPv4',
      endpoints: [{ addresses: ['10.9.0.1'] }],
    });
    expect(reasons(await explain('former'))).toEqual(
      expect.arrayContaining(['NoSelector', 'LeftoverEndpointSlices', 'LeftoverEndpoints', 'OtherManager']),
    );
  });

  it('reports what is published wrong, and plans an update that the server accepts and that mends it', async () => {
    const { metadata } = await plane.api.setPod(NS, 'solo', { ready: false });
    // This returns once the server's cache has the change.
    await plane.api.list('pods', NS, { resourceVersion: metadata.resourceVersion });
    expect((await explain('solo')).findings.slice(1)).toMatchObject(
      ['EndpointSlices', 'Endpoints object'].map((where) => ({
        reason: 'Drift',
        message: `WrongCondition in the ${where}: 10.0.0.50 (Pod solo) is published as ready instead of not ready.`,
      })),
    );
    expect((await as('alice', 'plan', '-n', NS, '--exit-code')).code).toBe(1);
    const { update } = await parsed(as('alice', 'plan', '-n', NS, '-o=json'));
    for (const object of update)
      await plane.api.put(object.kind === 'Endpoints' ? 'endpoints' : 'endpointslices', NS, object);
    expect(reasons(await explain('solo'))).toEqual(['NoReadyEndpoints']);
  });

  it('checks each live cause, with the findings that explain gives', async () => {
    const { api } = plane;
    const make = (resource: string, { kind: _kind, apiVersion: _version, ...object }: Json) =>
      api.create(resource, 'live', object);
    await api.create('namespaces', '', { metadata: { name: 'live' } });
    await Promise.all([grant('alice', 'live', ['*']), api.createNode({ name: 'down', ready: false })]);
    const expected = new Map<string, string>();
    const expecting = (name: string, text: string, spec = {}) => (
      expected.set(name, text), make('services', svc(name, spec))
    );
    const run = async (pod: Json) => {
      await make('pods', pod);
      await api.patch('pods', 'live', `${pod.metadata.name}/status`, { status: pod.status });
    };
    const warn = (kind: string, name: string, reason: string, message: string) =>
      make('events', {
        metadata: { name },
        type: 'Warning',
        reason,
        message,
        involvedObject: { kind, name, namespace: 'live' },
      });
    const creating = { name: 'main', ready: false, state: { waiting: { reason: 'ContainerCreating' } } };
    const ports = [{ containerPort: 3000 }];
    const probed = { ports, readinessProbe: { httpGet: { port: 8080 } } };
    await Promise.all([
      ...Object.entries(UNREADY).flatMap(([name, { message }]) => [
        run(unreadyPod(name)),
        expecting(name, `NoReadyEndpoints No Pod is ready: ${message}`),
      ]),
      run(running('stranded', { ready: false, node: 'down' })),
      expecting('stranded', 'Node down is not ready'),
      run({ ...running('mount'), status: { phase: 'Pending', containerStatuses: [creating] } }),
      warn('Pod', 'mount-1', 'FailedMount', 'secret "tls" not found'),
      expecting('mount', 'secret "tls" not found'),
      make('apps/v1/deployments', deployment('quota')).then(() =>
        api.patch('apps/v1/deployments', 'live', 'quota/status', {
          status: { conditions: [{ type: 'ReplicaFailure', status: 'True', message: 'exceeded quota' }] },
        }),
      ),
      expecting('quota', 'Deployment/quota cannot create Pods: exceeded quota'),
      make('apps/v1/statefulsets', deployment('store', { spec: { serviceName: 'store' } })),
      warn('StatefulSet', 'store', 'FailedCreate', 'violates PodSecurity'),
      expecting('store', 'StatefulSet/store cannot create Pods: violates PodSecurity', { clusterIP: 'None' }),
      make('apps/v1/daemonsets', deployment('agent')).then(() =>
        api.patch('apps/v1/daemonsets', 'live', 'agent/status', { status: { observedGeneration: 1 } }),
      ),
      expecting('agent', 'fits no Node'),
      make('apps/v1/replicasets', deployment('slip', { labels: { app: 'silp' } })),
      expecting('slip', 'The nearest is ReplicaSet/slip: label app is "silp"'),
      // A ReplicaSet's template counts only while it wants Pods and has no ready one.
      ...[0, 1].map(async (readyReplicas) => {
        const name = `owned${readyReplicas}`;
        const owner = { apiVersion: 'example.test/v1', kind: 'Fleet', name, uid: name, controller: true };
        await make('apps/v1/replicasets', deployment(name, { metadata: { ownerReferences: [owner] } }));
        await api.patch('apps/v1/replicasets', 'live', `${name}/status`, { status: { replicas: 1, readyReplicas } });
        await expecting(name, readyReplicas ? 'NoPodsSelected' : 'ReplicaSet/owned0 should have Pods');
      }),
      run(running('port', { container: { ports } })),
      expecting('port', 'TargetPortUndeclared'),
      run(running('probed', { container: probed })),
      make('services', svc('probed')),
      run(running('broad')),
      run(running('broad', { name: 'migrate-1', owner: 'Job/migrate' })),
      expecting('broad', 'it selects Job/migrate'),
      run(running('local')),
      expecting('local', 'drop the traffic: unused', { internalTrafficPolicy: 'Local' }),
      run(running('shut')),
      make('networking.k8s.io/v1/networkpolicies', policy('shut', [{ port: 80 }])),
      expecting('shut', 'NetworkPolicyBlocks'),
      run(running('routed')),
      make('networking.k8s.io/v1/ingresses', ingress('routed', { number: 8080 })),
      expecting('routed', 'BackendPortNotFound'),
      expecting('alias', 'NoDnsRecord', { type: 'ExternalName', externalName: '192.0.2.1', selector: null }),
    ]);

    const { code, stdout } = await as('alice', 'check', '-n', 'live', '-o=json');
    const all = JSON.parse(stdout).findings;
    const of = (name: string) => all.filter(({ service }: Json) => service === `live/${name}`);
    // No controller runs.
    const said = (name: string) =>
      of(name).flatMap(({ severity, reason, message }: Json) =>
        severity === 'info' || reason === 'Drift' ? [] : `${reason} ${message}`,
      );
    expect(code).toBe(1);
    for (const [name, text] of expected) expect([name, ...said(name)]).toEqual([name, expect.stringContaining(text)]);
    expect(said('probed')).toEqual([]);
    for (const name of ['mount', 'local', 'routed']) {
      expect((await parsed(as('alice', 'explain', `live/${name}`, '-o=json'))).findings).toEqual(of(name));
    }
  });

  it('reads Rollouts, and routes in the version that the cluster serves', async () => {
    const { api } = plane;
    const ns = await api.createNamespace();
    const rollout = deployment('web', { kind: 'Rollout', apiVersion: 'argoproj.io/v1alpha1', spec: { replicas: 0 } });
    for (const object of [rollout, route({ name: 'wbe', port: 80 }, 'TCPRoute', 'v1alpha2')]) {
      const [[group, name], { kind }] = [object.apiVersion.split('/'), object];
      const plural = `${kind.toLowerCase()}s`;
      const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
      await api.create('customresourcedefinitions', '', {
        metadata: { name: `${plural}.${group}`, annotations: { 'api-approved.kubernetes.io': 'unapproved' } },
        spec: {
          group,
          scope: 'Namespaced',
          names: { kind, plural },
          versions: [{ name, served: true, storage: true, schema }],
        },
      });
      await eventually(() => api.list(`${object.apiVersion}/${plural}`, ns));
      await api.create(`${object.apiVersion}/${plural}`, ns, object);
    }
    await api.create('services', ns, svc('web'));
    const { stdout } = await troupe(['check', '-n', ns, '--kubeconfig', plane.kubeconfig]);
    expect(stdout).toMatch(/BackendNotFound {2}TCPRoute[^]*Did you mean web\?[^]*Rollout\/web would make its Pods/);
  });

  it('checks without what it may not read, and says so', async () => {
    const { stdout } = await as('carol', 'check', '-n', NS);
    expect(stdout).toMatch(/NoReadyEndpoints {2}Service shop\/solo[^]*You may not list nodes, endpointslices, /);
    expect(stdout).not.toMatch(/httproutes|Drift|servicecidrs/);
    expect(await as('carol', 'check', '-A')).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('cannot list services'),
    });
  });

  it('lists in pages', async () => {
    const ns = await plane.api.createNamespace();
    await plane.api.createService(ns, 'web');
    const create = (n) =>
      plane.api.create('pods', ns, { metadata: { name: `p-${n}` }, spec: { containers: containers('http') } });
    // One more than the largest page.
    for (let from = 0; from < 2501; from += 61)
      await Promise.all(Array.from({ length: 61 }, (_, n) => create(from + n)));
    await grant('bob', ns, ['*']);
    const lists = () =>
      plane
        .audit()
        .filter(({ user, namespace, resource }) => user === 'bob' && namespace === ns && resource === 'pods');
    await Promise.all([['check'], ['explain', 'web'], ['plan']].map((args) => as('bob', ...args, '-n', ns)));
    const limits = () => lists().map(({ uri }) => Number(/limit=(\d+)/.exec(uri)?.[1]));
    await eventually(() =>
      expect(limits().sort((a, b) => a - b)).toEqual([...Array(6).fill(500), ...Array(4).fill(2500)]),
    );
  });

  it('has tried no write', async () => {
    await eventually(() => expect(plane.audit().some(({ user }) => user === 'dave')).toBe(true));
    expect(['alice', 'bob', 'carol', 'dave'].flatMap((user) => plane.writesBy(user as 'alice'))).toEqual([]);
  });
});
