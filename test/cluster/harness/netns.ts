/* oxlint-disable vitest/valid-title, vitest/valid-describe-callback, vitest/no-disabled-tests, vitest/no-conditional-tests -- this file declares suites for others */
import { execFileSync, spawnSync } from 'node:child_process';
import { readlinkSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { findBinaries, isInstalled } from './binaries.ts';
import { Program } from './program.ts';

/** Names the namespace that the run came from, so that a stray value cannot pass the machine's own off as a test's. */
const OUTER = 'KUBE_TROUPE_OUTER_NETNS';
const PATH = `${process.env.PATH}:/usr/sbin:/sbin`;
const UNSHARE = process.getuid?.() === 0 ? ['--net'] : ['--user', '--map-root-user', '--net'];
const VITEST = fileURLToPath(new URL('../../../node_modules/vitest/vitest.mjs', import.meta.url));
const TIMEOUT_MS = 600_000;

const currentNamespace = (): string => readlinkSync('/proc/self/ns/net');
const run = (file: string, args: string[]) => spawnSync(file, args, { env: { ...process.env, PATH } });

function isInside(): boolean {
  const outer = process.env[OUTER] ?? '';
  return outer.startsWith('net:[') && outer !== currentNamespace();
}

/**
 * `describe` for tests that need addresses of their own. The test file, which should hold nothing else, runs again in
 * a new network namespace that has only a loopback device and ends with the run. `needs` are further commands.
 */
export function describeInNamespace(title: string, fileUrl: string, tests: () => void, needs: string[] = []): void {
  if (isInside()) return void describe(title, tests);
  const obstacle = obstacleTo(needs);
  if (obstacle && process.env.CI !== 'true') {
    console.error(`Skipping "${title}": ${obstacle}.`);
    return void describe.skip(title, tests);
  }
  it(`${title}, in a network namespace`, { timeout: TIMEOUT_MS }, async () => {
    if (obstacle) throw new Error(`CI must run this test, but ${obstacle}.`);
    const inner = startInNamespace([VITEST, 'run', '--reporter=verbose', fileURLToPath(fileUrl)]);
    const code = await inner.exited;
    console.log(`${inner.stdout}${inner.stderr}`.trim());
    expect(code, 'the exit code of the run in the namespace').toBe(0);
  });
}

/** Runs Node with these arguments in a new network namespace, in which `ip` and `addAddresses` work. */
export function startInNamespace(args: string[]): Program {
  const shell = ['sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
  return new Program('unshare', [...UNSHARE, ...shell, process.execPath, ...args], {
    env: { PATH, [OUTER]: currentNamespace(), NO_COLOR: '1' },
  });
}

/** Runs iproute2's `ip`. It refuses outside a test's namespace. */
export function ip(...args: string[]): void {
  if (!isInside()) throw new Error('ip() is only for tests within describeInNamespace');
  execFileSync('ip', args, { stdio: 'pipe' });
}

/** Makes addresses local, so that a server can listen on them: `10.1.0.5`, `fd00::5`, or all of `10.1.0.0/24`. */
export function addAddresses(...addresses: string[]): void {
  for (const address of addresses) ip('address', 'replace', address, 'dev', 'lo');
}

function obstacleTo(needs: string[]): string | undefined {
  if (!findBinaries()) return 'there are no control-plane binaries';
  const missing = ['unshare', 'ip', ...needs].find((name) => !isInstalled(name, { PATH }));
  if (missing) return `the command ${missing} is not installed`;
  const { status, stderr } = run('unshare', [...UNSHARE, 'ip', 'link', 'set', 'lo', 'up']);
  return status === 0 ? undefined : `no network namespace can be made here (${String(stderr).trim()})`;
}
