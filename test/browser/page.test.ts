import { expect, it } from 'vitest';
import { endpointSliceType } from '../../actors/endpointslice/index.ts';
import { aPod, aService } from '../../src/sim/builders.ts';
import { playerType, served } from '../inspector/rig.ts';
import { describeBrowser, expectText, PATIENTLY, useBrowser } from './use-browser.ts';

describeBrowser('the page', () => {
  const open = useBrowser();

  it('follows a Pod change from the overview, through the fleet, to the timeline of its actor', async () => {
    const { cluster, url } = await served();
    for (const name of ['web', 'db']) cluster.create(aService(name));
    for (const n of [1, 2]) cluster.create(aPod(`web-${n}`, { ip: `10.0.0.${n}` }));
    const { page, requests } = await open(url);
    await page.getByRole('img', { name: 'running.work.serving, active' }).waitFor();
    await page.getByRole('region', { name: 'Wiring' }).getByRole('link').click();
    await page.getByRole('link', { name: 'sync.idle: 2 actors' }).click();
    expect(page.url()).toBe(`${url}#/fleet/endpointslice?state=sync.idle`);

    cluster.apply(aPod('web-2', { ip: '10.0.0.2', ready: false }));
    await page.locator('.label', { hasText: /\[hasWrites\][\d.]+\/s/ }).waitFor();
    await page
      .getByRole('link', { name: 'traffic.degraded: 1 actor' })
      .getByText(/someUnready [\d.]+\/s/)
      .waitFor();
    await page.getByRole('link', { name: 'default/web' }).click();
    const latest = page.getByRole('region', { name: 'Timeline' }).getByRole('listitem').first();
    await expectText(latest).toMatch(
      /pods changed: web-2\s+serving → degraded\s+idle → queued → planning → writing → .*idle.*web-2 10.0.0.2: ready → not ready.*update EndpointSlice web-\w+: OK/s,
    );
    await page.getByRole('img', { name: 'idle, active' }).waitFor();
    await page.getByRole('img', { name: 'zone-a: 1 ready, 1 not ready' }).waitFor();
    await expectText(page.getByRole('region', { name: 'Explanation' }).getByRole('row').nth(1)).toMatch(
      /web-2.*NotReady/s,
    );

    await page.reload();
    await expectText(latest).toContain('pods changed: web-2');
    await page.goBack();
    await page.getByRole('link', { name: 'Only in sync.idle' }).waitFor();
    expect(
      requests.map(({ pathname }) => pathname),
      'the built-in charts come laid out',
    ).not.toContain('/assets/elk.js');
  });

  it.each(['replace', 'shadow'] as const)(
    'in %s mode, leads with what the regions say, in its colour',
    async (mode) => {
      const { cluster, url } = await served(undefined, undefined, mode);
      const rest = mode === 'shadow' ? 'observing' : 'idle';
      cluster.create(aService('web'));
      cluster.create(aPod('web-1', { ready: false }));
      cluster.create(aService('other'));
      const { page } = await open(`${url}#/fleet/endpointslice?state=traffic.down`);
      await expectText(page.locator('.actor-list .tag.bad')).toMatch(`down · selecting · ${rest}`);
      await page.locator('[aria-current] .state.lit.bad[data-state="traffic.down"]').waitFor();
      await page.getByRole('link', { name: 'default/web' }).click();
      cluster.create(aPod('web-2'));
      await page.locator('.state.lit.warn[data-state="traffic.degraded"]').waitFor();
      await expectText(page.locator('.path.warn')).toBe('down → degraded');
    },
  );

  it('says that there is no drift only where it would be seen', async () => {
    const tile = async (url: string) => (await open(url)).page.locator('.tiles .card', { hasText: 'Drift' });
    await expectText(await tile((await served()).url)).toMatch(/^Drift\s+off/);
    const { cutOff, url } = await served(undefined, undefined, 'shadow');
    const shadow = await tile(url);
    await expectText(shadow).toMatch(/^Drift\s+none/);
    cutOff();
    await expectText(shadow).toMatch(/^Drift\s+unknown/);
    expect(await shadow.innerText()).toContain('a watch is down');
  });

  it('names lasting drift once, warns of a missing port, and fits the reasons into a narrow window', async () => {
    const { cluster, url } = await served(undefined, undefined, 'shadow');
    const service = aService('web');
    cluster.create({ ...service, spec: { ...service.spec, ports: [{ port: 80, targetPort: 'absent' }] } });
    cluster.create(aPod('web-1', { ip: '10.0.0.1' }));
    const { page } = await open(`${url}#/actor/endpointslice/default/web`, { viewport: { width: 390, height: 800 } });
    const card = page.getByRole('region', { name: 'Explanation' });
    await expectText(card).toMatch(/Lasting drift.*▲\s*ready\s+PortNotFound/s);
    expect((await card.innerText()).match(/is ready but not published/g)).toHaveLength(1);
    expect(await card.locator('.table').evaluate((table) => table.scrollWidth - table.clientWidth)).toBe(0);
  });

  it('shows markup in an annotation, an error or the address as text', async () => {
    const markup = '<img src="/planted" onerror="document.title=1"><script>document.title=1</script>';
    const { cluster, runtime, url } = await served();
    cluster.create(aService('web', { annotations: { note: markup } }));
    const { page, requests } = await open(`${url}#/actor/endpointslice/default/web`);
    await expectText(page.getByRole('region', { name: 'Service' })).toContain(`note: ${markup}`);
    runtime.pools.get('endpointslice')!.actors.get('default/web')!.fail(new Error(markup));
    await expectText(page.getByRole('region', { name: 'Timeline' })).toContain(markup);
    expect(await page.locator('main img, main script').count()).toBe(0);
    await page.goto(`${url}#/actor/endpointslice/${encodeURIComponent(markup)}`);
    await expectText(page.locator('main')).toContain(`There is no endpointslice actor for ${markup}`);
    expect(requests.map(({ pathname }) => pathname)).not.toContain('/planted');
  });

  it("lays out a user's machine with the process's own copy of ELK", async () => {
    const { cluster, url } = await served([endpointSliceType(), playerType()]);
    cluster.create(aService('web'));
    const { page, requests } = await open(`${url}#/fleet/player`);
    await page.getByRole('link', { name: 'on.track.loading: 1 actor' }).waitFor();
    await page.getByRole('link', { name: 'player.off: 0 actors' }).focus();
    await expectText(page.locator('.caption')).toBe('off It waits for <b>power</b>.');
    expect(requests.map(({ pathname }) => pathname)).toContain('/assets/elk.js');
  });

  it('scrolls and searches a long list, and holds only a window of it', async () => {
    const { cluster, url } = await served();
    for (let n = 100; n < 500; n++) cluster.create(aService(`s${n}`));
    const { page } = await open(`${url}#/fleet/endpointslice?sort=name`);
    await page.getByRole('link', { name: 'idle: 400 actors' }).waitFor();
    const list = page.locator('.actor-list');
    await list.evaluate((element) => element.scrollTo(0, element.scrollHeight));
    await list.getByRole('link', { name: 'default/s499' }).waitFor();
    expect(await list.getByRole('link').count()).toBe(100);
    await page.keyboard.press('/');
    await page.keyboard.type('s12');
    await expectText(page.getByRole('region', { name: 'Actors' })).toMatch(/10 of 400.*default\/s120/s);
    await page.keyboard.type('p');
    await expectText(page.getByRole('region', { name: 'Actors' })).toContain('No actor matches');
    expect(page.url()).toBe(`${url}#/fleet/endpointslice?q=s12p&sort=name`);
  });

  it('pans, zooms, and reaches an actor by keyboard alone', async () => {
    const { cluster, url } = await served();
    for (const name of ['a', 'b']) cluster.create(aService(name));
    const { page } = await open(`${url}#/fleet/endpointslice?sort=name`);
    const idle = page.getByRole('link', { name: 'idle: 2 actors' });
    const fitted = (await idle.boundingBox())!;
    await page.getByRole('group', { name: 'The statechart' }).press('+');
    await expect.poll(async () => (await idle.boundingBox())!.width / fitted.width, PATIENTLY).toBeCloseTo(1.25, 1);
    await page.keyboard.press('0');
    await expect.poll(() => idle.boundingBox(), PATIENTLY).toEqual(fitted);
    await page.mouse.move(fitted.x + 9, fitted.y + 15);
    await page.mouse.down();
    await page.mouse.move(fitted.x + 109, fitted.y + 15, { steps: 4 });
    await page.mouse.up();
    await expect.poll(async () => (await idle.boundingBox())!.x - fitted.x, PATIENTLY).toBeCloseTo(100, -1);
    expect(page.url(), 'a drag is no click').not.toContain('state=');

    await page.keyboard.press('/');
    for (const key of ['Tab', 'Tab', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
    await expectText(page.getByRole('heading', { level: 1 })).toBe('endpointslice › default/b');
  });

  it('holds still while paused, says when it is disconnected, and recovers', async () => {
    const { cluster, url, close, reopen } = await served();
    const { page } = await open(`${url}#/fleet/endpointslice`, { colorScheme: 'dark' });
    const actors = page.getByRole('region', { name: 'Actors' });
    await expectText(actors).toContain('No actors');
    const streamEnds = page.waitForEvent('requestfailed');
    await page.keyboard.press('p');
    await streamEnds;
    cluster.create(aService('web'));
    await expectText(page.getByRole('status')).toContain('paused');
    await page.getByRole('button', { name: 'Resume' }).click();
    await expectText(actors).toContain('default/web');

    await close();
    await expectText(page.getByRole('alert')).toMatch(/Disconnected from troupe.*What you see is from/);
    await reopen();
    await expectText(page.getByRole('status')).toContain('live');

    const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
    expect(await background()).toBe('rgb(14, 17, 24)');
    await page.getByRole('button', { name: 'light and dark' }).click();
    await expect.poll(background, PATIENTLY).toBe('rgb(243, 244, 248)');
  });
});
