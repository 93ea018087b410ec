import type { Command } from 'commander';
import { explainingTypes, explainService } from '../explain/explain-service.ts';
import { explanationLines } from '../explain/explanation-lines.ts';
import { kindsToCheck, readToCheck } from '../explain/read-cluster.ts';
import { InputError } from '../base/input-error.ts';
import { addTypeFlags, chooseTypes } from './choose-types.ts';
import { addFlags, booleanFlag, flag, readFlags } from './flags/flag.ts';
import { namespaceName } from './flags/value-types.ts';
import { printAnswer } from './print-answer.ts';
import { fromCluster, fromFiles, inputFlags } from './read-input.ts';

const flags = {
  namespace: flag(
    '-n, --namespace',
    namespaceName,
    'the namespace of the Service, and of objects in files that name none',
  ),
  all: booleanFlag('--all', 'list every Pod of a large Service'),
  ...inputFlags,
};

const KIND_WORDS = new Set(['svc', 'service', 'services']);

export function define(command: Command): void {
  command.argument('<service>', 'NAMESPACE/NAME, svc/NAME or NAME').argument('[name]', 'the name, after "svc"');
  addFlags(command, flags);
  addTypeFlags(command);
  command.action(async (first: string, second: string | undefined) => {
    if (second !== undefined && !KIND_WORDS.has(first))
      throw new InputError(`give one Service, not "${first}" and "${second}"`);
    const target = second === undefined ? first : `${first}/${second}`;
    const values = readFlags(command, flags);
    const { namespace, name } = parseTarget(target, values.namespace);
    const types = explainingTypes(await chooseTypes(command));
    const subjectIn = (fallback: string) => ({ namespace: namespace || fallback || 'default', name });
    const [inventory, subject] =
      values.files.length > 0
        ? [
            await fromFiles(values.files, kindsToCheck(types), { namespace: values.namespace, toCheck: true }),
            subjectIn(''),
          ]
        : await fromCluster(values, async (client, current) => {
            return [await readToCheck(client, types, subjectIn(current)), subjectIn(current)] as const;
          });
    const explanation = await explainService(types.filter(inventory.serves), inventory, subject);
    const { pods, findings } = explanation;
    await printAnswer(values.output, { pods, findings }, () => explanationLines(explanation, values.all));
  });
}

function parseTarget(target: string, flagged: string | undefined): { namespace: string | undefined; name: string } {
  const parts = target.split('/');
  const name = parts.pop() ?? '';
  if (KIND_WORDS.has(parts.at(-1) ?? '')) parts.pop();
  const [namespace = flagged] = parts;
  if (parts.length > 1 || !/^[\w.-]+$/.test(name) || (namespace !== undefined && !namespaceName.parse(namespace))) {
    throw new InputError(`"${target}" does not name a Service: give NAMESPACE/NAME, or svc/NAME -n NAMESPACE`);
  }
  if (flagged && namespace !== flagged) {
    throw new InputError(
      `"${target}" is in namespace ${namespace}, but --namespace is ${flagged}; for a Service, give svc/${name}`,
    );
  }
  return { namespace, name };
}
