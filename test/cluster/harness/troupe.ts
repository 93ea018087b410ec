import { fileURLToPath } from 'node:url';
import type { Json } from './api.ts';
import { Metrics } from './metrics.ts';
import { Program } from './program.ts';

const EXECUTABLE = fileURLToPath(new URL('../../../dist/troupe.js', import.meta.url));

/** The built `troupe` executable, running. */
export class Troupe extends Program {
  constructor(args: string[], env?: NodeJS.ProcessEnv, nodeFlags: string[] = [], executable = EXECUTABLE) {
    super(process.execPath, [...nodeFlags, executable, ...args], { env });
  }

  /** The JSON lines of stderr so far. */
  get logs(): Json[] {
    const complete = this.stderr.split('\n').slice(0, -1);
    return complete.filter((line) => line.startsWith('{')).map((line) => JSON.parse(line));
  }

  /** Where it listens, without a trailing slash. Throws until it has said so. */
  get url(): string {
    const line = this.logs.find(({ msg }) => msg === 'listening');
    if (!line) throw new Error(`troupe is not listening:\n${this.stderr}`);
    return new URL(line.url).origin;
  }

  /** Waits for /readyz to answer 200. */
  async ready(): Promise<this> {
    await this.until(async () => {
      const response = await fetch(`${this.url}/readyz`);
      const body = await response.text();
      if (!response.ok) throw new Error(`/readyz answers ${response.status}: ${body}\n${this.stderr.slice(-2000)}`);
    });
    return this;
  }

  async metrics(): Promise<Metrics> {
    return new Metrics(await (await fetch(`${this.url}/metrics`)).text());
  }
}
