import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { describeBrowser, expectText, PATIENTLY, useBrowser } from '../browser/use-browser.ts';
import { UNREADY } from '../endpoints/pods/unready-pods.ts';
import { type ControlPlane, describeCluster, startControlPlane, type Troupe } from './control-plane.ts';
import { FaultProxy } from './harness/fault-proxy.ts';

describeCluster('troupe run', () => {
  describeBrowser('its inspector', () => {
    const open = useBrowser();
    let plane: ControlPlane;
    beforeAll(async () => {
      plane = await startControlPlane();
      await plane.api.createNode({ name: 'n1', zone: 'a' });
    });
    afterAll(() => plane?.stop());

    const addPod = (ns: string, n: number) =>
      plane.api.createPod(ns, { name: `web-${n}`, labels: { app: 'web' }, node: 'n1', ips: [`10.0.0.${n}`] });
    const kill = (ns: string, name: string) => {
      const { conditions, containerStatuses } = UNREADY.oom!.status as any;
      return plane.api.patch('pods', ns, `${name}/status`, { status: { conditions, containerStatuses } });
    };
    const outagesOf = ({ logs }: Troupe) => logs.filter(({ service }) => service);

    async function run(ns: string, ...flags: string[]) {
      const troupe = await plane.startTroupe(['run', '--controllers=endpointslice', `--namespace=${ns}`, ...flags]);
      onTestFinished(async () => {
        await troupe.stop();
      });
      return troupe.ready();
    }

    async function start(...flags: string[]) {
      const ns = await plane.api.createNamespace();
      await plane.api.createService(ns, 'web');
      await addPod(ns, 1);
      const troupe = await run(ns, ...flags);
      const { page } = await open(troupe.url);
      const region = (name: string) => page.getByRole('region', { name });
      return { ns, troupe, page, region, title: page.getByRole('heading', { level: 1 }) };
    }

    it("shows the leader with the server's answers and no controls, and a standby with the same outage", async () => {
      const { ns, page, region, title } = await start('--mode=replace');
      await page.getByRole('link', { name: 'Wiring' }).click();
      await expectText(page.locator('.tiles')).toMatch(/leader\s+\S+ holds the Lease/);
      await page.getByRole('img', { name: 'running.role.leading, active' }).waitFor();
      const standby = await run(ns, '--mode=replace');
      await page.getByRole('navigation').getByRole('link', { name: 'endpointslice' }).click();
      await page.getByRole('link', { name: `${ns}/web` }).click();
      await page.getByRole('img', { name: 'a: 1 ready' }).waitFor();
      await kill(ns, 'web-1');
      await expectText(region('Timeline')).toMatch(
        /pods changed: web-1.*ready → not ready.*update EndpointSlice web-\w+: OK/s,
      );
      const [{ metadata }] = await plane.api.slicesOf(ns, 'web');
      await expectText(region('Tracker')).toMatch(
        new RegExp(`${metadata.name}.*${metadata.resourceVersion}.*seen`, 's'),
      );
      await expectText(title).toContain(`${ns}/web`);
      expect(await page.getByRole('button', { name: 'Crash' }).count()).toBe(0);

      const other = (await open(standby.url)).page;
      await expectText(other.locator('body')).toMatch(
        /replace · standby.*1 Service is down.*0 of 1 ready.*was OOMKilled/s,
      );
      expect(outagesOf(standby)).toMatchObject([{ msg: 'service down', reason: 'OOMKilled' }]);
    });

    it("in shadow mode, records an outage with its cause, and shows the path with check's findings", async () => {
      const { ns, troupe, page, region, title } = await start('--drift-grace=1h');
      const backend = { service: { name: 'web', port: { number: 81 } } };
      await plane.api.request('POST', `/apis/networking.k8s.io/v1/namespaces/${ns}/ingresses`, {
        metadata: { name: 'door' },
        spec: { defaultBackend: backend },
      });
      await expectText(title).toBe('The one Service is serving');
      await kill(ns, 'web-1');
      await expectText(title).toBe('1 Service is down');
      expect((await troupe.metrics()).sum('troupe_service_down', { namespace: ns, service: 'web' })).toBe(1);
      await region('Services that need a look').getByRole('link').click();
      await expectText(page.getByRole('list', { name: 'Routes' })).toMatch(/^\d\s+door\s+Ingress/);
      await expectText(region('Path')).toMatch(/BackendPortNotFound It routes to port 81/);
      await expectText(region('Path')).toMatch(/NoReadyEndpoints.*OOMKilled/);

      await addPod(ns, 2);
      await page.getByRole('img', { name: 'traffic.degraded, active' }).waitFor();
      for (const name of ['web-1', 'web-2']) await plane.api.delete('pods', ns, name);
      await page.getByRole('img', { name: 'traffic.empty, active' }).waitFor();
      await expectText(region('Outages')).toMatch(/recovered\s+Container app was OOMKilled/);
      expect(outagesOf(troupe)).toMatchObject([
        { msg: 'service down', namespace: ns, cause: 'container app was OOMKilled (Pod web-1)' },
        { msg: 'service recovered', downSeconds: expect.any(Number) },
      ]);
      expect((await troupe.metrics()).samples.filter(({ name }) => name === 'troupe_service_down')).toEqual([]);
    });

    it('records the outage of a Pod that is replaced by an unready one', async () => {
      const ns = await plane.api.createNamespace();
      await plane.api.createService(ns, 'web');
      await addPod(ns, 1);
      await plane.api.patch('pods', ns, 'web-1', { metadata: { finalizers: ['example.com/draining'] } });
      const troupe = await run(ns, '--mode=replace');
      const slices = async () => JSON.stringify(await plane.api.slicesOf(ns, 'web'));
      await expect.poll(slices, PATIENTLY).toContain('"ready":true');
      await plane.api.delete('pods', ns, 'web-1');
      await expect.poll(slices, PATIENTLY).toContain('"terminating":true');
      await plane.api.request('POST', `/api/v1/namespaces/${ns}/pods`, {
        metadata: { name: 'web-2', labels: { app: 'web' } },
        spec: { containers: [{ name: 'app', image: 'app' }] },
      });
      await expect
        .poll(() => outagesOf(troupe), PATIENTLY)
        .toMatchObject([{ msg: 'service down', cause: expect.stringMatching(/^its last ready Pod was removed/) }]);
    });

    it('leads from the drift on the front page to the actor that has it', async () => {
      const { ns, page, region, title } = await start('--drift-grace=1s');
      await expectText(title).toBe('No Service is down, but 1 actor is in trouble');
      await page.getByRole('link', { name: new RegExp(`drifting endpointslice › ${ns}/web .*not published`) }).click();
      await expectText(region('Explanation')).toContain('Lasting drift');
      await expectText(region('Timeline')).toMatch(/\+ web-1 10.0.0.1: ready\s+\(withheld/);
    });

    it('is never live through a lasting watch outage, or once the process has stopped', async () => {
      const proxy = await FaultProxy.start(plane.url);
      onTestFinished(() => proxy.stop());
      const kubeconfig = plane.kubeconfigFor('troupe', { server: proxy.url });
      const { ns, troupe, page, region } = await start('--drift-grace=1h', '--kubeconfig', kubeconfig);
      const status = page.getByRole('status');
      await expectText(status).toContain('live');
      proxy.blackHole();
      await expectText(page.getByRole('alert')).toContain('The API server does not answer');
      await expectText(status).toContain('stale');
      const cutting = setInterval(() => proxy.reset(), 50);
      onTestFinished(() => clearInterval(cutting));
      await kill(ns, 'web-1');
      for (const hash of [
        '#/wiring',
        '#/fleet/endpointslice',
        `#/actor/endpointslice/${ns}/web`,
        `#/service/${ns}/web`,
      ]) {
        await page.goto(`${troupe.url}/${hash}`);
        await page.locator('main.stale .state').first().waitFor();
        await expectText(page.getByRole('alert')).toMatch(/troupe is not watching .*Pod/);
      }
      await expectText(page.locator('.heading')).toContain('1 of 1 ready');
      expect(outagesOf(troupe)).toEqual([]);
      clearInterval(cutting);
      proxy.heal();
      proxy.reset();
      await expectText(status).toContain('live');
      await expectText(region('Timeline')).toMatch(/is back\s.*the gap lasted.*the watch of .*Pod.* broke/s);
      await expectText(region('Outages')).toContain('OOMKilled');

      process.kill(troupe.pid, 'SIGSTOP');
      try {
        await expectText(status).toContain('disconnected');
      } finally {
        process.kill(troupe.pid, 'SIGCONT');
      }
      await expectText(status).toContain('live');
    });
  });
});
