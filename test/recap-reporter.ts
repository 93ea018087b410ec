import type { Reporter } from 'vitest/node';

/** Ends a run with a line for each failure, as one long diff would push the others out of a log's tail. */
export const recapReporter: Reporter = {
  onTestRunEnd(modules) {
    for (const module of modules) {
      const tell = (name: string, { message }: { message: string }) =>
        console.error(`FAILED ${module.relativeModuleId} > ${name}: ${message.replaceAll(/\s+/g, ' ').slice(0, 300)}`);
      for (const suite of [module, ...module.children.allSuites()]) suite.errors().forEach((it) => tell('set-up', it));
      for (const test of module.children.allTests('failed')) tell(test.fullName, test.result().errors![0]!);
    }
  },
};
