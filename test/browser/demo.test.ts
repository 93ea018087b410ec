import { afterAll, beforeAll, expect, it } from 'vitest';
import { DEMO_ZONES } from '../../src/sim/demo/demo-services.ts';
import { Troupe } from '../cluster/harness/troupe.ts';
import { ask } from '../inspector/ask.ts';
import { describeBrowser, expectText, PATIENTLY, useBrowser } from './use-browser.ts';

describeBrowser("the demo's controls", () => {
  const open = useBrowser();
  let demo: Troupe;
  beforeAll(async () => {
    demo = await new Troupe(['demo', '--listen=127.0.0.1:0']).ready();
  });
  afterAll(() => demo?.stop());

  const post = (body: string, headers = {}) =>
    ask(`${demo.url}/api/demo`, { 'content-type': 'application/json', ...headers }, 'POST', body);

  it('disturb an actor, which is seen to recover', async () => {
    const { page } = await open(`${demo.url}/#/actor/endpointslice/shop/queue`);
    // Any control also makes the demo's own script hold still.
    for (const zone of DEMO_ZONES) await post(JSON.stringify({ action: 'restoreZone', zone }));
    const timeline = page.getByRole('region', { name: 'Timeline' });
    const press = async (name: string, narration: RegExp) => {
      await page.getByRole('button', { name, exact: true }).click();
      await expectText(page.locator('output')).toMatch(narration);
    };
    await press('Tamper', /slice queue-\w+ by hand/);
    await expectText(timeline).toMatch(/changed by someone else.*someone (edited|deleted) EndpointSlice queue-/s);
    await press('Crash', /Crashed the endpointslice actor of shop\/queue/);
    await expectText(timeline).toMatch(/the root restarted it.*crashed on purpose/s);
    await press('Fail zone-a', /Lost zone-a/);
    await page.getByRole('img', { name: /zone-a: \d+ not ready/ }).waitFor();
    await press('Restore zone-a', /Regained zone-a/);
    await press('Scale up', /Scaling queue/);
    await press('Roll', /Rolling queue/);
    await expectText(timeline).toMatch(/→ (draining|terminating)/);
    expect(await page.locator('.heading').innerText()).toContain('1 restart');
  });

  it("act on the page's own Service, and not while it is paused", async () => {
    const { page } = await open(`${demo.url}/#/actor/catalog/shop/db`);
    const button = (name: string) => page.getByRole('button', { name, exact: true });
    await button('Tamper').click();
    await expectText(page.locator('output')).toMatch(/slice db-\w+ by hand/);
    expect(await button('Scale up').isDisabled()).toBe(true);
    await button('Pause').click();
    await expect.poll(() => button('Tamper').isDisabled(), PATIENTLY).toBe(true);
  });

  it("show each built-in type's regions with no need for ELK", async () => {
    const { page, requests } = await open(`${demo.url}/`);
    const regions = {
      mirroring: 'traffic',
      endpoints: 'source',
      selector: 'source',
      fallback: 'fallback',
      catalog: 'traffic',
      'catalog-workload': 'probes',
      'catalog-node': 'sync',
      leader: 'leader',
    };
    for (const [type, region] of Object.entries(regions)) {
      await page.goto(`${demo.url}/#/fleet/${type}`);
      await page
        .getByRole('group', { name: `The statechart of ${type}.` })
        .locator(`[data-state=${region}]`)
        .waitFor();
    }
    expect(requests.map(({ pathname }) => pathname)).not.toContain('/assets/elk.js');
  });

  it('leave room for every tab, the wiring and full rows of tiles, at any width', async () => {
    const { page } = await open(`${demo.url}/#/wiring`);
    await page.locator('.wiring').waitFor();
    const boxes = async (selector: string) =>
      Promise.all((await page.locator(selector).all()).map(async (each) => (await each.boundingBox())!));
    for (const width of [390, 800, 1024, 1160, 1440]) {
      await page.setViewportSize({ width, height: 800 });
      const overflow = (selector: string) =>
        page.locator(selector).evaluate((element) => element.scrollWidth - element.clientWidth);
      expect((await overflow('nav')) > 0, `tabs scroll at ${width}`).toBe(width < 700);
      expect(await overflow('.wiring'), `the wiring at ${width}`).toBe(0);
      const tiles = await boxes('.tiles .card');
      expect(tiles.length % new Set(tiles.map(({ x }) => x)).size, `tiles at ${width}`).toBe(0);
      expect((await boxes('.dock'))[0]?.height, `controls at ${width}`).toBeLessThan(130);
    }
  });

  it.each([
    [{ origin: 'http://other.example' }, 403],
    [{ origin: 'http://127.0.0.1:1' }, 403],
    [{ origin: 'null' }, 403],
    [{ 'sec-fetch-site': 'same-site' }, 403],
    [{ 'content-type': 'text/plain' }, 415],
  ])('refuse a request with %j', async (headers, status) => {
    expect((await post('{"action":"scale","service":"search","replicas":777}', headers)).status).toBe(status);
    expect((await ask(`${demo.url}/api/stream`)).text).not.toContain('"replicas":777');
  });

  it.each([
    ['{', 400, 'JSON'],
    ['null', 400, '"action" must be a string'],
    ['{"action":"constructor"}', 400, 'must be one of scale, roll'],
    ['{"action":"scale","service":"queue","replicas":1e9}', 400, 'from 0 to 1000'],
    ['{"action":"crash","type":"endpointslice","key":"x"}', 400, 'there is no endpointslice actor for x'],
    [' '.repeat(2000), 413, '1024 at most'],
  ])('answer bad input %# with the cause', async (body, status, cause) => {
    expect(await post(body)).toMatchObject({ status, text: expect.stringContaining(cause) });
  });
});
