import type { JSX } from 'preact';
import { capitalised, elapsed, inNamespaces, kindsText, timeOfDay } from './format.ts';
import type { Stream } from './use-stream.ts';

/** Every reason why the page may not show the cluster as it is now. */
export function Banners({ stream, paused }: { stream: Stream & { trying: boolean }; paused: boolean }): JSX.Element {
  const { frame, fault, trying } = stream;
  const { now = 0, broken = [] } = frame?.shell ?? {};
  const age = frame && `What you see is from ${timeOfDay(now)}.`;
  return (
    <>
      {fault ? (
        <p class="banner bad" role="alert">
          <strong>Disconnected from troupe.</strong> {fault} {trying ? 'Trying again.' : 'Resume to try again.'} {age}
        </p>
      ) : (
        paused && (
          <p class="banner warn">
            <strong>Paused.</strong> {age}
          </p>
        )
      )}
      {broken.map(({ kinds, namespaces, since, error }) => (
        <p class="banner bad" role="alert">
          <strong>
            troupe is not watching {kindsText(kinds) + inNamespaces(namespaces)}, since {timeOfDay(since, now)} (
            {elapsed(now - since)}).
          </strong>{' '}
          States and counts{namespaces && ' there'} may be wrong. {capitalised(error ?? 'it is listing them.')}
        </p>
      ))}
    </>
  );
}
