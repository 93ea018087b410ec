import { HOW_TO_GET_BINARIES, provideBinaries, provideHelm } from './harness/binaries.ts';

export default function setup(): void {
  if (!provideBinaries()) skip('the real-cluster tests', HOW_TO_GET_BINARIES);
  if (!provideHelm()) skip("the Helm chart's tests", 'put helm, micromamba or conda on PATH');
}

function skip(what: string, cure: string): void {
  if (process.env.CI === 'true') throw new Error(`CI must run ${what}: ${cure}.`);
  console.error(`Skipping ${what}: ${cure}.`);
}
