import { isRecord } from '../../../base/json.ts';
import { TerminalError } from '../../terminal-error.ts';

/** What to store for a value that JSON would not bring back as it was. */
type Otherwise = (value: unknown, path: string) => unknown;

export const refuse: Otherwise = (value, path) => {
  const what = typeof value === 'number' ? value : isPlain(value) ? 'a cycle' : `of the type ${typeOf(value)}`;
  throw new TerminalError('StateNotJson', `${path} is ${what}, and a durable machine stores only JSON`);
};

/** As on the wire, where a Date is text. */
export const convertOrRefuse: Otherwise = (value, path) => convertOrOmit(value, path) ?? refuse(value, path);

export const convertOrOmit: Otherwise = (value) => (value instanceof Date ? value.toJSON() : undefined);

/** A copy in JSON. `{ $: 'scope' }` stands for the scope and `{ $: 'error' }` for an Error; a key's own `$` is doubled. */
export function toStored(root: unknown, rootPath: string, scope: unknown, otherwise = refuse): unknown {
  const ancestors = new Set<unknown>();
  const copy = (value: unknown, path: string): unknown => {
    if (value === scope) return { $: 'scope' };
    if (value instanceof Error) return { $: 'error', name: value.name, message: value.message };
    if (value === null || ['undefined', 'string', 'boolean'].includes(typeof value) || Number.isFinite(value))
      return value;
    if (!isPlain(value) || ancestors.has(value)) return otherwise(value, path);
    ancestors.add(value);
    const made = Array.isArray(value)
      ? Array.from(value, (item, at) => copy(item, `${path}[${at}]`) ?? null)
      : Object.fromEntries(
          Object.entries(value).map(([key, item]) => [key.replace(/^\$/, '$$$$'), copy(item, `${path}.${key}`)]),
        );
    ancestors.delete(value);
    return made;
  };
  return copy(root, rootPath);
}

export function fromStored(value: unknown, scope: unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => fromStored(item, scope));
  if (!isRecord(value)) return value;
  if (value.$ === 'scope') return scope;
  if (value.$ === 'error') return Object.assign(new Error(String(value.message)), { name: value.name });
  return Object.fromEntries(Object.entries(value).map(([key, it]) => [key.replace(/^\$/, ''), fromStored(it, scope)]));
}

function isPlain(value: unknown): value is object {
  return Array.isArray(value) || typeOf(value) === 'Object';
}

function typeOf(value: unknown): string {
  if (typeof value !== 'object') return typeof value;
  return (Object.getPrototypeOf(value) as object | null)?.constructor?.name ?? 'Object';
}
