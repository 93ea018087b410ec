import { type Manifest, objectKey } from '../kube/kind.ts';
import type { PlannedChange } from './collect-plan.ts';
import { fieldLines, objectLines } from './object-lines.ts';
import { count, naturalOrder } from './wording.ts';

const SIGNS = { create: '+', update: '~', delete: '-' };

/** The plan as a diff for people. The lines hold cluster data, unescaped. */
export function planLines(changes: readonly PlannedChange[]): string[] {
  if (changes.length === 0) return ['No changes.'];
  const total = (verb: string): string =>
    `${count(changes.filter((change) => change.verb === verb).length)} to ${verb}`;
  return [...changes.flatMap(changeLines), `Plan: ${Object.keys(SIGNS).map(total).join(', ')}.`];
}

function changeLines({ type, subject, verb, before, after }: PlannedChange): string[] {
  const { kind, metadata } = (after ?? before) as Manifest;
  const name = objectKey(metadata.namespace ?? '', metadata.name || `${metadata.generateName}*`);
  const compare = (lines: (object: Manifest) => string[]): string[] =>
    diff(before ? lines(before) : [], after ? lines(after) : []);
  const summary = compare(objectLines);
  // The summary leaves out details, such as a Pod's UID, which may be all that changes.
  const body = summary.length > 0 ? summary : compare((object) => fieldLines(object));
  return [`${SIGNS[verb]} ${verb} ${kind} ${name} (${type}, for ${subject})`, ...body.map((line) => `    ${line}`), ''];
}

/** Lines that start with the same two words are about the same thing, so the old one goes right before the new. */
function diff(before: readonly string[], after: readonly string[]): string[] {
  const [old, fresh] = [new Set(before), new Set(after)];
  const entry = (sign: string, line: string): { sign: string; line: string; section: string; topic: string } => ({
    sign,
    line,
    section: /^\w*/.exec(line)?.[0] ?? '',
    topic: /^\S+:|^\S+ \S+/.exec(line)?.[0] ?? line,
  });
  const entries = [
    ...before.filter((line) => !fresh.has(line)).map((line) => entry('-', line)),
    ...after.filter((line) => !old.has(line)).map((line) => entry('+', line)),
  ];
  const sections = [...new Set(entries.map(({ section }) => section))];
  return entries
    .sort((a, b) => sections.indexOf(a.section) - sections.indexOf(b.section) || naturalOrder(a.topic, b.topic))
    .map(({ sign, line }) => `${sign} ${line}`);
}
