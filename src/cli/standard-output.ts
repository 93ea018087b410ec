let write: typeof process.stdout.write | undefined;

/** How a command prints: after `reserveOutput`, nothing else reaches standard output. */
export function writeOutput(text: string, done?: (error?: Error | null) => void): void {
  if (write) write(text, done);
  else process.stdout.write(text, done);
}

/** Sends what an actor file or its libraries print to standard error, so that the answer stays valid JSON or YAML. */
export function reserveOutput(): void {
  write = process.stdout.write.bind(process.stdout);
  process.stdout.write = (...args: unknown[]): boolean => {
    Reflect.apply(process.stderr.write.bind(process.stderr), undefined, args);
    // A stream that is piped here would wait for a 'drain' that never comes.
    return true;
  };
}
