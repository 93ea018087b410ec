import { execFile, spawn } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join, relative } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { eventually } from '../cluster/control-plane.ts';

const INSTALL_MS = 600_000;
const root = fileURLToPath(new URL('../..', import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'kube-troupe-package-'));
const [origin, clone, project] = ['origin', 'clone', 'project'].map((name) => join(scratch, name));

/** A user's shell: nothing of this checkout's npm or vitest run is in it. */
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(npm_(?!config_)|npm_config_local_prefix|VITEST|NODE_ENV|GIT_(DIR|INDEX|WORK))/.test(name),
    ),
  ),
  PATH: process.env.PATH.split(delimiter)
    .filter((folder) => !folder.includes('node_modules'))
    .join(delimiter),
  NO_COLOR: '1',
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
};

function sh(cwd, file, ...args): Promise<string> {
  return new Promise((resolve, reject) =>
    execFile(file, args, { cwd, env }, (error, stdout) =>
      error ? reject(new Error(error.message + stdout)) : resolve(stdout),
    ),
  );
}

async function install(folder, source) {
  mkdirSync(folder);
  await sh(folder, 'npm', 'init', '--yes');
  await sh(folder, 'npm', 'install', source);
  return (...args) => sh(folder, join(folder, 'node_modules/.bin/troupe'), ...args);
}

beforeAll(async () => {
  const generated = ['.git', 'node_modules', 'dist'];
  cpSync(root, origin, { recursive: true, filter: (path) => !generated.includes(relative(root, path)) });
  const settings = ['user.name=test', 'user.email=test@example.com', 'commit.gpgsign=false'].flatMap((each) => [
    '-c',
    each,
  ]);
  for (const args of [['init'], ['add', '.'], [...settings, 'commit', '-qm', 'Test'], ['clone', '.', clone]]) {
    await sh(origin, 'git', ...args);
  }
});
afterAll(() => rm(scratch, { recursive: true, force: true }));

describe('a fresh clone', () => {
  it('installs, builds and runs the demo on `npm start`, which passes on its arguments and signals', {
    timeout: INSTALL_MS,
  }, async () => {
    const npm = spawn('npm', ['start', '--', '--listen=127.0.0.1:0'], {
      cwd: clone,
      env,
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    onTestFinished(() => void npm.kill());
    let log = '';
    npm.stderr.on('data', (text) => (log += text));
    await eventually(() => expect(npm.exitCode !== null || log.includes('"msg":"ready"')).toBe(true), {
      timeout: INSTALL_MS,
    });
    expect(log).toContain('"msg":"listening"');
    const url = /"url":"(.*?)"/.exec(log)[1];
    expect(url).not.toContain(':8086/');
    expect((await fetch(`${url}readyz`)).status).toBe(200);
    npm.kill('SIGTERM');
    await eventually(() => expect(log).toContain('"msg":"stopped"'));
  });

  it('builds and tests on `npm test`', { timeout: INSTALL_MS }, async () => {
    await rm(join(clone, 'dist'), { recursive: true, force: true });
    const output = await sh(
      clone,
      'npm',
      'test',
      '--',
      '--project=unit',
      'test/cli/command-line',
      '-t',
      'prints its version',
    );
    expect(output).toMatch(/Tests +1 passed/);
  });
});

describe('the package', () => {
  it('runs when installed from a git URL', { timeout: INSTALL_MS }, async () => {
    const troupe = await install(join(scratch, 'from-git'), `git+${pathToFileURL(origin).href}`);
    await troupe('new', 'roster');
    expect(await troupe('rbac', '--actor=roster.ts')).toContain('websites');
  });
});

describe('a project that installs the packed package', () => {
  let troupe;
  beforeAll(async () => {
    await sh(clone, 'node', 'scripts/setup.mjs');
    await sh(clone, 'npm', 'pack', '--pack-destination', scratch);
    troupe = await install(project, join(scratch, `${manifest.name}-${manifest.version}.tgz`));
    await troupe('new', 'roster');
  }, INSTALL_MS);

  it('gets the build and no sources', () => {
    const names = readdirSync(join(project, 'node_modules/kube-troupe'));
    expect(names).toContain('dist');
    expect(names.filter((name) => ['src', 'test', 'actors', 'scripts'].includes(name))).toEqual([]);
  });

  it('passes the test that `troupe new` wrote', async () => {
    const output = await sh(project, 'node', '--import', 'kube-troupe/register', '--test', 'roster.test.ts');
    expect(output).toMatch(/ pass 1\n/);
  });

  it('has type declarations that resolve, and that catch a typo', async () => {
    await sh(project, 'npm', 'pkg', 'set', 'type=module');
    const compilerOptions = { strict: true, noEmit: true, module: 'nodenext', types: ['node'], skipLibCheck: false };
    writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
    writeFileSync(
      join(project, 'typo.ts'),
      `import type { Pod, ViewOf } from 'kube-troupe';
      import type { websiteKind } from './roster.js';
      export const ready = (pod: Pod) => pod.raedy;
      export const replicas = ({ spec }: ViewOf<typeof websiteKind>): number => spec.replicas + spec.spares;`,
    );
    const failure = await sh(project, join(clone, 'node_modules/.bin/tsc')).catch(({ message }) => message);
    expect(failure.match(/^.*error TS.*$/gm)).toEqual([
      expect.stringMatching(/^typo\.ts.*'raedy' does not exist/),
      expect.stringMatching(/^typo\.ts.*'spares' does not exist/),
    ]);
  });

  it('builds an operator, and has the chart to run it', async () => {
    await troupe('build', '--actor=roster.ts');
    expect(await sh(project, 'node', 'out/operator.mjs', '--help')).toContain('Runs roster');
    expect(readdirSync(join(project, 'node_modules/kube-troupe/deploy/helm/kube-troupe'))).toContain('rules.yaml');
  });
});
