import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Frame } from '../views/frame.ts';
import { ActorPage } from './actor-page.tsx';
import { Banners } from './banners.tsx';
import { DemoDock } from './demo-dock.tsx';
import { FleetPage } from './fleet-page.tsx';
import { FrontPage } from './front-page.tsx';
import { OverviewPage } from './overview-page.tsx';
import { Empty } from './parts.tsx';
import { hrefOf, queryOf } from './place.ts';
import { ServicePage } from './service-page.tsx';
import { TopBar } from './top-bar.tsx';
import { useKey } from './use-key.ts';
import { usePlace } from './use-place.ts';
import { useScrollMemory } from './use-scroll-memory.ts';
import { useStream } from './use-stream.ts';
import { isStale } from './verdict.ts';

const ADDRESSES = '#/, #/service/NAMESPACE/NAME, #/fleet/TYPE, #/actor/TYPE/NAMESPACE/NAME and #/wiring';

export function App(): JSX.Element {
  const [place, refine] = usePlace();
  const [paused, setPaused] = useState(false);
  const [window, setWindow] = useState({ of: '', offset: 0 });
  const here = hrefOf(place);
  const view = queryOf({ view: place.view, type: !place.view && place.type, key: place.key });
  const query = queryOf({ ...place, offset: window.of === here ? window.offset : 0 });
  const stream = useStream(view, query, paused);
  const { frame, chart, fault } = stream;
  const body = stream.view === view ? frame?.body : undefined;
  const togglePause = (): void => setPaused((was) => !was);
  useKey('p', togglePause);
  useScrollMemory(body !== undefined);
  const down = frame?.shell.down;
  useEffect(() => {
    document.title = [down && `${down} down`, place.key, place.type, 'troupe'].filter(Boolean).join(' · ');
  }, [here, down]);

  const page = (): JSX.Element => {
    if (place.view === 'unknown')
      return <NotFound>{`There is no page at ${location.hash}. The pages are ${ADDRESSES}.`}</NotFound>;
    if (!frame || !body) return <Empty title={fault ? 'Nothing to show yet' : 'Loading…'} />;
    const { shell } = frame;
    if (body.view === 'front') return <FrontPage front={body} shell={shell} />;
    if (body.view === 'service') return <ServicePage service={body} now={shell.now} chart={chart} />;
    if (body.view === 'missing' || !chart) return <NotFound>{body.view === 'missing' ? body.message : ''}</NotFound>;
    if (body.view === 'overview') return <OverviewPage overview={body} shell={shell} chart={chart} />;
    if (body.view === 'actor') return <ActorPage actor={body} now={shell.now} chart={chart} />;
    const onWindow = (offset: number): void => setWindow({ of: here, offset });
    const asked = { query: stream.query ?? '', current: stream.query === query };
    return <FleetPage fleet={body} {...asked} chart={chart} place={place} refine={refine} onWindow={onWindow} />;
  };

  const stale = frame !== undefined && isStale(frame.shell, place.key);
  const flowing = !stream.fresh ? 'connecting' : stale ? 'stale' : 'live';
  const status = fault ? 'disconnected' : paused ? 'paused' : flowing;
  const blind = paused ? 'Resume to use the controls.' : fault && 'troupe does not answer.';
  return (
    <>
      <TopBar shell={frame?.shell} place={place} status={status} paused={paused} onPause={togglePause} />
      <Banners stream={stream} paused={paused} />
      <main key={view} class={fault || stale ? 'stale' : undefined}>
        {page()}
      </main>
      {frame?.shell.demo && <DemoDock demo={frame.shell.demo} place={place} about={aboutOf(body)} blind={blind} />}
    </>
  );
}

function NotFound({ children }: { children: string }): JSX.Element {
  return (
    <Empty title="Not found">
      {children} <a href="#/">Go to the front page.</a>
    </Empty>
  );
}

function aboutOf(body: Frame['body'] | undefined): { service?: string; type?: string } {
  if (body?.view === 'service') return { service: body.summary.key, type: body.actor?.type };
  return body?.view === 'actor' ? { service: body.services[0], type: body.type } : {};
}
