import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { activeStates, type Chart } from '../chart/chart.ts';
import { roundsOf } from '../history/rounds-of.ts';
import type { ActorDetail, Pairs } from '../views/frame.ts';
import { factsOf, StateTag } from './actor-list.tsx';
import { ChartPane } from './chart-pane.tsx';
import { ExplainCard } from './explain-card.tsx';
import { OwnedCard } from './owned-card.tsx';
import { Card, Empty, Tag } from './parts.tsx';
import { hrefOf } from './place.ts';
import { Timeline } from './timeline.tsx';
import { TrackerCard } from './tracker-card.tsx';

export function ActorPage({ actor, now, chart }: { actor: ActorDetail; now: number; chart: Chart }): JSX.Element {
  const { type, key, subject } = actor;
  const active = activeStates(chart, actor.state);
  const [pointedAt, setPointedAt] = useState<number | undefined>(undefined);
  const rounds = roundsOf(actor.timeline, chart);
  const pointed = rounds.find(({ at }) => at === pointedAt);
  const path = new Set((pointed ?? rounds.at(-1))?.transitions);
  return (
    <div class="split actor">
      <header class="heading">
        <h1>
          <a href={hrefOf({ type })}>{type}</a> <span class="quiet">›</span> {key}
        </h1>
        <StateTag actor={actor} />
        {!actor.mayWrite && <Tag tone="plain">writes withheld</Tag>}
        <p>
          {factsOf(actor)}
          {actor.siblings.map((other) => (
            <>
              {' · '}
              <a href={hrefOf({ type: other, key })}>its {other} actor</a>
            </>
          ))}
        </p>
      </header>
      <div class="stack">
        <Card title="Statechart" class="chart">
          <ChartPane
            chart={chart}
            rates={false}
            state={(id) => ({ lit: active.has(id) })}
            flow={(ids) => ({ lit: ids.some((id) => path.has(id)) })}
            caption={`Filled states are active. Thick arrows trace ${pointed ? 'the round that you point at' : 'the latest round'} in the timeline.`}
          />
        </Card>
        {actor.owned.map((owned) => (
          <OwnedCard owned={owned} />
        ))}
        <ExplainCard actor={actor} />
        <TrackerCard owned={actor.owned} />
        <Card title={subject.kind} hint="As the actor sees it.">
          {subject.exists ? (
            <dl class="pairs">
              <PairList name="Labels" pairs={subject.labels} />
              <PairList name="Annotations" pairs={subject.annotations} />
            </dl>
          ) : (
            <Empty title="It does not exist">The actor stays while it owns objects.</Empty>
          )}
        </Card>
      </div>
      <Card title="Timeline" hint="Newest first." class="sticky">
        <Timeline rounds={rounds} now={now} onPoint={setPointedAt} />
      </Card>
    </div>
  );
}

function PairList({ name, pairs }: { name: string; pairs: Pairs }): JSX.Element {
  return (
    <>
      <dt>{name}</dt>
      <dd>
        {pairs.length === 0 && <span class="quiet">none to show</span>}
        {pairs.map(([key, value]) => (
          <code>
            {key}: {value}
          </code>
        ))}
      </dd>
    </>
  );
}
