/** What the address bar says. Without a `view` it is the front page, a fleet (`type`) or one actor (`type` and `key`). */
export interface Place {
  readonly view?: 'overview' | 'service' | 'unknown';
  readonly type?: string;
  readonly key?: string;
  readonly state?: string;
  readonly q?: string;
  readonly ready?: string;
  readonly sort?: string;
}

export function hrefOf({ view, type, key, state, q, ready, sort }: Place): string {
  const address = (path: string[], fields: object): string => {
    const query = queryOf(fields);
    return `#/${[...path, ...(key?.split('/') ?? [])].map(encodeURIComponent).join('/')}${query && `?${query}`}`;
  };
  if (view === 'overview') return '#/wiring';
  if (view === 'service') return address(['service'], { type });
  if (type === undefined) return '#/';
  return address([key === undefined ? 'fleet' : 'actor', type], { state, q, ready, sort });
}

export function serviceHref(key: string): string {
  return hrefOf({ view: 'service', key });
}

export function placeOf(hash: string): Place {
  const [, path = '', query] = /^#?\/?([^?]*?)\/?(?:\?(.*))?$/s.exec(hash) ?? [];
  const { state, q, ready, sort, type: chosen } = Object.fromEntries(new URLSearchParams(query));
  try {
    const [view, ...rest] = path.split('/').map(decodeURIComponent);
    const [type, ...key] = rest;
    if (path === '') return {};
    if (path === 'wiring') return { view: 'overview' };
    if (view === 'service' && type) return { view, key: rest.join('/'), type: chosen };
    if (view === 'actor' && type && key.length > 0) return { type, key: key.join('/') };
    if (view === 'fleet' && type && key.length === 0) return { type, state, q, ready, sort };
  } catch {
    // Its percent signs encode nothing.
  }
  return { view: 'unknown' };
}

/** Empty fields are left out. */
export function queryOf(fields: object): string {
  return new URLSearchParams(Object.entries(fields).filter(([, value]) => value)).toString();
}
