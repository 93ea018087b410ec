import type { Place } from './file-error.ts';

/**
 * A part of a file that parses by itself. A document is one `whole` piece or, if it is a list, a `head` (the fields
 * before its items), any number of `items` (each a sequence), and a `tail` (the fields after them).
 * `prose` marks other text around the documents, and holds none of it.
 */
export interface Piece {
  readonly role: 'whole' | 'head' | 'items' | 'tail' | 'prose';
  readonly text: string;
  readonly place: Place;
  /** For text that may be JSON: the number of keys written in it, repeated ones included. */
  readonly keys?: number;
}
