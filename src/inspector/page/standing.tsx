import type { JSX } from 'preact';
import type { ServiceSummary, Standing } from '../views/frame.ts';
import { elapsed, timeOfDay } from './format.ts';
import { Tag, type Tone } from './parts.tsx';

export const STANDINGS: Readonly<Record<Standing, { readonly tone: Tone; readonly name: string }>> = {
  down: { tone: 'bad', name: 'down' },
  covered: { tone: 'warn', name: 'down, covered' },
  degraded: { tone: 'warn', name: 'degraded' },
  starting: { tone: 'plain', name: 'yet to start' },
  empty: { tone: 'plain', name: 'empty' },
  serving: { tone: 'good', name: 'serving' },
  unfollowed: { tone: 'plain', name: 'not followed' },
};

export function StandingTag({ standing }: { standing: Standing }): JSX.Element {
  const { tone, name } = STANDINGS[standing];
  return <Tag tone={tone}>{name}</Tag>;
}

export function Since({
  service: { since, orEarlier },
  now,
}: {
  service: ServiceSummary;
  now: number;
}): JSX.Element | null {
  if (since === undefined) return null;
  return (
    <span class="since">
      <strong>
        for {orEarlier && 'at least '}
        {elapsed(now - since)}
      </strong>{' '}
      <span class="quiet">
        since <time>{timeOfDay(since, now)}</time>
      </span>
    </span>
  );
}
