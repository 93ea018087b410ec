import type { JSX } from 'preact';
import type { Chart } from '../chart/chart.ts';
import type { ServiceDetail, Standing } from '../views/frame.ts';
import { ActorPanes } from './actor-panes.tsx';
import { ExplainCard } from './explain-card.tsx';
import { capitalised, shortState } from './format.ts';
import { OutageList } from './outages-card.tsx';
import { Meter, Notice, Sign, toneOf } from './parts.tsx';
import { PathCard } from './path-card.tsx';
import { hrefOf } from './place.ts';
import { Since, STANDINGS, StandingTag } from './standing.tsx';
import { SubjectCard } from './subject-card.tsx';

const WITHOUT_CAUSE: Readonly<Partial<Record<Standing, string>>> = {
  serving: 'All of its endpoints are ready, but for any that are draining.',
  empty: 'None of the types that troupe runs has an endpoint for it.',
  unfollowed: 'No type with a traffic region publishes it, so its outages are not recorded.',
};

export function ServicePage({
  service,
  now,
  chart,
}: {
  service: ServiceDetail;
  now: number;
  chart?: Chart;
}): JSX.Element {
  const { summary, path, outages, actors, actor, notice } = service;
  const { key, standing, cause } = summary;
  const tabs = (
    <nav class="types" aria-label="The types that serve it">
      {actors.map(({ type, state, drift }) => (
        <a
          href={hrefOf({ view: 'service', key, type })}
          aria-current={type === actor?.type || undefined}
          title={shortState(state)}
        >
          <Sign tone={drift > 0 ? 'bad' : (toneOf(state) ?? 'good')} /> {type}
        </a>
      ))}
    </nav>
  );
  const above = <PathCard path={path} />;
  return (
    <div class="split actor">
      <header class={`heading service ${STANDINGS[standing].tone}`}>
        <h1>{key}</h1>
        <StandingTag standing={standing} />
        <Meter counts={summary} />
        <Since service={summary} now={now} />
        <p class="why">
          {cause ? <strong>{capitalised(cause.message)}.</strong> : WITHOUT_CAUSE[standing]}{' '}
          {standing === 'covered' && 'Something else takes its traffic. '}
          {cause?.cure}
        </p>
        {notice && <Notice>{notice}</Notice>}
      </header>
      {actor && chart ? (
        <ActorPanes key={actor.type} actor={actor} now={now} chart={chart} hint={tabs} above={above}>
          <OutageList outages={outages} now={now} />
          <ExplainCard actor={actor} rowsOnly />
          <SubjectCard subject={actor.subject} />
          <p class="quiet">
            Its objects and its tracker are on the page of{' '}
            <a href={hrefOf({ type: actor.type, key })}>its {actor.type} actor</a>.
          </p>
        </ActorPanes>
      ) : (
        <div class="stack whole">{above}</div>
      )}
    </div>
  );
}
