import type { Browser, Page } from 'playwright-core';
import { launchBrowser } from '../browser/browser.ts';
import { eventually } from '../cluster/harness/eventually.ts';
import type { Troupe } from '../cluster/harness/troupe.ts';
import { requireNone, sliceFaults } from './cluster/faults.ts';
import { Layout, scaled } from './cluster/layout.ts';
import { SeededCluster } from './cluster/seeded-cluster.ts';
import { Contender } from './measure/contender.ts';
import { median } from './measure/statistics.ts';
import { takeTurns } from './measure/take-turns.ts';
import { now, paced } from './measure/timing.ts';
import { progress } from './report/progress.ts';
import { against, table } from './report/table.ts';
import { type Settings, TYPES } from './settings.ts';

const SHAPE = { nodes: 100, namespaces: 100, services: 10_000, podsPerService: 2 };
const CHANGES_PER_SECOND = 40;
const TARGET = { firstViewMs: 1000, morePercent: 5 };
const NOBODY = 'no viewer';

/** Each view's address, and an element that it shows besides its chart. */
function viewsOf(layout: Layout): Record<string, [hash: string, shows: string]> {
  const { namespace, name } = layout.service(0);
  return {
    overview: ['#/', '.tiles'],
    fleet: ['#/fleet/endpointslice', '.actor-list a'],
    'fleet, by writes': ['#/fleet/endpointslice?sort=writes', '.actor-list a'],
    'one actor': [`#/actor/endpointslice/${namespace}/${name}`, '.bar'],
  };
}

/** Gives the time from the start of the navigation to the frame that shows the data and the chart. */
async function open(page: Page, url: string, shows: string): Promise<number> {
  await page.addInitScript(`window.drawnAt = new Promise(function look(resolve, reject) {
    const drawn = document.querySelector('.canvas .state.lit') && document.querySelector(${JSON.stringify(shows)});
    if (performance.now() > 60000) reject(new Error('The view did not appear.'));
    else requestAnimationFrame(() => (drawn ? resolve(performance.now()) : look(resolve, reject)));
  })`);
  await page.goto(url);
  return page.evaluate<number>('window.drawnAt');
}

/** It lists, as the API server drops a watch of ours when the browser takes the CPU from it. */
async function verify({ api, layout, readiness }: SeededCluster, contender: Contender): Promise<void> {
  await contender.idle();
  const check = async () => requireNone(sliceFaults(layout, readiness, await api.list('endpointslices')));
  await contender.during('checking the result', eventually(check, { interval: 5000, timeout: 300_000 }));
}

async function measure(cluster: SeededCluster, contender: Contender, browser: Browser, { changes, repeats }: Settings) {
  const { layout } = cluster;
  await contender.cachesComplete();
  await verify(cluster, contender);
  const { url } = contender.program as Troupe;
  const views = viewsOf(layout);
  const pods = layout.sample(changes);
  const ready = new Map(pods.map((pod) => [pod, true]));
  const churn = (some: number[]) =>
    paced('readiness changes', some, CHANGES_PER_SECOND, (pod) => {
      const next = !ready.get(pod);
      ready.set(pod, next);
      return cluster.setReady(pod, next);
    });

  await contender.during('warming up', churn(pods));
  const runs = await takeTurns('inspector', [NOBODY, ...Object.keys(views)], repeats, async (view) => {
    const context = await browser.newContext();
    const page = await context.newPage();
    const [hash, shows] = views[view] ?? [];
    const [firstViewMs] = await Promise.all([
      shows ? open(page, `${url}/${hash}`, shows) : Number.NaN,
      churn(pods.slice(0, 2 * CHANGES_PER_SECOND)),
    ]);
    const [cpuBefore, startedAt] = [contender.cpuMs, now()];
    await contender.during(view, churn(pods));
    const cpuMs = (1000 * (contender.cpuMs - cpuBefore)) / (now() - startedAt);
    if (shows && !(await page.getByRole('status').innerText()).includes('live'))
      throw new Error(`The ${view} view lost its stream.`);
    await context.close();
    return { firstViewMs, cpuMs };
  });
  await verify(cluster, contender);
  return runs;
}

/** How soon each view appears in a browser with an empty cache, and what it costs the controller while it is open. */
export async function inspector(settings: Settings, report: (table: string) => void): Promise<void> {
  const layout = new Layout(scaled(SHAPE, settings.scale));

  progress.task('inspector');
  const browser = await launchBrowser();
  const runs = await SeededCluster.with(layout, (cluster) => {
    const kubeconfig = cluster.plane.kubeconfigFor('troupe');
    const contender = Contender.troupe({ kubeconfig, controllers: TYPES.endpointslice, profile: settings.profile?.() });
    return measure(cluster, contender, browser, settings).finally(() => contender.stop());
  }).finally(() => browser.close());

  const cpuOf = (view: string) => median(runs.get(view)!.map(({ cpuMs }) => cpuMs));
  const rows = [...runs].map(([view, figures]) => {
    const [times, cpus] = [figures.map(({ firstViewMs }) => firstViewMs), figures.map(({ cpuMs }) => cpuMs)];
    const spread = (100 * (Math.max(...cpus) - Math.min(...cpus))) / cpuOf(view);
    if (view === NOBODY) return [view, '', '', cpuOf(view), spread, ''];
    const more = against(100 * (cpuOf(view) / cpuOf(NOBODY) - 1), TARGET.morePercent);
    return [view, against(median(times), TARGET.firstViewMs), Math.max(...times), cpuOf(view), spread, more];
  });
  const columns = [
    'View',
    'First view ms',
    'Slowest ms',
    'Controller CPU ms a second',
    'Range of runs %',
    'More CPU %',
  ];
  report(table(`The inspector, at ${CHANGES_PER_SECOND} changes a second (${layout.toString()})`, columns, rows));
}
