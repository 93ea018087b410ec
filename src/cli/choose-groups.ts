import { InputError } from '../base/input-error.ts';

export interface GroupName {
  readonly name: string;
  readonly aliases?: readonly string[];
}

/** The groups that a `--controllers` list switches on. */
export function chooseGroups(list: readonly string[], groups: readonly GroupName[]): Set<string> {
  const all = [...new Set(groups.map(({ name }) => name))];
  const namesOf = (word: string): string[] => {
    if (word === '*') return all;
    const name = groups.find(({ aliases }) => aliases?.includes(word))?.name ?? word;
    if (!all.includes(name)) throw new InputError(`--controllers cannot be "${word}": choose from ${all.join(', ')}`);
    return [name];
  };
  const wanted = list.filter((word) => !word.startsWith('-'));
  const chosen = new Set(wanted.length > 0 ? wanted.flatMap(namesOf) : all);
  for (const word of list) if (word.startsWith('-')) for (const name of namesOf(word.slice(1))) chosen.delete(name);
  if (chosen.size === 0) throw new InputError(`--controllers=${list.join()} leaves no actor type: name at least one`);
  return chosen;
}
