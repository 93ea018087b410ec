import { once } from 'node:events';
import { createServer, get } from 'node:http';
import { createServer as createHttp2Server } from 'node:http2';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { API, createIn, installCrds } from './catalog/install.ts';
import { eventually, startControlPlane } from './control-plane.ts';
import { describeBehindKubeProxy, startKubeProxy } from './harness/kube-proxy.ts';
import { leastRights } from './harness/least-rights.ts';
import { addAddresses } from './harness/netns.ts';

const [POD, MAIN, STANDBY] = ['10.1.0.1', '10.2.0.1', '10.2.0.2'];
const RANGE = '10.2.0.0/24';

/** The Pod of `web` falls back to the CatalogService `vms`, whose first VM has a standby on another port. */
function suite() {
  let plane, proxy, troupe, flags, clusterIp;
  let mainServes = true;
  const servers = [];

  const ask = () =>
    once(get({ host: clusterIp, agent: false, signal: AbortSignal.timeout(5000) }), 'response').then(
      async ([response]) => (await response.toArray()).join(''),
      (error) => error.code,
    );
  /** Asks without a pause until `address` has given 40 answers in a row. Returns every answer and error on the way. */
  async function answersUntil(address) {
    const answers = new Set();
    await eventually(
      async () => {
        for (let run = 0; run < 40; run++) {
          const answer = await ask();
          answers.add(answer);
          expect(answer).toBe(address);
        }
      },
      { interval: 1 },
    );
    return answers;
  }
  const start = async () => (await plane.startTroupe(['run', '--allow-cidr', `default=${RANGE}`, ...flags])).ready();

  beforeAll(async () => {
    addAddresses(RANGE, POD);
    for (const [address, port] of Object.entries({ [POD]: 8080, [MAIN]: 8081, [STANDBY]: 8082 }))
      servers.push(createServer((_, response) => response.end(address)).listen(port, address));
    const health = createHttp2Server().on('stream', (stream) => {
      stream.on('error', () => {}).respond({ 'content-type': 'application/grpc' }, { waitForTrailers: true });
      stream.on('wantTrailers', () => stream.sendTrailers({ 'grpc-status': '0' }));
      stream.resume().end(Buffer.from([0, 0, 0, 0, 2, 8, mainServes ? 1 : 2]));
    });
    servers.push(health.listen(9000, MAIN));
    plane = await startControlPlane();
    [proxy, flags] = await Promise.all([
      startKubeProxy(plane),
      leastRights(plane, ['--mode=alongside', '--leader-elect=false']),
      installCrds(plane),
      plane.startStock(),
    ]);
    troupe = await start();
    const create = createIn(plane, 'default');
    const checks = [{ grpc: { port: 9000 }, periodSeconds: 1, timeoutSeconds: 10, failureThreshold: 1 }];
    await create('Workload', 'main', { addresses: [{ host: MAIN }], ports: { http: { port: 8081 } }, checks });
    await create('Workload', 'standby', { addresses: [{ host: STANDBY }], ports: { http: { port: 8082 } } });
    await create('CatalogService', 'vms', {
      workloads: { names: ['main'] },
      backups: [{ names: ['standby'] }],
      failback: { holdSeconds: 1 },
      ports: [{ targetPort: 'http', virtualPort: 80 }],
    });
    await plane.api.createPod('default', { name: 'web-1', labels: { app: 'web' }, node: 'n1', ips: [POD] });
    const annotations = { 'kube-troupe.dev/fallback': 'vms', 'kube-troupe.dev/fallback-hold': '1s' };
    clusterIp = (await plane.api.createService('default', 'web', {}, { annotations })).spec.clusterIP;
  });
  afterAll(async () => {
    for (const server of servers) server.close();
    await proxy?.kill();
    await plane?.stop();
  });

  it('move to the fallback and on to its backup, and back again with none failing', async () => {
    await answersUntil(POD);
    await plane.api.setPod('default', 'web-1', { ready: false });
    await answersUntil(MAIN);
    mainServes = false;
    await answersUntil(STANDBY);
    const tier = async () => (await plane.api.get(`${API}/catalogservices`, 'default', 'vms')).status.servingTier;
    await eventually(async () => expect(await tier()).toBe('backups[0]'));

    let restarted = false;
    const restart = (async () => {
      await troupe.stop();
      troupe = await start();
    })().finally(() => (restarted = true));
    const meanwhile = new Set();
    // oxlint-disable-next-line no-unmodified-loop-condition -- the restart sets it
    while (!restarted) meanwhile.add(await ask());
    await restart;
    expect(meanwhile).toEqual(new Set([STANDBY]));

    mainServes = true;
    expect(await answersUntil(MAIN)).toEqual(new Set([STANDBY, MAIN]));
    await plane.api.setPod('default', 'web-1', { ready: true });
    expect(await answersUntil(POD)).toEqual(new Set([MAIN, POD]));
    await eventually(async () => expect(await plane.api.slicesOf('default', 'web')).toHaveLength(1));
    expect(await answersUntil(POD)).toEqual(new Set([POD]));
  });
}

describeBehindKubeProxy('requests to a Service with a fallback', import.meta.url, suite);
