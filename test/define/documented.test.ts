import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const read = (folder, ending) =>
  readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith(ending))
    .map((file) => readFileSync(`${folder}/${String(file)}`, 'utf8'))
    .join('\n');

test('all that the built-in types import from kube-troupe is named in the manual', () => {
  const lists = [...read('actors', '.ts').matchAll(/import (?:type )?\{([^}]*)\} from 'kube-troupe';/g)];
  const names = new Set(lists.flatMap(([, list]) => list.match(/\w+(?=\s*(,|$))/g)));
  const code = read('docs', '.md')
    .match(/```[^]*?```|`[^`\n]+`/g)
    .join(' ');
  expect(names).toContain('defineActor');
  expect([...names].filter((name) => !new RegExp(`\\b${name}\\b`).test(code))).toEqual([]);
});
