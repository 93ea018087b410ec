const MEGABYTE = 1e6;
/** Less is read before anyone would wonder. */
const STEP_BYTES = 8 * MEGABYTE;
const ERASE = '\r\u001b[K';

export interface ProgressLine {
  /** `total` is 0 if it is unknown. */
  readonly show: (bytes: number, total: number) => void;
  clear(): void;
}

/** One line that is rewritten as input is read. Nothing is written to a pipe or a file. */
export function progressLine(stream: { readonly isTTY?: boolean; write(text: string): unknown }): ProgressLine {
  let shown = 0;
  return {
    show: (bytes, total) => {
      if (!stream.isTTY || bytes < shown + STEP_BYTES) return;
      shown = bytes;
      const of = total >= bytes ? ` of ${Math.round(total / MEGABYTE)}` : '';
      stream.write(`${ERASE}Reading: ${Math.round(bytes / MEGABYTE)}${of} MB`);
    },
    clear() {
      if (shown > 0) stream.write(ERASE);
    },
  };
}
