import type { JSX } from 'preact';
import type { Path, Stop } from '../views/frame.ts';
import { Findings, Pin, toneOfFinding } from './findings.tsx';
import { Card, Meter, type Tone, toneOfReady } from './parts.tsx';
import { middle, Wires } from './wires.tsx';

/** The way of a request, with a pin where each finding belongs. */
export function PathCard({ path: { stages, findings } }: { path: Path }): JSX.Element {
  const toneAt = ({ id, ready }: Stop): Tone => {
    const tones = [...findings.filter(({ at }) => at === id).map(toneOfFinding), ready && toneOfReady(ready)];
    return (['bad', 'warn', 'good'] as const).find((tone) => tones.includes(tone)) ?? 'plain';
  };
  return (
    <Card title="Path" hint="The way of a request, with what troupe check finds on it.">
      <div class="way">
        {stages.map(({ title, stops }, n) => {
          const before = stages[n - 1]?.stops.map(({ id }) => id);
          const wires = stops.flatMap((stop) =>
            stop.from.map((from) => ({
              from: middle(from, before ?? []),
              to: middle(stop, stops),
              look: toneAt(stop),
              dashed: stop.absent === true || stop.ready?.ready === 0,
            })),
          );
          return (
            <>
              {before && <Wires wires={wires} />}
              <h3>{title}</h3>
              <ul aria-label={title}>
                {stops.map((stop) => (
                  <li key={stop.id}>
                    <div class={`stop ${toneAt(stop)} ${stop.absent ? 'absent' : ''}`}>
                      <span class="pins">
                        {findings.map((finding, at) => finding.at === stop.id && <Pin finding={finding} n={at} />)}
                      </span>
                      <strong>{stop.name}</strong>
                      {stop.ready && <Meter counts={stop.ready} />}
                      {stop.lines.map((line) => (
                        <span class="quiet" title={line}>
                          {line}
                        </span>
                      ))}
                    </div>
                  </li>
                ))}
              </ul>
            </>
          );
        })}
      </div>
      <Findings findings={findings} pinned />
    </Card>
  );
}
