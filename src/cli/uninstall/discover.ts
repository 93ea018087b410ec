import { asError } from '../../base/as-error.ts';
import type { Resource } from '../../kube/kind.ts';
import type { Transport, TransportResponse } from '../../kube/transport.ts';

const DEADLINE_MS = 30_000;

interface Listed {
  readonly name: string;
  readonly kind: string;
  readonly namespaced: boolean;
  readonly verbs?: readonly string[];
}

/** Every resource that can be listed and patched, each once. `unread` hears of a group that does not answer. */
export async function discover(transport: Transport, unread: (what: string, why: string) => void): Promise<Resource[]> {
  const { groups } = await read<{ groups: { versions: { groupVersion: string }[] }[] }>(transport, '/apis');
  const inGroup = async (versions: readonly string[]): Promise<Resource[]> => {
    const found = new Map<string, Resource>();
    // The preferred version comes first, but need not have every resource.
    for (const apiVersion of versions) {
      const path = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
      const listing = await read<{ resources: Listed[] }>(transport, path).catch((error: unknown) =>
        unread(apiVersion, asError(error).message),
      );
      for (const { name: plural, kind, namespaced, verbs = [] } of listing?.resources ?? []) {
        if (!found.has(plural) && verbs.includes('list') && verbs.includes('patch'))
          found.set(plural, { apiVersion, kind, plural, namespaced });
      }
    }
    return [...found.values()];
  };
  const all = [['v1'], ...groups.map(({ versions }) => versions.map(({ groupVersion }) => groupVersion))];
  return (await Promise.all(all.map(inGroup))).flat();
}

/** The API server's time, as a workstation's clock may be off by more than a Lease lasts. */
export async function clusterTime(transport: Transport): Promise<number> {
  const response = await get(transport, '/apis');
  await response.read(() => {});
  return Date.parse(String(response.headers.date)) || Date.now();
}

function get(transport: Transport, path: string): Promise<TransportResponse> {
  return transport.send({ method: 'GET', path, accept: 'application/json', signal: AbortSignal.timeout(DEADLINE_MS) });
}

async function read<T>(transport: Transport, path: string): Promise<T> {
  const response = await get(transport, path);
  const chunks: Buffer[] = [];
  await response.read((chunk) => chunks.push(Buffer.from(chunk)));
  if (response.status !== 200) throw new Error(`the API server answers ${path} with ${response.status}`);
  return JSON.parse(Buffer.concat(chunks).toString()) as T;
}
