import { printable } from '../base/printable.ts';
import { writeOutput } from './standard-output.ts';

/** Writes `value` as JSON or YAML, or else `lines`, with no character that a terminal would obey. */
export async function printAnswer(
  format: 'text' | 'json' | 'yaml',
  value: object,
  lines: () => string[],
): Promise<void> {
  const output = format === 'text' ? lines() : (await serialise(format, value)).trimEnd().split('\n');
  writeOutput(`${output.map(printable).join('\n')}\n`);
}

/** Whatever `printable` escapes is left inside double quotes, where its escapes mean the same character. */
async function serialise(format: 'json' | 'yaml', value: object): Promise<string> {
  if (format === 'json') return JSON.stringify(value, null, 2);
  const { dump, SCALAR_STYLE, visit } = await import('js-yaml');
  return dump(value, {
    noRefs: true,
    skipInvalid: true,
    lineWidth: -1,
    seqNoIndent: true,
    quoteStyle: 'double',
    transform: (documents) =>
      visit(documents, (node) => {
        if (node.kind === 'scalar' && printable(node.value) !== node.value) node.style = SCALAR_STYLE.DOUBLE_QUOTED;
      }),
  });
}
