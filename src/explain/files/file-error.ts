import { InputError } from '../../base/input-error.ts';

export interface Place {
  readonly file: string;
  /** From 1. */
  readonly line: number;
}

export function fileError({ file, line }: Place, message: string): InputError {
  return new InputError(`${file}:${line}: ${message}`);
}

/** The place of `text[offset]`, given that of `text[0]`. */
export function placeIn(start: Place, text: string, offset: number): Place {
  let { line } = start;
  for (let at = text.indexOf('\n'); at >= 0 && at < offset; at = text.indexOf('\n', at + 1)) line++;
  return { file: start.file, line };
}
