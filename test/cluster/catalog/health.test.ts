import { once } from 'node:events';
import { createServer } from 'node:net';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { eventually, startControlPlane } from '../control-plane.ts';
import { addAddresses, describeInNamespace } from '../harness/netns.ts';
import { startDnsServer } from './dns-server.ts';
import { API, createIn, installCrds } from './install.ts';

const RANGE = '10.2.0.0/24';
const CHECK = { httpGet: { port: 'http' }, periodSeconds: 1, failureThreshold: 2 };
/** As a shell script writes it. */
const OK = 'HTTP/1.1 200 OK\r\n\n';

function suite() {
  let plane, dns, troupe;
  let serial = 0;
  beforeAll(async () => {
    addAddresses(RANGE);
    [plane, dns] = await Promise.all([startControlPlane(), startDnsServer()]);
    await installCrds(plane);
    const flags = [`--allow-cidr=${RANGE}`, `--catalog-dns-server=127.0.0.1:${dns.port}`];
    troupe = await (await plane.startTroupe(['run', '--mode=alongside', ...flags])).ready();
  });
  afterAll(async () => {
    dns?.stop();
    await plane?.stop();
  });

  /** A service of one ready Workload, whose backend answers with `reply`, or not at all while that is empty. */
  async function primary(name?: string) {
    const ip = (dns.address = `10.2.0.${++serial}`);
    const backend = { reply: OK };
    const server = createServer((socket) =>
      socket.on('error', () => {}).once('data', () => backend.reply && socket.end(backend.reply)),
    );
    await once(server.listen(8080, ip), 'listening');
    onTestFinished(() => void server.close());
    const ns = await plane.api.createNamespace();
    const create = createIn(plane, ns);
    await create('Workload', 'db-1', {
      addresses: [{ host: name ?? ip }],
      ports: { http: { port: 8080 } },
      checks: [CHECK],
    });
    await create('CatalogService', 'db', {
      workloads: { names: ['db-1'] },
      ports: [{ targetPort: 'http', virtualPort: 80 }],
    });
    const readiness = async () =>
      (await plane.api.slicesOf(ns, 'db'))
        .flatMap(({ endpoints }) => endpoints ?? [])
        .map(({ conditions }) => conditions.ready);
    const becomes = (ready) => eventually(async () => expect(await readiness()).toEqual([ready]));
    await becomes(true);
    const status = async () => (await plane.api.get(`${API}/workloads`, ns, 'db-1')).status;
    return { ns, backend, server, readiness, becomes, status };
  }

  it('leaves when it answers 503, and when it refuses', async () => {
    const { backend, server, becomes, status } = await primary();
    backend.reply = 'HTTP/1.1 503 Standby\n\n';
    await becomes(false);
    backend.reply = OK;
    await becomes(true);
    server.close();
    await becomes(false);
    expect((await status()).checks).toMatchObject([{ message: 'ECONNREFUSED' }]);
  });

  it('is held while it gives no answer, which a metric shows, and leaves with its first bad one', async () => {
    const { ns, backend, readiness, becomes } = await primary();
    const holding = async () =>
      (await troupe.metrics()).sum('troupe_catalog_holding_last_good', { catalog_service: `${ns}/db` });
    backend.reply = '';
    await eventually(async () => expect(await holding()).toBe(1));
    expect(await readiness()).toEqual([true]);
    backend.reply = 'HTTP/1.1 503 Standby\n\n';
    await becomes(false);
    expect(await holding()).toBe(0);
  });

  it('stays ready when its check is edited', async () => {
    const { ns, readiness, status } = await primary();
    const versions = async () => (await plane.api.slicesOf(ns, 'db')).map(({ metadata }) => metadata.resourceVersion);
    const before = await versions();
    const checks = [{ ...CHECK, name: 'role', initialDelaySeconds: 600 }];
    await plane.api.patch(`${API}/workloads`, ns, 'db-1', { spec: { checks } });
    await eventually(async () =>
      expect(await status()).toMatchObject({
        health: 'Passing',
        checks: [{ target: expect.stringMatching(/^role /) }],
      }),
    );
    expect([await readiness(), await versions()]).toEqual([[true], before]);
  });

  it('has False conditions as soon as its name is gone', async () => {
    const { readiness, status } = await primary('db.example.com');
    Object.assign(dns, { address: undefined, gone: true });
    await eventually(async () =>
      expect((await status()).conditions).toMatchObject([
        { type: 'Healthy', status: 'False', reason: 'Warning' },
        { type: 'AddressesAccepted', status: 'False', reason: 'NameNotFound' },
      ]),
    );
    expect(await readiness()).toEqual([true]);
  });
}

describeInNamespace('the only Workload of a service', import.meta.url, suite);
