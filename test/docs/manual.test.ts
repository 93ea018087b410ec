import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

const read = (file) => readFileSync(file, 'utf8');
const prose = (file) => read(file).replaceAll(/```[^]*?```/g, '');
const found = (text, pattern) => [...text.matchAll(pattern)].map(([, first]) => first);
const PAGES = readdirSync('docs').flatMap((file) => (file.endsWith('.md') ? `docs/${file}` : []));
const MANUAL = ['README.md', ...PAGES];

/** As GitHub makes them. */
const anchorsOf = (file) =>
  found(prose(file), /^#+ (.*)/gm).map((heading) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

const linksOf = (file) => found(prose(file), /(?:\]\(|src=")(?!https?:)([^)"]+)/g);

test('the manual has under 15,000 words, as wc counts them', () => {
  expect(MANUAL.map(read).join('\n').match(/\S+/g).length).toBeLessThan(15_000);
});

test.each([...MANUAL, 'CHANGELOG.md'])('the links and source paths in %s lead somewhere', (file) => {
  const broken = linksOf(file).filter((link) => {
    const [path, anchor] = link.split('#');
    const target = path ? join(dirname(file), path) : file;
    return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
  });
  const missing = found(prose(file), /`((?:src|test|actors|deploy)\/[\w./-]*)`/g).filter((path) => !existsSync(path));
  expect([...broken, ...missing]).toEqual([]);
});

test('the README links to every page', () => {
  expect(linksOf('README.md')).toEqual(expect.arrayContaining(PAGES));
});

test('the manual names every alert, and no other', () => {
  const alerts = found(read('deploy/helm/kube-troupe/alerts.yaml'), /- alert: (\w+)/g);
  expect(alerts).toContain('TroupeServiceDown');
  expect(new Set(found(read('docs/monitoring.md'), /`(Troupe\w+)`/g))).toEqual(new Set(alerts));
});
