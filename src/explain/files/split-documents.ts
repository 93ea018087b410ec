import type { Piece } from './piece.ts';
import { splitFlow } from './split-flow.ts';
import type { TextWindow } from './text-window.ts';

/** `kubectl cluster-info dump` prints containers' logs between its lists. */
const LOGS_START = '==== START logs for ';
const LOGS_END = '==== END logs for ';
/** `helm install --dry-run` ends with a chart's free text. */
const HELM_NOTES = 'NOTES:\n';
const MARKER = /^(---|\.\.\.)(\s|$)/;
const ITEMS_KEY = /^(["']?)items\1:\s*(#.*\s*)?$/;
const ENTRY = /^-(\s|$)/;
/** Enough of a line to tell what it is. */
const LINE_START = 80;
/** A line that a manifest can have at its margin: a field, an item, or YAML's or a template's own signs. */
const AT_MARGIN =
  /^(["']?([a-z_][\w./-]*|ApiVersion|Kind|Metadata|Spec)["']?\s*:(\s|$)|["']|[-?:](\s|$)|<<:|[&!]\w|!!|[{}\]]|\[\s*([{[\]#]|$))/;
/** A line with which a document can begin after prose. */
const OPENING = /^(["']?(apiVersion|kind|metadata|spec|items)["']?:(\s|$)|\{|\[\s*(\{|$))/;

/** Cuts a stream of YAML or JSON documents into pieces, so that no list is ever in memory whole. */
export function* splitDocuments(window: TextWindow): Generator<Piece> {
  while (window.has(0)) {
    const start = window.peek(0, LOGS_START.length);
    const indent = indentAt(window, 0);
    const first = window.peek(indent, 1);
    if (start === LOGS_START) {
      window.skipTo(LOGS_END);
      window.skipTo('\n');
    } else if (start.startsWith(HELM_NOTES)) window.skipTo('\n---');
    else if (MARKER.test(start)) window.consume(3);
    else if (isBlank(first) || start.startsWith('%YAML')) window.consume(window.endOfLine(0));
    else if (isProse(window, 0)) yield skipProse(window);
    else if (first === '{' || first === '[') yield* splitFlow(window);
    else yield* splitBlock(window);
  }
}

function lineAt(window: TextWindow, at: number): string {
  return window.peek(at, LINE_START).split('\n', 1)[0] ?? '';
}

function endsDocument(line: string): boolean {
  return MARKER.test(line) || line.startsWith(LOGS_START) || `${line}\n` === HELM_NOTES;
}

/** What a terminal or Helm puts around documents: a line at the margin that no manifest has there. */
function isProse(window: TextWindow, at: number): boolean {
  const line = lineAt(window, at);
  return /^[^\s#]/.test(line) && !AT_MARGIN.test(line) && !endsDocument(line);
}

/** Prose lasts until a document begins. */
function skipProse(window: TextWindow): Piece {
  const { place } = window;
  do {
    window.skipTo('\n');
    window.consume(1);
  } while (window.has(0) && !OPENING.test(lineAt(window, 0)) && !endsDocument(lineAt(window, 0)));
  return { role: 'prose', place, text: '' };
}

/** Where the prose at the offset ends, if the document goes on after it. It is then a mistake for the parser to name. */
function goesOnAfter(window: TextWindow, start: number): number | undefined {
  for (let at = start; window.has(at); at = window.endOfLine(at)) {
    const line = lineAt(window, at);
    if (/^\s*(#|$)/.test(line) || isProse(window, at)) continue;
    return endsDocument(line) || /^(apiVersion:|kind:|\{(?!\{)|\[)/.test(line) ? undefined : at;
  }
  return undefined;
}

function* splitBlock(window: TextWindow): Generator<Piece> {
  const cut = (role: Piece['role'], length: number): Piece => {
    const { place } = window;
    // Text copied from a web page often has no-break spaces around its keys, which YAML would take for letters.
    const text = window.consume(length);
    if (!text.includes('\u00a0')) return { role, place, text };
    return {
      role,
      place,
      text: text.replace(/^[ \u00a0-]*([\w./-]+:\u00a0)?/gm, (lead) => lead.replaceAll('\u00a0', ' ')),
    };
  };
  let role: Piece['role'] = 'whole';
  /** The indentation of the list's dashes. */
  let dashes = 0;
  let mayOpenList = true;
  /** Prose before this offset is known to be inside the document. */
  let judged = 0;
  let at = 0;
  for (; window.has(at); at = window.endOfLine(at)) {
    const indent = indentAt(window, at);
    if (role === 'items' && indent > dashes) continue;
    const start = window.peek(at + indent, LOGS_START.length);
    if (isBlank(start.charAt(0))) continue;
    if (indent === 0 && (MARKER.test(start) || start === LOGS_START || start.startsWith(HELM_NOTES))) break;
    if (indent === 0 && at > 0 && at >= judged && isProse(window, at)) {
      const next = goesOnAfter(window, at);
      if (next === undefined) break;
      judged = next;
    }
    const isEntry = ENTRY.test(start);
    if (role === 'items' && (indent === 0 || (isEntry && indent === dashes))) {
      yield cut('items', at);
      [at, judged] = [0, 0];
      if (!isEntry) role = 'tail';
    } else if (mayOpenList && isEntry) {
      yield cut('head', at);
      [role, dashes, at] = ['items', indent, 0];
    }
    mayOpenList =
      role === 'whole' &&
      indent === 0 &&
      start.includes('items') &&
      ITEMS_KEY.test(window.peek(at, window.endOfLine(at) - at));
  }
  yield cut(role, at);
  if (role === 'items') yield cut('tail', 0);
}

function indentAt(window: TextWindow, offset: number): number {
  let at = offset;
  while (window.has(at) && isSpace(window.text.charCodeAt(at))) at++;
  return at - offset;
}

function isSpace(code: number): boolean {
  return code === 0x20 || code === 0x09 || code === 0xa0;
}

/** Takes the first character after a line's indentation. */
function isBlank(first: string): boolean {
  return first === '' || first === '\n' || first === '#';
}
