// Node runs these for every import after `registerHooks`. Before Node 26 they run on its loader thread, where `next`
// gives a promise; so each returns what `next` gives, unopened.
import { statSync } from 'node:fs';
import { createRequire, type LoadHook, type ResolveHook } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { readText } from '../../kube/connection/read-text.ts';

/** Where this module is, whether built or not. */
export const url: string = import.meta.url;

/** Before a package's name: look for it from the working directory, and not from the importer. */
export const PACKAGE_PREFIX = 'troupe-actor:';

/** Kinds and machines are known by identity, so a second copy of these would not work. */
const SHARED = /^(kube-troupe|xstate)(\/|$)/;
const OWN_FOLDER = new URL('.', url).href;
const MODULE_SYNTAX = /^\s*(import\s*[\w{*'"]|export\s*[{*]|export\s+\w)/m;

export const resolve: ResolveHook = (specifier, context, next) => {
  if (isRequire(context)) return next(specifier, context);
  const from = (parentURL: string | undefined, name = specifier) => next(name, { ...context, parentURL });
  if (SHARED.test(specifier)) return from(url);
  if (specifier.startsWith(PACKAGE_PREFIX))
    return from(pathToFileURL('./').href, specifier.slice(PACKAGE_PREFIX.length));
  const { parentURL } = context;
  const inSource = /^\.\.?(\/|$)/.test(specifier) && parentURL !== undefined && isSource(parentURL);
  return from(
    parentURL,
    inSource ? (spellings(specifier).find((each) => isFile(each, parentURL)) ?? specifier) : specifier,
  );
};

export const load: LoadHook = (address, context, next) => {
  if (isRequire(context) || !isSource(address)) return next(address, context);
  const file = fileURLToPath(address);
  const text = readText(file, 'the module');
  // The syntax decides, as `npm init` may have declared the whole project CommonJS.
  if (file.endsWith('.js') && !MODULE_SYNTAX.test(text)) return next(address, context);
  return { format: 'module', source: compile(text, file), shortCircuit: true };
};

/** Only Node 26 shows the hooks a `require`. */
function isRequire({ conditions = [] }: { conditions?: Iterable<string> }): boolean {
  return [...conditions].includes('require');
}

/** TypeScript anywhere, and the user's own JavaScript. */
function isSource(address: string): boolean {
  if (!address.startsWith('file:')) return false;
  const { pathname } = new URL(address);
  if (/\.m?ts$/.test(pathname)) return true;
  return /\.m?js$/.test(pathname) && !pathname.includes('/node_modules/') && !address.startsWith(OWN_FOLDER);
}

/** The files that TypeScript lets a relative import mean. */
function spellings(specifier: string): string[] {
  const endings = ['.ts', '.js', '/index.ts', '/index.js'];
  return [specifier, specifier.replace(/\.(m?)js$/, '.$1ts'), ...endings.map((ending) => specifier + ending)];
}

function isFile(specifier: string, parent: string): boolean {
  try {
    return statSync(new URL(specifier, parent)).isFile();
  } catch {
    return false;
  }
}

let esbuild: typeof import('esbuild') | undefined;

/** With this variable, its process lasts for one file. Without, that and a thread would stay for as long as we do. */
function loadEsbuild(): typeof import('esbuild') {
  const { ESBUILD_WORKER_THREADS: given } = process.env;
  process.env.ESBUILD_WORKER_THREADS = '0';
  try {
    return createRequire(url)('esbuild');
  } finally {
    if (given === undefined) delete process.env.ESBUILD_WORKER_THREADS;
    else process.env.ESBUILD_WORKER_THREADS = given;
  }
}

/** JavaScript goes through this too, as Node's own syntax errors name no line. */
function compile(text: string, file: string): string {
  esbuild ??= loadEsbuild();
  try {
    const loader = file.endsWith('ts') ? 'ts' : 'js';
    const target = `node${process.versions.node}`;
    return esbuild.transformSync(text, { loader, target, sourcefile: file, sourcemap: 'inline' }).code;
  } catch (error) {
    const [first] = (error as import('esbuild').TransformFailure).errors ?? [];
    if (!first?.location) throw error;
    throw new SyntaxError(`${file}:${first.location.line}:${first.location.column + 1}: ${first.text}`);
  }
}
