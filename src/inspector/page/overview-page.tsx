import type { ComponentChildren, JSX } from 'preact';
import { activeStates, type Chart } from '../chart/chart.ts';
import { type Overview, type Shell, TROUBLES, type WatchedKind } from '../views/frame.ts';
import { ChartPane } from './chart-pane.tsx';
import { flowOf } from './flow-of.ts';
import { kindsText, number, plural, rate, timeOfDay } from './format.ts';
import { NoteLine } from './note-line.tsx';
import { Card, Empty, heldHint, Sign, type Tone } from './parts.tsx';
import { hrefOf } from './place.ts';
import { useSteady } from './use-steady.ts';
import { Wiring } from './wiring.tsx';

const MODES: Readonly<Record<string, string>> = {
  shadow: 'It plans, and writes nothing.',
  alongside: 'It writes what no stock controller does.',
  replace: 'It writes in place of the stock controllers.',
};

type Props = { readonly overview: Overview; readonly shell: Shell };
/** A value, what to say of it, and how it stands. */
type Tile = readonly [value: string, note: ComponentChildren, tone?: Tone];

export function OverviewPage({ overview, shell, chart }: Props & { chart: Chart }): JSX.Element {
  const active = activeStates(chart, overview.state);
  const flow = flowOf(overview.rates);
  const latest = useSteady(overview.latest, (happening) => JSON.stringify(happening));
  return (
    <div class="overview">
      <header class="heading">
        <h1>Wiring</h1>
        <p>
          Each Service has actors: statecharts that keep its endpoints right. The root routes the cluster's changes to
          the actors, and makes their writes.
        </p>
      </header>
      <Tiles overview={overview} shell={shell} />
      <Card title="Kinds and types" hint="Choose a type to see its actors.">
        <Wiring overview={overview} />
        {[...new Set(neededKinds(overview).flatMap(({ error }) => error ?? []))].map((error) => (
          <p class="caption note-line">
            <Sign tone="bad" /> {error}
          </p>
        ))}
      </Card>
      <Card title="Latest activity" hint={heldHint(latest.waiting, 'Choose a line to see its cause.')} class="latest">
        {overview.latest.length === 0 ? (
          <Empty title="Nothing yet">
            {shell.role === 'leader' ? 'Everything was right already.' : 'This process only plans.'}
          </Empty>
        ) : (
          <ol {...latest.handlers}>
            {latest.rows.map(({ key, item: { at, actor, note } }) => (
              <li key={key}>
                <a href={hrefOf(actor)}>
                  <strong>{actor.key}</strong>
                  <time>{timeOfDay(at)}</time>
                  <NoteLine note={note} />
                </a>
              </li>
            ))}
          </ol>
        )}
      </Card>
      <Card title="The root" hint="It runs the watches, holds the Lease and supervises every actor." class="chart root">
        <ChartPane
          chart={chart}
          state={(id) => ({ lit: active.has(id) })}
          rates={false}
          flow={(ids) => ({ lit: flow(ids).lit })}
          caption="Filled states are active. Dashed regions run side by side. Point at a state to read what it means."
        />
      </Card>
    </div>
  );
}

/** Those of a dormant type alone are not missed. */
function neededKinds({ kinds, types }: Overview): WatchedKind[] {
  const active = types.filter(({ phase }) => phase !== 'dormant');
  return kinds.filter(({ kind }) => active.some(({ reads, owns }) => reads.includes(kind) || owns.includes(kind)));
}

function Tiles({ overview, shell }: Props): JSX.Element {
  const { types, writes, leader } = overview;
  const sum = (field: 'actors' | 'unsettled'): number => types.reduce((n, type) => n + type[field], 0);
  const needed = neededKinds(overview);
  const down = needed.filter(({ phase }) => phase !== 'watching');
  const recent = writes.slice(-10);
  const noLeader = shell.role === 'standby' ? 'Nobody is known to hold the Lease.' : 'It holds no election.';
  const open = `${needed.length - down.length} of ${needed.length}`;
  const troubled = TROUBLES.flatMap((trouble) => {
    const count = types.reduce((n, { troubles }) => n + troubles[trouble], 0);
    return count > 0 ? `${number(count)} ${trouble}` : [];
  }).join(', ');
  const tiles: Record<string, Tile> = {
    Mode: [shell.mode, MODES[shell.mode]],
    Leadership: [shell.role, leader ? `${leader} holds the Lease.` : noLeader],
    Watches: down[0]
      ? [open, `Waiting for ${kindsText(down.map(({ kind }) => kind))}.`, 'warn']
      : [open, 'All are open.', 'good'],
    Actors: troubled
      ? [number(sum('actors')), `${troubled}.`, 'bad']
      : [number(sum('actors')), sum('unsettled') ? `${number(sum('unsettled'))} unsettled.` : 'None has work left.'],
    'Writes a second': [rate(recent.reduce((a, b) => a + b, 0) / (recent.length || 1)), <Sparkline values={writes} />],
    Drift: driftOf(overview),
  };
  return (
    <dl class="tiles">
      {Object.entries(tiles).map(([name, [value, note, tone]]) => (
        <div class="card">
          <dt>{name}</dt>
          <dd class="value">
            {value} {tone && <Sign tone={tone} />}
          </dd>
          <dd class="quiet">{note}</dd>
        </div>
      ))}
    </dl>
  );
}

/** It says "none" only where drift would be seen. */
function driftOf({ types, kinds, guarded }: Overview): Tile {
  const actors = types.reduce((n, type) => n + type.troubles.drifting, 0);
  const href = hrefOf({ type: types.find((type) => type.troubles.drifting > 0)?.name, sort: 'drift' });
  if (actors > 0) return [plural(actors, 'actor'), <a href={href}>See what is published wrongly.</a>, 'bad'];
  if (guarded.length === 0) return ['off', 'No stock controller is watched.'];
  const needed = types.filter(({ name }) => guarded.includes(name)).flatMap(({ reads, owns }) => [...reads, ...owns]);
  return kinds.some(({ kind, phase }) => phase !== 'watching' && needed.includes(kind))
    ? ['unknown', 'It cannot tell while a watch is down.', 'warn']
    : ['none', 'Nothing has stayed wrong.', 'good'];
}

function Sparkline({ values }: { values: readonly number[] }): JSX.Element {
  const peak = Math.max(0, ...values);
  const bars = Array.from(
    { length: 60 },
    (_, at) => `M${at + 0.5} 20v-${0.7 + (19 * (values.at(at - 60) ?? 0)) / (peak || 1)}`,
  );
  return (
    <svg
      class="sparkline"
      viewBox="0 0 60 20"
      preserveAspectRatio="none"
      role="img"
      aria-label={`At most ${peak} in the last minute`}
    >
      <path d={bars.join('')} />
    </svg>
  );
}
