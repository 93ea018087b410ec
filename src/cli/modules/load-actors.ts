import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { InputError } from '../../base/input-error.ts';
import { asError } from '../../base/as-error.ts';
import type { ActorType } from '../../runtime/actor-type.ts';
import { registerHooks } from './register-hooks.ts';
import { within } from '../../base/within.ts';

const LOAD_SECONDS = 30;
const SCRIPT = /\.(m?ts|[cm]?js)$/;
const PACKAGE_NAME = /^(@[\w.-]+\/)?\w[\w.-]*(\/.+)?$/;

/** The types that a file or a package exports by default. Throws `InputError` with the source and the cause. */
export async function loadActors(source: string): Promise<ActorType[]> {
  const refuse = (why: string, cause?: unknown): InputError =>
    new InputError(`cannot load --actor ${source}: ${why}`, { cause });
  const found = kindOfPath(source);
  if (found === 'file' && !SCRIPT.test(source)) throw refuse('it is not a .ts or .js file');
  if (found !== 'file' && !PACKAGE_NAME.test(source)) throw refuse(whyMissing(source, found));

  await registerHooks();
  const { PACKAGE_PREFIX } = await import('./module-hooks.ts');
  let specifier: string;
  try {
    specifier = found === 'file' ? pathToFileURL(resolve(source)).href : findPackage(PACKAGE_PREFIX, source);
  } catch (thrown) {
    throw refuse(codeOf(thrown) === 'ERR_MODULE_NOT_FOUND' ? whyMissing(source, found) : describe(thrown), thrown);
  }
  const loading = within(LOAD_SECONDS * 1000, import(specifier), `it still awaits something after ${LOAD_SECONDS} s`);
  const namespace = await loading.catch((thrown) => Promise.reject(refuse(describe(thrown), thrown)));

  // CommonJS that was compiled from a module nests its default export.
  const exported: unknown = namespace.default?.__esModule ? namespace.default.default : namespace.default;
  const types: unknown[] = [exported].flat();
  if (types.length > 0 && types.every(isActorType)) return types;
  throw refuse(whyNoType(exported, namespace));
}

/** From the working directory, or else beside kube-troupe. */
function findPackage(prefix: string, name: string): string {
  try {
    return import.meta.resolve(prefix + name);
  } catch (error) {
    try {
      return import.meta.resolve(name);
    } catch {
      throw error;
    }
  }
}

function kindOfPath(path: string): 'file' | 'folder' | undefined {
  try {
    return statSync(path).isDirectory() ? 'folder' : 'file';
  } catch {
    return undefined;
  }
}

function whyMissing(source: string, found: string | undefined): string {
  if (found) return 'it is a folder; name a file in it';
  if (SCRIPT.test(source) || !PACKAGE_NAME.test(source)) return 'there is no such file; check the path';
  return 'there is no such file or package; check the path, or install the package here';
}

function codeOf(thrown: unknown): string | undefined {
  return (thrown as NodeJS.ErrnoException | undefined)?.code;
}

/** The message, and the place in the user's code if the stack has one. */
function describe(thrown: unknown): string {
  const { message, stack = '' } = asError(thrown);
  const cause = message.replace(/\s*\n\s*/g, ' ');
  if (codeOf(thrown) === 'ERR_MODULE_NOT_FOUND') return `${cause}; install it, or correct the import`;
  const ownFolder = new URL('.', import.meta.url).pathname;
  const places = stack.matchAll(/^\s+at (?:async )?(?:.*? \()?(?:file:\/\/)?(\/.*:\d+:\d+)\)?$/gm);
  const place = [...places]
    .map(([, at = '']) => at)
    .find((at) => !at.startsWith(ownFolder) && !at.includes('/node_modules/'));
  return place ? `${cause} (at ${place})` : cause;
}

function whyNoType(exported: unknown, namespace: object): string {
  const cure = 'write "export default defineActor({ ... })", or export an array of such types';
  const named = Object.entries(namespace).find(([name, value]) => name !== 'default' && isActorType(value));
  if (exported === undefined) return `it has no default export; ${named ? `add "export default ${named[0]}"` : cure}`;
  if (!Array.isArray(exported)) return `its default export is not an actor type; ${cure}`;
  if (exported.length === 0) return `its default export is an empty array; ${cure}`;
  return `item ${exported.findIndex((item) => !isActorType(item))} of its default export is not an actor type; ${cure}`;
}

function isActorType(value: unknown): value is ActorType {
  const { name, kinds, inputs, timeoutMs } = Object(value) as Partial<ActorType>;
  return typeof name === 'string' && Array.isArray(kinds) && typeof inputs === 'object' && timeoutMs !== undefined;
}
