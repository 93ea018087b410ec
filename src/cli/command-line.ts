import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { InputError } from '../base/input-error.ts';
import { printable } from '../base/printable.ts';
import { COMMANDS } from './commands.ts';
import { bindBooleans } from './flags/flag.ts';

/**
 * Runs one command, and resolves with the exit code: 2 for bad usage or input, 1 for any other failure. `prepare` hears
 * the command's name once its arguments have parsed.
 */
export async function runCommandLine(args: readonly string[], prepare?: (name: string) => void): Promise<number> {
  const program = new Command('troupe')
    .description(manifest.description)
    .version(manifest.version)
    .exitOverride()
    .configureOutput({ outputError: () => {} });
  const asked = args[0] === 'help' ? args[1] : args[0];
  let helpCommand = 'troupe --help';
  try {
    for (const [name, entry] of Object.entries(COMMANDS)) {
      const command = program.command(name).description(entry.summary);
      if (name !== asked) continue;
      (await entry.load()).define(command);
      command.hook('preAction', () => prepare?.(name));
      // kubectl's users write -o=json, where commander would keep the sign.
      args = bindBooleans(args, command).map((arg) => arg.replace(/^(-[a-z])=(?=.)/, '$1'));
      helpCommand = `troupe ${name} --help`;
    }
    await program.parseAsync(args, { from: 'user' });
    return Number(process.exitCode ?? 0);
  } catch (error) {
    if (!(error instanceof CommanderError)) return fail(error);
    if (error.exitCode === 0) return 0;
    // Without a command, the help has been printed.
    if (error.code === 'commander.help') return 2;
    const cause = error.message.replace(/^error: |\.$/g, '').replace(/\n\(Did you mean/, ' (did you mean');
    return fail(new InputError(`${cause}; see "${helpCommand}"`));
  }
}

function fail(error: unknown): number {
  process.stderr.write(`troupe: ${printable(error instanceof Error ? error.message : String(error))}\n`);
  if (process.env.TROUPE_DEBUG) console.error(error);
  return error instanceof InputError ? 2 : 1;
}
