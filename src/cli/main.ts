import { runCommandLine } from './command-line.ts';

/** How long a log reader that has stalled may hold up the exit. */
const LOG_FLUSH_MS = 2000;

process.stdout.on('error', ({ code, message }: NodeJS.ErrnoException) => {
  // A reader such as `head` has all that it wants.
  if (code === 'EPIPE') process.exit();
  process.stderr.write(`troupe: cannot write the output: ${message}\n`);
  process.exit(1);
});

process.exitCode = await runCommandLine(process.argv.slice(2));

// A timer or socket that an actor module left open must not keep the process.
process.stdout.write('', (error) => {
  if (error) return;
  process.stderr.write('', () => process.exit());
  setTimeout(() => process.exit(), LOG_FLUSH_MS);
});
