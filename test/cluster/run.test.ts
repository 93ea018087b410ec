import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { describeCluster, freePort, startControlPlane, Troupe } from './control-plane.ts';

describeCluster('troupe run', () => {
  let plane;
  beforeAll(async () => {
    plane = await startControlPlane({ audit: true, admissionPlugins: ['OwnerReferencesPermissionEnforcement'] });
    await plane.api.createNode({ name: 'n1', zone: 'a' });
  });
  afterAll(() => plane?.stop());

  async function run(kubeconfig, ...args) {
    const troupe = await plane.startTroupe(['run', '--kubeconfig', kubeconfig, ...args]);
    onTestFinished(() => troupe.kill());
    return troupe;
  }
  /** Applies the output of `troupe rbac` for a new account, and gives that account's kubeconfig. */
  async function grant(namespace, args) {
    const rbac = new Troupe(['rbac', `--service-account=${namespace}/troupe`, ...args]);
    expect(await rbac.exited).toBe(0);
    await plane.kubectl('apply', '-f', '-', { input: rbac.stdout });
    return plane.kubeconfigFor({ token: (await plane.kubectl('create', 'token', 'troupe', '-n', namespace)).trim() });
  }
  async function webService(namespace) {
    await plane.api.createService(namespace, 'web');
    await plane.api.createPod(namespace, { name: 'p', labels: { app: 'web' }, node: 'n1', ips: ['10.0.0.1'] });
  }
  const published = async (namespace, name = 'web') =>
    (await plane.api.slicesOf(namespace, name)).flatMap(({ endpoints }) => endpoints ?? []);
  const errors = (troupe) => troupe.logs.filter(({ level }) => level === 'error').map(({ msg }) => msg);
  const readyz = (troupe) => fetch(`${troupe.url}/readyz`).then(async (answer) => [answer.status, await answer.text()]);

  it('keeps to its namespaces with only the generated rights, and stops cleanly on SIGTERM', async () => {
    const [one, two, other] = await Promise.all([1, 2, 3].map(() => plane.api.createNamespace()));
    await Promise.all([one, two, other].map(webService));
    const args = [
      '--mode=replace',
      '--controllers=-catalog',
      '--namespace',
      one,
      `--namespace=${two}`,
      `--leader-elect-resource-namespace=${one}`,
    ];
    const troupe = await (await run(await grant(one, args), ...args)).ready();
    const subsets = [{ addresses: [{ ip: '192.0.2.1' }], ports: [{ port: 80 }] }];
    await plane.api.createService(two, 'db', { selector: undefined });
    await plane.api.create('endpoints', two, { metadata: { name: 'db' }, subsets });
    await troupe.until(async () => {
      for (const namespace of [one, two]) expect(await published(namespace)).toMatchObject([{ zone: 'a' }]);
      expect(await published(two, 'db')).toHaveLength(1);
    });

    // An update, a Warning Event and a delete each need a right of their own.
    await plane.api.setPod(one, 'p', { ready: false });
    await plane.api.patch('services', two, 'web', { spec: { selector: null } });
    await troupe.until(async () => {
      expect(await published(one)).toMatchObject([{ conditions: { ready: false } }]);
      expect(await plane.api.list('events', two)).not.toEqual([]);
    });
    await plane.api.delete('services', one, 'web');
    await plane.api.delete('endpoints', two, 'db');
    await troupe.until(async () => expect(await published(two, 'db')).toEqual([]));

    expect(await troupe.stop()).toBe(0);
    const requests = plane.audit().filter(({ user }) => user === `system:serviceaccount:${one}:troupe`);
    expect(requests.filter(({ code }) => code === 403)).toEqual([]);
    const outside = requests.filter(({ namespace }) => ![one, two].includes(namespace));
    expect(new Set(outside.map(({ verb, resource }) => `${verb} ${resource}`))).toEqual(
      new Set(['list nodes', 'watch nodes']),
    );
    expect(await plane.api.slicesOf(other, 'web')).toEqual([]);
    expect(errors(troupe)).toEqual([]);
  });

  it('names each missing right once, holds up only the types that need it, and goes on once it is granted', async () => {
    const namespace = await plane.api.createNamespace();
    await webService(namespace);
    const scope = ['-n', namespace, '--leader-elect=false'];
    const args = [...scope, '--mode=replace', '--controllers=endpoints,endpointslice'];
    const troupe = await run(await grant(namespace, [...scope, '--controllers=endpoints']), ...args);
    await troupe.until(async () => {
      expect(await readyz(troupe)).toEqual([
        503,
        `endpointslice waits for nodes (403), endpointslices.discovery.k8s.io in ${namespace} (403)\n`,
      ]);
      expect((await troupe.metrics()).sum('troupe_writes_total', { type: 'endpoints', result: '403' })).toBeGreaterThan(
        2,
      );
    });
    expect((await fetch(`${troupe.url}/healthz`)).status).toBe(200);
    expect(errors(troupe).sort()).toEqual([
      expect.stringMatching(`verb "create" on "endpoints".*grant it with a Role in namespace ${namespace}$`),
      expect.stringMatching('verb "list" on "endpointslices" in API group "discovery.k8s.io"'),
      expect.stringMatching('verb "list" on "nodes".*grant it with a ClusterRole$'),
    ]);

    await grant(namespace, args);
    await troupe.ready();
    await troupe.until(async () => expect(await published(namespace)).toHaveLength(1));
  });

  it('is in shadow mode by default, where it writes nothing and needs only to read', async () => {
    const namespace = await plane.api.createNamespace();
    await webService(namespace);
    const troupe = await (await run(await grant(namespace, []))).ready();
    await troupe.until(async () => {
      expect((await troupe.metrics()).sum('troupe_actors', { state: 'observing' })).toBeGreaterThan(0);
    });
    expect(await troupe.stop()).toBe(0);
    expect(plane.writesBy(`system:serviceaccount:${namespace}:troupe`)).toEqual([]);
    expect(errors(troupe)).toEqual([]);
  });

  it('says once that its token is refused, and goes on when the file has a good one', async () => {
    const tokenFile = join(plane.dir, 'token');
    writeFileSync(tokenFile, 'expired');
    const troupe = await run(plane.kubeconfigFor({ tokenFile }));
    await troupe.until(async () => expect(await readyz(troupe)).toEqual([503, expect.stringContaining('pods (401)')]));
    writeFileSync(tokenFile, plane.credentials.tokens.troupe);
    await troupe.ready();
    expect(errors(troupe)).toEqual([expect.stringContaining('log in again')]);
  });

  it('says once that the server is unreachable, with no stack trace, and can still be stopped', async () => {
    const server = `https://127.0.0.1:${await freePort()}`;
    const troupe = await run(plane.kubeconfigFor('troupe', { server }), '--mode=replace');
    await troupe.until(async () => expect(await readyz(troupe)).toEqual([503, expect.stringContaining('(no answer)')]));
    expect(await troupe.stop()).toBe(0);
    expect(troupe.logs.filter(({ level }) => level !== 'info')).toMatchObject([
      { msg: expect.stringContaining(`cannot reach ${server}: the connection was refused; check`) },
    ]);
    expect(troupe.stderr).not.toMatch(/ {4}at /);
  });
});
