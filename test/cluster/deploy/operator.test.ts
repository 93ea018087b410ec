import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Folder } from '../../cli/folder.ts';
import { type ControlPlane, eventually, Program, startControlPlane, Troupe } from '../control-plane.ts';
import { findBinaries } from '../harness/binaries.ts';
import { leastRights } from '../harness/least-rights.ts';
import { CHART, describeChart, helm } from './helm.ts';

const root = fileURLToPath(new URL('../../..', import.meta.url));
const [FOOS, DEPLOYMENTS] = ['samples.example.com/v1alpha1/foos', 'apps/v1/deployments'];
const LOCAL = '--listen=127.0.0.1:0';

describeChart('operators on a real server', () => {
  let plane: ControlPlane;
  const folders = [new Folder(), new Folder(), new Folder()];
  const programs: Program[] = [];
  beforeAll(async () => {
    plane = await startControlPlane({ audit: true, admissionPlugins: ['OwnerReferencesPermissionEnforcement'] });
  });
  afterAll(async () => {
    await Promise.all(programs.map((program) => program.kill()));
    await plane?.stop();
    for (const folder of folders) folder.remove();
  });

  const own = (program) => (programs.push(program), program);
  const leads = (troupe) => troupe.logs.some(({ msg }) => msg === 'leading');
  const refusals = (namespace) =>
    plane.audit().filter(({ user, code }) => user.startsWith(`system:serviceaccount:${namespace}:`) && code === 403);

  describe('the sample controller, as `troupe build` ships it', { concurrent: false }, () => {
    const [folder] = folders;
    const HOME = 'sample-controller-system';
    const out = (file) => join(folder.path, 'out', file);
    const podOf = async (namespace, name) => (await plane.api.get(DEPLOYMENTS, namespace, name)).spec.template;

    /** Does the kubelet's part: runs the container's arguments under the ServiceAccount's token, and asks its probes. */
    async function runPod(namespace, name) {
      const { spec } = await podOf(namespace, name);
      const [{ args, readinessProbe, livenessProbe }] = spec.containers;
      const token = (await plane.kubectl('create', 'token', spec.serviceAccountName, '-n', namespace)).trim();
      const local = [`--kubeconfig=${plane.kubeconfigFor({ token })}`, LOCAL];
      const pod = own(new Troupe([...args, ...local], {}, [], out('operator.mjs')));
      for (const { httpGet } of [readinessProbe, livenessProbe]) {
        await pod.until(async () => expect((await fetch(pod.url + httpGet.path)).status).toBe(200));
      }
      return pod;
    }
    const expectReplicas = (pod, replicas) =>
      pod.until(async () => expect((await plane.api.get(DEPLOYMENTS, 'default', 'web')).spec.replicas).toBe(replicas));
    const scale = (replicas) => plane.api.patch(FOOS, 'default', 'foo', { spec: { replicas } });

    beforeAll(async () => {
      cpSync(join(root, 'actors/examples/sample-controller.ts'), join(folder.path, 'sample.ts'));
      const { code, stderr } = await folder.troupe('build', '--actor=sample.ts', '--out=out');
      if (code !== 0) throw new Error(stderr);
      await plane.kubectl('apply', '--warnings-as-errors', '-f', out('deploy.yaml'));
      await eventually(() => plane.kubectl('wait', '--for=condition=Established', 'crd/foos.samples.example.com'));
    });

    it('has Pods that meet the restricted Pod Security Standard, which its namespace enforces', async () => {
      const { spec } = await podOf(HOME, 'sample-controller');
      const create = (name, podSpec) => plane.api.create('pods', HOME, { metadata: { name }, spec: podSpec });
      await create('as-built', spec);
      await expect(create('as-root', { ...spec, securityContext: {} })).rejects.toThrow(/violates PodSecurity/);
    });

    it('keeps a Deployment and a status through a handover, under its own rights', async () => {
      const first = await runPod(HOME, 'sample-controller');
      await first.until(() => expect(leads(first)).toBe(true));
      const second = await runPod(HOME, 'sample-controller');
      const foo = { apiVersion: 'samples.example.com/v1alpha1', kind: 'Foo', metadata: { name: 'foo' } };
      await plane.api.create(FOOS, 'default', { ...foo, spec: { deploymentName: 'web' } });
      await expectReplicas(first, 1);
      const up = { replicas: 1, readyReplicas: 1, availableReplicas: 1 };
      await plane.api.patch(DEPLOYMENTS, 'default', 'web/status', { status: up });
      await plane.kubectl('wait', '--for=condition=Ready', '--timeout=100s', 'foo/foo');
      expect(await plane.kubectl('get', 'foos')).toMatch(/REPLICAS +AVAILABLE +AGE\nfoo +1 +1 /);
      await expect(scale(11)).rejects.toThrow('spec.replicas');

      for (const path of ['/', '/assets/page.js', '/assets/elk.js']) {
        const response = await fetch(second.url + path);
        expect([response.status, (await response.text()).length > 100]).toEqual([200, true]);
      }
      expect(leads(second)).toBe(false);
      expect(await first.stop()).toBe(0);
      await scale(3);
      await expectReplicas(second, 3);
      expect(await second.stop()).toBe(0);
      expect(refusals(HOME)).toEqual([]);
    });

    it('runs from the Helm chart with the values that were written for it', async () => {
      const args = ['install', 'sample', CHART, '--namespace=charted', '--create-namespace', '-f', out('values.yaml')];
      await helm(args, {}, plane.kubeconfig);
      const pod = await runPod('charted', 'sample');
      await scale(4);
      await expectReplicas(pod, 4);
      expect(await pod.stop()).toBe(0);
      expect(refusals('charted')).toEqual([]);
    });
  });

  it.concurrent('gives unrelated types Leases of their own, and names the holder of the common one', async () => {
    const module = (name) => `import { defineActor, serviceKind } from 'kube-troupe';
      export default defineActor({ name: '${name}', subject: serviceKind, desired: () => ({}) });`;
    const folder = folders[1].write({ 'one.js': module('one'), 'two.js': module('two') });
    const flags = (name) => ['--mode=alongside', `--actor=${join(folder.path, name)}.js`, `--controllers=${name}`];
    const renewTime = new Date().toISOString().replace('Z', '000Z');
    const spec = { holderIdentity: 'elder', leaseDurationSeconds: 600, renewTime };
    await plane.api.create('leases', 'kube-system', { metadata: { name: 'kube-troupe' }, spec });

    for (const args of [await leastRights(plane, flags('one')), flags('two')]) {
      const troupe = await plane.startTroupe(['run', ...args]);
      await troupe.until(() => expect(troupe.stderr).toContain('elder holds the Lease kube-system/kube-troupe;'));
      expect(leads(troupe)).toBe(true);
    }
    const names = (await plane.api.list('leases', 'kube-system')).map(({ metadata }) => metadata.name);
    expect(names).toEqual(expect.arrayContaining(['kube-troupe-one', 'kube-troupe-two']));
    expect(refusals('kube-system')).toEqual([]);
  });

  it.concurrent("follows the tutorial's commands, in a folder outside the checkout", async () => {
    const { path: cwd } = folders[2].write({ 'package.json': '{}' });
    mkdirSync(join(cwd, 'node_modules/.bin'), { recursive: true });
    symlinkSync(root, join(cwd, 'node_modules/kube-troupe'));
    symlinkSync('../kube-troupe/dist/troupe.js', join(cwd, 'node_modules/.bin/troupe'));
    const PATH = [join(cwd, 'node_modules/.bin'), dirname(findBinaries().kubectl), process.env.PATH].join(delimiter);
    const env = { PATH, HOME: cwd, KUBECONFIG: plane.kubeconfig };
    const page = readFileSync(join(root, 'docs/tutorial.md'), 'utf8');
    const files = Object.fromEntries(
      [...page.matchAll(/```\w+\n(?:\/\/|#) (\S+)\n(.*?)```/gs)].map((it) => it.slice(1)),
    );
    const blocks = [...page.matchAll(/```sh\n(.*?)\n```/gs)].map(([, text]) => text.replaceAll('npx ', ''));
    const [create, test, install, watch, ship, operator, embedded, ...others] = blocks;
    const start = (script) => own(new Program('sh', ['-ec', script], { cwd, env }));
    async function run(script) {
      const program = start(script);
      expect([await program.exited, program.stderr]).toEqual([0, expect.any(String)]);
      return program.stdout;
    }
    const blog = () => plane.api.get(DEPLOYMENTS, 'default', 'blog');
    const container = async (program, name) =>
      program.until(async () => expect((await blog()).spec.template.spec.containers).toMatchObject([{ name }]));
    expect(others).toEqual([]);

    await run(create);
    expect(readFileSync(join(cwd, 'site.ts'), 'utf8')).toBe(files['site.ts']);
    folders[2].write(files);
    expect(await run(test)).toMatch(/ pass 1\n/);
    expect(await run(install)).toContain('Deployment');

    const watching = start(`exec ${watch} ${LOCAL}`);
    try {
      await container(watching, 'web');
      writeFileSync(join(cwd, 'site.ts'), files['site.ts'].replace("name: 'web'", "name: 'edited'"));
      await container(watching, 'edited');
    } finally {
      await watching.stop();
    }

    await run(ship);
    for (const command of [`${operator} ${LOCAL}`, embedded]) {
      await plane.api.delete(DEPLOYMENTS, 'default', 'blog');
      const program = start(`exec ${command}`);
      await container(program, 'edited');
      expect((await plane.api.get('leases', 'kube-system', 'kube-troupe-site')).spec.holderIdentity).not.toBe('');
      expect(await program.stop()).toBe(0);
    }
  }, 300_000);
});
