import type { JSX } from 'preact';
import type { Chart } from '../chart/chart.ts';
import type { ActorDetail } from '../views/frame.ts';
import { factsOf, StateTag } from './actor-list.tsx';
import { ActorPanes } from './actor-panes.tsx';
import { ExplainCard } from './explain-card.tsx';
import { capitalised } from './format.ts';
import { OwnedCard } from './owned-card.tsx';
import { Card, Tag, type Tone, toneOf } from './parts.tsx';
import { hrefOf, serviceHref } from './place.ts';
import { SubjectCard } from './subject-card.tsx';
import { TrackerCard } from './tracker-card.tsx';

type Condition = ActorDetail['subject']['conditions'][number];

export function ActorPage({ actor, now, chart }: { actor: ActorDetail; now: number; chart: Chart }): JSX.Element {
  const { type, key, subject } = actor;
  const links = [
    ...actor.services.map((service) => ({ href: serviceHref(service), text: `Service ${service}` })),
    ...actor.siblings.map((other) => ({ href: hrefOf({ type: other, key }), text: `its ${other} actor` })),
  ];
  return (
    <div class="split actor">
      <header class="heading">
        <h1>
          <a href={hrefOf({ type })}>{type}</a> <span class="quiet">›</span> {key}
        </h1>
        <StateTag actor={actor} />
        {!actor.mayWrite && <Tag tone="plain">writes withheld</Tag>}
        <p class="facts">
          {links.map(({ href, text }) => (
            <>
              <a href={href}>{text}</a>
              {' · '}
            </>
          ))}
          {factsOf(actor)}
        </p>
      </header>
      <ActorPanes actor={actor} now={now} chart={chart} above={<Conditions conditions={subject.conditions} />}>
        {actor.owned.map((owned) => (
          <OwnedCard owned={owned} />
        ))}
        <ExplainCard actor={actor} />
        <TrackerCard owned={actor.owned} />
        <SubjectCard subject={subject} />
      </ActorPanes>
    </div>
  );
}

/** Only some types of condition are known to be good when true. */
function toneOfCondition({ type, status, reason }: Condition): Tone {
  if (!/(Healthy|Ready|Available|Published|Accepted|Valid)$/.test(type) || status === 'Unknown') return 'plain';
  return status === 'True' ? 'good' : (toneOf(`.${reason.toLowerCase()}`) ?? 'bad');
}

function Conditions({ conditions }: { conditions: readonly Condition[] }): JSX.Element | null {
  if (conditions.length === 0) return null;
  return (
    <Card title="Conditions" hint="From its status.">
      <ul class="findings">
        {conditions.map((condition) => (
          <li class="outage-line">
            <Tag tone={toneOfCondition(condition)}>{condition.reason || condition.type}</Tag>
            <span>
              {capitalised(condition.message)}{' '}
              <span class="quiet">
                {condition.type} is {condition.status}
              </span>
            </span>
          </li>
        ))}
      </ul>
    </Card>
  );
}
