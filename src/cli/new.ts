import { rmSync, writeFileSync } from 'node:fs';
import type { Command } from 'commander';
import { InputError } from '../base/input-error.ts';
import { BUILT_IN_GROUPS } from './built-in-types.ts';
import { namespaceName } from './flags/value-types.ts';
import { starterTest, starterType, testCommand } from './starter-files.ts';
import { writeOutput } from './standard-output.ts';

export function define(command: Command): void {
  command.argument('<name>', 'names the type and its files, NAME.ts and NAME.test.ts');
  command.action(async (name: string) => {
    await checkName(name, command);
    writeAllOrNone({ [`${name}.ts`]: starterType(name), [`${name}.test.ts`]: starterTest(name) });
    writeOutput(`Wrote ${name}.ts and ${name}.test.ts.

  test it    ${testCommand(name)}
  run it     troupe crds --actor ${name}.ts | kubectl apply -f -
             troupe run --mode alongside --actor ${name}.ts --controllers ${name}
  ship it    troupe build --actor ${name}.ts --out out --image REGISTRY/${name}

The test needs kube-troupe installed in this project.
`);
  });
}

async function checkName(name: string, command: Command): Promise<void> {
  const refuse = (why: string): InputError => new InputError(`an actor type cannot be named "${name}": ${why}`);
  if (!namespaceName.parse(name)) throw refuse('give at most 63 lower-case letters, digits and inner dashes');
  const builtIn = (await Promise.all(BUILT_IN_GROUPS.map((group) => group.load(command)))).flat();
  const taken = [
    'root',
    ...builtIn.flatMap((type) => [type.name, type.group]),
    ...BUILT_IN_GROUPS.flatMap(({ aliases = [] }) => aliases),
  ];
  if (taken.includes(name)) throw refuse('a built-in actor has that name; choose another');
}

/** Never replaces a file. */
function writeAllOrNone(files: Readonly<Record<string, string>>): void {
  const written: string[] = [];
  for (const [file, text] of Object.entries(files)) {
    try {
      writeFileSync(file, text, { flag: 'wx' });
      written.push(file);
    } catch (cause) {
      for (const earlier of written) rmSync(earlier);
      const { code, message } = cause as NodeJS.ErrnoException;
      if (code === 'EEXIST') throw new InputError(`${file} exists already: choose another name, or move it away`);
      throw new InputError(`cannot write ${file}: ${message}; run this in a folder that you may write to`, { cause });
    }
  }
}
