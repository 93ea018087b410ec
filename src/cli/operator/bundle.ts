import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { type BuildFailure, build, type Plugin } from 'esbuild';
import { InputError } from '../../base/input-error.ts';
import { ASSETS } from '../../inspector/server/assets.ts';
import { readText } from '../../kube/connection/read-text.ts';
import type { PackedAssets } from './embedded-assets.ts';

const PACKAGE = dirname(createRequire(import.meta.url).resolve('kube-troupe/package.json'));
const DIST = join(PACKAGE, 'dist');
const MAIN = JSON.stringify(join(DIST, 'operator.js'));

/** For bundled CommonJS, which requires Node's own modules. */
const REQUIRE =
  "import { createRequire as __troupeRequire } from 'node:module'; const require = __troupeRequire(import.meta.url);";

/** One module that runs the types of these files or packages under plain `node`. Throws an InputError if it would not. */
export async function bundle(sources: readonly string[], leaseName: string): Promise<string> {
  const specifiers = sources.map((source) =>
    existsSync(source) && statSync(source).isFile() ? resolve(source) : source,
  );
  const entry = [
    `import { runOperator } from ${MAIN};`,
    ...specifiers.map((specifier, at) => `import types${at} from ${JSON.stringify(specifier)};`),
    `await runOperator([${specifiers.map((_, at) => `types${at}`).join()}], ${JSON.stringify(leaseName)});`,
  ];
  const { outputFiles } = await build({
    stdin: { contents: entry.join('\n'), resolveDir: process.cwd() },
    bundle: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    // As under `troupe run`, which reads no tsconfig.json and finds a package beside kube-troupe too.
    tsconfigRaw: {},
    nodePaths: [dirname(PACKAGE)],
    banner: { js: REQUIRE },
    plugins: [asUnderTroupeRun],
    write: false,
    logLevel: 'silent',
  }).catch((cause: BuildFailure) => {
    const [first] = cause.errors ?? [];
    if (!first) throw cause;
    const place = first.location ? `${first.location.file}:${first.location.line}: ` : '';
    throw new InputError(`cannot bundle ${sources.join(', ')}: ${place}${first.text}`, { cause });
  });
  const text = outputFiles.map((file) => file.text).join('');
  await checkThatItLoads(text);
  return text;
}

const asUnderTroupeRun: Plugin = {
  name: 'kube-troupe',
  setup(bundler) {
    // Kinds and machines are known by identity, so a second copy of these would not work.
    bundler.onResolve({ filter: /^(kube-troupe|xstate)(\/|$)/ }, ({ path, pluginData }) =>
      pluginData ? undefined : bundler.resolve(path, { kind: 'import-statement', resolveDir: DIST, pluginData: true }),
    );
    bundler.onLoad({ filter: /\.m?[jt]s$/ }, ({ path }) => ({
      contents: path === join(DIST, 'inspector-assets.js') ? assetsModule() : readText(path, 'the module'),
      loader: path.endsWith('ts') ? 'ts' : 'js',
    }));
  },
};

function assetsModule(): string {
  const packed: PackedAssets = [...ASSETS].map(([path, asset]) => [
    path,
    { type: asset.type, content: gzipSync(readFileSync(asset.file())).toString('base64') },
  ]);
  return `import { embeddedAssets } from ${MAIN};
    export const { ASSETS, sendAsset } = embeddedAssets(${JSON.stringify(packed)});`;
}

/** Alone in a folder, as in the image. */
async function checkThatItLoads(text: string): Promise<void> {
  const cwd = mkdtempSync(join(tmpdir(), 'troupe-build-'));
  try {
    writeFileSync(join(cwd, 'operator.mjs'), text);
    await promisify(execFile)(process.execPath, ['operator.mjs', '--help'], { cwd, timeout: 60_000 });
  } catch (cause) {
    const { stderr = '' } = cause as { stderr?: string };
    const why =
      /^\w*Error\b.*/m.exec(stderr)?.[0].replaceAll(cwd, '.') ?? (stderr.trim().slice(-500) || 'it did not end');
    throw new InputError(`the bundle does not load by itself, as it has only what is imported: ${why}`, { cause });
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
