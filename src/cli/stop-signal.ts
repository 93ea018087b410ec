import { constants } from 'node:os';

/** npm passes on a Ctrl-C that the terminal has already sent to us. */
const ECHO_MS = 500;

/** Resolves with the first SIGTERM or SIGINT. A later one ends the process at once. */
export function stopSignal(): Promise<string> {
  let firstAt: number | undefined;
  return new Promise((resolve) => {
    for (const signal of ['SIGTERM', 'SIGINT'] as const) {
      process.on(signal, () => {
        firstAt ??= performance.now();
        if (performance.now() - firstAt > ECHO_MS) process.exit(128 + constants.signals[signal]);
        resolve(signal);
      });
    }
  });
}
