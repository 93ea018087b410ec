import { closeSync, mkdtempSync, openSync, rmSync, statSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import type { Json } from '../../cluster/harness/api.ts';
import { Layout, range, scaled } from '../cluster/layout.ts';
import { SeededCluster } from '../cluster/seeded-cluster.ts';
import { wholeRuns } from '../measure/whole-runs.ts';
import { progress } from '../report/progress.ts';
import { table } from '../report/table.ts';
import type { Settings } from '../settings.ts';
import { explainRuns } from './explain.ts';
import { LIMITS } from './limits.ts';

/** The first object of each kind, as a real server returns it. */
function models(layout: Layout): Promise<Record<'node' | 'service' | 'pod', Json>> {
  const { namespace, name } = layout.service(0);
  return SeededCluster.with(
    new Layout({ nodes: 1, namespaces: 1, services: 1, podsPerService: 1 }),
    async ({ api }) => ({
      node: await api.get('nodes', '', layout.node(0).name),
      service: await api.get('services', namespace, name),
      pod: await api.get('pods', namespace, layout.pod(0).name),
    }),
  );
}

/** A List as kubectl prints it, of copies of the models. */
function writeDump(file: string, format: string, layout: Layout, of: Awaited<ReturnType<typeof models>>): void {
  const print = (item: Json) =>
    format === 'json'
      ? JSON.stringify(item, null, 4).replace(/^/gm, ' '.repeat(8))
      : stringify([item], { indentSeq: false });
  const [head, comma, tail] =
    format === 'json' ? ['{"items": [\n', ',\n', '], "kind": "List"}'] : ['items:\n', '', 'kind: List\n'];
  const counts = { node: layout.shape.nodes, service: layout.shape.services, pod: layout.pods };
  const descriptor = openSync(file, 'w');
  let before = head;
  for (const kind of ['node', 'service', 'pod'] as const) {
    const first: Record<string, string> = layout[kind](0);
    const model = print({ ...of[kind], metadata: { ...of[kind].metadata, uid: first.uid } });
    for (const n of range(counts[kind])) {
      const copy = Object.entries(layout[kind](n)).reduce(
        (text, [key, own]) => text.replaceAll(first[key]!, own),
        model,
      );
      writeSync(descriptor, before + copy);
      before = comma;
    }
  }
  writeSync(descriptor, tail);
  closeSync(descriptor);
}

function checkRuns(layout: Layout, file: string, repeats: number) {
  return wholeRuns(['check', '-A', '--fail-on=never', '-f', file], repeats, ({ services, findings }) => {
    const faults = findings.filter(({ severity }: Json) => severity !== 'info');
    if (services.length !== layout.shape.services || faults.length > 0)
      throw new Error(`check saw ${services.length} Services and ${faults.length} faults: ${faults[0]?.message}`);
  });
}

/** `troupe explain` and `troupe check` on a dump of the largest cluster. */
export async function dump({ repeats, scale, formats }: Settings, report: (table: string) => void): Promise<void> {
  progress.task('dump');
  const layout = new Layout(scaled(LIMITS, scale));
  const [of, folder, rows] = [
    await models(layout),
    mkdtempSync(join(tmpdir(), 'kube-troupe-dump-')),
    [] as (string | number)[][],
  ];
  try {
    for (const format of formats) {
      const file = join(folder, `dump.${format}`);
      progress.step(`writing ${format}`);
      writeDump(file, format, layout, of);
      const commands = {
        explain: () => explainRuns(layout, ['-f', file], repeats),
        check: () => checkRuns(layout, file, repeats),
      };
      for (const [command, run] of Object.entries(commands)) {
        progress.step(`${command} on ${format}`);
        const { seconds, cpuS, peakMiB } = await run();
        rows.push([command, format, statSync(file).size / 1e6, seconds, cpuS, peakMiB]);
      }
      rmSync(file);
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
  report(table(`A dump of ${layout.toString()}`, ['Command', 'Format', 'MB', 'Seconds', 'CPU s', 'Peak MiB'], rows));
}
