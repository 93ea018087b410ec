import { figure } from './table.ts';

export interface Bar {
  series: string;
  value: number;
  /** The lowest and the highest run. */
  low: number;
  high: number;
}

export interface PlotRow {
  title: string;
  /** The bars under each column. */
  panels: Bar[][];
}

const [MARGIN, PANEL, LONGEST, BAR, GAP] = [16, 190, 125, 18, 36];
const COLOURS = ['#b8bcc4', '#5f6775', '#0b7bd6'];

const text = (x: number, y: number, words: string, more = '') =>
  `<text x="${x}" y="${y}"${more}>${words.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</text>`;

/** A grid of bar charts as SVG. Each panel has its own linear scale from zero; `series` gives the colours' order. */
export function plot(columns: string[], series: string[], rows: PlotRow[]): string {
  const left = (column: number) => MARGIN + column * PANEL;
  const box = (x: number, y: number, width: number, name: string) =>
    `<rect x="${x}" y="${y}" width="${width.toFixed(1)}" height="${BAR - 4}" fill="${COLOURS[series.indexOf(name)]}"/>`;
  const present = series.filter((name) => rows.some(({ panels }) => panels[0]?.some((bar) => bar.series === name)));
  const parts = present.flatMap((name, index) => [box(left(index), 12, 14, name), text(left(index) + 20, 24, name)]);
  parts.push(text(left(series.length), 24, 'Shorter is better. A line spans the runs.'));

  let y = 26;
  for (const { title, panels } of rows) {
    y += GAP;
    parts.push(text(MARGIN, y, title, ' font-weight="bold"'));
    for (const [column, bars] of panels.entries()) {
      const x = left(column);
      const scale = LONGEST / (Math.max(...bars.map(({ high }) => high)) || 1);
      parts.push(text(x, y + BAR, columns[column]!, ' fill="#555"'));
      for (const [index, { series: name, value, low, high }] of bars.entries()) {
        const top = y + BAR + 6 + index * BAR;
        const span = `M${(x + low * scale).toFixed(1)} ${top + 7}H${(x + high * scale).toFixed(1)}`;
        parts.push(box(x, top, value * scale, name), `<path d="${span}" stroke="#111"/>`);
        parts.push(text(Math.round(x + high * scale + 5), top + 11, figure(value)));
      }
    }
    y += BAR * (1 + (panels[0]?.length ?? 0));
  }
  const size = `width="${left(columns.length)}" height="${y + MARGIN}"`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="12">`,
    `<rect ${size} fill="#fff"/>`,
    ...parts,
    '</svg>\n',
  ].join('\n');
}
