const UNIT_MS: Readonly<Record<string, number>> = { ns: 1e-6, us: 1e-3, ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
/** Go counts nanoseconds in 64 bits. */
const MAX_MS = 2 ** 63 / 1e6;
const TERM = /(\d+(?:\.\d*)?|\.\d+)(ns|[uµμ]s|ms|s|m|h)/gy;

/** The milliseconds in a duration of Go's form, such as `500ms` or `1m30s`; undefined for any other text. */
export function parseDuration(text: string): number | undefined {
  const terms = text.replace(/^[+-]/, '');
  if (terms === '0') return 0;
  let [ms, length] = [0, 0];
  for (const [term, count, unit = ''] of terms.matchAll(TERM)) {
    ms += Number(count) * (UNIT_MS[unit.replace(/[µμ]/, 'u')] ?? 0);
    length += term.length;
  }
  if (length === 0 || length < terms.length || ms > MAX_MS) return undefined;
  return text.startsWith('-') ? 0 - ms : ms;
}
