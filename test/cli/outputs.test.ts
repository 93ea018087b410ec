import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, expect, it, onTestFinished } from 'vitest';
import { eventually } from '../cluster/harness/eventually.ts';
import { Folder } from './folder.ts';

const EXECUTABLE = fileURLToPath(new URL('../../dist/troupe.js', import.meta.url));
const [STOP, RESUME] = ['\x13', '\x11'];

const folder = new Folder().write({
  'web.json': '{"apiVersion":"v1","kind":"Service","metadata":{"name":"web"},"spec":{"ports":[{"port":80}]}}',
  'chatty.js': `import { defineActor, serviceKind } from 'kube-troupe';
    console.log('loading');
    process.stdout.write('raw');
    export default defineActor({ name: 'chatty', subject: serviceKind, desired: () => (console.table(['planning']), {}) });`,
  // For each line of input, it prints 6 MB on each output and then makes a file of that name.
  'flood.js': `import { execSync } from 'node:child_process';
    import { writeFileSync } from 'node:fs';
    import { defineActor, serviceKind } from 'kube-troupe';
    console.error('pid', process.pid + '.');
    process.stdin.on('data', (name) => {
      execSync('true', { stdio: ['ignore', 'inherit', 'inherit'] });
      for (let count = 0; count < 600; count++) for (const print of [console.log, console.error]) print('x'.repeat(1e4));
      writeFileSync(String(name).trim(), '');
    });
    export default defineActor({ name: 'flood', subject: serviceKind, desired: () => ({}) });`,
});
afterAll(() => folder.remove());

const DEMO = ['demo', '--listen=127.0.0.1:0', '--log-format=json', '--controllers=flood', '--actor=flood.js'];

async function start(file, args) {
  const child = spawn(file, args, { cwd: folder.path, env: { ...process.env, NODE: process.execPath, EXECUTABLE } });
  const exited = once(child, 'exit');
  let text = '';
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (chunk) => (text += String(chunk).replace(/x{9,}/g, '')));
  const printed = (pattern) => eventually(() => pattern.exec(text)?.[1] ?? false);
  onTestFinished(() => void child.kill('SIGKILL'));
  const [pid, url] = [Number(await printed(/pid (\d+)\./)), await printed(/"url":"(.*?)"/)];
  const flood = async (keys, name) => {
    child.stdin.write(`${keys}${name}\n`);
    await eventually(() => existsSync(join(folder.path, name)));
    return (await fetch(`${url}healthz`)).status;
  };
  return { child, url, pid, exited, printed, flood };
}

it('what an actor prints stays out of the answer', async () => {
  const { stdout, stderr } = await folder.troupe('plan', '-f', 'web.json', '-o', 'json', '--actor=chatty.js');
  expect(JSON.parse(stdout)).toMatchObject({ create: [] });
  expect(stderr).toMatch(/loading.*raw.*planning/s);
});

// util-linux's `script` makes the terminal.
it.runIf(process.platform === 'linux')('a stopped terminal holds up neither /healthz nor the exit', async () => {
  const command = `exec "$NODE" "$EXECUTABLE" ${DEMO.join(' ')}`;
  const { child, url, pid, exited, printed, flood } = await start('script', ['-qec', command, '/dev/null']);
  expect(await flood(STOP, 'first')).toBe(200);
  expect(await (await fetch(`${url}metrics`)).text()).toMatch(/^troupe_log_dropped_lines_total [1-9]/m);
  child.stdin.write(RESUME);
  expect(Number(await printed(/"lines":(\d+),"msg":"dropped lines/))).toBeGreaterThan(100);
  expect(Number(await printed(/troupe: dropped (\d+) lines/))).toBeGreaterThan(100);

  expect(await flood(STOP, 'second')).toBe(200);
  process.kill(pid, 'SIGTERM');
  expect(await exited).toEqual([0, null]);
});

it('a run outlives a reader that has gone, and one that has stopped', async () => {
  const { child, exited, flood } = await start(process.execPath, [EXECUTABLE, ...DEMO]);
  child.stdout.destroy();
  child.stderr.pause();
  expect([await flood('', 'third'), await flood('', 'fourth')]).toEqual([200, 200]);
  child.kill('SIGTERM');
  expect(await exited).toEqual([0, null]);
});
