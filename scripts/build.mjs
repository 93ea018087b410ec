// Builds dist/. It prints nothing on standard output, and may run while another process runs or builds dist/.
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { buildPage } from './build-page.mjs';
import { buildPrecompiled } from './build-precompiled.mjs';

/** dist/NAME.js and its source. The entries share chunks, so each module exists once. */
const ENTRIES = {
  troupe: 'src/cli/launch.ts',
  index: 'src/index.ts',
  actors: 'actors/index.ts',
  testing: 'src/testing.ts',
  zod: 'src/zod.ts',
  register: 'src/register.ts',
  operator: 'src/cli/operator/main.ts',
  'inspector-assets': 'src/inspector/server/assets.ts',
};

/** How long a file outlives the last build that made it, for a running process that has yet to import it. */
const GRACE_MS = 60 * 60 * 1000;

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');
const readJson = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));
const manifest = readJson(join(root, 'package.json'));

/**
 * Dependencies stay external, but for the few files of client-node that we name: all of it takes 0.7 s to load. The other
 * libraries are devDependencies, and so bundled, as finding their many files would hold up every start.
 */
const externalDependencies = {
  name: 'external-dependencies',
  setup(bundler) {
    bundler.onResolve({ filter: /^[^./]/ }, ({ path }) => {
      const isDependency = Object.keys(manifest.dependencies).some((name) => `${path}/`.startsWith(`${name}/`));
      return isDependency && !path.startsWith('@kubernetes/client-node/') ? { external: true } : undefined;
    });
  },
};

/** The module that serves the inspector's files keeps a file of its own, which `troupe build` replaces in its bundle. */
const separateAssets = {
  name: 'separate-assets',
  setup(bundler) {
    bundler.onResolve({ filter: /\/assets\.ts$/ }, ({ path, resolveDir, kind }) => {
      const isImported = kind !== 'entry-point' && join(resolveDir, path) === join(root, ENTRIES['inspector-assets']);
      return isImported ? { path: './inspector-assets.js', external: true } : undefined;
    });
  },
};

/** `kube-troupe` resolves to its source through `paths` in tsconfig.json. */
function bundle(precompiled) {
  return build({
    absWorkingDir: root,
    entryPoints: ENTRIES,
    outdir: dist,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    plugins: [externalDependencies, separateAssets],
    define: { PRECOMPILED: JSON.stringify(JSON.stringify(precompiled)) },
    // For bundled CommonJS, which requires Node's own modules.
    banner: {
      js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
    },
    metafile: true,
    write: false,
    logLevel: 'warning',
  });
}

/** The licence of each package that went into the bundle. */
function notices(inputs) {
  const folders = Object.keys(inputs).flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []);
  const sections = [...new Set(folders)].sort().map((folder) => {
    const { name, version, license } = readJson(join(root, folder, 'package.json'));
    const texts = fs
      .readdirSync(join(root, folder))
      .filter((file) => /^(licen[sc]e|notice|copying)/i.test(file))
      .map((file) => fs.readFileSync(join(root, folder, file), 'utf8').trim());
    return [`${name} ${version} (${license})`, ...texts].join('\n\n');
  });
  return `${['The files in this folder include code from these packages.', ...sections].join('\n\n-----\n\n')}\n`;
}

/** Checking the types is left to `npm run typecheck`. */
function declarations() {
  const typescript = createRequire(import.meta.url).resolve('typescript/package.json');
  const tsc = join(dirname(typescript), readJson(typescript).bin.tsc);
  const folder = fs.mkdtempSync(join(tmpdir(), 'kube-troupe-types-'));
  try {
    execFileSync(process.execPath, [tsc, '--noCheck', '--outDir', folder], { cwd: root, stdio: ['ignore', 2, 2] });
    return fs
      .readdirSync(folder, { recursive: true })
      .filter((name) => name.endsWith('.d.ts'))
      .map((name) => ({ name: join('types', name), text: fs.readFileSync(join(folder, name), 'utf8') }));
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

/** A reader sees the old file or the new one, never a part. */
function write({ name, text, executable }) {
  const file = join(dist, name);
  const draft = `${file}.${process.pid}.tmp`;
  fs.mkdirSync(dirname(file), { recursive: true });
  fs.writeFileSync(draft, text, { mode: executable ? 0o755 : 0o644 });
  fs.renameSync(draft, file);
}

/** Writes the files in order. Those of earlier builds stay for a while, and .npmignore keeps them out of the package. */
function publish(files) {
  const rule = (name) => `!/${name.replaceAll(sep, '/')}`;
  const list = join(dist, '.npmignore');
  const previous = fs.existsSync(list) ? fs.readFileSync(list, 'utf8').split('\n') : [];
  files.forEach(write);
  write({ name: '.npmignore', text: ['*', '!*/', ...files.map(({ name }) => rule(name)), ''].join('\n') });

  for (const name of fs.readdirSync(dist, { recursive: true })) {
    const stats = fs.statSync(join(dist, name), { throwIfNoEntry: false });
    const isOld = stats?.isFile() && stats.mtimeMs < Date.now() - GRACE_MS;
    if (isOld && !previous.includes(rule(name))) fs.rmSync(join(dist, name), { force: true });
  }
}

const [precompiled, page] = await Promise.all([buildPrecompiled(root), buildPage(root)]);
const { outputFiles, metafile } = await bundle(precompiled.names);
const executables = Object.values(manifest.bin).map((file) => join(root, file));
const scripts = outputFiles.map(({ path, text }) => {
  const executable = executables.includes(path);
  const shebang = executable && !text.startsWith('#!') ? '#!/usr/bin/env node\n' : '';
  return { name: relative(dist, path), text: shebang + text, executable };
});
const isEntry = ({ name }) => Object.hasOwn(ENTRIES, name.replace(/\.js$/, ''));

publish([
  { name: 'THIRD-PARTY-NOTICES.txt', text: notices({ ...metafile.inputs, ...precompiled.inputs, ...page.inputs }) },
  ...declarations(),
  ...page.files,
  ...precompiled.files,
  // An entry appears only after the chunks that it imports.
  ...scripts.filter((script) => !isEntry(script)),
  ...scripts.filter(isEntry),
]);
