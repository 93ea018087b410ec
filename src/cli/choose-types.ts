import type { Command } from 'commander';
import { InputError } from '../input-error.ts';
import type { ActorType } from '../runtime/define-actor.ts';
import { BUILT_IN_GROUPS } from './built-in-types.ts';
import { addFlags, listFlag } from './flags/flag.ts';
import { text } from './flags/value-types.ts';

const controllersFlag = listFlag(
  '--controllers',
  text('list of names'),
  `the actor types to use: ${BUILT_IN_GROUPS.map(({ name }) => name).join(',')}; * is all, and -NAME leaves one out (default: *)`,
  ',',
);

/** Adds `--controllers`, `--actor` and the flags of every built-in type. */
export function addTypeFlags(command: Command): void {
  command.optionsGroup('Actor types:');
  controllersFlag.addTo(command);
  for (const { flags } of BUILT_IN_GROUPS) addFlags(command, flags);
  command.optionsGroup('Options:');
}

/** The types that the flags of `addTypeFlags` ask for, built-in ones first. Only their code is loaded. */
export async function chooseTypes(command: Command): Promise<ActorType[]> {
  const chosen = chooseGroups(controllersFlag.read(command), BUILT_IN_GROUPS);
  const builtIn = BUILT_IN_GROUPS.filter(({ name }) => chosen.has(name));
  return (await Promise.all(builtIn.map((group) => group.load(command)))).flat();
}

/** The names of the groups that a `--controllers` list switches on. A list that only leaves out starts from all. */
function chooseGroups(
  list: readonly string[],
  groups: readonly { readonly name: string; readonly aliases?: readonly string[] }[],
): Set<string> {
  const all = groups.map(({ name }) => name);
  const namesOf = (word: string): string[] => {
    const group = groups.find(({ name, aliases }) => name === word || aliases?.includes(word));
    if (group || word === '*') return group ? [group.name] : all;
    throw new InputError(`--controllers cannot be "${word}": choose from ${all.join(', ')}`);
  };
  const wanted = list.filter((word) => !word.startsWith('-'));
  const chosen = new Set(wanted.length > 0 ? wanted.flatMap(namesOf) : all);
  for (const word of list) if (word.startsWith('-')) for (const name of namesOf(word.slice(1))) chosen.delete(name);
  return chosen;
}
