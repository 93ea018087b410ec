import { useEffect, useState } from 'preact/hooks';

/** What the address bar says: the overview, a fleet (`type`) or one actor (`type` and `key`). */
export interface Place {
  readonly type?: string;
  readonly key?: string;
  readonly state?: string;
  readonly q?: string;
  readonly sort?: string;
}

export function hrefOf({ type, key, state, q, sort }: Place): string {
  if (type === undefined) return '#/';
  const path = key === undefined ? ['fleet', type] : ['actor', type, ...key.split('/')];
  const query = queryOf({ state, q, sort });
  return `#/${path.map(encodeURIComponent).join('/')}${query && `?${query}`}`;
}

/** Anything that is not understood is the overview. */
export function placeOf(hash: string): Place {
  const [, path = '', query] = /^#\/([^?]*)\??(.*)/.exec(hash) ?? [];
  try {
    const [view, type, ...key] = path.split('/').map(decodeURIComponent);
    if (view === 'actor' && type && key.length > 0) return { type, key: key.join('/') };
    const { state, q, sort } = Object.fromEntries(new URLSearchParams(query));
    return view === 'fleet' && type ? { type, state, q, sort } : {};
  } catch {
    return {};
  }
}

/** Empty fields are left out. */
export function queryOf(fields: object): string {
  return new URLSearchParams(Object.entries(fields).filter(([, value]) => value)).toString();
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
    history.replaceState(null, '', hrefOf(place));
    setHash(location.hash);
  };
  return [placeOf(hash), refine];
}
