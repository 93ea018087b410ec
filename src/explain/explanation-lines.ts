import type { Row } from '../runtime/explanation.ts';
import { problemLines } from './check/problem-lines.ts';
import type { ServiceExplanation } from './explain-service.ts';
import { byReason } from './verdict.ts';
import { count } from './wording.ts';

/** Above this many rows, each reason shows only its first few. */
const MOST_ROWS = 30;
const EXAMPLES = 3;

/** The explanation for people, problems first. The lines hold cluster data, unescaped. */
export function explanationLines({ verdict, pods, findings }: ServiceExplanation, all: boolean): string[] {
  const most = all || pods.length <= MOST_ROWS ? Infinity : EXAMPLES;
  const groups = byReason(pods).sort(([a], [b]) => Number(a === 'Ready') - Number(b === 'Ready'));
  const table = groups.flatMap(([reason, rows]) => [
    ...rows.slice(0, most).map((row) => [row.name, endpointState(row), reason, row.message]),
    ...(rows.length > most ? [[`and ${count(rows.length - most)} more`, '', reason, '']] : []),
  ]);
  const shortened = groups.some(([, rows]) => rows.length > most);
  return [
    verdict,
    ...(table.length > 0 ? ['', ...aligned([['NAME', 'ENDPOINT', 'REASON', 'DETAIL'], ...table])] : []),
    ...(shortened ? ['', `--all lists all ${count(pods.length)}.`] : []),
    ...findings.flatMap((finding) => ['', ...problemLines(finding)]),
  ];
}

function endpointState({ published, ready }: Row): string {
  return ready ? 'ready' : published ? 'not ready' : 'no';
}

function aligned(table: readonly string[][]): string[] {
  const widths = [0, 1, 2].map((at) => table.reduce((width, cells) => Math.max(width, cells[at]?.length ?? 0), 0));
  return table.map((cells) =>
    cells
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}
