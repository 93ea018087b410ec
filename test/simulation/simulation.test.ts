import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { beforeAll, expect, test } from 'vitest';
import { bundleSimulator } from './bundle-simulator.ts';
import { PROBES } from './checks/probes.ts';
import { INCIDENTS } from './faults/incidents.ts';
import { HAZARDS } from './faults/weather.ts';
import { ALL_PARTS } from './parts/all-parts.ts';
import { endpointslice } from './parts/endpointslice.ts';
import { report, simulate } from './simulate.ts';
import { operationsOf } from './storm.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const folder = mkdtempSync(join(tmpdir(), 'troupe-simulate-'));
const program = join(folder, 'simulate.mjs');

beforeAll(() => {
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  bundleSimulator(ROOT, program);
  return () => rmSync(folder, { recursive: true });
});

const run = (...args): Promise<any> =>
  new Promise((resolve) => {
    execFile(process.execPath, [program, ...args], (error, stdout, stderr) =>
      resolve({ status: error ? error.code : 0, stdout, stderr }),
    );
  });

test('every invariant holds on seeds 1 to 500, in which every fault and change occurs', async () => {
  const { status, stdout, stderr } = await run('500', '--tally');
  if (status !== 0) throw new Error(stdout + stderr);
  expect(stderr).toMatch(/^500 seeds, 0 failed/);
  const all = Object.keys({ ...HAZARDS, ...INCIDENTS, ...PROBES, ...operationsOf(ALL_PARTS) });
  expect(Object.keys(JSON.parse(stdout)).sort()).toEqual(
    [...all, 'a hostile namespace, at work', 'a failover of the fallback', 'a failover of the catalog'].sort(),
  );
}, 900_000);

test('a replay in a new process prints the same trace, and another seed does not', async () => {
  const [{ trace }, other] = [await simulate(7), await simulate(8)];
  expect(await run('--seed', '7')).toMatchObject({ status: 0, stdout: `${trace.join('\n')}\n` });
  expect(other.trace).not.toEqual(trace);
});

test('a type that breaks a rule is caught, with the command that replays it', async () => {
  const types = (flags, ...rest) => endpointslice.types({ ...flags, limit: 100 }, ...rest);
  let result;
  for (let seed = 1; seed < 50 && !result?.violation; seed++)
    result = await simulate(seed, [{ ...endpointslice, types }]);
  expect(report(result)).toMatch(/^seed (\d+) breaks limit:.*replay: npm run simulate -- --seed \1$/s);
});

test('a count that is no number is refused', async () => {
  expect(await run('many')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('"many" is not a whole number'),
  });
});
