import { HOW_TO_GET_BINARIES, provideBinaries } from './harness/binaries.ts';

export default function setup(): void {
  if (provideBinaries()) return;
  if (process.env.CI === 'true') throw new Error(`CI must run the real-cluster tests: ${HOW_TO_GET_BINARIES}.`);
  console.error(`Skipping the real-cluster tests: ${HOW_TO_GET_BINARIES}.`);
}
