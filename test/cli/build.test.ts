import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { selectorType } from '../../actors/selector/index.ts';
import peers from '../../actors/examples/peers.ts';
import sample from '../../actors/examples/sample-controller.ts';
import { BUILT_IN_GROUPS } from '../../src/cli/built-in-types.ts';
import { BUILT_IN_GROUP_NAMES, defaultLeaseName } from '../../src/own-lease.ts';
import { Folder } from './folder.ts';

const module = (name, before = '') => `import { defineActor, serviceKind } from 'kube-troupe';
  ${before}
  export default defineActor({ name: '${name}', subject: serviceKind, desired: () => ({}) });`;

const folder = new Folder().write({
  'wide.ts': Buffer.from(`\uFEFF${module('wide', "import 'xstate'; import 'old';")}`, 'utf16le'),
  'plain.js': module('plain'),
  'reads.js': module('reads', "import fs from 'node:fs'; fs.readFileSync(new URL('plain.js', import.meta.url));"),
  'node_modules/old/index.js': "require('node:os');",
  'node_modules/packaged/package.json': '{ "type": "module", "exports": "./main.js" }',
  'node_modules/packaged/main.js': module('packaged'),
  'node_modules/xstate/index.js': 'throw new Error("a second copy was loaded");',
  'taken/Dockerfile': 'mine',
});
afterAll(() => folder.remove());
const read = (file) => readFileSync(join(folder.path, file), 'utf8');

describe.concurrent('troupe build', () => {
  it('bundles what `troupe run` loads, again into the same folder, and obeys its flags', async () => {
    const flags = ['--name=no', '--install-namespace=ops', '-n', 'shop', '--image=localhost:5000/a/b'];
    const build = async (...actors) => {
      expect(await folder.troupe('build', ...actors, ...flags)).toMatchObject({ code: 0, stderr: '' });
      return parseAllDocuments(read('out/deploy.yaml'), { version: '1.1' }).map((document) => document.toJS());
    };
    const containerOf = (objects) => objects.find(({ kind }) => kind === 'Deployment').spec.template.spec.containers[0];
    const first = await build('--actor=plain.js');
    const second = await build('--actor=wide.ts', '--actor=packaged');
    const help = execFileSync(process.execPath, ['out/operator.mjs', '--help'], { cwd: folder.path, encoding: 'utf8' });
    expect(help).toContain('Runs wide, packaged');
    expect(containerOf(second).image).toMatch(/^localhost:5000\/a\/b:sha-\w{12}$/);
    expect(containerOf(second).image).not.toBe(containerOf(first).image);
    expect(containerOf(second).args).toContain('--namespace=shop');
    expect(new Set(second.map(({ metadata }) => `${metadata.namespace} ${metadata.name}`))).toEqual(
      new Set(['ops no', 'ops kube-troupe:ops:no', 'shop kube-troupe:ops:no']),
    );
  });

  it.each([
    [['build'], 'give --actor'],
    [['build', '--actor=plain.js', '--name=kube'], 'cannot be named "kube"'],
    [['build', '--actor=plain.js', '--image=a b'], '--image cannot be'],
    [['build', '--actor=reads.js', '--out=taken'], 'does not load by itself'],
    [['build', '--actor=plain.js', '--out=taken'], 'taken/Dockerfile was not written by'],
    [['crds', '--actor=plain.js'], 'none has a CRD'],
  ])('answers %j with one line, and writes nothing', async (args, cause) => {
    const { code, stderr } = await folder.troupe(...args);
    expect({ code, lines: stderr.split('\n') }).toEqual({ code: 2, lines: [expect.stringContaining(cause), ''] });
    expect([read('taken/Dockerfile'), existsSync(join(folder.path, 'taken/operator.mjs'))]).toEqual(['mine', false]);
  });
});

it('the default Lease is the common one wherever a built-in type runs, and else follows the first type', () => {
  expect(BUILT_IN_GROUP_NAMES).toEqual(BUILT_IN_GROUPS.map(({ name }) => name));
  expect([[peers, selectorType()], [peers], [peers, sample]].map(defaultLeaseName)).toEqual([
    'kube-troupe',
    'kube-troupe-peers',
    'kube-troupe-peers',
  ]);
});
