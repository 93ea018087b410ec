import { cpSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, expect, it } from 'vitest';
import { Program } from '../cluster/harness/program.ts';
import { Folder } from './folder.ts';

const DIST = fileURLToPath(new URL('../../dist', import.meta.url));
const SPY = `const vm = require('node:vm');
vm.Script = class extends vm.Script {
  constructor(...args) {
    super(...args);
    console.log('rejected:', this.cachedDataRejected);
  }
};`;

// With no node_modules in reach, only a script can run.
const folder = new Folder().write({ 'spy.cjs': SPY, 'package.json': '{ "type": "module" }' });
const dist = join(folder.path, 'dist');
cpSync(DIST, dist, {
  recursive: true,
  filter: (path) => !/^\/(types|inspector)$|\.tmp$/.test(path.slice(DIST.length)),
});
afterAll(() => folder.remove());

async function troupe(...args: string[]): Promise<string> {
  const program = new Program(process.execPath, ['-r', './spy.cjs', 'dist/troupe.js', ...args], { cwd: folder.path });
  await program.exited;
  return program.stdout + program.stderr;
}

it.each(['run', 'check'])('%s starts from its bytecode, and as well if that is spoilt or absent', async (command) => {
  const bytecode = readdirSync(dist).filter((name) => name.startsWith(`${command}-`) && name.endsWith('.bin'));
  const usage = `Usage: troupe ${command}`;
  expect(await troupe(command, '--help')).toContain(`rejected: false\n${usage}`);
  for (const name of bytecode) writeFileSync(join(dist, name), 'not bytecode'.repeat(100));
  expect(await troupe(command, '--help')).toContain(`rejected: true\n${usage}`);
  for (const name of bytecode) rmSync(join(dist, name));
  expect(await troupe(command, '--help')).toContain(`rejected: undefined\n${usage}`);
});

it('keeps the characters of its source that are not ASCII', async () => {
  expect(await troupe('run', '--drift-grace=5000µs', '--kubeconfig=absent')).toMatch(/troupe: .*kubeconfig.*absent/);
});
