import type { Command } from 'commander';
import { InputError } from '../base/input-error.ts';
import { checkTypes } from '../runtime/root/check-types.ts';
import type { ActorType } from '../runtime/actor-type.ts';
import { BUILT_IN_GROUPS } from './built-in-types.ts';
import { chooseGroups } from './choose-groups.ts';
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
  const chosen = chooseGroups(list, [...BUILT_IN_GROUPS, ...own.map(({ type }) => ({ name: type.group }))]);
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
