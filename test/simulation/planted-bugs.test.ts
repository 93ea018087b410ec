import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PLANTED_BUGS } from './planted-bugs.ts';

test.each(PLANTED_BUGS)('$name can be planted in $file', ({ file, right }) => {
  const source = readFileSync(new URL(`../../${file}`, import.meta.url), 'utf8');
  expect(source.split(right).length - 1, `mend planted-bugs.ts: places that read ${JSON.stringify(right)}`).toBe(1);
});
