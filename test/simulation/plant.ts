import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { bundleSimulator } from './bundle-simulator.ts';
import { PLANTED_BUGS, type PlantedBug } from './planted-bugs.ts';

// Plants each bug in turn in a temporary copy of the source, and prints the first seed that catches it.
// Arguments, if any, choose bugs by a part of their name.

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const COPIED = ['src', 'actors', 'test/oracle', 'test/simulation', 'package.json', 'tsconfig.json'];
const MOST_SEEDS = 2000;

/** Runs the simulator of the copy up to its first failure, and returns the seed and the invariant. */
function firstFailure(copy: string, ...args: string[]): string[] | undefined {
  const outfile = join(copy, 'simulate.mjs');
  bundleSimulator(copy, outfile);
  const { status, stdout, stderr } = spawnSync(process.execPath, [outfile, '--bail', ...args], { encoding: 'utf8' });
  const failure = /^seed (\d+) breaks (\S+):/m.exec(stdout)?.slice(1);
  if (!failure && status !== 0) throw new Error(`the simulator did not run:\n${stderr}`);
  return failure;
}

function hunt(copy: string, { file, right, wrong }: PlantedBug): string[] | undefined {
  const path = join(copy, file);
  const source = readFileSync(path, 'utf8');
  if (source.split(right).length !== 2) throw new Error(`${file} does not hold this exactly once: ${right}`);
  writeFileSync(path, source.split(right).join(wrong));
  const failure = firstFailure(copy, String(MOST_SEEDS));
  writeFileSync(path, source);
  if (failure && firstFailure(copy, '1', '--from', failure[0]))
    throw new Error(`seed ${failure[0]} fails without a bug`);
  return failure;
}

const words = process.argv.slice(2);
const chosen = PLANTED_BUGS.filter(({ name }) => words.length === 0 || words.some((word) => name.includes(word)));
if (chosen.length === 0) {
  console.error('no bug has such a name: see test/simulation/planted-bugs.ts');
  process.exit(2);
}
const copy = mkdtempSync(join(tmpdir(), 'troupe-plant-'));
try {
  for (const path of COPIED) cpSync(join(ROOT, path), join(copy, path), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'));
  console.log('| Bug | File | First seed | Invariant |\n|---|---|---|---|');
  for (const bug of chosen) {
    const [seed, invariant] = hunt(copy, bug) ?? [];
    const result = seed ? `${seed} | \`${invariant}\`` : `none of ${MOST_SEEDS} | NOT CAUGHT`;
    console.log(`| ${bug.name} | \`${bug.file}\` | ${result} |`);
    if (!seed) process.exitCode = 1;
  }
} finally {
  rmSync(copy, { recursive: true });
}
