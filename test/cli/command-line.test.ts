import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, it, onTestFinished } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { COMMANDS } from '../../src/cli/commands.ts';
import { Troupe } from '../cluster/harness/troupe.ts';
import { Folder } from './folder.ts';

const folder = new Folder().write({ 'broken.yaml': 'clusters: [', 'taken.test.ts': 'mine' });
afterAll(() => folder.remove());

async function startDemo(...args) {
  const demo = new Troupe(['demo', '--listen=127.0.0.1:0', ...args]);
  onTestFinished(() => demo.kill());
  return demo.ready();
}

describe('the command line', () => {
  it('prints its version and help on standard output', async () => {
    expect(await folder.troupe('--version')).toEqual({ code: 0, stdout: `${manifest.version}\n`, stderr: '' });
    const { stdout } = await folder.troupe('--help');
    for (const name of Object.keys(COMMANDS)) expect(stdout).toContain(`\n  ${name} `);
    expect(await folder.troupe('help', 'run')).toMatchObject({ code: 0, stdout: expect.stringContaining('--mode') });
    expect(await folder.troupe()).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('Usage:') });
  });

  it.each([
    [['rnu'], "unknown command 'rnu' (did you mean run?)"],
    [['constructor'], "unknown command 'constructor'"],
    [['run', '--mod=replace'], 'see "troupe run --help"'],
    [['run', '--mode'], 'argument missing'],
    [['run', 'replace'], 'too many arguments'],
    [['run', '--mode=\x1b[2J\nx'], '"\\u001b[2J\\nx": give one of shadow, alongside, replace'],
    [['run'], '--kubeconfig'],
    [['run', '--kubeconfig=absent'], 'does not exist'],
    [['run', '--kubeconfig=broken.yaml'], 'broken.yaml'],
    [['rbac', '--service-account=robot'], 'give NAMESPACE/NAME'],
    [['new', '../up'], 'lower-case letters'],
    [['new', 'endpointslice'], 'a built-in actor has that name'],
  ])('answers %j with one line and exit code 2', async (args, cause) => {
    const { code, stdout, stderr } = await folder.troupe(...args);
    expect(stderr).toMatch(/^troupe: [^\n]+\n$/);
    expect(stderr).toContain(cause);
    expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  });

  it('`new` writes both files or neither, and replaces none', async () => {
    expect(await folder.troupe('new', 'taken')).toMatchObject({ code: 2, stderr: expect.stringContaining('exists') });
    expect(readFileSync(join(folder.path, 'taken.test.ts'), 'utf8')).toBe('mine');
    expect(existsSync(join(folder.path, 'taken.ts'))).toBe(false);
  });
});

describe('troupe demo', () => {
  it('publishes its Services, keeps its port, and stops cleanly on SIGINT', async () => {
    const demo = await startDemo('--max-endpoints-per-slice=5');
    await demo.until(async () => {
      const metrics = await demo.metrics();
      const endpoints = metrics.sum('endpoint_slice_controller_endpoints_desired');
      expect(endpoints).toBeGreaterThan(100);
      expect(metrics.sum('endpoint_slice_controller_num_endpoint_slices')).toBeGreaterThanOrEqual(endpoints / 5);
    });
    expect(await (await fetch(`${demo.url}/healthz`)).text()).toBe('ok\n');
    expect((await fetch(`${demo.url}/metrics`, { method: 'POST' })).status).toBe(405);

    const { host } = new URL(demo.url);
    expect(await folder.troupe('demo', '--listen', host)).toMatchObject({
      code: 2,
      stderr: `troupe: cannot listen on ${host}: the port is in use; choose another with --listen\n`,
    });

    process.kill(demo.pid, 'SIGINT');
    expect(await demo.exited).toBe(0);
    expect(demo.logs.slice(-1)).toMatchObject([{ level: 'info', msg: 'stopped' }]);
    expect(demo.logs.filter(({ level, msg }) => level !== 'info' && msg !== 'service down')).toEqual([]);
    expect(demo.stdout).toBe('');
  });

  it("runs a new type, and is neither ended nor kept alive by a module's loose ends", async () => {
    folder.write({
      'roster.ts': `import { children, defineActor, defineKind, serviceKind } from 'kube-troupe';
        const owns = { maps: children(defineKind({ apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps' })) };
        const desired = ({ name }) => ({ maps: [{ metadata: { name } }] });
        export default defineActor({ name: 'roster', subject: serviceKind, owns, desired });`,
      'loose.js': `import { defineActor, serviceKind } from 'kube-troupe';
        setInterval(() => {}, 1000);
        const desired = () => (void Promise.reject(new Error('stray')), {});
        export default defineActor({ name: 'loose', subject: serviceKind, desired });`,
    });
    const demo = await startDemo(...['roster.ts', 'loose.js'].map((file) => `--actor=${join(folder.path, file)}`));
    await demo.until(async () => {
      expect((await demo.metrics()).sum('troupe_writes_total', { type: 'roster', result: 'ok' })).toBeGreaterThan(0);
      expect(demo.logs.filter(({ msg }) => msg.includes('stray'))).toHaveLength(1);
    });
    expect(await demo.stop()).toBe(0);
  });
});
