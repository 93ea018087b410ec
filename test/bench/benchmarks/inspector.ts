import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser, Page } from 'playwright-core';
import { launchBrowser } from '../../browser/browser.ts';
import { eventually } from '../../cluster/harness/eventually.ts';
import type { Troupe } from '../../cluster/harness/troupe.ts';
import { requireNone, sliceFaults } from '../cluster/faults.ts';
import { Layout, range, scaled } from '../cluster/layout.ts';
import { SeededCluster } from '../cluster/seeded-cluster.ts';
import { Contender } from '../measure/contender.ts';
import { median, medians, percentile } from '../measure/statistics.ts';
import { takeTurns } from '../measure/take-turns.ts';
import { paced } from '../measure/timing.ts';
import { progress } from '../report/progress.ts';
import { against, figure, table } from '../report/table.ts';
import { type Settings, TYPES } from '../settings.ts';

const SHAPE = { nodes: 100, namespaces: 100, services: 10_000, podsPerService: 2 };
const CHANGES_PER_SECOND = 40;
const TARGET = { firstViewMs: 1000, morePercent: 5 };
const WARM_UP_S = 25;
/** Short, so that the machine's speed drifts little within a round, and a multiple of the longest time between frames. */
const TURN_S = 6;
/** Chromium's own work on a new window is no part of the page's time. */
const NEW_WINDOW_S = 3;
const NOBODY = 'no viewer';

/** Each view's address, and what it shows once it is drawn. */
function viewsOf(layout: Layout): Record<string, [hash: string, ...shows: string[]]> {
  const { namespace, name } = layout.service(0);
  const chart = '.state.lit';
  return {
    'front page': ['#/', '.verdict'],
    'one Service': [`#/service/${namespace}/${name}`, chart, '.stop .meter'],
    wiring: ['#/wiring', chart, '.tiles'],
    fleet: ['#/fleet/endpointslice', chart, '.actor-list a'],
    'fleet, by ready': ['#/fleet/endpointslice?sort=ready', chart, '.actor-list a'],
    'one actor': [`#/actor/endpointslice/${namespace}/${name}`, chart, '.bar'],
  };
}

/** Times from the start of the navigation: to the page's script having run, and to the frame with data and chart. */
async function open(page: Page, url: string, shows: string[]) {
  await page.addInitScript(`window.drawnAt = new Promise(function look(resolve, reject) {
    const drawn = ${JSON.stringify(shows)}.every((selector) => document.querySelector(selector));
    if (performance.now() > 60000) reject(new Error('The view did not appear.'));
    else requestAnimationFrame(() => (drawn ? resolve(performance.now()) : look(resolve, reject)));
  })`);
  await page.goto(url);
  const drawnMs = await page.evaluate<number>('window.drawnAt');
  const loadedMs = await page.evaluate<number>(
    `performance.getEntriesByType('navigation')[0].domContentLoadedEventEnd`,
  );
  return { loadedMs, drawnMs };
}

/** A paused view has no stream, and so costs the controller nothing. */
async function turn(page: Page, to: 'live' | 'paused'): Promise<void> {
  await page.keyboard.press('p');
  await page.getByRole('status').getByText(to).waitFor();
}

/** It lists, as the API server drops a watch of ours when the browser takes the CPU from it. */
async function verify({ api, layout, readiness }: SeededCluster, contender: Contender): Promise<void> {
  await contender.idle();
  const check = async () => requireNone(sliceFaults(layout, readiness, await api.list('endpointslices')));
  await contender.during('checking the result', eventually(check, { interval: 5000, timeout: 300_000 }));
}

/** `twin` shadows the same changes and never has a viewer, so its CPU time gauges the machine's speed in each turn. */
async function measure(
  cluster: SeededCluster,
  contender: Contender,
  twin: Contender,
  browser: Browser,
  { changes, repeats }: Settings,
) {
  const { layout } = cluster;
  await contender.cachesComplete();
  await verify(cluster, contender);
  await twin.cachesComplete();
  await twin.idle();
  const { url } = contender.program as Troupe;
  const views = viewsOf(layout);
  const pods = layout.sample(changes);
  let made = 0;
  const churn = (seconds: number) => {
    const numbers = range(seconds * CHANGES_PER_SECOND).map(() => made++);
    const flip = (n: number) => cluster.setReady(pods[n % pods.length]!, Math.floor(n / pods.length) % 2 === 1);
    return contender.during('readiness changes', paced('readiness changes', numbers, CHANGES_PER_SECOND, flip));
  };
  await churn(WARM_UP_S);

  const pages = new Map<string, Page>();
  const firstViews = await takeTurns('first view', Object.keys(views), repeats, async (view) => {
    await pages.get(view)?.context().close();
    const page = await (await browser.newContext({ viewport: { width: 1440, height: 900 } })).newPage();
    pages.set(view, page);
    const [hash, ...shows] = views[view]!;
    const opened = sleep(NEW_WINDOW_S * 1000).then(() => open(page, `${url}/${hash}`, shows));
    const [times] = await Promise.all([opened, churn(NEW_WINDOW_S + 2)]);
    await turn(page, 'paused');
    return times;
  });

  /** It begins once the stream is open, as a view is opened once and not every few seconds. */
  const costOf = async (view: string, work: (seconds: number) => Promise<unknown>) => {
    const page = pages.get(view);
    await Promise.all([page && turn(page, 'live'), work(1)]);
    const [before, twinBefore] = [contender.cpuMs, twin.cpuMs];
    await work(TURN_S);
    const cost = { cpuMs: (contender.cpuMs - before) / TURN_S, twinMs: (twin.cpuMs - twinBefore) / TURN_S };
    if (page) await turn(page, 'paused');
    return cost;
  };
  const viewers = [NOBODY, ...Object.keys(views)];
  const busy = await takeTurns('churn', viewers, 3 * repeats, (view) => costOf(view, churn));
  await verify(cluster, contender);
  const quiet = await takeTurns('at rest', viewers, repeats, (view) =>
    costOf(view, (seconds) => sleep(seconds * 1000)),
  );
  return { firstViews, busy, quiet };
}

/**
 * How soon each view appears in a browser with an empty cache, and what it costs the controller while it is open. The
 * first view runs from the navigation until chart and data are drawn. For the cost, each view and no viewer take nine
 * spells of 6 s. "Frames alone" is what a viewer costs a controller at rest, as a share of what the changes cost.
 */
export async function inspector(settings: Settings, report: (table: string) => void): Promise<void> {
  const layout = new Layout(scaled(SHAPE, settings.scale));

  progress.task('inspector');
  const browser = await launchBrowser();
  const { firstViews, busy, quiet } = await SeededCluster.with(layout, (cluster) => {
    const kubeconfig = cluster.plane.kubeconfigFor('troupe');
    const contender = Contender.troupe({ kubeconfig, controllers: TYPES.endpointslice, profile: settings.profile?.() });
    const twin = Contender.troupe({ kubeconfig, controllers: TYPES.endpointslice, mode: 'shadow' });
    return measure(cluster, contender, twin, browser, settings).finally(() =>
      Promise.all([contender.stop(), twin.stop()]),
    );
  }).finally(() => browser.close());

  const cpusOf = (runs: typeof busy, view: string) => runs.get(view)!.map(({ cpuMs }) => cpuMs);
  const usual = cpusOf(busy, NOBODY);
  const gaugedOf = (view: string) => busy.get(view)!.map(({ cpuMs, twinMs }) => cpuMs / twinMs);
  const rows = [...firstViews].map(([view, times]) => {
    const more = gaugedOf(view).map((gauged) => 100 * (gauged / median(gaugedOf(NOBODY)) - 1));
    const alone = (100 * (median(cpusOf(quiet, view)) - median(cpusOf(quiet, NOBODY)))) / median(usual);
    const { loadedMs, drawnMs } = medians(times);
    const slowest = Math.max(...times.map((time) => time.drawnMs));
    const quartiles = [25, 75].map((percent) => figure(percentile(more, percent))).join(' to ');
    return [
      view,
      loadedMs,
      against(drawnMs, TARGET.firstViewMs),
      slowest,
      against(median(more), TARGET.morePercent),
      quartiles,
      alone,
    ];
  });
  const columns = ['View', 'Loaded ms', 'First view ms', 'Slowest ms', 'More CPU %', 'Quartiles', 'Its frames alone %'];
  const load = `${CHANGES_PER_SECOND} changes and ${figure(median(usual))} ms of CPU a second`;
  report(table(`The inspector, at ${load} (${layout.toString()})`, columns, rows));
}
