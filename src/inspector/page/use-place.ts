import { useEffect, useState } from 'preact/hooks';
import { hrefOf, type Place, placeOf } from './place.ts';

/** Names the present entry of the browser's history. */
export function entryId(): string {
  if (typeof history.state !== 'string') history.replaceState(String(Math.random()), '');
  return history.state as string;
}

/** The place, and a way to refine it without a new entry in the browser's history. */
export function usePlace(): [Place, (place: Place) => void] {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener('hashchange', follow);
    follow();
    return () => removeEventListener('hashchange', follow);
  }, []);
  const refine = (place: Place): void => {
    history.replaceState(history.state, '', hrefOf(place));
    setHash(location.hash);
  };
  return [placeOf(hash), refine];
}
