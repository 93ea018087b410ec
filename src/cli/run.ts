import type { Command } from 'commander';
import { addTypeFlags, chooseTypes } from './choose-types.ts';
import { defineRun } from './run-types.ts';

export function define(command: Command): void {
  defineRun(command, { types: () => chooseTypes(command) });
  addTypeFlags(command);
}
