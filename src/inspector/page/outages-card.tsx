import type { JSX } from 'preact';
import type { Outage } from '../../endpoints/outage.ts';
import type { Front } from '../views/frame.ts';
import { capitalised, duration, elapsed, number, plural, timeOfDay } from './format.ts';
import { arrowsAmong, Card, Empty, heldHint, Tag, type Tone } from './parts.tsx';
import { serviceHref } from './place.ts';
import { useSteady } from './use-steady.ts';

const MINUTE = 60_000;
/** The axis keeps one of these lengths, so that bars do not stretch with each frame. */
const SPANS = [2, 4, 12, 20, 60, 120, 360, 720, 1440, 5760].map((minutes) => minutes * MINUTE);
const TICKS = [4, 3, 2, 1, 0];
const LANES = 12;

const endOf = ({ since, end }: Outage, now: number): number => (end ? since + end.downSeconds * 1000 : now);
const toneOf = ({ covered }: Outage): Tone => (covered ? 'warn' : 'bad');

function lengthOf(outage: Outage, now: number): string {
  const ms = endOf(outage, now) - outage.since;
  return ms < 1000 ? duration(Math.max(0, ms)) : elapsed(ms);
}

function summaryOf(outage: Outage, now: number): string {
  const { since, covered, end } = outage;
  return `${timeOfDay(since, now)}, ${lengthOf(outage, now)}${end ? `, ${end.how}` : ' so far'}${covered ? ', covered' : ''}`;
}

/** A lane for each Service, on one time axis that ends now. */
export function OutagesCard(
  props: Pick<Front, 'outages' | 'outageCount' | 'gaps' | 'startedAt'> & { now: number },
): JSX.Element {
  const { outages, outageCount, gaps, startedAt, now } = props;
  const lanes = [...Map.groupBy(outages, ({ namespace, service }) => `${namespace}/${service}`)].slice(0, LANES);
  const { rows, waiting, handlers } = useSteady(lanes, ([key]) => key);
  const shown = lanes.flatMap(([, each]) => each);
  const reach = Math.min(now - startedAt, Math.max(0, ...shown.map(({ since }) => now - since)));
  const span = SPANS.find((ms) => ms >= reach) ?? reach;
  const placed = (from: number, to: number): Record<'right' | 'width', string> => ({
    right: `${Math.max(0, (100 * (now - to)) / span)}%`,
    width: `${(100 * (to - Math.max(from, now - span))) / span}%`,
  });
  const blind = [{ since: -Infinity, until: startedAt }, ...gaps].filter(({ until = now }) => until > now - span);
  const count =
    shown.length < outageCount ? `The latest ${shown.length} of ${number(outageCount)}` : plural(outageCount, 'outage');
  return (
    <Card
      title="Recent outages"
      hint={heldHint(waiting, rows.length > 0 && `${count}. Where it is hatched, troupe was not watching.`)}
    >
      {rows.length === 0 ? (
        <Empty title="None">troupe has seen no outage since it started at {timeOfDay(startedAt, now)}.</Empty>
      ) : (
        <ol class="lanes rows" onKeyDown={arrowsAmong('a')} {...handlers}>
          <li class="axis" aria-hidden="true">
            <span class="ticks quiet">
              {TICKS.map((n) => (
                <span>{n === 0 ? 'now' : `−${tickOf((span * n) / 4)}`}</span>
              ))}
            </span>
          </li>
          {rows.map(({ key, item: [, each] }) => {
            const [latest] = each as [Outage];
            return (
              <li key={key}>
                <a href={serviceHref(key)}>
                  <span class="name">
                    <strong>{key}</strong> <span class="quiet">{summaryOf(latest, now)}</span>
                  </span>
                  <span class="lane">
                    {blind.map(({ since, until = now }) => (
                      <i class="blind" style={placed(since, until)} />
                    ))}
                    {each.map((outage) => (
                      <i
                        class={`outage ${toneOf(outage)} ${outage.end ? 'ended' : ''}`}
                        title={`${summaryOf(outage, now)}: ${outage.cause.message}`}
                        style={placed(outage.since, endOf(outage, now))}
                      />
                    ))}
                  </span>
                  <span class="cause quiet">{capitalised(latest.cause.message)}</span>
                </a>
              </li>
            );
          })}
        </ol>
      )}
    </Card>
  );
}

function tickOf(ms: number): string {
  if (ms % MINUTE !== 0 && ms < 2 * MINUTE) return `${ms / 1000}\u00a0s`;
  return ms < 120 * MINUTE ? `${Math.round(ms / MINUTE)}\u00a0min` : `${Number((ms / 60 / MINUTE).toFixed(1))}\u00a0h`;
}

/** One Service's, each with the cause that it had then. */
export function OutageList({ outages, now }: { outages: readonly Outage[]; now: number }): JSX.Element | null {
  if (outages.length === 0) return null;
  return (
    <Card title="Outages" hint="Each with its cause at the time.">
      <ul class="findings">
        {outages.map((outage) => (
          <li class="outage-line">
            <Tag tone={outage.end ? 'plain' : toneOf(outage)}>{summaryOf(outage, now)}</Tag>
            <span>{capitalised(outage.cause.message)}</span>
          </li>
        ))}
      </ul>
    </Card>
  );
}
