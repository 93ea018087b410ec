export type Cell = string | number;

/** Three significant digits, but every digit before the point. */
export function figure(value: number): string {
  if (!Number.isFinite(value)) return 'n/a';
  return value.toLocaleString(
    'en',
    Math.abs(value) < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
  );
}

/** The value, with the most that it should be. */
export const against = (value: number, target: number): string =>
  `${figure(value)} (${value <= target ? 'meets' : 'misses'} ${figure(target)})`;

/** A Markdown table that also lines up in a terminal. */
export function table(title: string, columns: string[], rows: Cell[][]): string {
  const texts = [columns, ...rows].map((row) => row.map((cell) => (typeof cell === 'number' ? figure(cell) : cell)));
  const widths = columns.map((_, column) => Math.max(3, ...texts.map((row) => row[column]?.length ?? 0)));
  const line = (row: string[]) => `| ${widths.map((width, column) => (row[column] ?? '').padEnd(width)).join(' | ')} |`;
  const [head = '', ...body] = texts.map(line);
  return [`### ${title}`, '', head, line(widths.map((width) => '-'.repeat(width))), ...body, ''].join('\n');
}
