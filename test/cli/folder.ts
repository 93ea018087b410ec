import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const EXECUTABLE = fileURLToPath(new URL('../../dist/troupe.js', import.meta.url));

/** A working directory outside the checkout, with no node_modules above it. */
export class Folder {
  readonly path = realpathSync(mkdtempSync(join(tmpdir(), 'kube-troupe cli-')));

  write(files: Record<string, string | Buffer>): this {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.path, name)), { recursive: true });
      writeFileSync(join(this.path, name), content);
    }
    return this;
  }

  /** Runs the built executable to its end. It finds no cluster but one that `args` name. */
  troupe(...args: string[]): Promise<{ code: unknown; stdout: string; stderr: string }> {
    const options = { cwd: this.path, env: { PATH: process.env.PATH, HOME: this.path }, timeout: 60_000 };
    return new Promise((resolve) => {
      execFile(process.execPath, [EXECUTABLE, ...args], options, (error, stdout, stderr) =>
        resolve({ code: error ? error.code : 0, stdout, stderr }),
      );
    });
  }

  remove(): void {
    rmSync(this.path, { recursive: true, force: true });
  }
}
