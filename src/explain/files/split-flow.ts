import { fileError, placeIn } from './file-error.ts';
import { MAX_DEPTH, TOO_DEEP } from './limits.ts';
import type { Piece } from './piece.ts';
import type { TextWindow } from './text-window.ts';

const [SPACE, QUOTE, HASH, APOSTROPHE, COMMA, COLON] = [0x20, 0x22, 0x23, 0x27, 0x2c, 0x3a];
const [OPEN_LIST, BACKSLASH, CLOSE_LIST, OPEN_MAP, CLOSE_MAP] = [0x5b, 0x5c, 0x5d, 0x7b, 0x7d];
const SPACES = / */y;
const ITEMS_KEY = /[\s{,](["']?)items\1\s*:\s*$/;

/**
 * Cuts the JSON or flow-style YAML document at the window's start, which may be all on one line. It only matches
 * brackets: each piece gets back those that it was cut from, and the parser finds any mistake in it.
 * @streamparser/json reads no YAML, and takes 1.6 to 2.7 times the CPU.
 */
export function* splitFlow(window: TextWindow): Generator<Piece> {
  let role: Piece['role'] = 'whole';
  let [depth, listDepth, keys, at, previous] = [0, 0, 0, 0, 0];
  let opening = '';
  const cut = (closing: string, next: string): Piece => {
    const piece = { role, place: window.place, text: opening + window.consume(at) + closing, keys };
    [opening, keys, at] = [next, 0, 0];
    return piece;
  };

  while (at < window.text.length || window.has(at)) {
    const code = window.text.charCodeAt(at++);
    if (code <= SPACE) {
      at = endOfSpace(window.text, at);
      continue;
    }
    if (code === COLON) keys++;
    else if (code === QUOTE || code === APOSTROPHE) {
      if (startsValue(previous)) at = endOfString(window, at, code);
    } else if (code === HASH && window.text.charCodeAt(at - 2) <= SPACE) {
      at = window.endOfLine(at);
      continue;
    } else if (code === OPEN_LIST || code === OPEN_MAP) {
      if (++depth > MAX_DEPTH) throw fileError(placeIn(window.place, window.text, at), TOO_DEEP);
      if (code === OPEN_LIST && role === 'whole' && (depth === 1 || (depth === 2 && followsItemsKey(window, at)))) {
        [role, listDepth] = ['head', depth];
        yield cut(depth === 1 ? ']' : ']}', '[');
        role = 'items';
      }
    } else if (code === COMMA && role === 'items' && depth === listDepth) {
      at--;
      yield cut(']', '[');
      window.consume(1);
    } else if (code === CLOSE_LIST || code === CLOSE_MAP) {
      if (role === 'items' && depth === listDepth) {
        // The tail needs a first field for its comma to follow.
        yield cut('', depth === 1 ? '' : '{"":0');
        [role, keys] = ['tail', 1];
      }
      if (--depth === 0) break;
    }
    previous = code;
  }
  yield cut('', '');
}

/** Most of an indented dump is white space. */
function endOfSpace(text: string, start: number): number {
  SPACES.lastIndex = start;
  SPACES.test(text);
  return SPACES.lastIndex;
}

/** Elsewhere, a quotation mark is part of an unquoted YAML string. */
function startsValue(previous: number): boolean {
  return previous === COLON || previous === COMMA || previous === OPEN_MAP || previous === OPEN_LIST;
}

function followsItemsKey({ text }: TextWindow, afterBracket: number): boolean {
  return ITEMS_KEY.test(text.slice(Math.max(0, afterBracket - 64), afterBracket - 1));
}

/** The offset after the closing quotation mark, or the end of the text. */
function endOfString(window: TextWindow, start: number, quote: number): number {
  for (let at = start; at < window.text.length || window.has(at); at++) {
    const code = window.text.charCodeAt(at);
    if (code === BACKSLASH && quote === QUOTE) at++;
    else if (code === quote) {
      if (quote === QUOTE || window.peek(at + 1, 1) !== "'") return at + 1;
      at++;
    }
  }
  return window.text.length;
}
