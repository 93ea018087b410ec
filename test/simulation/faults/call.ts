import type { TransportRequest } from '../../../src/kube/transport.ts';
import type { Json } from '../../oracle/snapshot.ts';

/** A request, as faults and checks need to know it. */
export interface Call {
  /** `list` fills a cache; `reread` is a list of one actor's objects. */
  readonly verb: 'get' | 'list' | 'reread' | 'watch' | 'create' | 'update' | 'patch' | 'delete';
  readonly writes: boolean;
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  readonly body?: Json;
}

const PATH = /^\/(?:api\/v1|apis\/[^/]+\/[^/]+)\/(?:namespaces\/([^/]+)\/)?([^/?]+)(?:\/([^/?]+))?/;
const WRITES = { POST: 'create', PUT: 'update', PATCH: 'patch', DELETE: 'delete' };

/** `kinds` has each kind by its plural. */
export function callOf({ method, path, body }: TransportRequest, kinds: ReadonlyMap<string, string>): Call {
  const [, namespace = '', plural, name = ''] = PATH.exec(path) ?? [];
  const read = name
    ? 'get'
    : path.includes('watch=true')
      ? 'watch'
      : /Selector=[^&]*%3D/.test(path)
        ? 'reread'
        : 'list';
  return {
    verb: WRITES[method] ?? read,
    writes: method !== 'GET',
    kind: kinds.get(plural) ?? plural,
    namespace,
    name,
    body: body && JSON.parse(String(body)),
  };
}
