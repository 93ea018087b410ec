import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { describeCluster, eventually, startControlPlane, Troupe } from './control-plane.ts';
import { serverIsAtLeast } from './harness/binaries.ts';
import { leastRights } from './harness/least-rights.ts';

const MIGRATIONS = 'samples.example.com/v1alpha1/migrations';
const ACTOR = ['--actor=actors/examples/migration.ts', '--controllers=migration'];
const LEASE = [
  '--leader-elect-lease-duration=4s',
  '--leader-elect-renew-deadline=3500ms',
  '--leader-elect-retry-period=200ms',
];

describeCluster('the migration example, under its own RBAC', () => {
  let plane;
  let api;
  let flags;
  let env;
  let survivor;
  /** What the database's service was asked. It leaves a request unanswered while it `hangs`. */
  const asked = [];
  let hangs = false;
  const service = createServer(async (request, response) => {
    const call = { task: request.url.slice(1), key: request.headers['idempotency-key'], at: Date.now() };
    asked.push(Object.assign(call, JSON.parse(await text(request))));
    if (!hangs) response.end('backup-1');
  });
  const callsIn = (ns) => asked.filter(({ namespace }) => namespace === ns);
  const start = async () => (await plane.startTroupe(['run', ...flags, ...LEASE], env)).ready();
  const create = (ns) =>
    api.create(MIGRATIONS, ns, {
      apiVersion: 'samples.example.com/v1alpha1',
      kind: 'Migration',
      metadata: { name: 'm' },
      spec: { database: 'shop', image: 'example.com/migrate:2' },
    });
  const reaches = (ns, status) =>
    eventually(async () => expect((await api.get(MIGRATIONS, ns, 'm')).status).toMatchObject(status));
  const stored = async (ns) => JSON.parse(atob((await api.list('secrets', ns))[0].data.state));
  async function completeJob(ns) {
    const now = new Date().toISOString().replace(/\.\d+/, '');
    // 1.30 refuses the first of these, and later releases require it.
    const types = serverIsAtLeast(31) ? ['SuccessCriteriaMet', 'Complete'] : ['Complete'];
    const conditions = types.map((type) => ({ type, status: 'True' }));
    await eventually(() => api.get('batch/v1/jobs', ns, 'm'));
    await api.patch('batch/v1/jobs', ns, 'm/status', {
      status: { conditions, startTime: now, completionTime: now, succeeded: 1 },
    });
  }

  beforeAll(async () => {
    await once(service.listen(0, '127.0.0.1'), 'listening');
    env = { DATABASE_API: `http://127.0.0.1:${(service.address() as AddressInfo).port}` };
    const crds = new Troupe(['crds', ACTOR[0]]);
    plane = await startControlPlane({ admissionPlugins: ['OwnerReferencesPermissionEnforcement'] });
    api = plane.api;
    if ((await crds.exited) !== 0) throw new Error(crds.stderr);
    await plane.kubectl('apply', '-f', '-', { input: crds.stdout });
    await eventually(() => api.list(MIGRATIONS));
    [flags] = await Promise.all([
      leastRights(plane, ['--mode=alongside', ...ACTOR]),
      plane.startStock({ controllers: ['garbage-collector-controller'] }),
    ]);
  });
  afterAll(async () => {
    await plane?.stop();
    service.close().closeAllConnections();
  });

  test('outlives a kill -9 in a step, and a failover in a wait; a plan moves nothing', async () => {
    const ns = await api.createNamespace();
    const plan = async () => {
      const command = new Troupe(['plan', ...ACTOR, '-n', ns, '--kubeconfig', plane.kubeconfig], env);
      await command.exited;
      return command.stdout + command.stderr;
    };
    await create(ns);
    expect(await plan()).toMatch(/Secret.*migration-/);
    expect([asked, await api.list('secrets', ns)]).toEqual([[], []]);

    hangs = true;
    const first = await start();
    await reaches(ns, { phase: 'BackingUp' });
    await eventually(() => asked.length === 1);
    await first.kill();
    hangs = false;
    const before = await api.list('secrets', ns);
    expect(await plan()).toBe('No changes.\n');
    expect([asked.length, await api.list('secrets', ns)]).toEqual([1, before]);

    const second = await start();
    await reaches(ns, { phase: 'Migrating', backup: 'backup-1' });
    expect(asked).toMatchObject([{ task: 'backups' }, { task: 'backups', key: asked[0].key }]);
    const third = await (survivor = start());
    const completedAt = Date.now();
    await completeJob(ns);
    await reaches(ns, { phase: 'Settling' });
    const [{ dueAt }] = (await stored(ns)).timers;
    await eventually(() => Date.now() > dueAt - 4000);
    await second.kill();
    await reaches(ns, { phase: 'Verified', observedGeneration: 1, conditions: [{ type: 'Ready', status: 'True' }] });
    expect(asked.slice(2)).toMatchObject([{ task: 'checks', backup: 'backup-1' }]);
    expect(asked[2].key).not.toBe(asked[0].key);
    expect(asked[2].at).toBeGreaterThanOrEqual(completedAt + 8000);
    // A wait that began anew could not end sooner than 8 s after the Lease was taken.
    const [lease] = (await api.list('leases', 'kube-system')).filter(({ spec }) => spec.leaseTransitions > 0);
    expect(asked[2].at).toBeLessThan(Date.parse(lease.spec.acquireTime) + 8000);
    expect([first, second, third].flatMap(({ stderr }) => stderr.match(/.*forbidden.*/gi) ?? [])).toEqual([]);
  });

  test.concurrent('its state goes with a Migration, whose namesake starts anew', async () => {
    await (survivor ??= start());
    const ns = await api.createNamespace();
    await create(ns);
    await reaches(ns, { phase: 'Migrating' });
    await api.delete(MIGRATIONS, ns, 'm', { propagationPolicy: 'Foreground' });
    await eventually(async () =>
      expect([await api.list(MIGRATIONS, ns), await api.list('secrets', ns)]).toEqual([[], []]),
    );
    await create(ns);
    await reaches(ns, { phase: 'Migrating' });
    expect(new Set(callsIn(ns).map(({ key }) => key)).size).toBe(2);
  });

  test.concurrent('a refused Job shows in Ready, and so does a state that the machine lacks', async () => {
    await (survivor ??= start());
    const ns = await api.createNamespace();
    await create(ns);
    await reaches(ns, { phase: 'Migrating' });
    const [{ metadata }] = await api.list('secrets', ns);
    const state = await stored(ns);
    const store = (value) => api.patch('secrets', ns, metadata.name, { data: { state: btoa(JSON.stringify(value)) } });
    await store({ ...state, state: 'copying' });
    const fails = (reason, cause) =>
      reaches(ns, { conditions: [{ status: 'False', reason, message: expect.stringContaining(cause) }] });
    await fails('StateUnknown', 'the machine lacks the state "copying"');
    const hard = { 'count/jobs.batch': '1' };
    await api.create('resourcequotas', ns, { metadata: { name: 'q' }, spec: { hard } });
    await api.patch('resourcequotas', ns, 'q/status', { status: { hard, used: hard } });
    await api.delete('batch/v1/jobs', ns, 'm', { propagationPolicy: 'Background' });
    const job = {
      metadata: { name: 'probe' },
      spec: { template: { spec: { restartPolicy: 'Never', containers: [{ name: 'a', image: 'a' }] } } },
    };
    const probe = () => api.request('POST', `/apis/batch/v1/namespaces/${ns}/jobs?dryRun=All`, job);
    await eventually(() => expect(probe()).rejects.toThrow('exceeded quota'));
    await store(state);
    await fails('WriteFailed', 'exceeded quota');
    await api.delete('resourcequotas', ns, 'q');
    await reaches(ns, { conditions: [{ reason: 'Migrating' }] });
    expect(callsIn(ns)).toHaveLength(1);
  });
});
