import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import type { Chart } from '../chart/chart.ts';
import { type Fleet, SORTS, type Sort } from '../views/frame.ts';
import { ActorList } from './actor-list.tsx';
import { ChartPane } from './chart-pane.tsx';
import { number, plural } from './format.ts';
import { Card, Empty } from './parts.tsx';
import { hrefOf, type Place } from './place.ts';
import { useFlow } from './use-flow.ts';
import { useKey } from './use-key.ts';
import { TypeTag } from './wiring.tsx';

interface Props {
  readonly fleet: Fleet;
  readonly now: number;
  readonly chart: Chart;
  readonly place: Place;
  readonly refine: (place: Place) => void;
  readonly onWindow: (offset: number) => void;
}

const SORT_NAMES: Readonly<Record<Sort, string>> = {
  unsettled: 'Longest unsettled',
  restarts: 'Most restarts',
  writes: 'Most writes',
  drift: 'Most drift',
  name: 'Name',
};

export function FleetPage({ fleet, now, chart, place, refine, onWindow }: Props): JSX.Element {
  const { type, counts, matching } = fleet;
  const flow = useFlow(now, fleet.taken);
  const search = useRef<HTMLInputElement>(null);
  useKey('/', () => search.current?.focus());
  const countIn = (id: string): number => (Object.hasOwn(counts, id) ? (counts[id] ?? 0) : 0);
  const inputs = type.reads.filter((kind) => kind !== type.subject);
  return (
    <div class="split fleet">
      <header class="heading">
        <h1>{type.name}</h1>
        <TypeTag type={type} />
        <p>
          One actor for each {type.subject}. {inputs.length > 0 && `Reads ${inputs.join(', ')}. `}Owns{' '}
          {type.owns.join(', ') || 'nothing'}.
        </p>
      </header>
      <Card title="Statechart" hint="Choose a state to list its actors." class="chart">
        <ChartPane
          chart={chart}
          state={(id) => (countIn(id) > 0 ? { lit: true, badge: number(countIn(id)) } : { lit: false })}
          flow={flow}
          link={(id) => ({
            href: hrefOf({ ...place, state: id === fleet.state ? undefined : id }),
            label: `${id}: ${plural(countIn(id), 'actor')}`,
            current: id === fleet.state,
          })}
          caption="A badge counts the actors in a state. A thick arrow was taken in the last ten seconds, at the rate shown."
        />
      </Card>
      <Card
        title="Actors"
        hint={matching === type.actors ? number(matching) : `${number(matching)} of ${number(type.actors)}`}
      >
        <div class="filters">
          <input
            ref={search}
            type="search"
            aria-label="Search by namespace or name"
            aria-keyshortcuts="/"
            placeholder="Search ( / )"
            value={place.q ?? ''}
            onInput={({ currentTarget }) => refine({ ...place, q: currentTarget.value })}
          />
          <select
            aria-label="Sort"
            value={place.sort ?? SORTS[0]}
            onChange={({ currentTarget }) => refine({ ...place, sort: currentTarget.value })}
          >
            {SORTS.map((sort) => (
              <option value={sort}>{SORT_NAMES[sort]}</option>
            ))}
          </select>
          {place.state && (
            <a
              class="chip"
              href={hrefOf({ ...place, state: undefined })}
              aria-label={`Only in ${place.state}. Show all states.`}
            >
              in <code>{place.state}</code> ✕
            </a>
          )}
        </div>
        {matching > 0 ? (
          <ActorList key={hrefOf(place)} fleet={fleet} onWindow={onWindow} />
        ) : (
          <Nobody fleet={fleet} place={place} />
        )}
      </Card>
    </div>
  );
}

function Nobody({ fleet: { type }, place }: { fleet: Fleet; place: Place }): JSX.Element {
  const kinds = type.waitingFor.join(', ');
  if (type.phase === 'dormant') return <Empty title="Dormant">It starts once the cluster serves {kinds}.</Empty>;
  if (type.phase === 'waiting') return <Empty title="Waiting for its caches">It needs a whole list of {kinds}.</Empty>;
  if (type.actors === 0) return <Empty title="No actors">No {type.subject} in the cluster needs this type.</Empty>;
  return (
    <Empty title="No actor matches">{place.q ? 'Try a shorter search.' : 'None is in this state right now.'}</Empty>
  );
}
