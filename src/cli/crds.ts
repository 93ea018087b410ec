import type { Command } from 'commander';
import { CRDS } from '../../actors/catalog/crds.ts';
import { InputError } from '../base/input-error.ts';
import { loadOwnTypes } from './choose-types.ts';
import { customResourceDefinitions } from './custom-resource-definitions.ts';
import { listFlag } from './flags/flag.ts';
import { text } from './flags/value-types.ts';
import { toYaml } from './to-yaml.ts';
import { writeOutput } from './standard-output.ts';

const actorFlag = listFlag(
  '--actor',
  text('file or package'),
  "print the CRDs of its types' kinds; repeatable (default: the catalog's)",
);

export function define(command: Command): void {
  actorFlag.addTo(command);
  command.action(async () => {
    const sources = actorFlag.read(command);
    const types = (await loadOwnTypes(sources)).map(({ type }) => type);
    const crds = sources.length > 0 ? customResourceDefinitions(types) : CRDS;
    if (crds.length === 0)
      throw new InputError(`no kind in ${sources.join(' or ')} has a "spec" schema, so none has a CRD`);
    writeOutput(toYaml(crds));
  });
}
