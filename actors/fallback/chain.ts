import type { Service } from 'kube-troupe';
import { fallbackNameOf } from './annotations.ts';

export const MOST_LINKS = 8;

export interface Chain {
  /** The Services to fall back to, in order. None is there twice, and the subject never. */
  readonly links: readonly Service[];
  /** The name at which it breaks off, if it does not simply end. */
  readonly broken?: { readonly why: 'missing' | 'cycle' | 'tooLong'; readonly name: string };
}

export function chainOf(subject: Service, find: (name: string) => Service | undefined): Chain {
  const links: Service[] = [];
  const seen = new Set([subject.metadata.name]);
  for (let name = fallbackNameOf(subject); name !== undefined; ) {
    if (seen.has(name)) return { links, broken: { why: 'cycle', name } };
    if (links.length === MOST_LINKS) return { links, broken: { why: 'tooLong', name } };
    const link = find(name);
    if (!link) return { links, broken: { why: 'missing', name } };
    seen.add(name);
    links.push(link);
    name = fallbackNameOf(link);
  }
  return { links };
}
