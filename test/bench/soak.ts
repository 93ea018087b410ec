// `npm run soak` keeps replacing Services of four kinds and their Pods on a real server, under names that never repeat,
// and samples the heaps of a leader and a standby after a full collection.
import { setTimeout as sleep } from 'node:timers/promises';
import { Command, InvalidArgumentError } from 'commander';
import { HOW_TO_GET_BINARIES, provideBinaries } from '../cluster/harness/binaries.ts';
import { ControlPlane } from '../cluster/harness/control-plane.ts';
import { Troupe } from '../cluster/harness/troupe.ts';
import { Churn } from './cluster/churn.ts';
import { median } from './measure/statistics.ts';
import { now } from './measure/timing.ts';
import { progress } from './report/progress.ts';
import { against, figure, table } from './report/table.ts';

const PROBE = new URL('./measure/heap-probe.mjs', import.meta.url).href;
const SERVICES = 100;
const SAMPLES = 20;
/** From the second quarter of the run to the last. The first is left to the compiler and the bounded caches. */
const MOST_GROWTH_PERCENT = 5;
const MIB = 2 ** 20;

function positive(text: string): number {
  if (Number(text) > 0 && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError('Give a number above 0.');
}

async function memoryOf(troupe: Troupe): Promise<{ heap: number; resident: number }> {
  troupe.stdout = '';
  process.kill(troupe.pid!, 'SIGUSR2');
  await troupe.until(() => troupe.stdout.endsWith('\n'));
  const { heapUsed, rss } = JSON.parse(troupe.stdout);
  return { heap: heapUsed / MIB, resident: rss / MIB };
}

/** Resolves with whether both heaps stayed flat. Rejects if an actor crashed, or outlives its objects. */
async function soak(plane: ControlPlane, replicas: Troupe[], minutes: number, rate: number): Promise<boolean> {
  await plane.startStock({ controllers: ['garbage-collector-controller'] });
  const namespace = await plane.api.createNamespace();
  const churn = new Churn(plane.api, namespace);
  await churn.fill(SERVICES);
  const args = ['run', '--mode=replace', `--namespace=${namespace}`, '--listen=127.0.0.1:0'];
  while (replicas.length < 2) {
    const nodeFlags = ['--expose-gc', `--import=${PROBE}`];
    const troupe = new Troupe([...args, `--kubeconfig=${plane.kubeconfigFor('troupe')}`], {}, nodeFlags);
    replicas.push(troupe);
    await troupe.ready();
  }

  const [start, before] = [now(), churn.changes];
  const rows: number[][] = [];
  while (rows.length < SAMPLES) {
    while (now() - start < ((rows.length + 1) * minutes * 60_000) / SAMPLES) {
      await churn.step();
      await sleep(Math.max(0, start + ((churn.changes - before) * 1000) / rate - now()));
    }
    const [leader, standby] = await Promise.all(replicas.map(memoryOf));
    const row = [(now() - start) / 60_000, churn.changes - before, leader!.heap, standby!.heap, leader!.resident];
    rows.push(row);
    progress.note(row.map(figure).join('  '));
  }
  const columns = ['Minute', 'Changes', "Leader's heap", "Standby's heap", "Leader's resident set"];
  console.log(
    table(`MiB after a full collection (${SERVICES} Services at a time, ${churn.services} in all)`, columns, rows),
  );

  const quarter = (nth: number, column: number) =>
    median(rows.slice((nth * SAMPLES) / 4, ((nth + 1) * SAMPLES) / 4).map((row) => row[column]!));
  const growth = [2, 3].map((column) => 100 * (quarter(3, column) / quarter(1, column) - 1));
  const [ofLeader, ofStandby] = growth.map((percent) => against(percent, MOST_GROWTH_PERCENT));
  console.log(`Growth from the second quarter to the last, in percent: leader ${ofLeader}, standby ${ofStandby}.`);

  await churn.empty();
  for (const troupe of replicas) {
    await troupe.until(async () => {
      const metrics = await troupe.metrics();
      const [left, crashes] = [metrics.sum('troupe_actors'), metrics.sum('troupe_actor_restarts_total')];
      if (left + crashes > 0) throw new Error(`${left} actors remain, and ${crashes} crashed:\n${troupe.stderr}`);
    });
  }
  const writes = (await replicas[0]!.metrics()).sum('troupe_writes_total');
  console.log(`The leader made ${figure(writes)} writes. No actor crashed, and none remains once all is deleted.`);
  return growth.every((percent) => percent <= MOST_GROWTH_PERCENT);
}

const command: Command = new Command('npm run soak --')
  .description('Churns Services and Pods on a real control plane, and follows the heaps of a leader and a standby.')
  .option('--minutes <number>', 'how long', positive, 20)
  .option('--rate <number>', 'changes a second', positive, 50)
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse();
if (!provideBinaries()) command.error(`The soak needs a control plane: ${HOW_TO_GET_BINARIES}.`);

const plane = await ControlPlane.start();
const replicas: Troupe[] = [];
try {
  process.exitCode = (await soak(plane, replicas, command.opts().minutes, command.opts().rate)) ? 0 : 1;
} finally {
  await Promise.all(replicas.map((troupe) => troupe.kill()));
  await plane.stop();
}
