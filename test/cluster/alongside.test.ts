import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { API, createIn, installCrds } from './catalog/install.ts';
import { describeCluster, eventually, startControlPlane, Troupe } from './control-plane.ts';
import { leastRights } from './harness/least-rights.ts';

/** What the release a0a5b04 stored under its own CRDs, owners first. */
const STORED = readFileSync(new URL('catalog/stored-by-release.jsonl', import.meta.url), 'utf8').trim();
const BIN = JSON.parse(readFileSync('package.json', 'utf8')).bin.troupe;
const ALLOW = '--allow-cidr=192.0.2.0/24';
const MANAGED_BY = 'endpointslice.kubernetes.io/managed-by';
const vm = (n) => ({ addresses: [{ host: `192.0.2.${n}` }], ports: { http: { port: 8080 } } });
const VMS = { workloads: { names: ['vm-1'] }, ports: [{ targetPort: 'http', virtualPort: 80 }] };

// No troupe that writes runs beside a Workload with a check or a DNS name, so nothing is dialled.
describeCluster('alongside mode, from the upgrade to the uninstall', () => {
  let plane, api, troupe;
  const ns = 'shop';
  beforeAll(async () => {
    plane = await startControlPlane({ audit: true });
    api = plane.api;
    await Promise.all([installCrds(plane), plane.startStock(), api.createNode({ name: 'n1' })]);
    for (const name of [ns, 'stored']) await api.create('namespaces', '', { metadata: { name } });
  });
  afterAll(() => plane?.stop());

  async function cli(...args) {
    const program = new Troupe([...args, '--kubeconfig', plane.kubeconfigFor('troupe')]);
    return { code: await program.exited, stdout: program.stdout, stderr: program.stderr };
  }
  const managers = async (name) =>
    (await api.slicesOf(ns, name)).map(({ metadata }) => metadata.labels[MANAGED_BY].split('.')[0]).sort();

  it('opens what the last release stored, whole, and has nothing to change in it', async () => {
    const uids = new Map();
    const renewed = (text) => JSON.parse(text.replace(/(?<="uid":")[^"]+/g, (uid) => uids.get(uid) ?? uid));
    for (const line of STORED.split('\n')) {
      const { apiVersion, kind, metadata, status } = JSON.parse(line);
      const plural = kind
        .toLowerCase()
        .replace(/status$/, 'statuse')
        .replace(/s?$/, 's');
      const resource = apiVersion === API ? `${API}/${plural}` : plural;
      let stored = await api.create(resource, 'stored', renewed(line));
      uids.set(metadata.uid, stored.metadata.uid);
      if (status) stored = await api.patch(resource, 'stored', `${metadata.name}/status`, { status });
      const {
        resourceVersion: _,
        creationTimestamp: __,
        generation: ___,
        managedFields: ____,
        ...kept
      } = stored.metadata;
      expect({ ...stored, metadata: kept }).toEqual(renewed(line));
    }
    expect(await cli('plan', '-n', 'stored', ALLOW, '--exit-code')).toMatchObject({ code: 0 });
  });

  it('refuses backups and checks that cannot work', async () => {
    const create = createIn(plane, ns);
    const backups = [{ names: ['vm-2'] }];
    await expect(create('CatalogService', 'a', { backups })).rejects.toThrow('backups need a name or a prefix');
    await expect(create('CatalogService', 'a', { ...VMS, backups: [{}] })).rejects.toThrow('each needs a name');
    const checked = (check) => create('Workload', 'a', { ...vm(1), checks: [check] });
    await expect(checked({ grpc: { port: 1 }, tcpSocket: { port: 1 } })).rejects.toThrow('give one of');
    await expect(checked({ grpc: { port: 'rpc' } })).rejects.toThrow('a key of ports');
  });

  it('keeps an Endpoints object that the stock controllers leave alone, and expires a report', async () => {
    const flags = await leastRights(plane, ['--mode=alongside', '-n', ns]);
    troupe = await (await plane.startTroupe(['run', ALLOW, ...flags])).ready();
    await api.createPod(ns, { name: 'web-1', labels: { app: 'web' }, node: 'n1', ips: ['10.0.0.1'] });
    await api.createService(ns, 'all', { selector: { app: 'web' } });
    await eventually(() => api.get('endpoints', ns, 'all'));
    const annotations = { 'kube-troupe.dev/selector': 'app=web', 'kube-troupe.dev/legacy-endpoints': 'true' };
    await api.patch('services', ns, 'all', { metadata: { annotations }, spec: { selector: null } });

    const create = createIn(plane, ns);
    for (const n of [1, 2]) await create('Workload', `vm-${n}`, vm(n));
    await create('CatalogService', 'vms', { ...VMS, backups: [{ names: ['vm-2'] }], failback: { policy: 'Manual' } });
    const report = (name, more = {}) =>
      create('HealthStatus', name, {
        targetRef: { kind: 'Workload', name },
        type: 'agent',
        status: 'Passing',
        ...more,
      });
    await Promise.all([report('vm-1', { ttlSeconds: 1 }), report('vm-9')]);
    await api.createService(ns, 'front', {}, { annotations: { 'kube-troupe.dev/fallback': 'vms' } });

    await eventually(async () => {
      expect(await plane.kubectl('get', 'cathealth,catsvc', '-n', ns)).toMatch(
        /Expired.*TargetNotFound.*backups\[0\]/s,
      );
      expect(await api.get('endpoints', ns, 'all')).toMatchObject({
        metadata: { labels: { 'endpointslice.kubernetes.io/skip-mirror': 'true' } },
        subsets: [{ addresses: [{ ip: '10.0.0.1' }] }],
      });
      expect([await managers('all'), await managers('front')]).toEqual([
        ['selector'],
        ['endpointslice-controller', 'fallback'],
      ]);
    });
  });

  it('is not uninstalled while it runs', async () => {
    expect(await cli('uninstall', '-n', ns, '--yes')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('troupe still runs'),
    });
    const ahead = 'data:text/javascript,const%7Bnow%7D=Date;Date.now=()=>now()+6e5';
    const args = ['uninstall', '-n', ns, '--yes', '--kubeconfig', plane.kubeconfigFor('troupe')];
    const onWrongClock = promisify(execFile)(process.execPath, ['--import', ahead, BIN, ...args]);
    await expect(onWrongClock).rejects.toThrow('troupe still runs');
    expect(plane.writesBy('troupe')).toEqual([]);
    await troupe.stop();
  });

  it("shows what it would remove, and when told removes that and nothing of anyone else's", async () => {
    const finalizers = ['example.com/keep', 'kube-troupe.dev/backup'];
    await api.create('configmaps', ns, { metadata: { name: 'held', finalizers } });
    const [{ metadata, ...rest }] = await api.slicesOf(ns, 'vms');
    await api.patch('endpointslices', ns, metadata.name, { metadata: { finalizers: ['example.com/keep'] } });
    const labels = { 'kubernetes.io/service-name': 'front', [MANAGED_BY]: 'mesh.example.com' };
    await api.create('endpointslices', ns, { ...rest, endpoints: [], metadata: { name: 'mesh', labels } });

    await api.create('secrets', ns, { metadata: { name: 'saved', labels: { 'kube-troupe.dev/state-of': 'backup' } } });

    const shown = await cli('uninstall', '-n', ns);
    expect(shown.stdout).toContain('durable machines from:\n  Secret shop/saved');
    expect(shown.stdout).toContain('ConfigMap shop/held (kube-troupe.dev/backup)');
    expect(shown.stdout).toContain(
      [
        'Services that lose their endpoints:',
        '  shop/all goes from 1 ready endpoint to 0; to keep them, first give it spec.selector: {"app":"web"}',
        '  shop/front goes from 1 ready endpoint to 0',
        '  shop/vms goes from 1 ready endpoint to 0',
      ].join('\n'),
    );
    const partly = JSON.parse((await cli('uninstall', '-n', ns, '--controllers=fallback', '-o', 'json')).stdout);
    expect(partly).toMatchObject({
      remove: [{ kind: 'EndpointSlice' }],
      release: [],
      keep: expect.arrayContaining([expect.objectContaining({ name: 'held' })]),
    });
    const spec = {
      holderIdentity: 'x',
      leaseDurationSeconds: 3600,
      renewTime: new Date().toISOString().replace('Z', '000Z'),
    };
    await api.create('leases', 'default', { metadata: { name: 'kube-troupe-backup' }, spec });
    const beside = await cli('uninstall', '--leader-elect-resource-name=kube-troupe');
    expect([beside.stderr, beside.stdout]).toEqual([
      '',
      expect.stringMatching(/Keep.*\n.*shop\/held.*stored\/db goes/s),
    ]);
    expect(await cli('uninstall', '--leader-elect-resource-name=kube-troupe', '--yes')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('name the types that leave with --controllers'),
    });
    await api.delete('leases', 'default', 'kube-troupe-backup');
    expect(plane.writesBy('troupe')).toEqual([]);

    expect(await cli('uninstall', '-n', ns, '--yes')).toMatchObject({ code: 0, stderr: 'troupe: done\n' });
    expect([await managers('all'), await managers('front')]).toEqual([[], ['endpointslice-controller', 'mesh']]);
    expect(await api.slicesOf(ns, 'vms')).toMatchObject([{ endpoints: null }]);
    expect((await api.list('endpoints', ns)).map(({ metadata }) => metadata.name)).toEqual(['front']);
    expect((await api.get('configmaps', ns, 'held')).metadata.finalizers).toEqual(['example.com/keep']);
    expect(await api.slicesOf('stored', 'db')).toHaveLength(1);
    expect(new Set(plane.writesBy('troupe').map(({ resource }) => resource))).toEqual(
      new Set(['endpointslices', 'endpoints', 'configmaps']),
    );
  });
});
