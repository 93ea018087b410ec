import { EVENT_ID, type Event, getScalarValue, parseEvents, YAMLException } from 'js-yaml';
import { fileError, type Place, placeIn } from './file-error.ts';
import { MAX_DEPTH, TOO_DEEP } from './limits.ts';
import type { Piece } from './piece.ts';

export const UNRENDERED = 'if this is a Helm template, pass the output of "helm template" instead';

/** The parser's events for a piece, or a syntax error that names the line. */
export function yamlEvents({ text, place }: Piece): Event[] {
  try {
    return parseEvents(text, { maxDepth: MAX_DEPTH });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const offset = Math.min(error.mark?.position ?? 0, text.trimEnd().length);
    const where = placeIn(place, text, offset);
    if (error.reason.includes('maxDepth')) throw fileError(where, TOO_DEEP);
    const start = text.lastIndexOf('\n', offset - 1) + 1;
    // The value may be a Secret's, so only the line's key is quoted.
    const key = /^[ -]*"?(\w[\w./-]*)"?:\s/.exec(text.slice(start, start + 200))?.[1];
    const hint = /\{\{[- .]/.test(text) ? `; ${UNRENDERED}` : '';
    throw fileError(where, `syntax error${key ? ` near "${key}"` : ''}: ${error.reason}${hint}`);
  }
}

export function offsetOf(event: Event): number {
  if (event.type === EVENT_ID.SCALAR) return event.valueStart;
  if (event.type === EVENT_ID.ALIAS) return event.anchorStart;
  return 'start' in event ? event.start : 0;
}

/** Where a field such as `spec.ports[0].port` or `labels[app]` is written, or else the nearest field around it. */
export function locate(piece: Piece, field: string): Place {
  const wanted = `.${field.replaceAll('[', '.').replace(/[\]"]/g, '')}.`.replace(/^\.+/, '.');
  const events = yamlEvents(piece);
  let [next, found] = [1, 0];
  // `path` is undefined off the way to the field.
  const walk = (path: string | undefined): void => {
    const { type } = events[next++] ?? {};
    if (type !== EVENT_ID.MAPPING && type !== EVENT_ID.SEQUENCE) return;
    for (let index = 0, event = events[next]; event && event.type !== EVENT_ID.POP; index++, event = events[next]) {
      const isKey = type === EVENT_ID.MAPPING;
      if (isKey) walk(undefined);
      const step = isKey && event.type === EVENT_ID.SCALAR ? getScalarValue(piece.text, event) : index;
      const onTheWay = path !== undefined && wanted.startsWith(`${path}${step}.`);
      if (onTheWay) found = offsetOf(event);
      walk(onTheWay ? `${path}${step}.` : undefined);
    }
    next++;
  };
  walk('.');
  return placeIn(piece.place, piece.text, found);
}
