import { join } from 'node:path';
import { vi } from 'vitest';
import { runCommandLine } from '../../src/cli/command-line.ts';
import { scratch } from './files/scratch.ts';

/** Runs a command in this process. */
export async function troupe(...args: string[]) {
  const output = { stdout: '', stderr: '' };
  const spies = (['stdout', 'stderr'] as const).map((stream) =>
    vi.spyOn(process[stream], 'write').mockImplementation((text) => Boolean((output[stream] += String(text)))),
  );
  try {
    return { code: await runCommandLine(args), ...output };
  } finally {
    for (const spy of spies) spy.mockRestore();
    process.exitCode = undefined;
  }
}

/** Runs a command on a file of these objects. */
export const troupeOn = (objects: object[], ...args: string[]) =>
  troupe(...args, '-f', join(scratch({ 'in.json': JSON.stringify(objects) }), 'in.json'));
