import { EventEmitter, once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { ControlPlane } from '../../cluster/harness/control-plane.ts';
import { range } from '../cluster/layout.ts';
import { Contender } from '../measure/contender.ts';
import { median, medians, percentile } from '../measure/statistics.ts';
import { takeTurns } from '../measure/take-turns.ts';
import { now, paced } from '../measure/timing.ts';
import { progress } from '../report/progress.ts';
import { table } from '../report/table.ts';
import type { Settings } from '../settings.ts';

const TYPES = fileURLToPath(new URL('../types/copiers.ts', import.meta.url));
const PER_SECOND = 40;

/** Each subject is created, changed once to warm up, and changed again for the figures. */
async function measure(plane: ControlPlane, type: string, { scale, profile }: Settings) {
  const { api, kubeconfig } = plane;
  const namespace = await api.createNamespace(type);
  const names = range(Math.ceil(200 * scale)).map((n) => `subject-${n}`);
  const copies = new EventEmitter();
  let writes = 0;
  const watches = [
    await api.watch('secrets', namespace, () => writes++),
    await api.watch('configmaps', namespace, ({ object: { metadata, data } }) => {
      if (copies.emit(`${metadata.name} ${data?.value}`) || metadata.name.endsWith('-copy')) writes++;
    }),
  ];
  const flags = [`--actor=${TYPES}`, `--namespace=${namespace}`];
  const troupe = Contender.troupe({ kubeconfig, controllers: [type], flags, profile: profile?.() });
  const round = async (value: string) => {
    const [cpuBefore, writesBefore] = [troupe.cpuMs, writes];
    const changing = paced(value, names, PER_SECOND, async (name) => {
      const [start, copied, data] = [now(), once(copies, `${name}-copy ${value}`), { value }];
      if (value !== 'created') await api.patch('configmaps', namespace, name, { data });
      else await api.create('configmaps', namespace, { metadata: { name, labels: { copier: type } }, data });
      await copied;
      return now() - start;
    });
    const latencies = await troupe.during(value, changing);
    await troupe.idle();
    return {
      cpuMs: (troupe.cpuMs - cpuBefore) / names.length,
      writes: (writes - writesBefore) / names.length,
      medianMs: median(latencies),
      p99Ms: percentile(latencies, 99),
    };
  };
  try {
    await troupe.during('starting', troupe.cachesComplete());
    await round('created');
    await round('warmed');
    return await round('measured');
  } finally {
    for (const watch of watches) watch.stop();
    await troupe.stop();
  }
}

/** One machine with and without `durable: true`, on a real server. */
export async function durable(settings: Settings, report: (table: string) => void): Promise<void> {
  progress.task('durable');
  const plane = await ControlPlane.start();
  try {
    const runs = await takeTurns('durable', ['plain', 'durable'], settings.repeats, (type) =>
      measure(plane, type, settings),
    );
    const rows = [...runs].map(([type, results]) => {
      const { cpuMs, writes, medianMs, p99Ms } = medians(results);
      return [type, cpuMs, writes, medianMs, p99Ms];
    });
    const columns = ['Machine', 'CPU ms a change', 'Writes a change', 'Median ms', 'p99 ms'];
    report(table('A change of context with one action, until its child is seen', columns, rows));
  } finally {
    await plane.stop();
  }
}
