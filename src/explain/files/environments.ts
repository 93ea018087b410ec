import { parse, resolve, sep } from 'node:path';
import { MultiMap } from '../../base/multi-map.ts';

/** Files that are applied together, under a name such as `prod`. The only one has the empty name. */
export type Environments = Map<string, readonly string[]>;

/**
 * Splits files so that no two of one clash are together. Where their paths part, each folder or file is an environment,
 * and all other files belong to every one. `a/prod` goes with `b/prod`, and `svc-prod.yaml` with `app-prod.yaml`.
 */
export function environmentsOf(
  files: readonly string[],
  clashes: readonly (readonly string[])[],
  depth = 0,
): Environments {
  if (clashes.length === 0 || files.length < 2) return new Map([['', files]]);
  const entryOf = new Map(files.map((file) => [file, resolve(file).split(sep)[depth] ?? file]));
  const contents = new MultiMap<string>();
  for (const [file, entry] of entryOf) contents.add(entry, file);
  const rivals = new Map([...entryOf.values()].map((entry) => [entry, [entry]]));
  const inner = new MultiMap<string[]>();
  for (const clash of clashes) {
    const parts = new MultiMap<string>();
    for (const file of clash) parts.add(entryOf.get(file) ?? '', file);
    const entries = [...new Set(clash.map((file) => entryOf.get(file) ?? ''))];
    const joined = [...new Set(entries.map((entry) => rivals.get(entry) ?? []))].flat();
    for (const entry of joined) rivals.set(entry, joined);
    for (const entry of entries) if (parts.get(entry).size > 1) inner.add(entry, [...parts.get(entry)]);
  }

  const choices = [...new Set(rivals.values())].map((entries): Environments => {
    const names = distinguish(entries);
    return new Map(
      entries.flatMap((entry, at) =>
        Array.from(
          environmentsOf([...contents.get(entry)], [...inner.get(entry)], depth + 1),
          ([name, own]) => [[names[at], name].filter(Boolean).join('/'), own] as const,
        ),
      ),
    );
  });
  const names = new Set(choices.flatMap((choice) => (choice.size > 1 ? [...choice.keys()] : [])));
  const filesOf = (name: string): string[] =>
    choices.flatMap((choice) => choice.get(name) ?? choice.values().next().value ?? []);
  return new Map([...names].map((name) => [name, filesOf(name)]));
}

/** Each name less the words that all have, if that tells them apart. */
function distinguish(entries: readonly string[]): readonly string[] {
  if (entries.length === 1) return [''];
  const words = entries.map((entry) => parse(entry).name.split(/[-_.]/));
  const common = new Set(words[0]?.filter((word) => words.every((each) => each.includes(word))));
  const names = words.map((each) => each.filter((word) => !common.has(word)).join('-') || 'default');
  return new Set(names).size === entries.length ? names : entries;
}
