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

describeCluster('explain and plan, with read-only tokens', () => {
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
    const rules = [{ apiGroups: ['', 'apps', 'discovery.k8s.io'], resources, verbs: ['get', 'list'] }];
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
    const namespaced = ['services', 'pods', 'endpoints', 'endpointslices', 'deployments'];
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
    expect(findings).toEqual([]);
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
        expect(await parsed(troupe(['explain', `${NS}/web`, '-f', path, '-o=json']))).toEqual({ pods, findings: [] });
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
      findings: [{ reason: 'NodesAssumed', message: expect.stringContaining('forbidden') }],
    });
    expect(reasons(await explain('solo', 'carol'))).toEqual(['NodesAssumed', 'Forbidden', 'Forbidden']);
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
    expect((await explain('hinted')).findings).toEqual([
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
    expect(reasons(await explain('idle'))).toEqual(['NoPodsSelected', 'ScaledToZero']);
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
    expect((await explain('solo')).findings).toEqual(
      ['EndpointSlices', 'Endpoints object'].map((where) => ({
        reason: 'Drift',
        message: `WrongCondition in the ${where}: 10.0.0.50 (Pod solo) is published as ready instead of not ready.`,
      })),
    );
    expect((await as('alice', 'plan', '-n', NS, '--exit-code')).code).toBe(1);
    const { update } = await parsed(as('alice', 'plan', '-n', NS, '-o=json'));
    for (const object of update)
      await plane.api.put(object.kind === 'Endpoints' ? 'endpoints' : 'endpointslices', NS, object);
    expect(reasons(await explain('solo'))).toEqual([]);
  });

  it('has tried no write', async () => {
    await eventually(() => expect(plane.audit().some(({ user }) => user === 'dave')).toBe(true));
    expect(['alice', 'bob', 'carol', 'dave'].flatMap((user) => plane.writesBy(user as 'alice'))).toEqual([]);
  });
});
