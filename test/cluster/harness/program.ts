import { type ChildProcess, spawn } from 'node:child_process';
import { basename } from 'node:path';
import { eventually } from './eventually.ts';
import { ifOrphaned } from './if-orphaned.ts';

/** A child process that cannot outlive this one. */
export class Program {
  stdout = '';
  stderr = '';
  /** The exit code, or null after death by a signal. Settles once all output is in. */
  readonly exited: Promise<number | null>;
  readonly #child: ChildProcess;
  readonly #ended = new AbortController();

  constructor(file: string, args: string[], options: { env?: NodeJS.ProcessEnv; input?: string; cwd?: string } = {}) {
    const child = spawn(file, args, { cwd: options.cwd, env: { ...process.env, ...options.env } });
    this.#child = child;
    const release = child.pid ? ifOrphaned('sh', '-c', `kill -KILL ${child.pid}`) : undefined;
    child.stdin.on('error', () => {}).end(options.input);
    child.stdout.setEncoding('utf8').on('data', (text) => (this.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (this.stderr += text));
    child.on('error', (error) => (this.stderr += `${error.message}\n`));
    child.on('exit', () => release?.());
    this.exited = new Promise((resolve) => {
      child.on('close', (code, signal) => {
        this.#ended.abort(new Error(`${basename(file)} ended (${code ?? signal}):\n${this.stderr.slice(-4000)}`));
        resolve(code);
      });
    });
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  get running(): boolean {
    return !this.#ended.signal.aborted;
  }

  /** `eventually`, but fails at once, with the end of stderr, if the process ends. */
  until<T>(attempt: () => T | Promise<T>, timeout?: number): Promise<T> {
    return eventually(attempt, { signal: this.#ended.signal, interval: 100, timeout });
  }

  /** Sends SIGTERM and gives the exit code. */
  stop(): Promise<number | null> {
    this.#child.kill('SIGTERM');
    return this.exited;
  }

  async kill(): Promise<void> {
    this.#child.kill('SIGKILL');
    await this.exited;
  }
}
