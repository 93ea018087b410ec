import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { ActorPage } from './actor-page.tsx';
import { DemoDock } from './demo-dock.tsx';
import { FleetPage } from './fleet-page.tsx';
import { timeOfDay } from './format.ts';
import { OverviewPage } from './overview-page.tsx';
import { Empty } from './parts.tsx';
import { hrefOf, queryOf, usePlace } from './place.ts';
import { TopBar } from './top-bar.tsx';
import { useKey } from './use-key.ts';
import { useStream } from './use-stream.ts';

export function App(): JSX.Element {
  const [place, refine] = usePlace();
  const [paused, setPaused] = useState(false);
  const [window, setWindow] = useState({ of: '', offset: 0 });
  const [here, view] = [hrefOf(place), hrefOf({ type: place.type, key: place.key })];
  const stream = useStream(view, queryOf({ ...place, offset: window.of === here ? window.offset : 0 }), paused);
  const { frame, chart, fault } = stream;
  const togglePause = (): void => setPaused(!paused);
  useKey('p', togglePause);
  useEffect(() => {
    document.title = [place.key, place.type, 'troupe'].filter(Boolean).join(' · ');
  }, [view]);

  const page = (): JSX.Element => {
    if (!frame || stream.view !== view) return <Empty title={fault ? 'Nothing to show yet' : 'Loading…'} />;
    const { body, shell } = frame;
    if (body.view === 'missing' || !chart) {
      return (
        <Empty title="Not found">
          {body.view === 'missing' && body.message} <a href="#/">Go to the overview.</a>
        </Empty>
      );
    }
    if (body.view === 'overview') return <OverviewPage overview={body} shell={shell} chart={chart} />;
    if (body.view === 'actor') return <ActorPage actor={body} now={shell.now} chart={chart} />;
    const onWindow = (offset: number): void => setWindow({ of: here, offset });
    return <FleetPage fleet={body} now={shell.now} chart={chart} place={place} refine={refine} onWindow={onWindow} />;
  };

  const status = fault ? 'disconnected' : paused ? 'paused' : frame ? 'live' : 'connecting';
  return (
    <>
      <TopBar shell={frame?.shell} place={place} status={status} paused={paused} onPause={togglePause} />
      {fault && (
        <p class="banner" role="alert">
          <strong>Disconnected from troupe.</strong> {fault} Trying again.
          {frame && ` What you see is from ${timeOfDay(frame.shell.now)}.`}
        </p>
      )}
      <main key={view} class={fault ? 'stale' : undefined}>
        {page()}
      </main>
      {frame?.shell.demo && <DemoDock demo={frame.shell.demo} place={place} />}
    </>
  );
}
