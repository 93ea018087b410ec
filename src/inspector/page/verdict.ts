import type { Front, Shell, Standing } from '../views/frame.ts';
import { inNamespaces, number, plural } from './format.ts';
import type { Tone } from './parts.tsx';

/** Whether what a page shows may be out of date. `key` is that of its Service or actor. */
export function isStale({ broken }: Shell, key = ''): boolean {
  const namespace = key.slice(0, Math.max(0, key.indexOf('/')));
  return broken.some(
    ({ namespaces, unlisted }) => !namespaces || (namespace === '' ? !unlisted : namespaces.includes(namespace)),
  );
}

/** The one thing to know. It says that all is well only where it would have seen otherwise. */
export function verdictOf({ counts, troubledCount, waiting, groups }: Front, { broken }: Shell): [Tone, string] {
  const count = (standing: Standing): number => counts[standing] ?? 0;
  const are = (n: number, noun = 'Service'): string => `${plural(n, noun)} ${n === 1 ? 'is' : 'are'}`;
  if (count('down') > 0) return ['bad', `${are(count('down'))} down`];
  if (broken.length > 0 || waiting.length > 0) {
    const some = waiting.length === 0 && broken.every(({ namespaces }) => namespaces);
    const where = some ? [...new Set(broken.flatMap(({ namespaces = [] }) => namespaces))] : undefined;
    return ['warn', `troupe cannot tell how the Services${inNamespaces(where)} stand`];
  }
  if (count('covered') > 0) return ['warn', `${are(count('covered'))} down, and covered`];
  if (troubledCount > 0) return ['bad', `No Service is down, but ${are(troubledCount, 'actor')} in trouble`];
  if (count('degraded') > 0) return ['warn', `${are(count('degraded'))} degraded`];
  if (count('starting') > 0) return ['plain', `${are(count('starting'))} yet to start`];
  const emptied = groups.reduce((n, { size }) => n + size, 0);
  if (emptied > 0) return ['plain', `${are(emptied)} newly empty`];
  if (count('serving') === 0) return ['plain', 'troupe follows no Service that has endpoints'];
  if (count('empty') + count('unfollowed') > 0) return ['good', `${are(count('serving'))} serving, and none is down`];
  return [
    'good',
    count('serving') === 1 ? 'The one Service is serving' : `All ${number(count('serving'))} Services are serving`,
  ];
}
