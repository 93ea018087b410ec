// `npm run bench`. docs/benchmarks.md describes the method.
import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, totalmem } from 'node:os';
import { join, resolve } from 'node:path';
import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { HOW_TO_GET_BINARIES, provideBinaries } from '../cluster/harness/binaries.ts';
import { catalog } from './benchmarks/catalog.ts';
import { check } from './benchmarks/check.ts';
import { dump } from './benchmarks/dump.ts';
import { durable } from './benchmarks/durable.ts';
import { each } from './benchmarks/each.ts';
import { explain } from './benchmarks/explain.ts';
import { failover } from './benchmarks/failover.ts';
import { fallback } from './benchmarks/fallback.ts';
import { freshChange } from './benchmarks/fresh-change.ts';
import { inspector } from './benchmarks/inspector.ts';
import { limits } from './benchmarks/limits.ts';
import { race } from './benchmarks/race.ts';
import { rollingUpdate } from './benchmarks/rolling-update.ts';
import { secrets } from './benchmarks/secrets.ts';
import { tenants } from './benchmarks/tenants.ts';
import { zoneLoss } from './benchmarks/zone-loss.ts';
import { SHAPES } from './cluster/layout.ts';
import { CONTENDERS } from './measure/heat.ts';
import { progress } from './report/progress.ts';
import { FORMATS, type Settings, TYPES } from './settings.ts';

const BENCHMARKS = {
  race,
  'rolling-update': rollingUpdate,
  'fresh-change': freshChange,
  failover,
  fallback,
  limits,
  'zone-loss': zoneLoss,
  tenants,
  catalog,
  check,
  explain,
  dump,
  each,
  durable,
  inspector,
  secrets,
};

function someOf(flag: string, choices: object): Option {
  const names = Object.keys(choices);
  return new Option(`${flag} <names>`, 'separated by commas').default(names, names.join()).argParser((text) => {
    if (text.split(',').every((name) => names.includes(name))) return [...new Set(text.split(','))];
    throw new InvalidArgumentError(`Choose from ${names.join(', ')}.`);
  });
}

function count(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number above 0.');
}

function factor(text: string): number {
  if (Number(text) > 0 && Number(text) <= 2) return Number(text);
  throw new InvalidArgumentError('Give a number above 0 and up to 2.');
}

function describeRun(controllerManager: string, repeats: number): string {
  const stock = execFileSync(controllerManager, ['--version'], { encoding: 'utf8' }).trim();
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  const runs = repeats === 1 ? 'One run each' : `Medians of ${repeats} runs`;
  return `\`${['npm run bench --', ...process.argv.slice(2)].join(' ')}\`\n\n${machine}; Node ${process.version}; ${stock}. ${runs}.\n`;
}

const command: Command = new Command('npm run bench --')
  .description('Measures troupe beside kube-controller-manager, and alone at the limits of Kubernetes.')
  .addArgument(new Argument('[benchmarks...]').choices([...Object.keys(BENCHMARKS), 'all']).default(['race'], 'race'))
  .addOption(someOf('--shapes', SHAPES))
  .addOption(someOf('--contenders', CONTENDERS))
  .addOption(someOf('--types', TYPES))
  .addOption(someOf('--formats', FORMATS))
  .option('--baseline <file>', "another build's dist/troupe.js, to race beside this one", (file) => resolve(file))
  .option('--repeats <count>', 'runs of which the median is reported', count, 3)
  .option('--scale <factor>', 'multiplies the size of each cluster', factor, 1)
  .option('--changes <count>', 'readiness changes in a run', count, 1000)
  .option('--profile', 'write and summarise a CPU profile of each troupe process, which slows it')
  .option('--out <folder>', 'for the tables, the plot and the profiles', 'bench-results')
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse();

if (process.platform !== 'linux')
  command.error('The benchmarks read CPU time and memory from /proc, so they need Linux.');
const binaries = provideBinaries() ?? command.error(`The benchmarks need a control plane: ${HOW_TO_GET_BINARIES}.`);

const options = command.opts();
const out = resolve(options.out);
let profiles = 0;
const profile = options.profile ? () => join(out, `troupe-${++profiles}`) : undefined;
const settings = { ...options, out, profile } as Settings;
const chosen: string[] = command.processedArgs[0];

try {
  mkdirSync(out, { recursive: true });
  const heading = describeRun(binaries['kube-controller-manager'], settings.repeats);
  console.log(heading);
  for (const [name, run] of Object.entries(BENCHMARKS)) {
    if (!chosen.includes(name) && !chosen.includes('all')) continue;
    const file = join(out, `${name}.md`);
    writeFileSync(file, heading);
    await run(settings, (table) => {
      progress.clear();
      console.log(table);
      appendFileSync(file, `\n${table}`);
    });
  }
  progress.note(`The results are in ${out}`);
} catch (error) {
  progress.note(error instanceof Error ? error.message : String(error));
  process.exit(1);
}
