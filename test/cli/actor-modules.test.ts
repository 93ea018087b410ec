import { afterAll, describe, expect, it } from 'vitest';
import { Folder } from './folder.ts';

/** Reads a kind named after the type, so that `troupe rbac` shows which types were loaded. */
const type = (name) =>
  `defineActor({ name: '${name}', subject: defineKind({ apiVersion: 'a.test/v1', kind: 'K', plural: '${name}' }), desired: () => ({}) })`;
const IMPORT = "import { defineActor, defineKind } from 'kube-troupe';\n";
const module = (name) => `${IMPORT}export default ${type(name)};\n`;
const manifest = (fields) => JSON.stringify({ type: 'module', ...fields });

const bare = new Folder().write({
  'typed.ts': `${IMPORT}import { createMachine } from 'xstate';
    import { one } from './parts/one.js';
    import two from './parts/two';
    enum Unused { Erased }
    const machine: object = createMachine({});
    export default [one, two];`,
  'parts/one.ts': `${IMPORT}export const one = ${type('one')};`,
  'parts/two.ts': module('two'),
  'plain.js': module('plain'),
  'odd #1%.ts': Buffer.from(`\uFEFF${module('wide').replaceAll('\n', '\r\n')}`, 'utf16le'),
  'syntax.ts': 'const a = 1;\nconst b = ;',
  'syntax.js': 'export default {\n  a b }',
  'throws.ts': 'type A = 1;\n\nthrow new Error("no\\nway");',
  'needs.ts': "import 'not-installed';",
  'typo.ts': "import { defineActr } from 'kube-troupe';\nexport default defineActr;",
  'empty.ts': '',
  'named.ts': `${IMPORT}export const mine = ${type('mine')};`,
  'object.js': "export default { name: 'x' };",
  'mixed.js': `${IMPORT}export default [${type('a')}, null];`,
  'invalid.js': module('Not_A_Label'),
  'twice.js': `${IMPORT}export default [${type('a')}, ${type('a')}];`,
  'stock.js': module('endpointslice'),
  'notes.txt': '',
});
const project = new Folder().write({
  'package.json': '{ "type": "commonjs" }',
  'plain.js': module('plain'),
  'node_modules/@acme/types/package.json': manifest({ exports: { import: './main.js' } }),
  'node_modules/@acme/types/main.js': `import 'xstate';\n${module('packaged')}`,
  ...Object.fromEntries(
    ['kube-troupe', 'xstate'].flatMap((name) => [
      [`node_modules/${name}/package.json`, manifest({ main: 'index.js' })],
      [`node_modules/${name}/index.js`, 'throw new Error("a second copy was loaded");'],
    ]),
  ),
});
afterAll(() => [bare, project].forEach((folder) => folder.remove()));

async function loaded(folder, ...args) {
  const { code, stdout, stderr } = await folder.troupe('rbac', ...args);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return [...stdout.matchAll(/\[a\.test\]\s+resources: \[(\w+)\]/g)].map(([, name]) => name);
}

describe('--actor', () => {
  it('loads TypeScript and JavaScript, however saved, from a folder with no node_modules', async () => {
    const files = ['typed.ts', './plain.js', 'odd #1%.ts'].map((file) => `--actor=${file}`);
    expect(await loaded(bare, ...files)).toEqual(['one', 'plain', 'two', 'wide']);
  });

  it('loads a package by name, and gives every module the running kube-troupe and xstate', async () => {
    expect(await loaded(project, '--actor=@acme/types', '--actor=plain.js')).toEqual(['packaged', 'plain']);
  });

  it.each([
    ['one', ['one']],
    ['endpointslice', []],
    ['endpointslice,two', ['two']],
    ['-two', ['one', 'plain']],
    ['*,-plain', ['one', 'two']],
  ])('with --controllers=%s, grants the rights of %j alone', async (list, types) => {
    expect(await loaded(bare, '--actor=typed.ts', '--actor=plain.js', `--controllers=${list}`)).toEqual(types);
  });

  it('is taken by plan, explain and chart', async () => {
    await bare.troupe('new', 'roster');
    const spec = { selector: { app: 'web' }, ports: [{ port: 80 }] };
    bare.write({ 'web.json': JSON.stringify({ apiVersion: 'v1', kind: 'Service', metadata: { name: 'web' }, spec }) });
    const blog = {
      apiVersion: 'roster.example.com/v1',
      kind: 'Website',
      metadata: { name: 'blog' },
      spec: { image: 'a' },
    };
    bare.write({ 'blog.json': JSON.stringify(blog) });
    const plan = await bare.troupe('plan', '-f', 'blog.json', '-o', 'json', '--actor=roster.ts');
    expect(JSON.parse(plan.stdout).create).toMatchObject([{ kind: 'Deployment', spec: { replicas: 1 } }]);
    for (const args of [
      ['explain', 'default/web', '-f', 'web.json'],
      ['chart', 'roster', '--format=json'],
    ]) {
      expect(await bare.troupe(...args, '--actor=roster.ts')).toMatchObject({ code: 0, stderr: '' });
    }
  });

  it.each([
    ['absent.ts', 'there is no such file; check the path'],
    ['absent', 'there is no such file or package'],
    ['parts', 'it is a folder'],
    ['notes.txt', 'it is not a .ts or .js file'],
    ['syntax.ts', 'syntax.ts:2:11: Unexpected ";"'],
    ['syntax.js', 'syntax.js:2:5: Expected'],
    ['throws.ts', `no way (at ${bare.path}/throws.ts:3:7)`],
    ['needs.ts', "Cannot find package 'not-installed'"],
    ['typo.ts', "does not provide an export named 'defineActr'"],
    ['empty.ts', 'it has no default export'],
    ['named.ts', 'add "export default mine"'],
    ['object.js', 'its default export is not an actor type'],
    ['mixed.js', 'item 1 of its default export is not an actor type'],
    ['invalid.js', 'invalid.js:2:16)'],
    ['twice.js', 'a type in twice.js is named "a" too'],
    ['stock.js', 'a built-in type is named "endpointslice" too'],
  ])('stops the start for %s, with the file and the cause on one line', async (file, cause) => {
    const { code, stderr } = await bare.troupe('run', '--actor', file);
    expect(stderr).toMatch(new RegExp(`^troupe: cannot load --actor ${file}: [^\n]+\n$`));
    expect(stderr).toContain(cause);
    expect(code).toBe(2);
  });
});
