import fc from 'fast-check';
import { expect } from 'vitest';

/** `SEED=7 RUNS=100000 npx vitest run test/fuzz` searches further. */
export const seeded = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 1500) };

/**
 * Runs `check` on seeded inputs. It returns whether the decoder accepted one, and both answers must come up in one
 * run of twenty, so that the inputs neither all bounce off the first check nor all pass it.
 */
export function fuzz<T>(inputs: fc.Arbitrary<T>, check: (input: T) => boolean): void {
  let accepted = 0;
  fc.assert(
    fc.property(inputs, (input) => void (accepted += Number(check(input)))),
    seeded,
  );
  expect(Math.min(accepted, seeded.numRuns - accepted)).toBeGreaterThan(seeded.numRuns / 20);
}

/** The result, or undefined for an error of this class with a one-line message. Any other error is thrown on. */
export function unlessRefused<T>(refusal: new (...args: never[]) => Error, decode: () => T): T | undefined {
  try {
    return decode();
  } catch (error) {
    if (error instanceof refusal && /^[^\n\r]+$/.test(error.message)) return undefined;
    throw error;
  }
}

/** Valid texts as they are, or with a few characters put in, taken out or replaced. */
export function damaged(valid: fc.Arbitrary<string>, alphabet: string): fc.Arbitrary<string> {
  const insert = fc.constantFrom('', ...alphabet.split(''), '\n', '\0', '\ud800', '٣', ' ');
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(2), insert), { maxLength: 3 });
  return fc.tuple(valid, edits).map(([text, all]) =>
    all.reduce((edited, [where, cut, put]) => {
      const at = where % (edited.length + 1);
      return edited.slice(0, at) + put + edited.slice(at + cut);
    }, text),
  );
}
