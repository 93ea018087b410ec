import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { firstFew } from '../../base/first-few.ts';
import { InputError } from '../../base/input-error.ts';

export interface Source {
  /** For messages. */
  readonly name: string;
  /** Undefined for standard input. */
  readonly path: string | undefined;
  /** 0 if unknown, as for a pipe. */
  readonly bytes: number;
  /** It was found in a folder, where files that have nothing to do with Kubernetes are ordinary. */
  readonly incidental: boolean;
}

/** A folder whose files are not yet what a cluster gets. */
export interface Unrendered {
  /** The file that marks it. */
  readonly file: string;
  readonly what: string;
  readonly command: string;
}

const MANIFEST_NAME = /\.(ya?ml|json|jsonl|ndjson)$/i;
const RENDERERS = [
  { mark: /^Chart\.yaml$/, what: 'Helm chart', tool: 'helm template' },
  { mark: /^(kustomization\.ya?ml|Kustomization)$/, what: 'kustomize folder', tool: 'kubectl kustomize' },
];

/**
 * The files behind `-f` arguments, each once. Folders are searched to any depth, but for hidden entries, `node_modules`,
 * dangling links and what must be rendered first. Throws if that is named outright.
 */
export function findSources(paths: readonly string[]): { sources: Source[]; unrendered: Unrendered[] } {
  const sources: Source[] = [];
  const unrendered: Unrendered[] = [];
  const seen = new Set<string>();
  const visit = (path: string, incidental: boolean): void => {
    if (incidental && !existsSync(path)) return;
    const stats = statSync(path);
    if (incidental && !stats.isDirectory() && !(stats.isFile() && MANIFEST_NAME.test(path))) return;
    // A pipe, such as a shell's <(...), has no real path.
    const identity = stats.isFile() || stats.isDirectory() ? realpathSync(path) : path;
    if (seen.has(identity)) return;
    seen.add(identity);
    const entries = stats.isDirectory() ? readdirSync(path).sort() : undefined;
    const raw = entries ? unrenderedIn(path, entries) : unrenderedIn(dirname(path), [basename(path)]);
    if (raw && !incidental) throw renderFirst(raw);
    if (raw) unrendered.push(raw);
    else if (!entries) sources.push({ name: path, path, bytes: stats.size, incidental });
    else for (const entry of entries) if (!/^(\.|node_modules$)/.test(entry)) visit(join(path, entry), true);
  };
  // What is named outright is held to more, so it is not to be met in a folder first.
  for (const path of [...new Set(paths)].sort((a, b) => b.length - a.length)) {
    try {
      if (path === '-') sources.push({ name: '<stdin>', path: undefined, bytes: 0, incidental: false });
      else visit(path, false);
    } catch (error) {
      throw error instanceof InputError ? error : unreadable(path, error);
    }
  }
  return { sources, unrendered };
}

function unrenderedIn(folder: string, entries: readonly string[]): Unrendered | undefined {
  const quoted = /^[\w./@+=:,-]+$/.test(folder) ? folder : `'${folder.replaceAll("'", "'\\''")}'`;
  for (const { mark, what, tool } of RENDERERS) {
    const entry = entries.find((each) => mark.test(each));
    if (entry) return { file: join(folder, entry), what, command: `${tool} ${quoted}` };
  }
  return undefined;
}

export function renderFirst(...folders: readonly Unrendered[]): InputError {
  const [{ file, what } = { file: '', what: '' }] = folders;
  const commands = firstFew(
    folders.map(({ command }) => `"${command}"`),
    5,
  ).join(', ');
  return new InputError(
    `${dirname(file)} is a ${what}, which must be rendered first: pipe ${folders.length > 1 ? 'one of ' : ''}${commands} to troupe with "-f -"`,
  );
}

export function unreadable(name: string, error: unknown): InputError {
  const { errno = 0, path = name, message } = error as NodeJS.ErrnoException;
  return new InputError(`cannot read ${path}: ${getSystemErrorMap().get(errno)?.[1] ?? message}`, { cause: error });
}
