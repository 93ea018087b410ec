import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, get } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { eventually, startControlPlane } from '../control-plane.ts';
import { describeBehindKubeProxy, startKubeProxy } from '../harness/kube-proxy.ts';
import { addAddresses } from '../harness/netns.ts';
import { startDnsServer } from './dns-server.ts';
import { API, createIn, installCrds } from './install.ts';

const RANGE = '10.2.0.0/24';
const [A, B, C, D] = ['10.2.0.1', '10.2.0.2', '10.2.0.3', '10.2.0.4'];
const EVERY_SECOND = { periodSeconds: 1, timeoutSeconds: 1, failureThreshold: 2 };

function suite() {
  let plane, proxy, dns, troupe, clusterIp, tls;
  const backends = new Map();

  async function up(address) {
    const answer = (_, response) => response.end(address);
    const servers = [createServer(answer).listen(8080, address), createTlsServer(tls, answer).listen(8443, address)];
    backends.set(address, servers);
    await Promise.all(servers.map((server) => once(server, 'listening')));
  }
  const down = (address) => backends.get(address).forEach((server) => server.close().closeAllConnections());
  const ask = () =>
    once(get({ host: clusterIp, agent: false, signal: AbortSignal.timeout(2000) }), 'response').then(
      async ([response]) => (await response.toArray()).join(''),
      (error) => error.code,
    );
  /** Waits for a run of 40 requests that all succeed, and that exactly these backends answer. */
  const answeredBy = (...addresses) =>
    eventually(
      async () => {
        const answers = new Set();
        for (let n = 0; n < 40 && !answers.has('ABORT_ERR'); n++) answers.add(await ask());
        expect(answers).toEqual(new Set(addresses));
      },
      { interval: 20 },
    );
  const start = async () =>
    (
      await plane.startTroupe([
        'run',
        '--mode=alongside',
        `--allow-cidr=${RANGE}`,
        `--catalog-dns-server=127.0.0.1:${dns.port}`,
      ])
    ).ready();

  beforeAll(async () => {
    addAddresses(RANGE);
    plane = await startControlPlane();
    const [key, cert] = ['key', 'cert'].map((name) => `${plane.dir}/backend.${name}`);
    const subject = ['-subj', '/CN=backend', '-keyout', key, '-out', cert];
    execFileSync('openssl', ['req', '-x509', '-newkey', 'ed25519', '-nodes', ...subject], { stdio: 'ignore' });
    tls = { key: readFileSync(key), cert: readFileSync(cert) };
    [proxy, dns] = await Promise.all([
      startKubeProxy(plane),
      startDnsServer(),
      installCrds(plane),
      ...[A, B, C, D].map(up),
    ]);
    dns.address = C;
    troupe = await start();
    const create = createIn(plane, 'default');
    const workload = (name, host, check) =>
      create('Workload', name, {
        addresses: [{ host }],
        ports: { http: { port: 8080 } },
        checks: [{ ...check, ...EVERY_SECOND }],
      });
    await create('CatalogService', 'web', {
      workloads: { prefixes: ['web-'] },
      ports: [{ targetPort: 'http', virtualPort: 80, protocol: 'HTTP' }],
    });
    await workload('web-a', A, { tcpSocket: { port: 'http' } });
    await workload('web-b', B, { httpGet: { port: 'http', path: '/healthz' } });
    await workload('web-c', 'web.example.com', { httpGet: { port: 8443, scheme: 'HTTPS' } });
    clusterIp = (await eventually(() => plane.api.get('services', 'default', 'web'))).spec.clusterIP;
  });
  afterAll(async () => {
    for (const address of backends.keys()) down(address);
    dns?.stop();
    await proxy?.kill();
    await plane?.stop();
  });

  it('reach every backend', () => expect(answeredBy(A, B, C)).resolves.toBeUndefined());

  it.each([A, B, C])('stop reaching %s once it is killed, and return with it', async (address) => {
    const killedAt = performance.now();
    down(address);
    await answeredBy(...[A, B, C].filter((other) => other !== address));
    console.log(`No request reached ${address} ${Math.round(performance.now() - killedAt)} ms after it was killed.`);
    await up(address);
    await expect(answeredBy(A, B, C)).resolves.toBeUndefined();
  });

  it('follow a DNS name, and its last good answer through a DNS failure and a restart', async () => {
    dns.address = D;
    await answeredBy(A, B, D);
    dns.address = undefined;
    const stored = async () => (await plane.api.get(`${API}/workloads`, 'default', 'web-c')).status.resolved;
    await eventually(async () =>
      expect(await stored()).toEqual([{ host: 'web.example.com', ips: [D], error: 'ESERVFAIL' }]),
    );
    await troupe.stop();
    const { failures } = dns;
    troupe = await start();
    await eventually(() => dns.failures > failures);
    await answeredBy(A, B, D);
  });
}

describeBehindKubeProxy("requests to a catalog's ClusterIP", import.meta.url, suite);
