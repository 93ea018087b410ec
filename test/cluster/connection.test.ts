import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { ConnectionError } from '../../src/kube/connection/connection-error.ts';
import { mockIssuer } from '../kube/connection/mock-issuer.ts';
import { httpProxy } from '../kube/connection/mock-proxy.ts';
import { base64, chain, folder, kubeconfig, open, plugin, steppedClock } from '../kube/connection/rig.ts';
import { describeCluster, eventually, startControlPlane, Troupe } from './control-plane.ts';
import { serverIsAtLeast } from './harness/binaries.ts';

const WATCH = '/api/v1/namespaces?watch=true&resourceVersion=0';

/** Who the server takes the client for. */
async function identity({ call }) {
  const body = JSON.stringify({ apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' });
  const post = { method: 'POST', contentType: 'application/json', body };
  const answer = await call('/apis/authentication.k8s.io/v1/selfsubjectreviews', post);
  expect(answer.status).toBe(201);
  return answer.json().status.userInfo;
}

describeCluster('a connection to a real API server', () => {
  let plane, issuer, links, dir;
  beforeAll(async () => {
    [issuer, links, dir] = [await mockIssuer(), chain('DNS:api.test'), mkdtempSync(join(tmpdir(), 'kube-troupe-'))];
    const file = (name, text) => (writeFileSync(join(dir, name), text), join(dir, name));
    plane = await startControlPlane({
      args: [
        '--http2-max-streams-per-connection=20',
        `--tls-sni-cert-key=${file('cert', links.pair.cert)},${file('key', links.pair.key)}:api.test`,
        `--oidc-issuer-url=${issuer.url}`,
        `--oidc-ca-file=${file('issuer', issuer.pair.cert)}`,
        '--oidc-client-id=kube',
        '--oidc-signing-algs=ES256',
        '--oidc-username-prefix=-',
      ],
    });
  });
  afterAll(async () => {
    await plane?.stop();
    issuer?.stop();
    rmSync(dir, { recursive: true });
  });

  /** Who the server takes troupe and then kubectl for, with one kubeconfig. */
  const bothUsers = async (file) => [
    (await identity(await open(file))).username,
    await plane.kubectl(`--kubeconfig=${file}`, 'auth', 'whoami', '-o=jsonpath={.status.userInfo.username}'),
  ];

  const as = (user, cluster) => open(plane.kubeconfigFor(user, cluster));

  it('is known by its token, and gets a 401 for a wrong one', async () => {
    expect((await identity(await as('alice'))).username).toBe('alice');
    // The server ends the session of a client that it does not know.
    const { call } = await as({ token: 'wrong' });
    for (let count = 0; count < 5; count++) expect((await call('/api')).json().reason).toBe('Unauthorized');
  });

  it('is known by its client certificate', async () => {
    const { cert, key } = plane.credentials.clientCertificate('erin');
    const client = await as({ 'client-certificate-data': base64(cert), 'client-key-data': base64(key) });
    expect((await identity(client)).username).toBe('erin');
  });

  it.each(['intermediate', 'leaf'])('trusts the %s of a chain, as kubectl does', async (link) => {
    const cluster = { 'tls-server-name': 'api.test', 'certificate-authority-data': base64(links[link].cert) };
    expect(await bothUsers(plane.kubeconfigFor('alice', cluster))).toEqual(['alice', 'alice']);
  });

  it('takes "insecure-skip-tls-verify: yes" and a missing tokenFile, as kubectl does', async () => {
    const user = { token: plane.credentials.tokens.alice, tokenFile: 'none' };
    const json = JSON.stringify(kubeconfig({ server: plane.url, 'insecure-skip-tls-verify': true }, user));
    expect(await bothUsers(folder({ config: `# YAML\n${json.replace(':true', ': yes')}` })('config'))).toEqual([
      'alice',
      'alice',
    ]);
  });

  it('renews an oidc token, and leaves kubectl logged in', async () => {
    const file = plane.kubeconfigFor(issuer.user());
    await eventually(async () => expect(await bothUsers(file)).toEqual(['olga', 'olga']));
    expect(issuer.refreshes).toBe(1);
    writeFileSync(file, readFileSync(file, 'utf8').replace(/eyJ[\w-]+\.[\w-]+\./, 'e30.eyJleHAiOjF9.'));
    await plane.kubectl(`--kubeconfig=${file}`, 'auth', 'whoami');
    expect([await bothUsers(file), issuer.refreshes]).toEqual([['olga', 'olga'], 2]);
  });

  it('gets a large list in gzip', async () => {
    const ns = await plane.api.createNamespace();
    const data = { text: 'a'.repeat(300_000) };
    await plane.api.create('configmaps', ns, { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'big' }, data });
    const proxy = await httpProxy(Number(new URL(plane.url).port));
    const { call } = await as('admin', { 'proxy-url': proxy.url });
    expect((await call(`/api/v1/namespaces/${ns}/configmaps?limit=500`)).json().items).toMatchObject([{ data }]);
    expect(proxy.sockets[0].bytesWritten).toBeLessThan(30_000);
  });

  // Before 1.30 a priority level cannot have 0 seats.
  it.runIf(serverIsAtLeast(30))('has a one-shot command wait until its priority level admits it', async () => {
    const apiVersion = 'flowcontrol.apiserver.k8s.io/v1';
    const limited = { nominalConcurrencyShares: 0, borrowingLimitPercent: 0, limitResponse: { type: 'Reject' } };
    const rule = {
      subjects: [{ kind: 'User', user: { name: 'carol' } }],
      resourceRules: [{ verbs: ['*'], apiGroups: ['*'], resources: ['*'], namespaces: ['*'], clusterScope: true }],
    };
    const metadata = { name: 'shut' };
    const schema = { matchingPrecedence: 2, priorityLevelConfiguration: metadata, rules: [rule] };
    const items = [
      { apiVersion, kind: 'PriorityLevelConfiguration', metadata, spec: { type: 'Limited', limited } },
      { apiVersion, kind: 'FlowSchema', metadata, spec: schema },
    ];
    await plane.kubectl('create', '-f', '-', { input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }) });
    await plane.kubectl('create', 'clusterrolebinding', 'carol', '--clusterrole=cluster-admin', '--user=carol');
    const { call } = await as('carol');
    await eventually(async () => {
      // Even a level with no seats admits one request. This one takes that place, as its body never ends.
      const headers = { authorization: `Bearer ${plane.credentials.tokens.carol}`, 'content-type': 'application/json' };
      const held = request(`${plane.url}/api/v1/namespaces`, { method: 'POST', ca: plane.ca, headers });
      onTestFinished(() => void held.destroy());
      await new Promise((resolve) => held.on('error', () => {}).write('{', resolve));
      return (await call('/api/v1/pods')).status === 429;
    });

    const plan = new Troupe(['plan', '-o=json', `--kubeconfig=${plane.kubeconfigFor('carol')}`]);
    onTestFinished(() => plan.kill());
    await plan.until(() => plan.stderr.includes('trying again'));
    await plane.kubectl('delete', 'flowschema', 'shut');
    expect(await plan.exited).toBe(0);
    expect(JSON.parse(plan.stdout)).toHaveProperty('create');
    expect(plan.stderr).toMatch(/^troupe: cannot list .*\(429 .*\); trying again in \d+ s\n$/);
  });

  it('impersonates a user and groups', async () => {
    const client = await as({
      token: plane.token,
      as: 'zoë',
      'as-groups': ['a', 'b'],
      'as-user-extra': { 'x/y': ['z'] },
    });
    const groups = ['a', 'b', 'system:authenticated'];
    expect(await identity(client)).toEqual({ username: 'zoë', groups, extra: { 'x/y': ['z'] } });
  });

  it("follows the rotation of a Pod's token", async () => {
    const path = folder({ token: plane.credentials.tokens.alice, 'ca.crt': plane.ca });
    const env = { KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: new URL(plane.url).port };
    const clock = steppedClock();
    const client = await open(undefined, { env, clock, serviceAccountDirectory: path() });
    expect((await identity(client)).username).toBe('alice');
    writeFileSync(path('token'), 'revoked');
    clock.step(60_000);
    expect((await client.call('/api')).status).toBe(401);
    writeFileSync(path('token'), plane.credentials.tokens.bob);
    expect((await identity(client)).username).toBe('bob');
  });

  it("trades a plugin's rejected token for its certificate", async () => {
    const { exec, issue, runs } = plugin({ token: 'revoked' });
    const client = await as({ exec });
    const { cert, key } = plane.credentials.clientCertificate('frank');
    issue({ clientCertificateData: cert, clientKeyData: key });
    const users = await Promise.all(Array.from({ length: 10 }, () => identity(client)));
    expect(new Set(users.map(({ username }) => username))).toEqual(new Set(['frank']));
    expect(runs()).toHaveLength(2);
  });

  it('watches and writes through kubectl proxy, under a path prefix', async () => {
    const proxy = plane.startKubectl(['proxy', '--port=0', '--api-prefix=/clusters/one/']);
    onTestFinished(() => proxy.kill());
    const address = await proxy.until(() => /127\.0\.0\.1:\d+/.exec(proxy.stdout)?.[0] ?? false);
    const client = await open(folder({ config: kubeconfig({ server: `http://${address}/clusters/one` }) })('config'));
    const watch = await client.start(WATCH);
    expect((await identity(client)).username).toBe('admin');
    const firstEvent = watch.read((chunk) => {
      throw new Error(chunk.toString());
    });
    await expect(firstEvent).rejects.toThrow('"type":"ADDED"');
  });

  it('goes through proxy-url', async () => {
    const proxy = await httpProxy(Number(new URL(plane.url).port));
    expect((await identity(await as('alice', { 'proxy-url': proxy.url }))).username).toBe('alice');
    expect(proxy.requests).toHaveLength(1);
  });

  it('writes while it holds more watches than a session may', async () => {
    const client = await as('admin');
    const watches = await Promise.all(Array.from({ length: 60 }, () => client.start(WATCH)));
    expect(new Set(watches.map(({ status }) => status))).toEqual(new Set([200]));
    const users = await Promise.all(Array.from({ length: 100 }, () => identity(client)));
    expect(new Set(users.map(({ username }) => username))).toEqual(new Set(['admin']));
  });

  it('fails its watches when the server dies, and carries on after the restart', async () => {
    const client = await as('admin');
    const watching = (await client.start(WATCH)).read(() => {}).catch((error) => error);
    await plane.restartApiServer(async () => {
      expect(await watching).toBeInstanceOf(ConnectionError);
      await expect(client.call('/api')).rejects.toThrow(`cannot reach ${plane.url}: the connection was refused`);
    });
    expect((await identity(client)).username).toBe('admin');
  });
});
