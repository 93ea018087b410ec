import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { API, createIn, installCrds } from './catalog/install.ts';
import { startControlPlane } from './control-plane.ts';
import { commandOf } from './harness/binaries.ts';
import { CoreDns } from './harness/coredns.ts';
import { addAddresses, describeInNamespace } from './harness/netns.ts';
import { Traefik } from './harness/traefik.ts';

const [PODS, VMS] = ['10.1.0.0/24', '10.2.0.0/24'];
const INGRESSES = 'networking.k8s.io/v1/ingresses';

/** No stock controller runs and no Endpoints object is written, so all that the readers know is from troupe's slices. */
function suite() {
  let plane, api, create, coreDns, traefik;
  const servers = [];

  const createPod = (name, app, ips, more = {}) =>
    api.createPod('default', { name, labels: { app }, node: 'n1', ips, ...more });
  const terminate = (pod) => api.delete('pods', 'default', pod, { gracePeriodSeconds: 600 });
  const createWorkload = (name, host, port) =>
    create('Workload', name, { addresses: [{ host }], ports: { http: { port } } });
  const setMaintenance = (name, maintenance) =>
    api.patch(`${API}/workloads`, 'default', name, { spec: { maintenance } });

  beforeAll(async () => {
    addAddresses(PODS, VMS);
    plane = await startControlPlane();
    ({ api } = plane);
    create = createIn(plane, 'default');
    [coreDns, traefik] = [new CoreDns(plane), new Traefik(plane)];
    await Promise.all([installCrds(plane), api.createNode({ name: 'n1' })]);
    const flags = ['--mode=replace', '--controllers=*,-endpoints', '--leader-elect=false', `--allow-cidr=${VMS}`];
    await (await plane.startTroupe(['run', ...flags])).ready();
  });
  afterAll(async () => {
    await Promise.all([coreDns?.kill(), traefik?.kill()]);
    for (const server of servers) server.close();
    await plane?.stop();
  });

  describe('CoreDNS', () => {
    const full = (name) => `${name}.default.svc.cluster.local`;
    /** Waits until these are all the records. */
    const expectRecords = (type, name, records) =>
      coreDns.until(async () => {
        const found = await coreDns.resolver.resolve(full(name), type).catch((error) => {
          if (error.code !== 'ENOTFOUND') throw error;
          return [];
        });
        const texts = found.map((record) => (type === 'SRV' ? `${record.name}:${record.port}` : record));
        expect(new Set(texts)).toEqual(new Set(records));
      });
    const member = (name, service) => ({ spec: { hostname: name, subdomain: service } });

    it('answers for a headless Service of two families, and for each Pod by its hostname', async () => {
      await api.createService('default', 'db', { clusterIP: 'None', ipFamilyPolicy: 'RequireDualStack' });
      await createPod('db-0', 'db', ['10.1.0.1', 'fd00:1::1'], member('db-0', 'db'));
      await createPod('db-1', 'db', ['10.1.0.2', 'fd00:1::2'], member('db-1', 'db'));
      await expectRecords('A', 'db', ['10.1.0.1', '10.1.0.2']);
      await expectRecords('AAAA', 'db', ['fd00:1::1', 'fd00:1::2']);
      await expectRecords('A', 'db-1.db', ['10.1.0.2']);
      await expectRecords('AAAA', 'db-0.db', ['fd00:1::1']);
      await expectRecords('SRV', '_http._tcp.db', [`${full('db-0.db')}:8080`, `${full('db-1.db')}:8080`]);
      expect(await coreDns.resolver.resolvePtr('2.0.1.10.in-addr.arpa')).toEqual([full('db-1.db')]);
      expect(await api.list('endpoints', 'default')).toEqual([]);
    });

    it('drops a Pod that is unready or terminating, unless the Service publishes those too', async () => {
      const [A, B] = ['10.1.0.11', '10.1.0.12'];
      const headless = { clusterIP: 'None', selector: { app: 'queue' } };
      await api.createService('default', 'queue', headless);
      await api.createService('default', 'peers', { ...headless, publishNotReadyAddresses: true });
      await createPod('queue-a', 'queue', [A], member('a', 'queue'));
      await createPod('queue-b', 'queue', [B], { ready: false });
      await expectRecords('A', 'peers', [A, B]);
      await expectRecords('A', 'queue', [A]);
      await expectRecords('A', 'a.queue', [A]);
      await api.setPod('default', 'queue-b', { ready: true });
      await expectRecords('A', 'queue', [A, B]);
      await api.setPod('default', 'queue-a', { ready: false });
      await expectRecords('A', 'queue', [B]);
      await expectRecords('A', 'a.queue', []);
      await terminate('queue-b');
      await expectRecords('A', 'queue', []);
      await api.delete('pods', 'default', 'queue-a');
      await expectRecords('A', 'peers', [B]);
    });

    it("follows a headless CatalogService's Workloads, each with its name and its own port", async () => {
      const [A, B] = ['10.2.0.1', '10.2.0.2'];
      await createWorkload('store-a', A, 8081);
      await createWorkload('store-b', B, 8082);
      await create('CatalogService', 'store', { workloads: { prefixes: ['store-'] }, ports: [{ targetPort: 'http' }] });
      await expectRecords('A', 'store', [A, B]);
      const targets = [`${full('store-a.store')}:8081`, `${full('store-b.store')}:8082`];
      await expectRecords('SRV', '_http._tcp.store', targets);
      await setMaintenance('store-a', true);
      await expectRecords('A', 'store', [B]);
      await setMaintenance('store-a', false);
      await expectRecords('A', 'store', [A, B]);
    });
  });

  describe('Traefik', () => {
    /** The backend answers with its address. */
    async function serve(address, port) {
      servers.push(createServer((_, response) => response.end(address)).listen(port, address));
      await once(servers.at(-1), 'listening');
    }
    function createIngress(name) {
      const paths = [{ path: '/', pathType: 'Prefix', backend: { service: { name, port: { number: 80 } } } }];
      const rules = [{ host: `${name}.test`, http: { paths } }];
      return api.create(INGRESSES, 'default', { metadata: { name }, spec: { rules } });
    }
    /** Waits for a run of requests, which Traefik deals out in turn, that gets exactly these answers. */
    const expectAnswers = (name, expected) =>
      traefik.until(async () => {
        const answers = new Set();
        for (let n = 0; n < 8; n++) answers.add(await traefik.ask(`${name}.test`));
        expect(answers).toEqual(new Set(expected));
      });

    it('routes an Ingress to the ready Pods, each on its own named port, and not to one that terminates', async () => {
      const [A, B] = ['10.1.0.21', '10.1.0.22'];
      for (const [name, address, containerPort] of [
        ['shop-a', A, 8081],
        ['shop-b', B, 8082],
      ]) {
        await serve(address, containerPort);
        const containers = [{ name: 'main', image: 'example.test/main', ports: [{ name: 'web', containerPort }] }];
        await createPod(name, 'shop', [address], { spec: { containers } });
      }
      await api.createService('default', 'shop', { ports: [{ name: 'http', port: 80, targetPort: 'web' }] });
      await createIngress('shop');
      await expectAnswers('shop', [A, B]);
      await api.setPod('default', 'shop-a', { ready: false });
      await expectAnswers('shop', [B]);
      await api.setPod('default', 'shop-a', { ready: true });
      await expectAnswers('shop', [A, B]);
      await terminate('shop-b');
      await expectAnswers('shop', [A]);
    });

    it('moves to a fallback in the catalog while no Pod is ready, and back', async () => {
      const [POD, VM] = ['10.1.0.31', '10.2.0.31'];
      await Promise.all([serve(POD, 8080), serve(VM, 8081)]);
      await createWorkload('vm', VM, 8081);
      const ports = [{ targetPort: 'http', virtualPort: 80 }];
      await create('CatalogService', 'sorry', { workloads: { names: ['vm'] }, ports });
      await createPod('web-1', 'web', [POD]);
      const annotations = { 'kube-troupe.dev/fallback': 'sorry', 'kube-troupe.dev/fallback-hold': '0s' };
      await api.createService('default', 'web', {}, { annotations });
      await Promise.all([createIngress('web'), createIngress('sorry')]);
      await expectAnswers('sorry', [VM]);
      await expectAnswers('web', [POD]);
      await api.setPod('default', 'web-1', { ready: false });
      await expectAnswers('web', [VM]);
      await api.setPod('default', 'web-1', { ready: true });
      await expectAnswers('web', [POD]);
      await terminate('web-1');
      await expectAnswers('web', [VM]);
    });
  });
}

describeInNamespace("the real readers of troupe's slices", import.meta.url, suite, [
  commandOf('coredns'),
  commandOf('traefik'),
]);
