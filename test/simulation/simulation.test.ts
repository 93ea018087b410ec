import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { PROBES } from './checks/probes.ts';
import { INCIDENTS } from './faults/incidents.ts';
import { HAZARDS } from './faults/weather.ts';
import { ALL_PARTS } from './parts/all-parts.ts';
import { endpointslice } from './parts/endpointslice.ts';
import { report, simulate } from './simulate.ts';
import { operationsOf } from './storm.ts';

const MAIN = fileURLToPath(new URL('main.ts', import.meta.url));
const run = (...args) => spawnSync(process.execPath, ['--import', 'tsx', MAIN, ...args], { encoding: 'utf8' });

test('every invariant holds on seeds 1 to 500, in which every fault and every change occurs', {
  timeout: 600_000,
}, async () => {
  const failures = [];
  const missing = new Set(Object.keys({ ...HAZARDS, ...INCIDENTS, ...PROBES, ...operationsOf(ALL_PARTS) }));
  for (let seed = 1; seed <= 500; seed++) {
    const result = await simulate(seed);
    if (result.violation) failures.push(report(result));
    for (const name of result.tally.keys()) missing.delete(name);
    // Virtual time gives the event loop no turn, and the test runner needs some.
    await new Promise(setImmediate);
  }
  expect(failures.join('\n')).toBe('');
  expect([...missing]).toEqual([]);
});

test('a replay in a new process prints the same trace, and another seed does not', async () => {
  const [{ trace }, other] = [await simulate(7), await simulate(8)];
  expect(run('--seed', '7')).toMatchObject({ status: 0, stdout: `${trace.join('\n')}\n` });
  expect(other.trace).not.toEqual(trace);
});

test('a type that breaks a rule is caught, with the command that replays it', async () => {
  const types = (flags, ...rest) => endpointslice.types({ ...flags, limit: 100 }, ...rest);
  let result;
  for (let seed = 1; seed < 50 && !result?.violation; seed++)
    result = await simulate(seed, [{ ...endpointslice, types }]);
  expect(report(result)).toMatch(/^seed (\d+) breaks limit:.*replay: npm run simulate -- --seed \1$/s);
});

test('a count that is no number is refused', () => {
  expect(run('many')).toMatchObject({ status: 2, stderr: expect.stringContaining('"many" is not a whole number') });
});
