import { fileError, type Place, placeIn } from './file-error.ts';
import { MAX_PIECE_LENGTH, PIECE_TOO_LONG } from './limits.ts';

/** The unconsumed front of a text that arrives in chunks. Offsets count from the first unconsumed character. */
export class TextWindow {
  text = '';
  /** Of `text[0]`. */
  place: Place;
  readonly #chunks: Iterator<string>;

  constructor(file: string, chunks: Iterator<string>) {
    this.place = { file, line: 1 };
    this.#chunks = chunks;
  }

  /** Appends a chunk; false at the end of the text. Throws rather than outgrow the limit on a piece. */
  extend(): boolean {
    if (this.text.length > MAX_PIECE_LENGTH) throw fileError(this.place, PIECE_TOO_LONG);
    const chunk = this.#chunks.next();
    if (!chunk.done) this.text += chunk.value;
    return !chunk.done;
  }

  /** Whether there is a character at the offset, after reading on if need be. */
  has(offset: number): boolean {
    while (offset >= this.text.length) if (!this.extend()) return false;
    return true;
  }

  /** The offset after the line that includes `offset`. */
  endOfLine(offset: number): number {
    for (let from = offset; ; ) {
      const end = this.text.indexOf('\n', from);
      if (end >= 0) return end + 1;
      from = this.text.length;
      if (!this.extend()) return from;
    }
  }

  /** Up to `length` characters from the offset. */
  peek(offset: number, length: number): string {
    this.has(offset + length - 1);
    return this.text.slice(offset, offset + length);
  }

  consume(length: number): string {
    const taken = this.text.slice(0, length);
    this.text = this.text.slice(length);
    this.place = placeIn(this.place, taken, length);
    return taken;
  }

  /** Consumes up to the next `marker`, or everything, however long that is. */
  skipTo(marker: string): void {
    for (;;) {
      const at = this.text.indexOf(marker);
      this.consume(at >= 0 ? at : Math.max(0, this.text.length - marker.length));
      if (at >= 0) return;
      if (!this.extend()) return void this.consume(this.text.length);
    }
  }
}
