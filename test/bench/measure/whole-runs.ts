import type { Json } from '../../cluster/harness/api.ts';
import { Troupe } from '../../cluster/harness/troupe.ts';
import { range } from '../cluster/layout.ts';
import { medians } from './statistics.ts';

const REPORT_USAGE =
  'data:text/javascript,process.on("exit",()=>console.error(JSON.stringify(process.resourceUsage())))';

/** The medians of a command's whole processes, from start to exit. `verify` throws if an answer is wrong. */
export async function wholeRuns(
  args: string[],
  repeats: number,
  verify: (answer: Json) => void,
  nodeFlags: string[] = [],
) {
  const runs = [];
  for (const _ of range(repeats)) {
    const start = performance.now();
    const troupe = new Troupe([...args, '-o', 'json'], {}, ['--import', REPORT_USAGE, ...nodeFlags]);
    if ((await troupe.exited) !== 0) throw new Error(`${args[0]} failed: ${troupe.stderr}`);
    const seconds = (performance.now() - start) / 1000;
    verify(JSON.parse(troupe.stdout));
    const { userCPUTime, systemCPUTime, maxRSS } = troupe.logs.at(-1);
    runs.push({ seconds, cpuS: (userCPUTime + systemCPUTime) / 1e6, peakMiB: maxRSS / 1024 });
  }
  return medians(runs);
}
