import type { Command } from 'commander';
import type { AnyStateMachine } from 'xstate';
import { InputError } from '../base/input-error.ts';
import { chartOf } from '../inspector/chart/chart-of.ts';
import { toDefinition } from '../inspector/chart/to-definition.ts';
import { toMermaid } from '../inspector/chart/to-mermaid.ts';
import { typeMachine } from '../inspector/chart/type-machine.ts';
import { informerMachine } from '../kube/informer-machine.ts';
import { poolMachine } from '../runtime/root/pool-machine.ts';
import { rootMachine } from '../runtime/root/root-machine.ts';
import { addTypeFlags, chooseTypes } from './choose-types.ts';
import { flag } from './flags/flag.ts';
import { oneOf } from './flags/value-types.ts';
import { printAnswer } from './print-answer.ts';

const formatFlag = flag('--format', oneOf(['mermaid', 'svg', 'json']), "json is the machine's definition", 'mermaid');

const OWN_CHARTS = [
  { name: 'root', machine: rootMachine },
  { name: 'informer', machine: informerMachine },
  { name: 'pool', machine: poolMachine },
];

export function define(command: Command): void {
  command.argument('<type>', 'an actor type, root, informer or pool');
  formatFlag.addTo(command);
  addTypeFlags(command);
  command.action(async (given: string) => {
    const format = formatFlag.read(command);
    const { name, machine } = await find(given, command);
    if (format === 'json') return printAnswer('json', toDefinition(machine), () => []);
    const chart = chartOf(machine, name);
    const text =
      format === 'svg' ? await (await import('../inspector/chart/to-svg.tsx')).toSvg(chart) : toMermaid(chart);
    return printAnswer('text', {}, () => text.trimEnd().split('\n'));
  });
}

/** The name of a group stands for its first type. */
async function find(given: string, command: Command): Promise<{ name: string; machine: AnyStateMachine }> {
  const types = await chooseTypes(command);
  const type = types.find(({ name }) => name === given) ?? types.find(({ group }) => group === given);
  if (type) return { name: type.name, machine: typeMachine(type) };
  const own = OWN_CHARTS.find(({ name }) => name === given);
  if (own) return own;
  const names = [...OWN_CHARTS, ...types].map(({ name }) => name).join(', ');
  throw new InputError(`there is no actor type "${given}": choose from ${names}, or add yours with --actor`);
}
