import { expect, it } from 'vitest';
import { catalogTypes } from '../../actors/catalog/index.ts';
import { API_VERSION } from '../../actors/catalog/kinds.ts';
import { endpointSliceType } from '../../actors/endpointslice/index.ts';
import { aNode, aPod, aService } from '../../src/sim/builders.ts';
import { failingPod } from '../observe/outages/failing-pod.ts';
import { playerType, served } from '../inspector/rig.ts';
import { describeBrowser, expectText, PATIENTLY, useBrowser } from './use-browser.ts';

describeBrowser('the page', () => {
  const open = useBrowser();

  it('follows a Pod change from the wiring, through the fleet, to the timeline of its actor', async () => {
    const { cluster, url } = await served();
    for (const name of ['web', 'db']) cluster.create(aService(name));
    for (const n of [1, 2]) cluster.create(aPod(`web-${n}`, { ip: `10.0.0.${n}` }));
    const { page, requests } = await open(`${url}#/wiring`);
    await page.getByRole('img', { name: 'running.work.serving, active' }).waitFor();
    await page.getByRole('region', { name: 'Kinds and types' }).getByRole('link').click();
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
      /pods changed: web-2\s+serving → degraded\s+idle → (queued → )?planning → writing → .*idle.*web-2 10.0.0.2: ready → not ready.*update EndpointSlice web-\w+: OK/s,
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
    const tile = async (url: string) =>
      (await open(`${url}#/wiring`)).page.locator('.tiles .card', { hasText: 'Drift' });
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
    cluster.create(aPod('web-1'));
    await page.getByRole('link', { name: 'Service default/web' }).click();
    await expectText(page.locator('.heading')).toContain('1 of 1 ready');
    const containerStatuses = [{ name: 'app', state: { waiting: { reason: 'Odd', message: markup } } }];
    const unready = aPod('web-1', { ready: false });
    cluster.apply({ ...unready, status: { ...unready.status, containerStatuses } });
    await expectText(page.locator('.heading')).toContain(markup);
    await page.goto(`${url}#/`);
    await expectText(page.getByRole('region', { name: 'Recent outages' })).toContain(markup);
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
    await expectText(page.locator('.chart .caption')).toBe('off It waits for <b>power</b>.');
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
    await page.getByRole('searchbox', { name: 'Filter' }).focus();
    await page.keyboard.type('s12');
    await expectText(page.getByRole('region', { name: 'Actors' })).toMatch(/10 of 400.*default\/s120/s);
    await page.keyboard.type('p');
    await expectText(page.getByRole('region', { name: 'Actors' })).toContain('No actor matches');
    expect(page.url()).toBe(`${url}#/fleet/endpointslice?q=s12p&sort=name`);
  });

  it('pans, zooms, and reaches an actor by keyboard alone', async () => {
    const { cluster, url } = await served();
    for (const name of ['a', 'b']) cluster.create(aService(name));
    const { page } = await open(`${url}#/fleet/endpointslice?sort=name`, { viewport: { width: 1440, height: 1100 } });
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

    await page.getByRole('button', { name: 'Zoom in' }).click({ clickCount: 4 });
    const zoomed = (await idle.boundingBox())!;
    await page.keyboard.press('ArrowRight');
    expect((await idle.boundingBox())!.x - zoomed.x, 'arrows work after a click on +').toBeCloseTo(-60, -1);
    await page.getByRole('group', { name: 'The statechart' }).focus();
    const pane = (await page.locator('.pan-zoom > svg').boundingBox())!;
    for (let tabs = 0; tabs < 8; tabs++) {
      await page.keyboard.press('Tab');
      const { x, y } = (await page.locator(':focus').boundingBox())!;
      expect([x >= pane.x, x < pane.x + pane.width, y >= pane.y], 'Tab brings a state into the pane').not.toContain(
        false,
      );
    }

    const title = page.getByRole('heading', { level: 1 });
    await page.getByRole('searchbox', { name: 'Filter' }).press('ArrowDown');
    await page.locator('.actor-list a:focus').waitFor();
    for (const key of ['ArrowDown', 'Enter']) await page.keyboard.press(key);
    await expectText(title).toBe('endpointslice › default/b');
    await page.keyboard.type('/t/a\n');
    await expectText(title).toBe('default/a');
    await page.keyboard.type('/t/b');
    await page.getByRole('option', { name: 'endpointslice actor' }).waitFor();
    for (const key of ['ArrowDown', 'Enter']) await page.keyboard.press(key);
    await expectText(title).toBe('endpointslice › default/b');
  });

  it('leads from an outage to its Service, whose chart follows the steps through its timeline', async () => {
    const { cluster, url } = await served();
    cluster.create(aService('web'));
    for (const n of [1, 2]) cluster.create(aPod(`web-${n}`));
    const { page } = await open(url);
    const verdict = page.getByRole('heading', { level: 1 });
    await expectText(verdict).toBe('The one Service is serving');
    cluster.apply(failingPod('web-1', 'oom'));
    await expectText(verdict).toBe('1 Service is degraded');
    cluster.apply(failingPod('web-2', 'oom'));
    await expectText(verdict).toBe('1 Service is down');
    await page.getByRole('link', { name: /down default\/web 0 of 2 ready for .* Container app was OOMKilled/ }).click();
    await expectText(page.getByRole('list', { name: 'Pods' })).toMatch(/container app was OOMKilled\s+0 of 2 ready/);
    const lit = () => page.locator('.state.lit[data-state^="traffic."]').getAttribute('data-state');
    for (const [button, state] of [
      ['Earlier', 'down'],
      ['Earlier', 'degraded'],
      ['Earlier', 'serving'],
      ['Later', 'degraded'],
      ['Now', 'down'],
    ]) {
      await page.getByRole('button', { name: button }).click();
      await expect.poll(lit, PATIENTLY).toBe(`traffic.${state}`);
    }
  });

  it('says a shared cause once, and keeps its rows in place under the pointer', async () => {
    const { cluster, url } = await served();
    cluster.apply(aNode('node-2', { zone: 'zone-b', ready: false }));
    const degrade = (name: string, unready: number) => {
      cluster.create(aPod(`${name}-0`));
      for (let n = 1; n <= unready; n++) cluster.create(aPod(`${name}-${n}`, { node: 'node-2', ready: false }));
      cluster.create(aService(name));
    };
    degrade('a', 1);
    degrade('b', 2);
    const { page } = await open(url);
    const card = page.getByRole('region', { name: 'Services that need a look' });
    const names = () => card.locator('.name').allInnerTexts();
    await expect.poll(names, PATIENTLY).toEqual(['default/b', 'default/a']);
    expect((await card.innerText()).match(/zone-b/g)).toHaveLength(1);
    await card.getByRole('link').first().hover();
    degrade('c', 3);
    await expectText(card).toContain('1 new, held while you point');
    expect(await names()).toEqual(['default/b', 'default/a']);
    await page.mouse.move(0, 0);
    await expect.poll(names, PATIENTLY).toEqual(['default/c', 'default/b', 'default/a']);
  });

  it('keeps every chart legible, whole and still, at any width', async () => {
    const { cluster, url } = await served();
    cluster.create(aService('web'));
    const { page } = await open(url);
    for (const hash of ['#/fleet/endpointslice', '#/service/default/web', '#/wiring']) {
      await page.goto(url + hash);
      for (const width of [1440, 1024, 720, 390]) {
        await page.setViewportSize({ width, height: 900 });
        const measure = () =>
          page.evaluate(`(() => {
            const [main, card] = ['main', '.chart'].map((it) => document.querySelector(it));
            const states = [...document.querySelectorAll('.state')].map((it) => it.getBoundingClientRect());
            const { left, right, bottom } = card?.getBoundingClientRect() ?? {};
            return {
              legible: 12.5 * (document.querySelector('.canvas')?.getCTM().a ?? 1) >= 8,
              whole: states.length > 0 && states.every((it) => it.left >= left && it.right <= right && it.bottom <= bottom),
              overflow: main.scrollWidth - main.clientWidth,
            };
          })()`);
        await expect
          .poll(measure, { ...PATIENTLY, message: `${hash} at ${width}` })
          .toEqual({ legible: true, whole: true, overflow: 0 });
        const height = async () => (await page.locator('.chart').boundingBox())!.height;
        const before = await height();
        await page.locator('[data-state$=".yielding"], [data-state="resigning"]').hover();
        await page.locator('.chart .caption code').waitFor();
        expect(await height(), `${hash} at ${width}`).toBe(before);
        await page.mouse.move(0, 0);
      }
    }
  });

  it("leads a failing Workload's page with its check and the error, and links to its Service", async () => {
    const dialer = (_, done) => (done('ECONNREFUSED'), () => {});
    const { cluster, url } = await served(catalogTypes({ allowCidrs: ['192.0.2.0/24'], dialer }));
    const create = (kind: string, name: string, spec: object) =>
      cluster.create({ apiVersion: API_VERSION, kind, metadata: { name }, spec });
    create('CatalogService', 'db', {
      workloads: { prefixes: ['db-'] },
      ports: [{ targetPort: 'sql', virtualPort: 5432 }],
    });
    const checks = [{ tcpSocket: { port: 'sql' }, failureThreshold: 1 }];
    create('Workload', 'db-1', { addresses: [{ host: '192.0.2.1' }], ports: { sql: { port: 5432 } }, checks });
    const { page } = await open(`${url}#/actor/catalog-workload/default/db-1`);
    await expectText(page.getByRole('region', { name: 'Conditions' })).toMatch(
      /Critical\s+The check tcp:\S+ fails: ECONNREFUSED/,
    );
    expect(await page.locator('main').innerText()).not.toMatch(/Nothing to remark|\{"/);
    await page.getByRole('link', { name: 'Service default/db' }).click();
    await expectText(page.getByRole('list', { name: 'Workloads' })).toContain('ECONNREFUSED');
  });

  it('says what is wrong with an address', async () => {
    const { url } = await served();
    const { page } = await open(url);
    for (const [hash, word] of Object.entries({
      '#/flet/endpointslice': 'There is no page at #/flet/endpointslice',
      '#/fleet/x': 'no actor type named x. It runs endpointslice',
      '#/service/default/x': 'There is no Service default/x',
      '#/fleet/endpointslice?state=up': 'has no such state',
    })) {
      await page.goto(url + hash);
      await expectText(page.locator('main')).toContain(word);
    }
  });

  it('goes back to the same scroll position, and to a paused view as it was', async () => {
    const { cluster, url } = await served();
    for (let n = 100; n < 140; n++) cluster.create(aService(`s${n}`));
    const { page } = await open(`${url}#/fleet/endpointslice?sort=name`);
    await page.getByRole('link', { name: 'idle: 40 actors' }).waitFor();
    await page.keyboard.press('P');
    await expectText(page.getByRole('status')).toContain('paused');
    const list = page.locator('.actor-list');
    const scrolled = page.evaluate(`new Promise((resolve) => addEventListener('scroll', () => resolve(), true))`);
    await list.evaluate((element) => element.scrollTo(0, 740));
    await scrolled;
    cluster.create(aService('late'));
    await list.getByRole('link', { name: 'default/s112' }).click();
    await expectText(page.getByRole('heading', { level: 1 })).toContain('default/s112');
    await page.goBack();
    await page.getByRole('link', { name: 'idle: 40 actors' }).waitFor();
    await expect.poll(() => list.evaluate((element) => element.scrollTop), PATIENTLY).toBe(740);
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
    await page.keyboard.press('p');
    await expectText(page.getByRole('alert')).toContain('Resume to try again');
    await reopen();
    await page.keyboard.press('p');
    await expectText(page.getByRole('status')).toContain('live');

    const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
    expect(await background()).toBe('rgb(14, 17, 24)');
    await page.getByRole('button', { name: 'light and dark' }).click();
    await expect.poll(background, PATIENTLY).toBe('rgb(243, 244, 248)');
  });
});
