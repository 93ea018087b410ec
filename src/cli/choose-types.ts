import type { Command } from 'commander';
import { InputError } from '../base/input-error.ts';
import { checkTypes } from '../runtime/root/check-types.ts';
import type { ActorType } from '../runtime/actor-type.ts';
import { BUILT_IN_GROUPS } from './built-in-types.ts';
import { addFlags, listFlag } from './flags/flag.ts';
import { text } from './flags/value-types.ts';

const controllersFlag = listFlag(
  '--controllers',
  text('list of names'),
  `the actor types to use: ${BUILT_IN_GROUPS.map(({ name }) => name).join(', ')}, and those of --actor; * is all, and -NAME leaves one out (default: *)`,
  ',',
);

const actorFlag = listFlag('--actor', text('file or package'), 'add the actor types that it exports; repeatable');

/** Adds `--controllers`, `--actor` and the flags of every built-in type. */
export function addTypeFlags(command: Command): void {
  command.optionsGroup('Actor types:');
  controllersFlag.addTo(command);
  actorFlag.addTo(command);
  for (const { flags } of BUILT_IN_GROUPS) addFlags(command, flags);
  command.optionsGroup('Options:');
}

/**
 * The types that the flags of `addTypeFlags` ask for, built-in ones first. Only their code is loaded.
 * `overrides` holds options by group.
 */
export async function chooseTypes(
  command: Command,
  overrides: Readonly<Record<string, object>> = {},
): Promise<ActorType[]> {
  const own = await loadOwnTypes(actorFlag.read(command));
  const list = controllersFlag.read(command);
  const chosen = chooseGroups(list, [...new Set(own.map(({ type }) => type.group))]);
  const groups = BUILT_IN_GROUPS.filter(({ name }) => chosen.has(name));
  const builtIn = (await Promise.all(groups.map((group) => group.load(command, overrides[group.name])))).flat();

  const sources = new Map(builtIn.map(({ name }) => [name, 'a built-in type']));
  const added = own.filter(({ type }) => chosen.has(type.group));
  for (const { type, source } of added) {
    const other = sources.get(type.name);
    if (other) throw new InputError(`cannot load --actor ${source}: ${other} is named "${type.name}" too; rename one`);
    sources.set(type.name, `a type in ${source}`);
  }
  const types = [...builtIn, ...added.map(({ type }) => type)];
  if (types.length === 0) throw new InputError(`--controllers=${list.join()} leaves no actor type: name at least one`);
  checkTypes(types);
  return types;
}

export async function loadOwnTypes(sources: readonly string[]): Promise<{ type: ActorType; source: string }[]> {
  const own = [];
  for (const source of sources) {
    const { loadActors } = await import('./modules/load-actors.ts');
    own.push(...(await loadActors(source)).map((type) => ({ type, source })));
  }
  return own;
}

/** The groups that a `--controllers` list switches on. `own` are those of `--actor`. */
function chooseGroups(list: readonly string[], own: readonly string[]): Set<string> {
  const all = [...new Set([...BUILT_IN_GROUPS.map(({ name }) => name), ...own])];
  const namesOf = (word: string): string[] => {
    if (word === '*') return all;
    const name = BUILT_IN_GROUPS.find(({ aliases }) => aliases?.includes(word))?.name ?? word;
    if (!all.includes(name)) throw new InputError(`--controllers cannot be "${word}": choose from ${all.join(', ')}`);
    return [name];
  };
  const wanted = list.filter((word) => !word.startsWith('-'));
  const chosen = new Set(wanted.length > 0 ? wanted.flatMap(namesOf) : all);
  for (const word of list) if (word.startsWith('-')) for (const name of namesOf(word.slice(1))) chosen.delete(name);
  return chosen;
}
