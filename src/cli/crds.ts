import type { Command } from 'commander';
import { CRDS } from '../../actors/catalog/crds.ts';
import { toYaml } from './to-yaml.ts';

export function define(command: Command): void {
  command.action(() => void process.stdout.write(toYaml(CRDS)));
}
