/** No Kubernetes name is longer, so longer text is not compared letter by letter. */
const LONGEST = 317;

/** Whether one word could be a slip for the other: a typo, or a part more or less. */
export function looksLike(a: string, b: string): boolean {
  const [short, long] = byLength(a, b);
  return isTypo(a, b) || (short !== '' && (long.startsWith(`${short}-`) || long.endsWith(`-${short}`)));
}

/** Whether they differ only in case, in separators, or by a letter or two. */
export function isTypo(a: string, b: string): boolean {
  const [short, long] = byLength(a, b);
  if (short === long) return true;
  return (
    short !== '' && long.length > 2 && long.length <= LONGEST && withinEdits(short, long, short.length < 6 ? 1 : 2)
  );
}

function byLength(a: string, b: string): [string, string] {
  const [x, y] = [plain(a), plain(b)];
  return x.length <= y.length ? [x, y] : [y, x];
}

function plain(text: string): string {
  return text.trim().toLowerCase().replace(/[_./]/g, '-');
}

/** An edit adds, drops or changes a letter, or swaps two. */
function withinEdits(a: string, b: string, edits: number): boolean {
  if (Math.abs(a.length - b.length) > edits) return false;
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  if (at === a.length || at === b.length) return true;
  const rest = (skipA: number, skipB: number): boolean =>
    withinEdits(a.slice(at + skipA), b.slice(at + skipB), edits - 1);
  const swapped = a[at] === b[at + 1] && a[at + 1] === b[at];
  return edits > 0 && (rest(1, 1) || rest(1, 0) || rest(0, 1) || (swapped && rest(2, 2)));
}
