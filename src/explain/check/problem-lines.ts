import { objectKey } from '../../kube/kind.ts';
import { count, some } from '../wording.ts';
import type { Report } from './check-all.ts';
import type { Problem } from './problem.ts';

/** A problem for people: what it is about, its cause and its cure. The lines hold cluster data, unescaped. */
export function problemLines(problem: Problem): string[] {
  const { severity, reason, message, cure, object, file, line, environments } = problem;
  const within = environments ? `  (${some(environments)})` : '';
  const what = object ? `  ${object.kind} ${objectKey(object.namespace, object.name)}` : '';
  const where = file ? `  ${file}${line ? `:${line}` : ''}` : '';
  return [`${severity}  ${reason}${what}${where}${within}`, `  ${message}`, ...(cure ? [`  ${cure}`] : [])];
}

/** `2 errors and 1 warning`; empty if there is neither. */
export function tally(problems: readonly Problem[]): string {
  return ['error', 'warning']
    .map((noun) => [problems.filter(({ severity }) => severity === noun).length, noun] as const)
    .flatMap(([amount, noun]) => (amount > 0 ? count(amount, noun) : []))
    .join(' and ');
}

/** The problems and a summary. Notes on objects are only counted, unless `all`; what was not read is always said. */
export function reportLines({ services, findings }: Report, all: boolean, namespace: string | undefined): string[] {
  const shown = findings.filter(({ severity, object }) => all || severity !== 'info' || !object);
  const hidden = findings.length - shown.length;
  const checked = `${count(services.length, 'Service')}${namespace ? ` in namespace ${namespace}` : ''}`;
  const more = hidden > 0 ? ` --all shows ${count(hidden, 'note')}.` : '';
  return [
    ...shown.flatMap((each) => [...problemLines(each), '']),
    `Checked ${checked}: ${tally(findings) || 'no problems'}.${more}`,
  ];
}
