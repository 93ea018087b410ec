import { InputError } from './input-error.ts';
import { hasLabels, type Labels, labelOf } from './labels.ts';

/** `=` and `==` are `In` with one value, and `!=` is `NotIn`. `Gt` and `Lt` have one value, an integer. */
export interface Requirement {
  readonly key: string;
  readonly operator: 'In' | 'NotIn' | 'Exists' | 'DoesNotExist' | 'Gt' | 'Lt';
  readonly values: readonly string[];
}

/** All of its requirements must hold, so an empty selector matches everything. */
export type LabelSelector = readonly Requirement[];

export class LabelSelectorError extends InputError {}

const NAME = /^[a-z0-9]([\w.-]{0,61}[a-z0-9])?$/i;
const DNS_LABEL = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;
const SUBDOMAIN = /^[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*$/;
const INTEGER = /^[+-]?\d+$/;
const TOKEN = /[!=]=|[!=<>(),]|([^!=<>(), \t\r\n]+)/g;

/** What `isLabelValue` asks for, in words. */
export const LABEL_NAME_RULE = 'at most 63 letters, digits, "-", "_" or ".", with a letter or digit at each end';

export function isDnsLabel(text: string): boolean {
  return DNS_LABEL.test(text);
}

export function isDnsSubdomain(text: string): boolean {
  return text.length <= 253 && SUBDOMAIN.test(text);
}

/** A name, with an optional DNS subdomain and a slash before it. */
export function isLabelKey(text: string): boolean {
  const slash = text.indexOf('/');
  return NAME.test(text.slice(slash + 1)) && (slash < 0 || isDnsSubdomain(text.slice(0, slash)));
}

export function isLabelValue(text: string): boolean {
  return text === '' || NAME.test(text);
}

/** Reads the grammar of `kubectl --selector`, such as `app=web,tier in (a, b),!canary`. Throws `LabelSelectorError`. */
export function parseLabelSelector(text: string): LabelSelector {
  const tokens = new Tokens(text);
  const requirements: Requirement[] = [];
  if (tokens.ended) return requirements;
  do requirements.push(readRequirement(tokens));
  while (tokens.skip(','));
  if (!tokens.ended) throw tokens.unexpected('"," or the end');
  return requirements;
}

export function matchesLabelSelector(selector: LabelSelector, labels: Labels = {}): boolean {
  return selector.every((requirement) => holds(requirement, labelOf(labels, requirement.key)));
}

function holds({ operator, values }: Requirement, value: string | undefined): boolean {
  if (value === undefined) return operator === 'NotIn' || operator === 'DoesNotExist';
  if (operator === 'In' || operator === 'NotIn') return has(values, value) === (operator === 'In');
  if (operator === 'Exists' || operator === 'DoesNotExist') return operator === 'Exists';
  if (!isInt64(value)) return false;
  return values.every((bound) => (operator === 'Gt' ? BigInt(value) > BigInt(bound) : BigInt(value) < BigInt(bound)));
}

const sets = new WeakMap<readonly string[], ReadonlySet<string>>();

/** An annotation has room for 40,000 values, and each Pod of the namespace may be tested. */
function has(values: readonly string[], value: string): boolean {
  if (values.length < 16) return values.includes(value);
  if (!sets.has(values)) sets.set(values, new Set(values));
  return sets.get(values)?.has(value) ?? false;
}

function isInt64(text: string): boolean {
  return INTEGER.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text);
}

function readRequirement(tokens: Tokens): Requirement {
  const negated = tokens.skip('!');
  const key = tokens.word(isLabelKey, `a label key (an optional DNS prefix and "/", then ${LABEL_NAME_RULE})`);
  if (negated) return { key, operator: 'DoesNotExist', values: [] };
  if (tokens.ended || tokens.at(',')) return { key, operator: 'Exists', values: [] };
  if (tokens.skip('=') || tokens.skip('==')) return { key, operator: 'In', values: [readValue(tokens)] };
  if (tokens.skip('!=')) return { key, operator: 'NotIn', values: [readValue(tokens)] };
  if (tokens.skip('in')) return { key, operator: 'In', values: readSet(tokens) };
  if (tokens.skip('notin')) return { key, operator: 'NotIn', values: readSet(tokens) };
  if (tokens.skip('>')) return { key, operator: 'Gt', values: [readBound(tokens)] };
  if (tokens.skip('<')) return { key, operator: 'Lt', values: [readBound(tokens)] };
  throw tokens.unexpected('one of =, ==, !=, in, notin, > and <');
}

function readValue(tokens: Tokens): string {
  return tokens.word(isLabelValue, `a label value (${LABEL_NAME_RULE})`);
}

function readBound(tokens: Tokens): string {
  return tokens.word((word) => isLabelValue(word) && isInt64(word), 'a whole number');
}

function readSet(tokens: Tokens): string[] {
  if (!tokens.skip('(')) throw tokens.unexpected('"("');
  const values = new Set<string>();
  do values.add(readValue(tokens));
  while (tokens.skip(','));
  if (!tokens.skip(')')) throw tokens.unexpected('"," or ")"');
  return [...values];
}

class Tokens {
  readonly #text: string;
  readonly #tokens: RegExpExecArray[];
  #next = 0;

  constructor(text: string) {
    this.#text = text;
    this.#tokens = [...text.matchAll(TOKEN)];
  }

  get ended(): boolean {
    return this.#next === this.#tokens.length;
  }

  at(token: string): boolean {
    return this.#tokens[this.#next]?.[0] === token;
  }

  skip(token: string): boolean {
    if (!this.at(token)) return false;
    this.#next++;
    return true;
  }

  /** Takes the next word, which is empty where punctuation or the end comes first. */
  word(isValid: (word: string) => boolean, expected: string): string {
    const word = this.#tokens[this.#next]?.[1] ?? '';
    if (!isValid(word)) throw this.unexpected(expected);
    if (word !== '') this.#next++;
    return word;
  }

  unexpected(expected: string): LabelSelectorError {
    const token = this.#tokens[this.#next];
    const found = token ? JSON.stringify(token[0]) : 'the end';
    const where = `${JSON.stringify(this.#text)} at column ${(token?.index ?? this.#text.length) + 1}`;
    return new LabelSelectorError(`invalid label selector ${where}: found ${found}, expected ${expected}`);
  }
}

/** What is wrong with a selector in `kubectl`'s grammar, with the column; undefined if nothing is. */
export function checkSelector(text: string): string | undefined {
  try {
    return void parseLabelSelector(text);
  } catch (error) {
    if (error instanceof LabelSelectorError) return error.message;
    throw error;
  }
}

/** For a selector as objects hold it. An empty one matches everything. */
export function matchesSelector(
  selector: {
    readonly matchLabels?: Labels;
    readonly matchExpressions?: readonly (Omit<Requirement, 'values'> & Partial<Requirement>)[];
  },
  labels: Labels,
): boolean {
  const expressions = selector.matchExpressions?.map((it) => ({ ...it, values: it.values ?? [] })) ?? [];
  return hasLabels(labels, selector.matchLabels ?? {}) && matchesLabelSelector(expressions, labels);
}
