import { afterAll, beforeAll, expect, it } from 'vitest';
import { describeBrowser, expectText, useBrowser } from '../browser/use-browser.ts';
import { type ControlPlane, describeCluster, startControlPlane } from './control-plane.ts';

describeCluster('troupe run', () => {
  describeBrowser('its inspector', () => {
    const open = useBrowser();
    let plane: ControlPlane;
    beforeAll(async () => {
      plane = await startControlPlane();
      await plane.api.createNode({ name: 'n1', zone: 'a' });
    });
    afterAll(() => plane?.stop());

    async function start(...flags: string[]) {
      const ns = await plane.api.createNamespace();
      await plane.api.createService(ns, 'web');
      await plane.api.createPod(ns, { name: 'web-1', labels: { app: 'web' }, node: 'n1', ips: ['10.0.0.1'] });
      const troupe = await plane.startTroupe(['run', '--controllers=endpointslice', `--namespace=${ns}`, ...flags]);
      return { ns, ...(await open((await troupe.ready()).url)) };
    }

    it("shows the leader, and a Pod's change with the server's answer, and offers no controls", async () => {
      const { ns, page } = await start('--mode=replace');
      await expectText(page.locator('.tiles')).toMatch(/leader\s+\S+ holds the Lease/);
      await page.getByRole('img', { name: 'running.role.leading, active' }).waitFor();
      await page.getByRole('navigation').getByRole('link', { name: 'endpointslice' }).click();
      await page.getByRole('link', { name: `${ns}/web` }).click();
      await page.getByRole('img', { name: 'a: 1 ready' }).waitFor();
      await plane.api.setPod(ns, 'web-1', { ready: false });
      await expectText(page.getByRole('region', { name: 'Timeline' })).toMatch(
        /pods changed: web-1.*ready → not ready.*update EndpointSlice web-\w+: OK/s,
      );
      const [{ metadata }] = await plane.api.slicesOf(ns, 'web');
      await expectText(page.getByRole('region', { name: 'Tracker' })).toMatch(
        new RegExp(`${metadata.name}.*${metadata.resourceVersion}.*seen`, 's'),
      );
      expect(await page.getByRole('button', { name: 'Crash' }).count()).toBe(0);
    });

    it.each(['replace', 'shadow'])('in %s mode, sees a Service serve, degrade, go down and empty', async (mode) => {
      const { ns, page } = await start(`--mode=${mode}`, '--drift-grace=1h');
      await plane.api.createPod(ns, { name: 'web-2', labels: { app: 'web' }, node: 'n1', ips: ['10.0.0.2'] });
      await page.goto(new URL(`#/actor/endpointslice/${ns}/web`, page.url()).href);
      await expectText(page.getByRole('region', { name: 'Explanation' })).toMatch(/web-2\s+✓\s*ready/);
      const reaches = async (state: string, tone: string) => {
        await page.getByRole('img', { name: `traffic.${state}, active` }).waitFor();
        await page.locator(`.heading .tag.${tone}`, { hasText: `${state} · selecting` }).waitFor();
      };
      await reaches('serving', 'good');
      await plane.api.setPod(ns, 'web-1', { ready: false });
      await reaches('degraded', 'warn');
      await plane.api.setPod(ns, 'web-2', { ready: false });
      await reaches('down', 'bad');
      for (const name of ['web-1', 'web-2']) await plane.api.delete('pods', ns, name);
      await reaches('empty', 'plain');
      await expectText(page.getByRole('region', { name: 'Timeline' })).toMatch(
        /down → empty.*degraded → down.*serving → degraded/s,
      );
    });

    it('leads from the drift in the overview to the Service that has it', async () => {
      const { ns, page } = await start('--drift-grace=1s');
      await page.getByRole('link', { name: 'See what is published wrongly' }).click();
      expect(page.url()).toContain('#/fleet/endpointslice?sort=drift');
      await page.getByRole('link', { name: `${ns}/web` }).click();
      await expectText(page.getByRole('region', { name: 'Explanation' })).toContain('Lasting drift');
      await expectText(page.getByRole('region', { name: 'Timeline' })).toMatch(/\+ web-1 10.0.0.1: ready\s+\(withheld/);
    });
  });
});
