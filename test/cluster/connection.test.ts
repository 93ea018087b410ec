import { writeFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { ConnectionError } from '../../src/kube/connection/connection-error.ts';
import { httpProxy } from '../kube/connection/mock-proxy.ts';
import { base64, folder, kubeconfig, open, plugin, steppedClock } from '../kube/connection/rig.ts';
import { describeCluster, startControlPlane } from './control-plane.ts';

const WATCH = '/api/v1/namespaces?watch=true&resourceVersion=0';

/** Who the server takes the client for. */
async function identity({ call }) {
  const body = JSON.stringify({ apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' });
  const request = { method: 'POST', contentType: 'application/json', body };
  const answer = await call('/apis/authentication.k8s.io/v1/selfsubjectreviews', request);
  expect(answer.status).toBe(201);
  return answer.json().status.userInfo;
}

describeCluster('a connection to a real API server', () => {
  let plane;
  beforeAll(async () => {
    plane = await startControlPlane({ args: ['--http2-max-streams-per-connection=20'] });
  });
  afterAll(() => plane?.stop());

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
