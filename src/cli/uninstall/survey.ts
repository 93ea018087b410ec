import { asError } from '../../base/as-error.ts';
import { defineKind } from '../../define/define-kind.ts';
import type { ApiClient } from '../../kube/api-client.ts';
import { ApiError } from '../../kube/api-error.ts';
import { type Lease, leaseKind } from '../../kube/election/lease.ts';
import type { Kind, View } from '../../kube/kind.ts';
import { type EndpointSlice, endpointSliceKind } from '../../kube/kinds/endpoint-slice.ts';
import { type Endpoints, endpointsKind } from '../../kube/kinds/endpoints.ts';
import { type Service, serviceKind } from '../../kube/kinds/service.ts';
import { resourceName } from '../../kube/resource-name.ts';
import type { Transport } from '../../kube/transport.ts';
import { clusterTime, discover } from './discover.ts';
import { FINALIZER_PREFIX } from '../../runtime/finalizer.ts';

const STATE_LABEL = 'kube-troupe.dev/state-of';

/** What a cluster holds that bears on leaving it. */
export interface Survey {
  /** When it began. The Leases are judged by this, as the search may take longer than they last. */
  readonly at: number;
  readonly services: readonly Service[];
  readonly slices: readonly EndpointSlice[];
  readonly endpoints: readonly Endpoints[];
  readonly leases: readonly Lease[];
  /** The objects, of any kind, with a finalizer of some troupe. */
  readonly finalized: readonly { readonly kind: Kind; readonly object: View }[];
  /** The Secrets in which durable machines are stored. */
  readonly states: readonly View[];
  /** Why, by what could not be searched. */
  readonly unread: ReadonlyMap<string, string>;
}

/** `namespaces` is empty for all. `leaseNamespace` is where to look if Leases cannot be listed everywhere. */
export async function survey(
  client: ApiClient,
  transport: Transport,
  namespaces: readonly string[],
  leaseNamespace: string,
): Promise<Survey> {
  const scopes = namespaces.length > 0 ? [...new Set(namespaces)] : [''];
  const list = async <V extends View>(kind: Kind<V>): Promise<V[]> =>
    (await Promise.all(scopes.map((namespace) => client.list(kind, { namespace })))).flatMap(({ items }) => items);
  const unread = new Map<string, string>();
  const at = await clusterTime(transport);
  const [services, slices, endpoints, { items: leases }] = await Promise.all([
    list(serviceKind),
    // Only JSON tells who wrote one.
    list({ ...endpointSliceKind, fromProtobuf: undefined }),
    list(endpointsKind),
    client.list(leaseKind).catch((error: unknown) => {
      if (!(error instanceof ApiError && error.status === 403)) throw error;
      unread.set(resourceName(leaseKind), error.message);
      return client.list(leaseKind, { namespace: leaseNamespace });
    }),
  ]);

  const finalized: Survey['finalized'][number][] = [];
  const states = new Map<string, View>();
  for (const resource of await discover(transport, (what, why) => unread.set(what, why))) {
    if (resource.kind === 'Event' || (!resource.namespaced && namespaces.length > 0)) continue;
    const kind = defineKind({ ...resource, metadataOnly: true });
    for (const namespace of scopes) {
      const found = new Map<string, View>();
      const keep = (objects: View[]): void => {
        for (const object of objects) {
          const { uid, finalizers, labels } = object.metadata;
          if (resource.kind === 'Secret' && labels[STATE_LABEL]) states.set(uid, object);
          if (finalizers?.some((name) => name.startsWith(FINALIZER_PREFIX))) found.set(uid, object);
        }
      };
      await client
        .scan(kind, { namespace }, keep)
        .catch((error: unknown) => unread.set(resourceName(kind), asError(error).message));
      for (const object of found.values()) finalized.push({ kind, object });
    }
  }
  return { at, services, slices, endpoints, leases, finalized, states: [...states.values()], unread };
}
