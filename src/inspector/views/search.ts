import type { ObservedRuntime } from '../../observe/observed-runtime.ts';
import type { Found } from './frame.ts';
import { type ServiceSummaries, servesServices } from './service-summaries.ts';

const SHOWN = 20;

type Hit = Found['hits'][number];

/** The Services, fleets and actors whose names have every word of the text. Those named just so come first. */
export function search({ pools }: ObservedRuntime, summaries: ServiceSummaries, text: string): Found {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return { hits: [], total: 0 };
  const matches = (name: string): boolean => words.every((word) => name.includes(word));
  const [services, others] = [new Set<string>(), [] as Hit[]];
  for (const [name, { type, actors }] of pools) {
    const serves = servesServices(type);
    if (matches(name)) others.push({ type: name });
    for (const key of actors.keys()) {
      const lower = key.toLowerCase();
      if (serves && matches(lower)) services.add(key);
      // A type's name alone finds its fleet, and not each of its actors.
      if (matches(`${name} ${lower}`) && words.some((word) => lower.includes(word))) others.push({ type: name, key });
    }
  }
  const all: Hit[] = [...[...services].sort().map((key) => ({ key })), ...others];
  const isExact = ({ type, key = type }: Hit): boolean => key === words[0] || key?.endsWith(`/${words[0]}`) === true;
  const hits = [...all.filter(isExact), ...all.filter((hit) => !isExact(hit))].slice(0, SHOWN);
  return {
    hits: hits.map((hit) => (hit.type ? hit : { ...hit, standing: summaries.standingOf(hit.key ?? '') })),
    total: all.length,
  };
}
