// Node runs these on its loader thread, for every import after `registerHooks`.
import { statSync } from 'node:fs';
import type { LoadHook, ResolveHook } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { readText } from '../../kube/connection/read-text.ts';

/** Where this module is, whether built or not. */
export const url: string = import.meta.url;

/** Before a package's name: look for it from the working directory, then beside kube-troupe. */
export const PACKAGE_PREFIX = 'troupe-actor:';

/** Kinds and machines are known by identity, so a second copy of these would not work. */
const SHARED = /^(kube-troupe|xstate)(\/|$)/;
const OWN_FOLDER = new URL('.', url).href;
const MODULE_SYNTAX = /^\s*(import\s*[\w{*'"]|export\s*[{*]|export\s+\w)/m;

export const resolve: ResolveHook = async (specifier, context, next) => {
  const from = (parentURL: string | undefined, name = specifier) => next(name, { ...context, parentURL });
  if (SHARED.test(specifier)) return from(url);
  if (specifier.startsWith(PACKAGE_PREFIX)) {
    const name = specifier.slice(PACKAGE_PREFIX.length);
    try {
      return await from(pathToFileURL('./').href, name);
    } catch (error) {
      return Promise.resolve(from(url, name)).catch(() => Promise.reject(error));
    }
  }
  const { parentURL } = context;
  const inSource = /^\.\.?(\/|$)/.test(specifier) && parentURL !== undefined && isSource(parentURL);
  return from(
    parentURL,
    inSource ? (spellings(specifier).find((each) => isFile(each, parentURL)) ?? specifier) : specifier,
  );
};

export const load: LoadHook = async (address, context, next) => {
  if (!isSource(address)) return next(address, context);
  const file = fileURLToPath(address);
  const text = readText(file, 'the module');
  // The syntax decides, as `npm init` may have declared the whole project CommonJS.
  if (file.endsWith('.js') && !MODULE_SYNTAX.test(text)) return next(address, context);
  return { format: 'module', source: await compile(text, file), shortCircuit: true };
};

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

let compiling = 0;

/** JavaScript goes through this too, as Node's own syntax errors name no line. */
async function compile(text: string, file: string): Promise<string> {
  const esbuild = await import('esbuild');
  compiling++;
  try {
    const loader = file.endsWith('ts') ? 'ts' : 'js';
    const target = `node${process.versions.node}`;
    return (await esbuild.transform(text, { loader, target, sourcefile: file, sourcemap: 'inline' })).code;
  } catch (error) {
    const [first] = (error as import('esbuild').TransformFailure).errors ?? [];
    if (!first?.location) throw error;
    throw new SyntaxError(`${file}:${first.location.line}:${first.location.column + 1}: ${first.text}`);
  } finally {
    // Or its process would stay for as long as ours.
    if (--compiling === 0) await esbuild.stop();
  }
}
