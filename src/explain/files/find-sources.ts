import { readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { getSystemErrorMap } from 'node:util';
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

const MANIFEST_NAME = /\.(ya?ml|json|jsonl|ndjson)$/i;

/** The files behind `-f` arguments, each once. Folders are searched to any depth, hidden entries aside. */
export function findSources(paths: readonly string[]): Source[] {
  const sources: Source[] = [];
  const seen = new Set<string>();
  const visit = (path: string, incidental: boolean): void => {
    const stats = statSync(path, { throwIfNoEntry: !incidental || MANIFEST_NAME.test(path) });
    if (!stats || (incidental && !stats.isDirectory() && !(stats.isFile() && MANIFEST_NAME.test(path)))) return;
    // A pipe, such as a shell's <(...), has no real path.
    const identity = stats.isFile() || stats.isDirectory() ? realpathSync(path) : path;
    if (seen.has(identity)) return;
    seen.add(identity);
    if (!stats.isDirectory()) return void sources.push({ name: path, path, bytes: stats.size, incidental });
    for (const entry of readdirSync(path).sort()) if (!entry.startsWith('.')) visit(join(path, entry), true);
  };
  for (const path of new Set(paths)) {
    try {
      if (path === '-') sources.push({ name: '<stdin>', path: undefined, bytes: 0, incidental: false });
      else visit(path, false);
    } catch (error) {
      throw unreadable(path, error);
    }
  }
  return sources;
}

export function unreadable(name: string, error: unknown): InputError {
  const { errno = 0, path = name, message } = error as NodeJS.ErrnoException;
  return new InputError(`cannot read ${path}: ${getSystemErrorMap().get(errno)?.[1] ?? message}`, { cause: error });
}
