import { expect, it } from 'vitest';
import { progressLine } from '../../../src/explain/files/progress-line.ts';

function written(isTTY: boolean, megabytes: number[]): string[] {
  const texts: string[] = [];
  const line = progressLine({ isTTY, write: (text) => texts.push(text) });
  for (const each of megabytes) line.show(each * 1e6, 20e6);
  line.clear();
  return texts;
}

it('shows progress on a terminal only, for large input only, and then erases it', () => {
  expect(written(true, [1, 9, 10])).toEqual(['\r\u001b[KReading: 9 of 20 MB', '\r\u001b[K']);
  expect(written(true, [1])).toEqual([]);
  expect(written(false, [1, 9, 10])).toEqual([]);
});
