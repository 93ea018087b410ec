import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { node, pod, pods, service } from './manifests.ts';
import { troupeOn } from './troupe.ts';

const text = async (objects: object[], ...args: string[]) =>
  (await troupeOn(objects, 'explain', 'web', ...args)).stdout;
const explain = async (objects: object[], ...args: string[]) => JSON.parse(await text(objects, '-o=json', ...args));
const verdict = async (objects: object[]) => (await text(objects)).split('\n')[0];
const findings = async (objects: object[]) =>
  Object.fromEntries((await explain(objects)).findings.map(({ reason, message }: any) => [reason, message]));
const planned = async (objects: object[]) => JSON.parse((await troupeOn(objects, 'plan', '-o=json')).stdout).create;

const n1 = node({ name: 'n1', zone: 'a' });
const auto = { annotations: { 'service.kubernetes.io/topology-mode': 'Auto' } };
const named = { ports: [{ port: 80, targetPort: 'http' }] };

describe('explain', () => {
  it('prints a verdict, then the problems first', async () => {
    expect(await text([service(), n1, pod(10), pod(2), pod(3, { ready: false })])).toBe(
      `Service default/web has 2 ready endpoints (also 1 NotReady).

NAME    ENDPOINT   REASON    DETAIL
web-3   not ready  NotReady  10.0.0.3: its Ready condition is not True
web-2   ready      Ready     10.0.0.2
web-10  ready      Ready     10.0.0.10
`,
    );
  });

  it.each([
    {},
    { publishNotReadyAddresses: true },
    { ipFamilies: ['IPv6'] },
    { ipFamilyPolicy: 'PreferDualStack' },
    named,
  ])('calls published and ready exactly what the plan does, for the spec %j', async (spec) => {
    const objects = [
      service(spec),
      n1,
      pod(1),
      pod(2, { ready: false }),
      pod(3, { phase: 'Failed' }),
      pod(4, { ips: [] }),
      pod(5, { ips: ['fd00::5'] }),
      pod(6, { node: 'gone' }),
      pod(7, { metadata: { deletionTimestamp: '2024-01-01T00:00:00Z' } }),
      pod(8, { ips: ['127.0.0.1'] }),
      pod(9, { labels: { app: 'Web' } }),
    ];
    const { pods: rows } = await explain(objects);
    const endpoints = (await planned(objects)).flatMap((each: any) => each.endpoints ?? []);
    expect(rows).toHaveLength(9);
    expect(new Map(rows.filter((row: any) => row.published).map((row: any) => [row.name, row.ready]))).toEqual(
      new Map(endpoints.map((each: any) => [each.targetRef.name, each.conditions.ready])),
    );
  });

  it('summarises a large Service by reason, unless asked for all', async () => {
    const objects = [service(), ...pods(1200), pod(1201, { ips: [] })];
    const short = await text(objects);
    expect(short).toMatch(/has 1,200 ready endpoints \(also 1 NoIP\)[^]*web-1201 .*NoIP[^]*and 1,197 more +Ready/);
    expect(short).toMatch(/Truncated.*\n.*The legacy Endpoints object is cut off at 1,000/);
    expect(short.split('\n').length).toBeLessThan(20);
    expect((await text(objects, '--all')).match(/^web-/gm)).toHaveLength(1201);
  });

  it('assumes Nodes only if the input has none', async () => {
    const objects = [service(), pod(1, { node: 'n2' }), pod(2, { node: undefined })];
    expect(await explain(objects)).toMatchObject({
      pods: [{ reason: 'Ready' }, { reason: 'Ready' }],
      findings: [{ reason: 'NodesAssumed' }],
    });
    expect(await explain([...objects, n1])).toMatchObject({
      pods: [{ reason: 'NodeMissing' }, { reason: 'NodeMissing' }],
      findings: [{ reason: 'NoReadyEndpoints' }],
    });
  });

  it('blames the containers before a readiness gate', async () => {
    const gated = { ready: false, spec: { readinessGates: [{ conditionType: 'example.test/lb' }] } };
    const { pods: rows } = await explain([
      service(),
      pod(1, gated, { containerStatuses: [{ name: 'main', ready: false }] }),
    ]);
    expect(rows).toMatchObject([{ reason: 'NotReady', message: expect.stringContaining('container main runs, but') }]);
  });

  it("leaves out another Service's Pods as near misses, unless it has none of its own", async () => {
    const sibling = [service({ selector: { app: 'web-db' } }, { name: 'db' }), pod(2, { labels: { app: 'web-db' } })];
    expect((await explain([service(), pod(1), ...sibling])).pods).toMatchObject([{ name: 'web-1' }]);
    expect((await explain([service(), ...sibling])).pods).toMatchObject([{ reason: 'SelectorNearMiss' }]);
  });

  it.each([
    [
      [service({}, auto), n1, pod(1)],
      'TopologyAwareHintsDisabled',
      /2 zones or more.*Control-plane Nodes do not count/,
    ],
    [[service({}, auto), n1, node({ name: 'n2' }), pod(1)], 'TopologyAwareHintsDisabled', /n2 lacks it/],
    [[service({}, auto), n1, node({ name: 'n2', zone: 'b' }), pod(1)], 'TopologyAwareHintsDisabled', /; 2 can/],
    [
      [service({}, { annotations: { 'service.kubernetes.io/topology-mode': 'on' } }), pod(1)],
      'TopologyAwareHintsDisabled',
      /Set it to "Auto"/,
    ],
    [[service({}, auto), pod(1)], 'HintsUnknown', /without the Nodes/],
    [[service({ trafficDistribution: 'PreferClose' }, auto), pod(1)], 'TrafficDistributionIgnored', /overrules/],
    [[service({ trafficDistribution: 'PreferClose' }), node({ name: 'n1' }), pod(1)], 'ZoneHintsIncomplete', /n1/],
  ])('says why hints are off and what would turn them on (%#)', async (objects, reason, message) => {
    expect((await findings(objects))[reason]).toMatch(message);
  });

  it('has nothing to say of hints that are on', async () => {
    expect(await findings([service({}, auto), n1, node({ name: 'n2', zone: 'b' }), ...pods(2)])).toEqual({});
  });

  it.each([{}, auto])('sees no drift in a dump that lacks the Nodes or the Pods (%j)', async (metadata) => {
    const objects = [service({}, metadata), ...pods(2)];
    const published = await planned([...objects, n1, node({ name: 'n2', zone: 'b' })]);
    expect(await findings([...objects, ...published])).not.toHaveProperty('Drift');
    expect(await findings([objects[0], ...published])).not.toHaveProperty('Drift');
    expect(await findings([...objects, pod(3), ...published])).toHaveProperty('Drift');
  });

  it('explains a Service that is fed by an Endpoints object', async () => {
    const subsets = [{ addresses: [{ ip: '10.1.0.1' }], ports: [{ port: 80 }] }];
    const fed = (metadata = {}) => [
      service({ selector: null }),
      { kind: 'Endpoints', metadata: { name: 'web', ...metadata }, subsets },
    ];
    expect(await findings(fed())).toEqual({
      NoSelector: expect.any(String),
      Mirrored: expect.stringContaining('1 ready, 0 not ready'),
      PortNotFound: expect.stringContaining('"http" (TCP), but there is unnamed (TCP)'),
    });
    expect(await verdict(fed())).toContain('come from its Endpoints object');
    const skipped = fed({ labels: { 'endpointslice.kubernetes.io/skip-mirror': 'true' } });
    expect(await findings(skipped)).toHaveProperty('MirroringSkipped');
  });
});

describe('explain, before anything is deployed', () => {
  const workload = (kind: string, labels: object, port = 'http', spec = {}) => ({
    apiVersion: 'apps/v1',
    kind,
    metadata: { name: 'web' },
    spec: {
      template: { metadata: { labels }, spec: { containers: [{ ports: [{ name: port, containerPort: 1 }] }] } },
      ...spec,
    },
  });

  it.each(['Deployment', 'StatefulSet', 'DaemonSet'])(
    "checks the selector and ports against a %s's template",
    async (kind) => {
      const row = async (...args: [object, string?]) => (await explain([service(named), workload(kind, ...args)])).pods;
      expect(await row({ app: 'web' })).toMatchObject([
        { name: `${kind}/web`, reason: 'TemplateMatches', published: false },
      ]);
      expect(await row({ app: 'wbe' })).toMatchObject([
        { reason: 'SelectorNearMiss', message: expect.stringContaining('"wbe"') },
      ]);
      expect(await row({ app: 'web' }, 'www')).toMatchObject([
        { reason: 'PortNotFound', message: expect.stringContaining('www (1/TCP)') },
      ]);
    },
  );

  it('knows the labels that a StatefulSet adds', async () => {
    const selector = { 'statefulset.kubernetes.io/pod-name': 'web-1' };
    expect(await verdict([service({ selector }), workload('StatefulSet', {})])).toContain(
      'would select the Pods of StatefulSet/web',
    );
  });

  it('tells a sound chart from a broken one in its first line', async () => {
    const sound = [service(named), workload('Deployment', { app: 'web' })];
    expect([await verdict(sound), await findings(sound)]).toEqual([
      'Service default/web would select the Pods of Deployment/web.',
      {},
    ]);
    expect(await verdict([service(named), workload('Deployment', { app: 'web' }, 'www')])).toContain('It has 1 error.');
  });

  it('points to what the selector fits in another namespace, unless it fits something in its own', async () => {
    const here = workload('Deployment', { app: 'web' });
    const there = { ...here, metadata: { name: 'web', namespace: 'shop' } };
    const stray = { kind: 'Pod', metadata: { name: 'p', namespace: 'dev', labels: { app: 'web' } } };
    expect((await findings([service(), there, stray])).OtherNamespace).toContain('Deployment shop/web, Pod dev/p');
    expect(await findings([service(), there, here])).not.toHaveProperty('OtherNamespace');
  });

  it('notices a workload that is scaled to zero', async () => {
    expect(await findings([service(), workload('Deployment', { app: 'web' }, 'http', { replicas: 0 })])).toHaveProperty(
      'ScaledToZero',
    );
  });
});

describe("explain's command line", () => {
  const objects = [service({}, { namespace: 'shop' }), service({}, { namespace: 'shop', name: 'cart' })];

  it.each([
    'shop/web',
    'svc/web -n shop',
    'service/web --namespace=shop',
    'web -n shop',
    'shop/svc/web',
    'svc web -n shop',
  ])('takes %s', async (words) => {
    const { code, stdout } = await troupeOn(objects, 'explain', ...words.split(' '));
    expect([code, stdout]).toEqual([0, expect.stringMatching(/^Service shop\/web /)]);
  });

  it.each([
    ['shop/wbe', 'did you mean shop/web?'],
    ['web', 'did you mean shop/web?'],
    ['shop/payments', 'its namespace has shop/cart, shop/web'],
    ['a/b/c', 'give NAMESPACE/NAME'],
    ['web cart', 'give one Service'],
    ['shop/', 'give NAMESPACE/NAME'],
    ['pod/web -n shop', 'give svc/web'],
  ])('refuses %s, and helps', async (words, help) => {
    expect(await troupeOn(objects, 'explain', ...words.split(' '))).toEqual({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining(help),
    });
  });

  it('says how to place manifests that name no namespace', async () => {
    expect((await troupeOn([service()], 'explain', 'shop/web')).stderr).toContain('add -n shop');
    expect((await troupeOn([service()], 'explain', 'shop/web', '-n', 'shop')).code).toBe(0);
  });

  it('lets no control character reach the terminal, and loses none from JSON or YAML', async () => {
    const name = 'a\u001b[2J\u009b\u202e\u007f\nb';
    const input = [service(), pod(1, { name }), pod(2, { name: 'only\u202ebidi' })];
    for (const args of [['explain', 'web'], ['plan']]) {
      const [plain, json, yaml] = [
        await troupeOn(input, ...args),
        await troupeOn(input, ...args, '-o=json'),
        await troupeOn(input, ...args, '-o=yaml'),
      ];
      for (const { stdout } of [plain, json, yaml]) expect(stdout.replaceAll('\n', '')).toMatch(/^[ -~]+$/);
      expect(JSON.stringify(JSON.parse(json.stdout))).toContain(JSON.stringify(name));
      expect(parse(yaml.stdout)).toEqual(JSON.parse(json.stdout));
    }
  });
});
