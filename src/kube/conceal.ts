import { isSecret } from './is-secret.ts';
import type { Kind, Labels, View } from './kind.ts';
import type { Store } from './store.ts';

export const MASK = '***';

/** Shorter values, such as `true` or a port, turn up in any text. */
const SHORTEST = 6;
const LONGEST_MESSAGE = 4000;
/** `JSON.parse` quotes up to 40 characters of what it was given. Without a bound, the search would be quadratic. */
const PARSER_QUOTE = /Unexpected token .{0,100} is not valid JSON/gs;

type Secret = View & { readonly data?: Labels; readonly stringData?: Labels };

/**
 * A message fit to be shown: of a bounded length, and with the values of the namespace's Secrets masked, if `kinds` has
 * Secrets. The empty namespace is all. Keeping to one means that a tenant can neither test guesses against another's
 * Secrets nor garble its messages.
 */
export function conceal(
  message: string,
  namespace: string,
  kinds: readonly Kind[],
  caches: { storeOf(kind: Kind): Store },
): string {
  const stores = kinds.filter(isSecret).map((kind) => caches.storeOf(kind));
  // Cutting first could leave half a value, which nothing would match.
  const text = stores.length === 0 ? message : masked(message, namespace, stores);
  if (text.length <= LONGEST_MESSAGE) return text;
  // The copy lets go of the whole, which a slice of a string keeps.
  return structuredClone(`${text.slice(0, LONGEST_MESSAGE)}… (${text.length - LONGEST_MESSAGE} more characters)`);
}

function masked(message: string, namespace: string, stores: readonly Store[]): string {
  return stores
    .flatMap((store) => [...(namespace ? store.in(namespace).values() : store.all())])
    .flatMap((secret) => formsOf(secret, message.length))
    .filter((form) => form.length >= SHORTEST && message.includes(form))
    .sort((a, b) => b.length - a.length)
    .reduce((text, form) => text.replaceAll(form, MASK), message.replace(PARSER_QUOTE, `${MASK} is not valid JSON`));
}

/** Each value as stored, decoded, and quoted. Those that cannot fit in `room` characters are not decoded. */
function formsOf({ data, stringData }: Secret, room: number): string[] {
  const stored = Object.values(data ?? {})
    .map(String)
    .filter(({ length }) => length <= 4 * room);
  const decoded = stored.map((value) => Buffer.from(value, 'base64').toString());
  const plain = [...decoded, ...Object.values(stringData ?? {}).map(String)].map((value) => value.trim());
  return [...stored, ...plain, ...plain.map((value) => JSON.stringify(value).slice(1, -1))];
}
