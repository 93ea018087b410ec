import type { JSX } from 'preact';
import type { Condition } from '../condition-of.ts';
import type { OwnedSummary, Zone } from '../views/frame.ts';
import { number } from './format.ts';
import { Card, Empty } from './parts.tsx';

const CONDITIONS: readonly Condition[] = ['ready', 'not ready', 'draining', 'terminating'];

const classOf = (condition: Condition): string => `endpoints ${condition.replace(' ', '-')}`;
const sizeOf = ({ counts }: Zone): number => Object.values(counts).reduce((a, b) => a + b, 0);

/** Slices as bars that fill towards the limit. Kinds that hold no endpoints appear in the tracker alone. */
export function OwnedCard({ owned: { kind, limit, total, objects } }: { owned: OwnedSummary }): JSX.Element | null {
  const bars = objects.flatMap(({ name, content }) => (content ? [{ name, ...content }] : []));
  if (bars.length === 0 && limit === undefined) return null;
  const legend = CONDITIONS.map((condition) => (
    <span class="legend">
      <i class={classOf(condition)} /> {condition}
    </span>
  ));
  return (
    <Card title={kind.endsWith('s') ? kind : `${kind}s`} hint={legend}>
      {bars.length === 0 && <Empty title="It has none" />}
      <ul class="slices">
        {bars.map(({ name, about, zones }) => {
          const size = zones.reduce((sum, zone) => sum + sizeOf(zone), 0);
          const told = zones.map(({ name: zone, counts }) => {
            const parts = CONDITIONS.flatMap((condition) =>
              counts[condition] ? `${number(counts[condition])} ${condition}` : [],
            );
            return [zone, parts.join(', ')].filter(Boolean).join(': ');
          });
          return (
            <li key={name}>
              <code title={name}>{name}</code>
              <div class="bar" role="img" aria-label={told.join('; ')}>
                {zones.map((zone) => (
                  <div class="zone" style={{ width: `${(100 * sizeOf(zone)) / Math.max(limit ?? 0, size, 1)}%` }}>
                    {CONDITIONS.map(
                      (condition) =>
                        !!zone.counts[condition] && (
                          <i class={classOf(condition)} style={{ flexGrow: zone.counts[condition] }} />
                        ),
                    )}
                  </div>
                ))}
              </div>
              <span class="fill">
                {number(size)}
                {limit !== undefined && <span class="quiet"> / {number(limit)}</span>}
              </span>
              <span class="quiet">{about}</span>
              <span class="quiet zones">{told.join('  ·  ') || 'no endpoints'}</span>
            </li>
          );
        })}
      </ul>
      {total > objects.length && (
        <p class="caption">
          The first {objects.length} of {number(total)}.
        </p>
      )}
    </Card>
  );
}
