import { setTimeout as sleep } from 'node:timers/promises';

/** How long a log reader that has stalled may hold up the exit. */
const LOG_FLUSH_MS = 2000;

/** Resolves once standard output and standard error are written, or have had their time. */
export async function flushOutputs(): Promise<void> {
  const flushed = [process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done)));
  await Promise.race([Promise.all(flushed), sleep(LOG_FLUSH_MS)]);
}
