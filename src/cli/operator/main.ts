// dist/operator.js: what `troupe build` bundles with the user's types.
import { Command, CommanderError } from 'commander';
import { asError } from '../../base/as-error.ts';
import { InputError } from '../../base/input-error.ts';
import { printable } from '../../base/printable.ts';
import { lossyOutput } from '../../observe/log/lossy-output.ts';
import type { ActorType } from '../../runtime/actor-type.ts';
import { chooseGroups } from '../choose-groups.ts';
import { bindBooleans, listFlag } from '../flags/flag.ts';
import { modeFlag, modeFlags } from '../flags/mode-flags.ts';
import { text } from '../flags/value-types.ts';
import { flushOutputs } from '../flush-outputs.ts';
import { defineRun } from '../run-types.ts';

export { embeddedAssets } from './embedded-assets.ts';

/** Runs the types with the process's arguments, and ends the process. `exported` holds the modules' default exports. */
export async function runOperator(exported: readonly unknown[], leaseName: string): Promise<never> {
  // No reader may hold up the controllers, whether of the log or of what an actor prints.
  for (const stream of [process.stdout, process.stderr]) lossyOutput(stream);
  // CommonJS that was compiled from a module nests its default export.
  const types = exported.flatMap((each) => (Object(each).__esModule ? Object(each).default : each)) as ActorType[];
  const groups = types.map(({ group }) => ({ name: group }));
  const controllers = listFlag('--controllers', text('list of names'), 'the actor types to run (default: *)', ',');
  const command = new Command('operator.mjs')
    .description(`Runs ${types.map(({ name }) => name).join(', ')}`)
    .exitOverride()
    .configureOutput({ outputError: () => {} });
  controllers.addTo(command);
  defineRun(command, {
    modes: { ...modeFlags, mode: modeFlag('alongside') },
    leaseName,
    types() {
      const chosen = chooseGroups(controllers.read(command), groups);
      return types.filter(({ group }) => chosen.has(group));
    },
  });
  // The Helm chart gives every image the arguments of `troupe run`.
  const args = process.argv.slice(process.argv[2] === 'run' ? 3 : 2);
  const code = await command.parseAsync(bindBooleans(args, command), { from: 'user' }).then(() => 0, fail);
  await flushOutputs();
  return process.exit(code);
}

function fail(error: unknown): number {
  if (error instanceof CommanderError && error.exitCode === 0) return 0;
  process.stderr.write(
    `operator.mjs: ${printable(
      asError(error)
        .message.replace(/^error: /, '')
        .replace('\n(', ' ('),
    )}\n`,
  );
  return error instanceof InputError || error instanceof CommanderError ? 2 : 1;
}
