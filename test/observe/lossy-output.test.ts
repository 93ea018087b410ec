import { Writable } from 'node:stream';
import { setImmediate as tick } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { lossyOutput } from '../../src/observe/log/lossy-output.ts';

function reader(isStopped) {
  const [lines, losses, held] = [[], [], []];
  const stream = new Writable({
    write(chunk, _encoding, done) {
      lines.push(String(chunk));
      if (isStopped) held.push(done);
      else done();
    },
  });
  const output = lossyOutput(stream);
  output.onLoss((count) => losses.push(count));
  const resume = () => ((isStopped = false), held.pop()(), tick());
  return { stream, output, lines, losses, resume };
}

it.each([1, 5000])('holds a bounded number of lines of %i bytes, and tells how many it dropped', async (size) => {
  const { stream, output, lines, losses, resume } = reader(true);
  const line = '\n'.padStart(size);
  for (let count = 0; count < 40_000; count++) stream.write(line);
  expect(losses).toEqual([]);
  await resume();
  expect(lines.length * (size + 128)).toBeLessThan(2 ** 22 + size + 128);
  expect([losses, output.dropped]).toEqual([[40_000 - lines.length], 40_000 - lines.length]);
  stream.write('again\n');
  expect(lines.at(-1)).toBe('again\n');
});

it('drops nothing of a burst that the reader takes at once', () => {
  const { stream, lines } = reader(false);
  for (let count = 0; count < 10; count++) stream.write('a'.repeat(2 ** 20));
  expect(lines).toHaveLength(10);
});
