import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { isatty } from 'node:tty';
import { InputError } from '../../base/input-error.ts';
import type { Surroundings } from './credentials.ts';
import { readPem } from './read-pem.ts';
import type { ExecPlugin, Target } from './target.ts';

/** Long enough for a login in a browser. */
const TIMEOUT_MINUTES = 5;
const MAX_OUTPUT_LENGTH = 1 << 20;
/** For the standard error of a plugin that has failed. */
const LAST_WORDS_MS = 1000;

interface Issued {
  readonly token?: string;
  readonly cert?: string;
  readonly key?: string;
  readonly expiresAt: number;
}

/** Runs a credential plugin once. Its standard output is a secret, so no message quotes it. */
export async function runExecPlugin(plugin: ExecPlugin, target: Target, surroundings: Surroundings): Promise<Issued> {
  const interactive = plugin.interactiveMode !== 'Never' && isatty(0);
  if (plugin.interactiveMode === 'Always' && !interactive) {
    throw failure(plugin, 'needs a terminal', 'run in one, or change its interactiveMode');
  }
  const cluster = plugin.provideClusterInfo ? clusterInfo(target) : undefined;
  const info = { apiVersion: plugin.apiVersion, kind: 'ExecCredential', spec: { interactive, cluster } };
  const env = { ...surroundings.env, ...plugin.env, KUBERNETES_EXEC_INFO: JSON.stringify(info) };
  return readOutput(plugin, await run(plugin, interactive, { ...surroundings, env }));
}

function clusterInfo(target: Target): object {
  const authority = readPem(target.authority);
  return {
    server: target.server,
    'tls-server-name': target.serverName,
    'insecure-skip-tls-verify': target.insecure || undefined,
    'certificate-authority-data': authority && Buffer.from(authority).toString('base64'),
    'proxy-url': target.proxy?.href,
    'disable-compression': target.disableCompression || undefined,
    config: target.pluginConfig,
  };
}

function run(plugin: ExecPlugin, interactive: boolean, { env, clock, signal }: Surroundings): Promise<string> {
  let timer: unknown;
  return new Promise<string>((resolve, reject) => {
    const child = spawn(plugin.command, plugin.args, {
      env,
      signal,
      killSignal: 'SIGKILL',
      stdio: interactive ? ['inherit', 'pipe', 'inherit'] : ['ignore', 'pipe', 'pipe'],
    });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const) {
      child[name]?.setEncoding('utf8').on('data', (text: string) => {
        output[name] = (output[name] + text).slice(-MAX_OUTPUT_LENGTH);
      });
    }
    // It may be a prompt, such as a device code.
    child.stderr?.on('data', (text: string) => process.stderr.write(text));
    const giveUp = (problem: string, cure = 'log in again, or run it by hand to see why'): void => {
      const lastWords = oneLine(output.stderr.trim().split('\n').at(-1) ?? '');
      reject(failure(plugin, lastWords ? `${problem}: ${lastWords}` : problem, cure));
      child.kill('SIGKILL');
      // A process that the plugin started may still hold the pipes.
      child.stdout?.destroy();
      child.stderr?.destroy();
    };
    timer = clock.setTimeout(() => giveUp(`did not finish in ${TIMEOUT_MINUTES} minutes`), TIMEOUT_MINUTES * 60_000);
    child.on('error', ({ code }: NodeJS.ErrnoException) => {
      if (code === 'ENOENT') giveUp('was not found', oneLine(plugin.installHint ?? 'install it or add it to PATH'));
      else giveUp(`could not be run (${code})`, 'check that it is executable');
    });
    // A browser or an agent that the plugin started may keep its standard error open, so 'close' may never come.
    const printed = new Promise((ended) => child.stdout?.on('end', ended));
    child.on('exit', (code, killedBy) => {
      if (code === 0) {
        (child.stderr as Socket | null)?.unref();
        return void printed.then(() => resolve(output.stdout));
      }
      const fail = (): void => giveUp(killedBy ? `was ended by ${killedBy}` : `exited with code ${code}`);
      child.on('close', fail);
      setTimeout(fail, LAST_WORDS_MS).unref();
    });
  }).finally(() => clock.clearTimeout(timer));
}

function readOutput(plugin: ExecPlugin, stdout: string): Issued {
  const unusable = (problem: string): InputError => failure(plugin, problem, 'check its version and its arguments');
  let output: { apiVersion?: unknown; status?: Record<string, unknown> } | null;
  try {
    output = JSON.parse(stdout.trim());
  } catch {
    throw unusable('did not print JSON');
  }
  if (output?.apiVersion !== plugin.apiVersion) throw unusable(`printed no ExecCredential of ${plugin.apiVersion}`);
  const [token, cert, key, expiry] = ['token', 'clientCertificateData', 'clientKeyData', 'expirationTimestamp']
    .map((field) => output.status?.[field])
    .map((value) => (typeof value === 'string' && value !== '' ? value : undefined));
  if (!cert !== !key) throw unusable('printed only one of a certificate and its key');
  if (!token && !cert) throw unusable('printed neither a token nor a certificate');
  const expiresAt = expiry ? Date.parse(expiry) : Infinity;
  if (Number.isNaN(expiresAt)) throw unusable('printed an expirationTimestamp that is not a time');
  return { token, cert, key, expiresAt };
}

function failure(plugin: ExecPlugin, problem: string, cure: string): InputError {
  return new InputError(`the credential plugin ${JSON.stringify(plugin.command)} ${problem}; ${cure}`);
}

function oneLine(text: string): string {
  return text
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .slice(0, 300);
}
