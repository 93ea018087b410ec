import { readFileSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { InputError } from '../../base/input-error.ts';

const REASONS: Readonly<Record<string, string>> = {
  ENOENT: 'it does not exist',
  EACCES: 'permission is denied',
  EISDIR: 'it is a directory',
};

/** A file's text without its byte order mark. UTF-16, which PowerShell's `>` writes, is understood too. */
export function readText(file: string, role: string): string {
  try {
    return legacyHookDecode(readFileSync(file));
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException;
    const reason = REASONS[code] ?? `it is not a readable text file (${code})`;
    throw new InputError(`cannot read ${role} ${JSON.stringify(file)}: ${reason}; check the path and its permissions`);
  }
}
