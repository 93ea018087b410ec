import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';

const root = fileURLToPath(new URL('../..', import.meta.url));
const source = (file) => readFileSync(join(root, file), 'utf8');

/** Runs one of the project's tools over these files, and returns those that it names in its output. */
function blamed(files, tool, ...args) {
  const folder = mkdtempSync(join(tmpdir(), 'troupe-compile-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'));
  cpSync(join(root, '.oxlintrc.json'), join(folder, '.oxlintrc.json'));
  const tsconfig = { extends: join(root, 'tsconfig.json'), compilerOptions: { rootDir: '/' }, include: ['*.ts'] };
  const all = { ...files, 'package.json': '{"type":"module"}', 'tsconfig.json': JSON.stringify(tsconfig) };
  for (const [name, text] of Object.entries(all)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  const { stdout } = spawnSync(join(root, 'node_modules/.bin', tool), args, { cwd: folder, encoding: 'utf8' });
  return Object.keys(files).filter((name) => stdout.split('\n').some((line) => line.startsWith(name)));
}

const withStatus = `
import { defineActor, defineKind, status } from 'kube-troupe';
const kind = defineKind<{ spec: { size: number }; status?: { made?: number } }>({ apiVersion: 'a/v1', kind: 'W', plural: 'ws' });
export default defineActor({
  name: 'w',
  subject: kind,
  owns: { status: status(kind) },
  desired: async ({ subject }) => ({ status: { made: subject.spec.size, conditions: [{ type: 'Ready', status: true, reason: 'Made' }, { type: 'Known', status: 'Unknown', reason: 'New' }] } }),
});`;

const withBranches = withStatus.replace(
  /desired: .*/,
  "desired: ({ subject }) => { if (subject.spec.size) return {}; return { status: { conditions: [{ type: 'A', status: 'Unknown', reason: 'B' }] } }; },",
);

const inParts = `
import { type Child, children, type DesiredScope, defineActor, type Explanation, type InputKit, type Output, type Pod, podKind, type SelectedInput, type Selection, type Service, serviceKind } from 'kube-troupe';
const owns: { services: Output<Service, readonly Child<Service>[]> } = { services: children(serviceKind) };
const inputs = ({ selected }: InputKit<Service>): { pods: SelectedInput<Service, Pod> } => ({ pods: selected(podKind, ({ spec }) => spec.selector) });
const twins = (pods: Selection<Pod>): Child<Service>[] => pods.all().map(({ metadata: { name } }) => ({ metadata: { name } }));
const desired = (scope: DesiredScope<Service, ReturnType<typeof inputs>, typeof owns>) => ({ services: twins(scope.inputs.pods) });
const explain = (): Explanation => ({ findings: [] });
export default defineActor({ name: 'w', subject: serviceKind, inputs, owns, desired, explain });`;

test('the examples compile without casts, and each typo in them does not', () => {
  const good = {
    peers: source('actors/examples/peers.ts'),
    leader: source('actors/examples/leader.ts'),
    withStatus,
    withBranches,
    inParts,
  };
  const typos = [
    ['peers', 'spec.selector', 'spec.selecter'],
    ['peers', 'metadata.annotations', 'metadata.annotation'],
    ['peers', 'inputs.pods', 'inputs.pod'],
    ['peers', 'pod.ready', 'pod.redy'],
    ['peers', 'return { configMaps', 'return { configmaps'],
    ['peers', ', data: {', ', dta: {'],
    ['peers', '{ name: `${name}-peers` }', "{ name, lables: { a: 'b' } }"],
    ['peers', "peers.join('\\n')", 'peers'],
    ['peers', '  filter:', '  filtre:'],
    ['leader', 'publish({ slices: [] })', 'publish({ slice: [] })'],
    ['leader', 'scope.owned.slices', 'scope.owned.slice'],
    ['leader', "entry: 'withdraw'", "entry: 'withdrew'"],
    ['leader', 'on: { changed:', 'on: { chagned:'],
    ['withStatus', 'made: subject', 'maed: subject'],
    ['withStatus', 'status: true', "status: 'yes'"],
  ];
  const bad = Object.fromEntries(
    typos.map(([base, right, wrong], at) => [`typo-${at}.ts`, good[base].replace(right, wrong)]),
  );
  const files = { ...Object.fromEntries(Object.entries(good).map(([name, text]) => [`${name}.ts`, text])), ...bad };
  expect(Object.values(good).join()).not.toMatch(/ as (const|any|unknown|[A-Z{])/);
  expect(blamed(files, 'tsc', '--noEmit', '--pretty', 'false')).toEqual(Object.keys(bad));
});

test('the linter lets a layer of src/ import only from those below it', () => {
  const layers = 'base kube endpoints runtime define library observe explain sim inspector cli'.split(' ');
  const importing = (from) => `import type { X } from '${from}';\nexport type Y = X;\n`;
  const files = {};
  for (const [at, layer] of layers.entries()) {
    for (const [to, other] of layers.entries()) {
      files[`src/${layer}/${to > at ? 'up' : 'fine'}-${other}.ts`] = importing(`../${other}/x.ts`);
      files[`src/${layer}/deep/${to > at ? 'up' : 'fine'}-${other}.ts`] = importing(`../../${other}/deep/x.ts`);
    }
    if (layer === 'cli') continue;
    files[`src/${layer}/up-entry.ts`] = importing('../index.ts');
    files[`src/${layer}/up-actors.ts`] = importing('../../actors/selector/index.ts');
  }
  expect(blamed(files, 'oxlint', '--format=unix', 'src')).toEqual(
    Object.keys(files).filter((name) => name.includes('/up-')),
  );
});

test.each(['src/base', 'actors/a'])('the linter finds a cycle of types alone in %s', (folder) => {
  const importing = (name, other) =>
    `import type { ${other} } from './${other}.ts';\nexport type ${name} = [${other}?];\n`;
  const files = { [`${folder}/A.ts`]: importing('A', 'B'), [`${folder}/B.ts`]: importing('B', 'A') };
  expect(blamed(files, 'oxlint', '--format=unix', folder)).toEqual(Object.keys(files));
});

test('the linter keeps actor types to the public API', () => {
  const importing = (from) => `import { x } from '${from}';\nexport default x;\n`;
  const files = {
    'actors/a/fine.ts': importing('kube-troupe'),
    'actors/a/fine-shared.ts': importing('../service/traffic.ts'),
    'actors/a/sibling.ts': importing('../b/index.ts'),
    'actors/a/inside.ts': importing('../../src/base/json.ts'),
    'actors/examples/fine.ts': importing('kube-troupe'),
    'actors/examples/inside.ts': importing('../../src/base/json.ts'),
    'actors/examples/shared.ts': importing('../service/traffic.ts'),
  };
  expect(blamed(files, 'oxlint', '--format=unix', 'actors')).toEqual(
    Object.keys(files).filter((name) => !name.includes('fine')),
  );
});
