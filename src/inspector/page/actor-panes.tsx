import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { activeStates, type Chart } from '../chart/chart.ts';
import { roundsOf } from '../history/rounds-of.ts';
import type { ActorDetail } from '../views/frame.ts';
import { ChartPane } from './chart-pane.tsx';
import { timeOfDay } from './format.ts';
import { Card } from './parts.tsx';
import { Timeline } from './timeline.tsx';

interface Props {
  readonly actor: ActorDetail;
  readonly now: number;
  readonly chart: Chart;
  /** Beside the chart's title. */
  readonly hint?: ComponentChildren;
  /** The cards above the chart, and below it. */
  readonly above?: ComponentChildren;
  readonly children: ComponentChildren;
}

/** An actor's chart and its timeline. The chart shows the present, or else the round that is chosen or pointed at. */
export function ActorPanes({ actor, now, chart, hint, above, children }: Props): JSX.Element {
  const [chosenAt, setChosenAt] = useState<number | undefined>(undefined);
  const [pointedAt, setPointedAt] = useState<number | undefined>(undefined);
  const rounds = roundsOf(actor.timeline, chart, actor.state);
  const shown = rounds.find(({ at }) => at === pointedAt) ?? rounds.find(({ at }) => at === chosenAt);
  const active = activeStates(chart, shown?.state ?? actor.state);
  const path = new Set((shown ?? rounds.at(-1))?.transitions);
  const choose = (at: number | undefined): void => {
    setChosenAt(at);
    setPointedAt(undefined);
  };
  const place = rounds.findIndex(({ at }) => at === chosenAt);
  const [earlier, later] = place < 0 ? [rounds.at(-1), undefined] : [rounds[place - 1], rounds[place + 1]];
  const stepper = (
    <div class={`stepper ${shown ? 'past' : ''}`}>
      <button type="button" disabled={!earlier} onClick={() => choose(earlier?.at)}>
        ‹ Earlier
      </button>
      <button type="button" disabled={place < 0} onClick={() => choose(later?.at)}>
        Later ›
      </button>
      <button type="button" disabled={place < 0} onClick={() => choose(undefined)}>
        Now
      </button>
      <span aria-live="polite">
        {shown ? (
          <>
            <strong>As of {timeOfDay(shown.at, now)}</strong> {shown.cause.join('; ')}
          </>
        ) : (
          'The present. Step back through the timeline, or choose a round in it.'
        )}
      </span>
    </div>
  );
  return (
    <>
      <div class="stack first">
        {above}
        <Card title="Statechart" hint={hint} class="chart">
          <ChartPane
            chart={chart}
            rates={false}
            state={(id) => ({ lit: active.has(id) })}
            flow={(ids) => ({ lit: ids.some((id) => path.has(id)) })}
            above={stepper}
            caption="Filled states are active. Point at a state to read what it means."
          />
        </Card>
      </div>
      <Timeline rounds={rounds} now={now} chosen={chosenAt} onChoose={choose} onPoint={setPointedAt} />
      <div class="stack">{children}</div>
    </>
  );
}
