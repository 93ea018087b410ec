import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { Fields } from '../../kube/wire/json-fields.ts';
import { isRecord } from '../../base/json.ts';
import { fileError, type Place, placeIn } from './file-error.ts';
import type { Piece } from './piece.ts';
import { ambiguous, type Conflict, PieceParser } from './piece-parser.ts';
import { locate } from './yaml-events.ts';

/** An object as a file has it, unchecked. */
export interface FileObject {
  /** Empty if the file does not say. */
  readonly apiVersion: string;
  readonly kind: string;
  readonly fields: Fields;
  readonly conflict: Conflict | undefined;
  /** Where the document or list item that holds it starts. */
  readonly place: Place;
  /** The exact place of one of its fields. It parses the text again, so it is for errors only. */
  locate(field: string): Place;
}

interface TypeMeta {
  readonly apiVersion?: unknown;
  readonly kind?: unknown;
}

/** Finds the Kubernetes objects in one file's pieces, inside lists too. */
export class ObjectReader {
  /** Whether there was an object or a list, even an empty one. */
  sawKubernetes = false;
  /** The first document that is something else. */
  stray: Place | undefined;
  readonly #parser = new PieceParser();
  readonly #incidental: boolean;

  /** In an `incidental` file, a field `kind` alone makes no object, as other programs' settings have one too. */
  constructor(incidental = false) {
    this.#incidental = incidental;
  }

  *read(pieces: Iterable<Piece>): Generator<FileObject> {
    let list: Fields = {};
    // kubectl sorts a list's `kind` after its items, which may have none of their own. They wait for it compressed.
    let waiting: (Omit<Piece, 'text'> & { packed: Buffer })[] = [];
    for (const piece of pieces) {
      if (piece.role === 'prose') {
        this.stray ??= piece.place;
        continue;
      }
      const value = piece.role === 'items' && waiting.length > 0 ? undefined : this.#parser.parse(piece);
      if (piece.role === 'whole') yield* this.#objectsIn(value, {}, piece, '');
      else if (piece.role === 'head') list = isRecord(value) ? value : {};
      else if (piece.role === 'items') {
        if (value !== undefined && (list.kind || !Array.isArray(value) || !value.some(lacksKind))) {
          yield* this.#objectsIn(value, list, piece, '');
        } else {
          const { text, ...rest } = piece;
          waiting.push({ ...rest, packed: Buffer.from(deflateRawSync(text, { level: 1 })) });
        }
      } else {
        list = joined(list, value, piece);
        this.sawKubernetes ||= isList(list);
        for (const { packed, ...rest } of waiting) {
          const item = { ...rest, text: inflateRawSync(packed).toString() };
          yield* this.#objectsIn(this.#parser.parse(item), list, item, '');
        }
        waiting = [];
      }
    }
  }

  *#objectsIn(value: unknown, list: TypeMeta, piece: Piece, path: string): Generator<FileObject> {
    if (value === null || value === undefined) return;
    if (Array.isArray(value)) {
      for (const [index, item] of value.entries()) yield* this.#objectsIn(item, list, piece, `${path}[${index}]`);
      return;
    }
    // These `items` are a field of some other kind.
    if (list.kind && !isList(list)) return;
    if (!isRecord(value)) {
      if (list.kind) throw fileError(locate(piece, path), 'an item of a list must be an object');
      this.stray ??= piece.place;
      return;
    }
    const signs = [value.apiVersion, value.metadata, value.spec ?? value.items].filter(Boolean).length;
    if (!list.kind && !isList(value) && signs < (this.#incidental ? 2 : path === '' ? 1 : 0)) {
      this.stray ??= piece.place;
      return;
    }
    const find = (field: string): Place => locate(piece, `${path}.${field}`);
    const implied = isList(list) && list.kind !== 'List' ? list : {};
    const kind = value.kind || (typeof implied.kind === 'string' ? implied.kind.slice(0, -'List'.length) : '');
    const apiVersion = value.apiVersion ?? implied.apiVersion ?? '';
    if (typeof kind !== 'string') throw fileError(find('kind'), 'kind must be a string');
    if (typeof apiVersion !== 'string') throw fileError(find('apiVersion'), 'apiVersion must be a string');
    if ('items' in value && (kind === '' || isList({ kind }))) {
      this.sawKubernetes ||= kind !== '';
      yield* this.#objectsIn(value.items, value, piece, `${path}.items`);
    } else if (kind !== '') {
      this.sawKubernetes = true;
      const conflict = this.#parser.conflictIn(value);
      const place = placeIn(piece.place, piece.text, piece.text.search(/[^\s[]/));
      yield { apiVersion, kind, fields: value, conflict, place, locate: find };
    } else if (list.kind || (isRecord(value.metadata) && (apiVersion || value.spec || value.status))) {
      throw fileError(find('kind'), 'this object has no kind; add one, such as "kind: Pod"');
    } else this.stray ??= piece.place;
  }
}

function isList({ kind }: TypeMeta): boolean {
  return typeof kind === 'string' && kind.endsWith('List');
}

function lacksKind(item: unknown): boolean {
  return isRecord(item) && !item.kind;
}

function joined(head: Fields, tail: unknown, piece: Piece): Fields {
  if (tail === null) return head;
  if (!isRecord(tail)) throw fileError(piece.place, 'syntax error: this is neither an item nor a field of the list');
  for (const key of ['kind', 'items']) {
    if (key in head && key in tail && head[key] !== tail[key]) throw fileError(locate(piece, key), ambiguous(key));
  }
  return { ...head, ...tail };
}
