import { isDeepStrictEqual } from 'node:util';
import {
  CORE_SCHEMA,
  EVENT_ID,
  type Event,
  getScalarValue,
  SCALAR_STYLE,
  type ScalarEvent,
  YAML11_SCHEMA,
} from 'js-yaml';
import { isRecord } from '../../base/json.ts';
import { fileError, type Place, placeIn } from './file-error.ts';
import { MAX_ALIAS_FACTOR, MAX_DEPTH, MAX_PIECE_LENGTH, PIECE_TOO_LONG, TOO_DEEP } from './limits.ts';
import type { Piece } from './piece.ts';
import { offsetOf, UNRENDERED, yamlEvents } from './yaml-events.ts';

/** A key that a mapping has twice, with different values. */
export interface Conflict {
  readonly key: string;
  readonly place: Place;
}

interface Parsed {
  readonly value: unknown;
  /** About the length of its text, with aliases expanded. */
  size: number;
  height: number;
}

/**
 * Parses one file's pieces in order. Unlike a YAML library's loader, it keeps anchors from one piece to the next, and
 * lets a key repeat, as it often does in Helm's output: the last value counts.
 */
export class PieceParser {
  readonly #anchors = new Map<string, Parsed>();
  readonly #conflicts = new WeakMap<object, { key: string; piece: Piece; offset: number }>();
  /** How much more text aliases may stand for. */
  #allowance = MAX_PIECE_LENGTH;
  #piece!: Piece;
  #events: Event[] = [];
  #next = 0;
  /** How many mappings are open. */
  #depth = 0;

  parse(piece: Piece): unknown {
    if (piece.role === 'whole' || piece.role === 'head') this.#anchors.clear();
    if (piece.text.length > MAX_PIECE_LENGTH) throw fileError(piece.place, PIECE_TOO_LONG);
    this.#allowance += MAX_ALIAS_FACTOR * piece.text.length;
    if (piece.keys !== undefined) {
      const value = tryJson(piece.text);
      if (value !== undefined && countKeys(value) === piece.keys) return value;
    }
    [this.#piece, this.#events, this.#next, this.#depth] = [piece, yamlEvents(piece), 1, 0];
    return this.#events.length === 0 ? null : this.#node().value;
  }

  /** The first conflict in or under a parsed mapping. */
  conflictIn(object: object): Conflict | undefined {
    const found = this.#conflicts.get(object);
    return found && { key: found.key, place: placeIn(found.piece.place, found.piece.text, found.offset) };
  }

  #node(): Parsed {
    const event = this.#events[this.#next++] as Exclude<Event, { type: 1 | 6 }>;
    const anchor = event.anchorStart < 0 ? '' : this.#piece.text.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) return this.#alias(anchor, event);
    const node =
      event.type === EVENT_ID.SCALAR
        ? { value: this.#scalar(event), size: event.valueEnd - event.valueStart + 1, height: 0 }
        : event.type === EVENT_ID.MAPPING
          ? this.#mapping()
          : this.#sequence();
    if (node.height > MAX_DEPTH) this.#fail(event, TOO_DEEP);
    if (node.size > MAX_PIECE_LENGTH) this.#fail(event, `with its aliases expanded, ${PIECE_TOO_LONG}`);
    if (anchor) this.#anchors.set(anchor, node);
    return node;
  }

  #alias(anchor: string, event: Event): Parsed {
    const node =
      this.#anchors.get(anchor) ??
      this.#fail(event, 'the alias has no anchor before it; quote a value that starts with *');
    this.#allowance -= node.size;
    if (this.#allowance >= 0) return node;
    return this.#fail(event, `aliases expand this file beyond the limit of ${MAX_ALIAS_FACTOR} times its size`);
  }

  #scalar(event: ScalarEvent): unknown {
    const { text } = this.#piece;
    const value = getScalarValue(text, event);
    const tag = event.tagStart < 0 ? '' : text.slice(event.tagStart, event.tagEnd);
    const isText = tag ? !/^!!(int|float|bool|null)$/.test(tag) : event.style !== SCALAR_STYLE.PLAIN;
    return isText ? value : resolve(value);
  }

  #sequence(): Parsed {
    const value: unknown[] = [];
    const node = { value, size: 1, height: 1 };
    while (!this.#closes()) value.push(this.#child(node));
    return node;
  }

  #mapping(): Parsed {
    const value: Record<string, unknown> = {};
    const node = { value, size: 1, height: 1 };
    const merged: unknown[] = [];
    this.#depth++;
    while (!this.#closes()) {
      const event = this.#events[this.#next] as Event;
      const name = this.#child(node);
      if (typeof name === 'object' && name !== null) this.#fail(event, `a key must be a string; ${UNRENDERED}`);
      const key = String(name);
      const item = this.#child(node);
      if (key === '<<') {
        const sources = Array.isArray(item) ? item : [item];
        if (!sources.every(isRecord)) this.#fail(event, 'the merge key << takes a mapping or a list of mappings');
        for (const source of sources) merged.push(source);
        continue;
      }
      if (Object.hasOwn(value, key) && !isDeepStrictEqual(value[key], item)) this.#conflict(value, key, event);
      put(value, key, item);
    }
    this.#depth--;
    for (const [key, item] of merged.flatMap((source) => Object.entries(source as object))) {
      if (!Object.hasOwn(value, key)) put(value, key, item);
    }
    return node;
  }

  #conflict(mapping: object, key: string, event: Event): void {
    // Without one kind, there is no telling whether the object matters.
    if ((key === 'kind' || key === 'items') && this.#depth === 1) this.#fail(event, ambiguous(key));
    if (this.#conflicts.has(mapping)) return;
    this.#conflicts.set(mapping, { key, piece: this.#piece, offset: offsetOf(event) });
  }

  #child(parent: Parsed & { value: object }): unknown {
    const { value, size, height } = this.#node();
    parent.size += size;
    if (height === 0) return value;
    parent.height = Math.max(parent.height, height + 1);
    const conflict = this.#conflicts.get(value as object);
    if (conflict && !this.#conflicts.has(parent.value)) this.#conflicts.set(parent.value, conflict);
    return value;
  }

  #closes(): boolean {
    const closes = this.#events[this.#next]?.type === EVENT_ID.POP;
    if (closes) this.#next++;
    return closes;
  }

  #fail(event: Event, message: string): never {
    throw fileError(placeIn(this.#piece.place, this.#piece.text, offsetOf(event)), message);
  }
}

/** Such a field at the top shows two documents without a line between them. */
export function lacksSeparator(key: string): boolean {
  return ['apiVersion', 'kind', 'items', 'metadata'].includes(key);
}

export function ambiguous(key: string): string {
  return `the field ${key} is given twice, with different values; put a line of --- between documents`;
}

/** As kubectl reads a plain scalar: by YAML 1.1, less its times and base 60, and with the numbers of 1.2. */
function resolve(text: string): unknown {
  const { value } = YAML11_SCHEMA.resolveImplicitScalarTag(text);
  if (value instanceof Date || text.includes(':')) return text;
  return typeof value === 'string' && /^[-+.\d]/.test(text) ? CORE_SCHEMA.resolveImplicitScalarTag(text).value : value;
}

function put(mapping: Record<string, unknown>, key: string, value: unknown): void {
  if (key !== '__proto__') mapping[key] = value;
  else Object.defineProperty(mapping, key, { value, enumerable: true, writable: true, configurable: true });
}

function tryJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // As YAML, the text either parses or gets an error with a line number.
    return undefined;
  }
}

/** Fewer than were written if `JSON.parse` has dropped a repeated key. */
function countKeys(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 0;
  let count = 0;
  if (Array.isArray(value)) for (const item of value) count += countKeys(item);
  else for (const key in value) count += 1 + countKeys((value as Record<string, unknown>)[key]);
  return count;
}
