import { parseArgs } from 'node:util';
import { report, simulate } from './simulate.ts';

const USAGE = `usage: npm run simulate -- [COUNT] [--from SEED] [--bail] [--tally]   runs COUNT seeds (default 500) from SEED (default 1)
       npm run simulate -- --seed SEED                                replays one seed and prints its trace`;

function readArguments() {
  const options = {
    seed: { type: 'string' },
    from: { type: 'string' },
    bail: { type: 'boolean' },
    tally: { type: 'boolean' },
  } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  if (positionals.length > (values.seed ? 0 : 1)) throw new Error(`"${positionals.at(-1)}" is one argument too many`);
  const [from, count] = [values.seed ?? values.from ?? '1', values.seed ? '1' : (positionals[0] ?? '500')].map(
    (text) => {
      if (!/^[1-9]\d{0,8}$/.test(text)) throw new Error(`"${text}" is not a whole number from 1 to 999999999`);
      return Number(text);
    },
  );
  return { from, count, replay: values.seed !== undefined, bail: values.bail, tally: values.tally };
}

async function run({ from, count, replay, bail, tally }): Promise<void> {
  const total = { seeds: 0, failed: 0, writes: 0, virtualMs: 0 };
  const counts: Record<string, number> = {};
  for (let seed = from; seed < from + count && !(bail && total.failed > 0); seed++) {
    const result = await simulate(seed);
    if (replay) console.log(result.trace.join('\n'));
    if (result.violation) console.log(report(result));
    for (const [name, n] of result.tally) counts[name] = (counts[name] ?? 0) + n;
    total.seeds++;
    total.failed += Number(Boolean(result.violation));
    total.writes += result.writes;
    total.virtualMs += result.virtualMs;
    if (total.seeds % 1000 === 0) console.error(`${total.seeds} seeds, ${total.failed} failed`);
  }
  if (tally) console.log(JSON.stringify(counts));
  const { user, system } = process.cpuUsage();
  const [hours, cpu] = [(total.virtualMs / 3_600_000).toFixed(1), ((user + system) / 1e6).toFixed(0)];
  console.error(
    `${total.seeds} seeds, ${total.failed} failed: ${total.writes} writes in ${hours} virtual hours, ${cpu} s of CPU`,
  );
  process.exitCode = total.failed > 0 ? 1 : 0;
}

let request: ReturnType<typeof readArguments>;
try {
  request = readArguments();
} catch (error) {
  console.error(`${error.message}\n${USAGE}`);
  process.exit(2);
}
await run(request);
