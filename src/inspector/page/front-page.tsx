import type { JSX } from 'preact';
import type { Front, ServiceSummary, Shell, Standing } from '../views/frame.ts';
import { capitalised, number, plural } from './format.ts';
import { OutagesCard } from './outages-card.tsx';
import { arrowsAmong, Card, heldHint, Meter, Sign, Tag } from './parts.tsx';
import { hrefOf, serviceHref } from './place.ts';
import { Since, STANDINGS, StandingTag } from './standing.tsx';
import { useSteady } from './use-steady.ts';
import { verdictOf } from './verdict.ts';

type Line = { readonly key: string } & (
  | { readonly service: ServiceSummary; readonly shared?: string }
  | { readonly heading: string; readonly size: string }
  | { readonly more: number }
);

export function FrontPage({ front, shell }: { front: Front; shell: Shell }): JSX.Element {
  const [tone, verdict] = verdictOf(front, shell);
  const counts = (Object.keys(STANDINGS) as Standing[]).flatMap((standing) => {
    const count = front.counts[standing];
    return count ? [{ count, ...STANDINGS[standing] }] : [];
  });
  return (
    <div class="front">
      <header class={`verdict ${tone}`}>
        <Sign tone={tone} />
        <h1>{verdict}</h1>
        <p>{counts.map(({ count, name }) => `${number(count)}\u00a0${name}`).join(' · ') || 'No Service so far'}</p>
        <div class="shares" aria-hidden="true">
          {counts.map(({ count, tone: part }) => (
            <i class={part} style={{ flexGrow: count }} />
          ))}
        </div>
      </header>
      <Ailing front={front} now={shell.now} />
      <OutagesCard {...front} now={shell.now} />
      <Troubled front={front} />
    </div>
  );
}

function linesOf({ groups, unlisted }: Front): Line[] {
  const lines = groups.flatMap(({ shared, size, services }, n): Line[] => [
    ...(shared
      ? [{ key: shared, heading: shared, size: `${unlisted > 0 ? 'at least ' : ''}${plural(size, 'Service')}` }]
      : []),
    ...services.map((service) => ({ key: service.key, service, shared })),
    ...(size > services.length ? [{ key: `more ${n}`, more: size - services.length }] : []),
  ]);
  const last = lines.at(-1);
  if (unlisted === 0) return lines;
  const joins = last && 'more' in last && !groups.at(-1)?.shared;
  return [...lines.slice(0, joins ? -1 : undefined), { key: 'more', more: unlisted + (joins ? last.more : 0) }];
}

function Ailing({ front, now }: { front: Front; now: number }): JSX.Element | null {
  const { rows, waiting, handlers } = useSteady(linesOf(front), ({ key }) => key);
  if (rows.length === 0) return null;
  return (
    <Card title="Services that need a look" hint={heldHint(waiting, 'Worst first.')}>
      <ol class="ailing rows" onKeyDown={arrowsAmong('a')} {...handlers}>
        {rows.map(({ key, item, gone }) => (
          <li key={key} class={gone ? 'gone' : undefined}>
            {'service' in item && <ServiceRow {...item} key={undefined} gone={gone} now={now} />}
            {'heading' in item && (
              <p class="shared">
                <Sign tone="bad" /> <strong>{capitalised(item.heading)}</strong> <span class="quiet">{item.size}</span>
              </p>
            )}
            {'more' in item && (
              <p class="more quiet">And {number(item.more)} more. A fleet lists them all, by “Fewest ready”.</p>
            )}
          </li>
        ))}
      </ol>
    </Card>
  );
}

function ServiceRow(props: { service: ServiceSummary; shared?: string; gone: boolean; now: number }): JSX.Element {
  const { service, shared, gone, now } = props;
  const message = service.cause?.message ?? '';
  // The heading has said the first cause, which ends with its count of Pods.
  const cause = shared
    ? message.replace(/^.*?\((?:\d+ Pods|Pod [^)]*)\)(; )?/, (_, more) => (more ? 'also ' : ''))
    : message;
  return (
    <a href={serviceHref(service.key)} class={shared ? 'sharing' : undefined}>
      <span>{gone ? <Tag tone="plain">no longer</Tag> : <StandingTag standing={service.standing} />}</span>
      <strong class="name" title={service.key}>
        {service.key}
      </strong>
      <Meter counts={service} />
      <Since service={service} now={now} />
      <span class="cause" title={message}>
        {capitalised(cause)}
      </span>
    </a>
  );
}

function Troubled({ front: { troubled, troubledCount } }: { front: Front }): JSX.Element | null {
  const { rows, waiting, handlers } = useSteady(troubled, ({ type, key }) => `${type} ${key}`);
  if (rows.length === 0) return null;
  const hint =
    troubledCount > troubled.length ? `The first ${troubled.length} of ${number(troubledCount)}.` : undefined;
  return (
    <Card title="Actors in trouble" hint={heldHint(waiting, hint)} class="troubled">
      <ol class="rows" onKeyDown={arrowsAmong('a')} {...handlers}>
        {rows.map(({ key, item, gone }) => (
          <li key={key} class={gone ? 'gone' : undefined}>
            <a href={hrefOf(item)}>
              <span>
                <Tag tone={gone ? 'plain' : 'bad'}>{gone ? 'no longer' : item.trouble}</Tag>
              </span>
              <strong class="name">
                <span class="quiet">{item.type} › </span>
                {item.key}
              </strong>
              <span class="cause">{item.why}</span>
            </a>
          </li>
        ))}
      </ol>
    </Card>
  );
}
