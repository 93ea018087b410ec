import { printable } from '../base/printable.ts';
import { readPatience } from '../kube/read-patience.ts';
import { lossyOutput } from '../observe/log/lossy-output.ts';
import { runCommandLine } from './command-line.ts';
import { flushOutputs } from './flush-outputs.ts';
import { reserveOutput, writeOutput } from './standard-output.ts';

/** These run until they are stopped. Every other command prints an answer and ends. */
const SERVING = new Set(['run', 'demo']);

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

void main();

async function main(): Promise<void> {
  process.exitCode = await runCommandLine(process.argv.slice(2), (name) => {
    isServing = SERVING.has(name);
    if (isServing) prepareToServe();
    else prepareToAnswer();
  });
  const failure = isServing ? undefined : await new Promise((resolve) => writeOutput('', resolve));
  if (failure) return;
  await flushOutputs();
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
