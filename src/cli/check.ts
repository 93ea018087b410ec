import type { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { checkEnvironments } from '../explain/check/check-environments.ts';
import { SEVERITIES } from '../explain/check/problem.ts';
import { reportLines } from '../explain/check/problem-lines.ts';
import { toSarif } from '../explain/check/sarif.ts';
import { explainingTypes } from '../explain/explain-service.ts';
import { kindsToCheck, readToCheck } from '../explain/read-cluster.ts';
import { addTypeFlags, chooseTypes } from './choose-types.ts';
import { addFlags, booleanFlag, flag, readFlags } from './flags/flag.ts';
import { namespaceName, oneOf } from './flags/value-types.ts';
import { printAnswer } from './print-answer.ts';
import { environmentsFromFiles, fromCluster, inputFlags } from './read-input.ts';
import { tuneV8ForOneAnswer } from './tune-v8.ts';

const flags = {
  namespace: flag(
    '-n, --namespace',
    namespaceName,
    "the namespace to check, and that of objects in files that name none (default: the kubeconfig's; in files, all)",
  ),
  ...inputFlags,
  output: flag('-o, --output', oneOf(['text', 'json', 'yaml', 'sarif']), 'the form of the answer', 'text'),
  failOn: flag('--fail-on', oneOf(['error', 'warning', 'info', 'never']), 'exit 1 for this severity or worse', 'error'),
  all: booleanFlag('--all', 'print the notes too'),
};

export function define(command: Command): void {
  command.option('-A, --all-namespaces', 'check every namespace');
  addFlags(command, flags);
  addTypeFlags(command);
  command.action(async ({ allNamespaces }: { allNamespaces?: boolean }) => {
    tuneV8ForOneAnswer();
    const values = readFlags(command, flags);
    const types = explainingTypes(await chooseTypes(command));
    let namespace = allNamespaces ? undefined : values.namespace;
    const environments =
      values.files.length > 0
        ? await environmentsFromFiles(values.files, kindsToCheck(types), { namespace: values.namespace, toCheck: true })
        : await fromCluster(values, async (client, current) => {
            if (!allNamespaces) namespace ??= current || 'default';
            return [{ name: '', inventory: await readToCheck(client, types, { namespace }) }];
          });
    const { services, findings } = await checkEnvironments(types, environments, { namespace });
    const failing = SEVERITIES.slice(0, SEVERITIES.findIndex((each) => each === values.failOn) + 1);
    if (findings.some(({ severity }) => failing.includes(severity))) process.exitCode = 1;
    const { output } = values;
    const answer = output === 'sarif' ? toSarif(findings, manifest.version, process.cwd()) : { services, findings };
    const lines = (): string[] =>
      reportLines({ services, findings }, values.all || failing.includes('info'), namespace);
    await printAnswer(output === 'sarif' ? 'json' : output, answer, lines);
  });
}
