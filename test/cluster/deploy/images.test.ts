import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Folder } from '../../cli/folder.ts';
import { eventually, startControlPlane } from '../control-plane.ts';
import { commandOf } from '../harness/binaries.ts';
import { describeInNamespace } from '../harness/netns.ts';
import { Buildah, entrypointOf } from './buildah.ts';
import { CHART, helm } from './helm.ts';

const root = fileURLToPath(new URL('../../..', import.meta.url));
const [FOOS, DEPLOYMENTS] = ['samples.example.com/v1alpha1/foos', 'apps/v1/deployments'];
const ORIGIN = 'http://127.0.0.1:8086';

function suite() {
  let plane, buildah, folder;
  beforeAll(async () => {
    [buildah, folder] = [new Buildah(), new Folder()];
    folder.write({ 'sample.ts': readFileSync(join(root, 'actors/examples/sample-controller.ts')) });
    execFileSync('chmod', ['-R', 'a+rX', folder.path]);
    plane = await startControlPlane();
    await buildah.standInFor(join(root, 'deploy/Dockerfile'));
  });
  afterAll(async () => {
    await buildah?.remove();
    await plane?.stop();
    folder?.remove();
  });

  /** From files that only their owner may read, as under umask 077. */
  function build(image, context, dockerfile) {
    execFileSync('chmod', ['-R', 'go=', context]);
    return buildah.build(image, join(context, dockerfile), context);
  }

  /** Does the kubelet's part for a Deployment's Pod: there is no kubeconfig, only the ServiceAccount's files. */
  async function runPod(namespace, name, overrides = {}) {
    const { spec } = (await plane.api.get(DEPLOYMENTS, namespace, name)).spec.template;
    const [{ image, args, readinessProbe }] = spec.containers;
    const token = (await plane.kubectl('create', 'token', spec.serviceAccountName, '-n', namespace)).trim();
    const account = mkdtempSync(join(buildah.dir, 'account-'));
    chmodSync(account, 0o755);
    for (const [file, text] of Object.entries({ token, namespace, 'ca.crt': plane.ca })) {
      writeFileSync(join(account, file), text);
    }
    const { hostname, port } = new URL(plane.url);
    const env = { KUBERNETES_SERVICE_HOST: hostname, KUBERNETES_SERVICE_PORT: port };
    const volumes = { '/var/run/secrets/kubernetes.io/serviceaccount': account };
    const pod = await buildah.start(image, { args, env, volumes, ...overrides });
    await pod.until(async () => expect((await fetch(ORIGIN + readinessProbe.httpGet.path)).status).toBe(200));
    return pod;
  }

  async function expectSoundToTheEnd(pod) {
    for (const path of ['/', '/assets/page.js', '/assets/elk.js'])
      expect((await fetch(ORIGIN + path)).status).toBe(200);
    const pid = entrypointOf(pod);
    expect(readFileSync(`/proc/${pid}/status`, 'utf8')).toMatch(/^Uid:\s+65532\s/m);
    process.kill(pid, 'SIGTERM');
    expect(await pod.exited).toBe(0);
    expect(pod.stderr.split('\n').filter((line) => line && !line.startsWith('{"level":"info"'))).toEqual([]);
  }

  it("troupe's publishes a slice under the chart, and runs its own CMD and a user's TypeScript", async () => {
    const [image, checkout] = ['example.test/kube-troupe:built', join(buildah.dir, 'checkout')];
    const filter = (path) => !['.git', 'node_modules', 'dist'].includes(basename(path));
    cpSync(root, checkout, { recursive: true, filter });
    await build(image, checkout, 'deploy/Dockerfile');
    const values = { mode: 'replace', image: { repository: 'example.test/kube-troupe', tag: 'built' } };
    await helm(['install', 'kube-troupe', CHART, '--namespace=kube-system'], values, plane.kubeconfig);
    await plane.api.createNode({ name: 'n1' });
    await plane.api.createService('default', 'web');
    await plane.api.createPod('default', { name: 'web-1', labels: { app: 'web' }, node: 'n1', ips: ['10.1.0.1'] });
    const pod = await runPod('kube-system', 'kube-troupe');
    await pod.until(async () =>
      expect(await plane.api.slicesOf('default', 'web')).toMatchObject([{ endpoints: [{ addresses: ['10.1.0.1'] }] }]),
    );
    await expectSoundToTheEnd(pod);
    await expectSoundToTheEnd(await runPod('kube-system', 'kube-troupe', { args: undefined }));

    const volumes = { '/actors': folder.path };
    const crds = await buildah.start(image, { args: ['crds', '--actor=/actors/sample.ts'], volumes });
    expect([await crds.exited, crds.stderr]).toEqual([0, '']);
    expect(crds.stdout).toContain('name: foos.samples.example.com');
  }, 400_000);

  it("an operator's, from `troupe build` and on the same base, reconciles its resource", async () => {
    const image = 'example.test/sample:built';
    expect(await folder.troupe('build', '--actor=sample.ts', `--image=${image}`)).toMatchObject({ code: 0 });
    const out = join(folder.path, 'out');
    await build(image, out, 'Dockerfile');
    await plane.kubectl('apply', '-f', join(out, 'deploy.yaml'));
    const foo = { apiVersion: 'samples.example.com/v1alpha1', kind: 'Foo', metadata: { name: 'foo' } };
    await eventually(() => plane.api.create(FOOS, 'default', { ...foo, spec: { deploymentName: 'web', replicas: 3 } }));
    const pod = await runPod('sample-controller-system', 'sample-controller');
    await pod.until(async () => {
      expect((await plane.api.get(DEPLOYMENTS, 'default', 'web')).spec.replicas).toBe(3);
      expect((await plane.api.get(FOOS, 'default', 'foo')).status.availableReplicas).toBe(0);
    });
    await expectSoundToTheEnd(pod);
  });
}

// It takes root, to become the image's user, and npm's cache: .ci/run and `npm run test:images` ask for it.
describe.runIf(process.env.KUBE_TROUPE_TEST_IMAGES)('the images', () => {
  describeInNamespace('on a stand-in for their base', import.meta.url, suite, ['buildah', 'pgrep', commandOf('helm')]);
});
