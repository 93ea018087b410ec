import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Program } from '../../cluster/harness/program.ts';
import { Troupe } from '../../cluster/harness/troupe.ts';
import { progress } from '../report/progress.ts';
import { type Phase, summariseProfile } from './profile.ts';
import { now } from './timing.ts';

const PATIENCE_MS = 600_000;
/** Longer than the second for which the stock controller sits on a slice's event. */
const QUIET_MS = 1200;
const PROBE = new URL('./event-loop-probe.mjs', import.meta.url).href;

export interface TroupeOptions {
  /** Default: this build's. */
  executable?: string;
  kubeconfig: string;
  controllers: string[];
  /** The path of a CPU profile to write, without its ending. */
  profile?: string;
  /** Lets `longestBlockMs` be read. */
  probe?: boolean;
  /** Default: `replace`. */
  mode?: string;
  flags?: string[];
}

/** A running controller, measured from outside. */
export class Contender {
  readonly #phases: Phase[] = [];

  constructor(
    readonly startedAt: number,
    readonly program: Program,
    private readonly profile?: string,
  ) {}

  /** With default flags, but for the mode and the election. */
  static troupe(options: TroupeOptions): Contender {
    const { kubeconfig, controllers, profile, probe, mode = 'replace', flags = [], executable } = options;
    const args = ['run', `--mode=${mode}`, '--leader-elect=false', '--listen=127.0.0.1:0', ...flags];
    const nodeFlags = [
      ...(probe ? [`--import=${PROBE}`] : []),
      ...(profile ? ['--cpu-prof', '--cpu-prof-dir=/', `--cpu-prof-name=${profile}.cpuprofile`] : []),
    ];
    const startedAt = now();
    const troupe = new Troupe(
      [...args, `--kubeconfig=${kubeconfig}`, `--controllers=${controllers.join()}`],
      // Node would spend a tenth of a second on these, and neither contender needs them.
      { NODE_EXTRA_CA_CERTS: undefined },
      nodeFlags,
      executable,
    );
    return new Contender(startedAt, troupe, profile);
  }

  /** User and system time of all threads so far. Neither Go nor Node ends a thread that has done work. */
  get cpuMs(): number {
    const threads = readdirSync(this.#proc('task'));
    return threads.reduce((sum, id) => sum + Number.parseInt(this.#read(`task/${id}/schedstat`), 10), 0) / 1e6;
  }

  /** The highest resident set so far. */
  get peakMiB(): number {
    return Number(/VmHWM:\s*(\d+) kB/.exec(this.#read('status'))![1]) / 1024;
  }

  /** Waits for `work`, but fails if the process ends or hangs. A profile is summarised under these names. */
  async during<T>(name: string, work: Promise<T>): Promise<T> {
    progress.step(name);
    const from = this.#phases.length === 0 ? this.startedAt : now();
    const timer = new AbortController();
    const failure = Promise.race([
      this.program.exited.then(() => 'ended'),
      sleep(PATIENCE_MS, 'hung', { signal: timer.signal }),
    ]).then((how) => {
      throw new Error(`The controller ${how} during "${name}":\n${this.program.stderr.slice(-4000)}`);
    });
    try {
      return await Promise.race([work, failure]);
    } finally {
      timer.abort();
      this.#phases.push({ name, from, to: now() });
    }
  }

  /** Returns once it has all but stopped using the CPU, so that one phase's work is not billed to the next. */
  async idle(): Promise<void> {
    progress.step('waiting for the controller to rest');
    const readings = [this.cpuMs];
    const deadline = now() + PATIENCE_MS;
    while (readings.length <= 6 || readings.at(-1)! - readings.at(-7)! > 0.05 * QUIET_MS) {
      if (now() > deadline) throw new Error('The controller never comes to rest.');
      await sleep(QUIET_MS / 6);
      readings.push(this.cpuMs);
    }
  }

  /** When troupe's /readyz first answers 200. */
  async cachesComplete(): Promise<number> {
    const troupe = this.program as Troupe;
    let url: string | undefined;
    for (; troupe.running; await sleep(10)) {
      url ??= troupe.stderr.includes('"listening"') ? await troupe.until(() => troupe.url) : undefined;
      const response = url && (await fetch(`${url}/readyz`, { method: 'HEAD' }).catch(() => undefined));
      if (response && response.ok) return now();
    }
    throw new Error(`troupe ended before its caches were complete:\n${troupe.stderr.slice(-4000)}`);
  }

  /** The longest gap between turns of troupe's event loop since the last call. */
  async longestBlockMs(): Promise<number> {
    const { program } = this;
    program.stdout = '';
    process.kill(program.pid!, 'SIGUSR2');
    await program.until(() => program.stdout.endsWith('\n'));
    return Number(program.stdout);
  }

  async stop(): Promise<void> {
    if (!this.profile || !this.program.running) return this.program.kill();
    await this.program.stop();
    progress.note(summariseProfile(`${this.profile}.cpuprofile`, this.#phases));
  }

  #read(file: string): string {
    return readFileSync(this.#proc(file), 'utf8');
  }

  #proc(file: string): string {
    if (!this.program.running) throw new Error(`The controller ended:\n${this.program.stderr.slice(-4000)}`);
    return `/proc/${this.program.pid}/${file}`;
  }
}
