import { closeSync, openSync, rmSync, statSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import type { Json } from '../../cluster/harness/api.ts';
import { Layout, range } from '../cluster/layout.ts';
import { SeededCluster } from '../cluster/seeded-cluster.ts';
import { wholeRuns } from '../measure/whole-runs.ts';
import { progress } from '../report/progress.ts';
import { against, table } from '../report/table.ts';
import type { Settings } from '../settings.ts';

const LIVE = new Layout({ nodes: 100, namespaces: 1, services: 1, podsPerService: 3000 });

function measure(layout: Layout, args: string[], repeats: number) {
  const { namespace, name } = layout.service(0);
  return wholeRuns(['explain', `${namespace}/${name}`, ...args], repeats, ({ pods }) => {
    const ready = pods.filter((row: Json) => row.ready).length;
    if (ready !== layout.shape.podsPerService) throw new Error(`explain found ${ready} ready Pods`);
  });
}

/** A List as kubectl prints it, of the first Service and of copies of a Pod that the real server returned. */
function writeDump(file: string, format: string, layout: Layout, service: Json, pod: Json): void {
  const print = (item: Json) =>
    format === 'json'
      ? JSON.stringify(item, null, 4).replace(/^/gm, ' '.repeat(8))
      : stringify([item], { indentSeq: false });
  const [head, comma, tail] =
    format === 'json' ? ['{"items": [\n', ',\n', '], "kind": "List"}'] : ['items:\n', '', 'kind: List\n'];
  const [model, facts] = [print(pod), LIVE.pod(0)];
  const descriptor = openSync(file, 'w');
  writeSync(descriptor, head + print(service));
  for (const n of range(layout.pods)) {
    const own = layout.pod(n);
    const copy = (['name', 'uid', 'ip', 'service', 'node'] as const).reduce(
      (text, key) => text.replaceAll(facts[key], own[key]),
      model,
    );
    writeSync(descriptor, comma + copy);
  }
  writeSync(descriptor, tail);
  closeSync(descriptor);
}

/** `troupe explain` on a large Service in a cluster, and on dumps of two sizes. */
export function explain({ repeats, scale }: Settings, report: (table: string) => void): Promise<void> {
  progress.task('explain');
  return SeededCluster.with(LIVE, async ({ plane, api }) => {
    const { namespace, name } = LIVE.service(0);
    const stock = await plane.startStock();
    await stock.until(async () => (await api.slicesOf(namespace, name)).length >= LIVE.pods / 100);
    await stock.kill();
    const live = await measure(LIVE, ['--kubeconfig', plane.kubeconfig], repeats);
    const rows = [['cluster', LIVE.pods, '', against(live.seconds, 1), live.cpuS, live.peakMiB]];

    const [service, pod] = [
      await api.get('services', namespace, name),
      await api.get('pods', namespace, LIVE.pod(0).name),
    ];
    for (const format of ['json', 'yaml']) {
      for (const services of [150, 1500]) {
        const layout = new Layout({ ...LIVE.shape, services: Math.ceil(services * scale), podsPerService: 100 });
        const file = join(plane.dir, `dump.${format}`);
        progress.step(`reading ${layout.pods} Pods as ${format}`);
        writeDump(file, format, layout, service, pod);
        const { seconds, cpuS, peakMiB } = await measure(layout, ['-f', file], repeats);
        rows.push([format, layout.pods, statSync(file).size / 1e6, seconds, cpuS, peakMiB]);
        rmSync(file);
      }
    }
    report(table('troupe explain', ['Input', 'Pods', 'MB', 'Seconds', 'CPU s', 'Peak MiB'], rows));
  });
}
