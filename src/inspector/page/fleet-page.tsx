import type { JSX } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { Chart } from '../chart/chart.ts';
import { type Fleet, SHARES, type Share, SORTS, type Sort } from '../views/frame.ts';
import { ActorList } from './actor-list.tsx';
import { ChartPane } from './chart-pane.tsx';
import { flowOf } from './flow-of.ts';
import { number, plural } from './format.ts';
import { Card, Empty, heldHint, Notice } from './parts.tsx';
import { hrefOf, type Place } from './place.ts';
import { useSteady } from './use-steady.ts';
import { TypeTag } from './wiring.tsx';

interface Props {
  readonly fleet: Fleet;
  /** What the frame answers, and whether that is what the address asks. */
  readonly query: string;
  readonly current: boolean;
  readonly chart: Chart;
  readonly place: Place;
  readonly refine: (place: Place) => void;
  readonly onWindow: (offset: number) => void;
}

const SORT_NAMES: Readonly<Record<Sort, string>> = {
  unsettled: 'Unsettled first',
  ready: 'Fewest ready',
  restarts: 'Most restarts',
  writes: 'Most writes',
  drift: 'Most drift',
  name: 'Name',
};

const SHARE_NAMES: Readonly<Record<Share, string>> = { none: 'None ready', some: 'Some ready', all: 'All ready' };

export function FleetPage({ fleet, query, current, chart, place, refine, onWindow }: Props): JSX.Element {
  const { type, counts, matching } = fleet;
  const steady = useSteady(fleet.rows, ({ key }) => key, query);
  // A key may come before the rows for what was typed.
  const [leaving, setLeaving] = useState<'focus' | 'click' | undefined>(undefined);
  useLayoutEffect(() => {
    if (!leaving || !current) return;
    setLeaving(undefined);
    document.querySelector<HTMLElement>('.actor-list a')?.[leaving]();
  }, [leaving, current]);
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== 'ArrowDown' && event.key !== 'Enter') return;
    event.preventDefault();
    setLeaving(event.key === 'Enter' ? 'click' : 'focus');
  };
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
        {fleet.notices.map((notice) => (
          <Notice>{notice}</Notice>
        ))}
      </header>
      <Card title="Statechart" hint="Choose a state to list its actors." class="chart">
        <ChartPane
          chart={chart}
          state={(id) => (countIn(id) > 0 ? { lit: true, badge: number(countIn(id)) } : { lit: false })}
          flow={flowOf(fleet.rates)}
          link={(id) => ({
            href: hrefOf({ ...place, state: id === fleet.state ? undefined : id }),
            label: `${id}: ${plural(countIn(id), 'actor')}`,
            current: id === fleet.state,
          })}
          caption="A badge counts the actors in a state. In the diagram, a thick arrow was taken in the last ten seconds, at the rate shown."
        />
      </Card>
      <Card
        title="Actors"
        hint={heldHint(
          steady.waiting,
          matching === type.actors ? number(matching) : `${number(matching)} of ${number(type.actors)}`,
        )}
        class="sticky"
      >
        <div class="filters">
          <input
            type="search"
            aria-label="Filter by namespace or name"
            placeholder="Filter by name"
            onKeyDown={onKeyDown}
            value={place.q ?? ''}
            onInput={({ currentTarget }) => refine({ ...place, q: currentTarget.value })}
          />
          <select
            aria-label="Sort"
            value={current ? fleet.sort : (place.sort ?? SORTS[0])}
            onChange={({ currentTarget }) => refine({ ...place, sort: currentTarget.value })}
          >
            {SORTS.filter((sort) => fleet.publishes || sort !== 'ready').map((sort) => (
              <option value={sort}>{SORT_NAMES[sort]}</option>
            ))}
          </select>
          {fleet.publishes && (
            <select
              aria-label="Ready endpoints"
              value={(current ? fleet.ready : place.ready) ?? ''}
              onChange={({ currentTarget }) => refine({ ...place, ready: currentTarget.value })}
            >
              <option value="">Any readiness</option>
              {SHARES.map((share) => (
                <option value={share}>{SHARE_NAMES[share]}</option>
              ))}
            </select>
          )}
          {place.state && fleet.state && (
            <a
              class="chip"
              href={hrefOf({ ...place, state: undefined })}
              aria-label={`Only in ${place.state}. Show all states.`}
            >
              in <code>{place.state}</code> ✕
            </a>
          )}
        </div>
        {steady.rows.length > 0 ? (
          <ActorList key={hrefOf(place)} fleet={fleet} steady={steady} onWindow={onWindow} />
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
  return <Empty title="No actor matches">{place.q ? 'Try a shorter filter.' : 'None stands so right now.'}</Empty>;
}
