import { setTimeout as sleep } from 'node:timers/promises';
import { printable } from '../base/printable.ts';
import { readPatience } from '../kube/read-patience.ts';
import { lossyOutput } from '../observe/log/lossy-output.ts';
import { runCommandLine } from './command-line.ts';
import { reserveOutput, writeOutput } from './standard-output.ts';

/** These run until they are stopped. Every other command prints an answer and ends. */
const SERVING = new Set(['run', 'demo']);
/** How long a log reader that has stalled may hold up the exit. */
const LOG_FLUSH_MS = 2000;

let isServing = false;

process.stdout.on('error', ({ code, message }: NodeJS.ErrnoException) => {
  if (isServing) return;
  // A reader such as `head` has all that it wants.
  if (code === 'EPIPE') process.exit();
  process.stderr.write(`troupe: cannot write the output: ${message}\n`);
  process.exit(1);
});
// A note that nobody reads is no reason to lose the answer.
process.stderr.on('error', () => {});

process.exitCode = await runCommandLine(process.argv.slice(2), (name) => {
  isServing = SERVING.has(name);
  if (isServing) prepareToServe();
  else prepareToAnswer();
});

const flushed = (stream: NodeJS.WriteStream) => new Promise<unknown>((resolve) => stream.write('', resolve));
const failure = isServing ? undefined : await new Promise((resolve) => writeOutput('', resolve));
if (!failure) {
  await Promise.race([Promise.all([process.stdout, process.stderr].map(flushed)), sleep(LOG_FLUSH_MS)]);
  // A timer or socket that an actor module left open must not keep the process.
  process.exit();
}

/** No reader may hold up the controllers, whether of the log or of what an actor prints. */
function prepareToServe(): void {
  lossyOutput(process.stderr);
  lossyOutput(process.stdout).onLoss((lines) =>
    process.stdout.write(`troupe: dropped ${lines} lines while this output's reader was behind\n`),
  );
}

function prepareToAnswer(): void {
  reserveOutput();
  let hasTold = false;
  readPatience.onWait = ({ message }, ms) => {
    if (!hasTold) process.stderr.write(`troupe: ${printable(message)}; trying again in ${Math.ceil(ms / 1000)} s\n`);
    hasTold = true;
  };
}
