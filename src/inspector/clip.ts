const LONGEST = 500;

/** At most 500 characters, in a string that does not keep a longer one alive. */
export function clip(text: string): string {
  return text.length <= LONGEST ? text : Buffer.from(`${text.slice(0, LONGEST - 1)}…`).toString();
}
