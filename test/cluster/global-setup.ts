import { HOW_TO_GET_BINARIES, provideBinaries, provideTool } from './harness/binaries.ts';

export default function setup(): void {
  if (!provideBinaries()) skip('the real-cluster tests', HOW_TO_GET_BINARIES);
  for (const tool of ['helm', 'coredns', 'traefik'] as const) {
    if (!provideTool(tool)) skip(`the tests that use ${tool}`, `put ${tool}, micromamba or conda on PATH`);
  }
}

function skip(what: string, cure: string): void {
  if (process.env.CI === 'true') throw new Error(`CI must run ${what}: ${cure}.`);
  console.error(`Skipping ${what}: ${cure}.`);
}
