import type { Command } from 'commander';
import { systemClock } from '../base/clock.ts';
import { printable } from '../base/printable.ts';
import { count, some } from '../explain/wording.ts';
import { ApiClient } from '../kube/api-client.ts';
import { connect } from '../kube/connection/connect.ts';
import { ELECTION_DEFAULTS } from '../kube/election/election-options.ts';
import { addTypeFlags, chooseTypes } from './choose-types.ts';
import { clusterFlags, namespacesFlag } from './flags/cluster-flags.ts';
import { addFlags, booleanFlag, flag, readFlags } from './flags/flag.ts';
import { namespaceName, oneOf, text } from './flags/value-types.ts';
import { printAnswer } from './print-answer.ts';
import { carryOut } from './uninstall/carry-out.ts';
import { type Departure, departureOf } from './uninstall/departure.ts';
import { departureLines, departureObject } from './uninstall/describe-departure.ts';
import { survey } from './uninstall/survey.ts';

/** For objects that change between the survey and the write. */
const ROUNDS = 3;

const flags = {
  yes: booleanFlag('--yes', 'do it; without this, nothing is changed'),
  namespaces: namespacesFlag,
  output: flag('-o, --output', oneOf(['text', 'json', 'yaml']), 'the form of the answer', 'text'),
  ...clusterFlags,
  leaseName: flag('--leader-elect-resource-name', text('name'), 'its Lease, if another troupe goes on running'),
  leaseNamespace: flag('--leader-elect-resource-namespace', namespaceName, "that Lease's namespace"),
};

const sizeOf = ({ slices, endpoints, finalized }: Departure): number =>
  slices.length + endpoints.length + finalized.length;
const note = (line: string): void => void process.stderr.write(`troupe: ${printable(line)}\n`);

export function define(command: Command): void {
  addFlags(command, flags);
  addTypeFlags(command);
  command.action(async () => {
    const { yes, namespaces, output, leaseName, leaseNamespace, ...cluster } = readFlags(command, flags);
    const installation = {
      types: await chooseTypes(command),
      partly: command.getOptionValue('controllers') !== undefined,
      lease: { name: leaseName, namespace: leaseNamespace },
    };
    const { transport } = await connect(cluster);
    try {
      const client = new ApiClient(transport, systemClock);
      const look = async (): Promise<[Departure, unread: string[]]> => {
        const found = await survey(client, transport, namespaces, leaseNamespace ?? ELECTION_DEFAULTS.namespace);
        return [departureOf(found, installation), [...found.unread.keys()]];
      };
      let [departure, unread] = await look();
      if (unread.length > 0) note(`could not look for finalizers in ${some(unread)}`);
      await printAnswer(output, departureObject(departure), () => [
        ...departureLines(departure),
        closingLine(departure, yes),
      ]);
      if (!yes) return departure.running.forEach((lease) => note(stillRuns(lease)));

      for (let round = 0; ; round++) {
        if (departure.running[0]) throw new Error(stillRuns(departure.running[0]));
        if (departure.rivals[0]) throw new Error(goesOn(departure.rivals[0]));
        if (sizeOf(departure) === 0) return round > 0 ? note('done') : undefined;
        if (round === ROUNDS) throw new Error('its objects keep changing, so some troupe may still run: stop it first');
        const failures = await carryOut(client, departure);
        if (failures.length > 0) throw new Error(`${count(failures.length, 'write')} failed: ${some(failures, 3)}`);
        [departure] = await look();
      }
    } finally {
      transport.close();
    }
  });
}

function closingLine(departure: Departure, yes: boolean): string {
  if (sizeOf(departure) === 0) return 'There is nothing to remove.';
  return `${count(sizeOf(departure), 'object')} to change.${yes ? '' : ' Nothing was changed: add --yes to do it.'}`;
}

function goesOn({ metadata: { namespace, name } }: Departure['rivals'][number]): string {
  return `another troupe holds the Lease ${namespace}/${name}, and these slices may be its own: name the types that leave with --controllers`;
}

function stillRuns({ metadata: { namespace, name }, spec }: Departure['running'][number]): string {
  const other = 'if that is another installation, name yours with --leader-elect-resource-name';
  return `troupe still runs, as ${spec?.holderIdentity} holds the Lease ${namespace}/${name}: stop it first, or, ${other}`;
}
