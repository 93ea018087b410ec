import { LRUCache } from 'lru-cache';
import { checkService } from '../../explain/check/check-service.ts';
import type { Problem } from '../../explain/check/problem.ts';
import { Inventory } from '../../explain/inventory.ts';
import type { CheckKind } from '../../explain/kinds/check-kind.ts';
import { networkPolicyKind } from '../../explain/kinds/network-policy.ts';
import { routeKinds } from '../../explain/kinds/route.ts';
import { type WiredPod, wiredPodKind } from '../../explain/kinds/wired-pod.ts';
import { type WiredService, wiredServiceKind } from '../../explain/kinds/wired-service.ts';
import { workloadKinds } from '../../explain/kinds/workload.ts';
import type { World } from '../../explain/world.ts';
import type { ListQuery } from '../../kube/api-client.ts';
import { ApiError } from '../../kube/api-error.ts';
import type { Kind, View } from '../../kube/kind.ts';
import { podKind } from '../../kube/kinds/pod.ts';
import type { Service } from '../../kube/kinds/service.ts';
import { isCustom } from '../../kube/resource-name.ts';
import type { ObservedRuntime } from '../../observe/observed-runtime.ts';
import type { Ready } from '../history/readiness.ts';
import { MAX_VIEWERS } from '../server/streams.ts';
import { cachedIn, isCached } from './cached.ts';

/** What `troupe check` finds for one Service, and the routes that lead to it. */
export interface Survey {
  readonly routes: readonly { readonly kind: string; readonly name: string }[];
  readonly problems: readonly Problem[];
  /** The plurals of the kinds that could not be listed. */
  readonly unread: readonly string[];
  /** The first reads have yet to end. */
  readonly reading: boolean;
}

/** What the caches lack. */
interface Reads {
  readonly objects: ReadonlyMap<Kind, readonly View[]>;
  readonly unread: readonly string[];
}

interface Entry {
  reads?: Reads;
  /** When the last reads ended, and whether they took in the workloads. Infinity while they are under way. */
  readAt: number;
  withWorkloads?: boolean;
  last?: { readonly survey: Survey; readonly counts: string; readonly staleAt: number };
}

const READ_EVERY_MS = 30_000;
/** A larger Service is checked without its Pods' unnamed ports and owners. */
const MOST_PODS_READ = 200;
/** A check costs as much as the namespace is large, and may take one part in this many of the time. */
const SHARE = 500;
const KEPT_MS = { least: 1000, most: 10_000 } as const;

/** Checks the Services that are being looked at: from the caches, and from live lists that no frame waits for. */
export class Surveys {
  readonly #runtime: ObservedRuntime;
  readonly #entries = new LRUCache<string, Entry>({ max: MAX_VIEWERS });

  constructor(runtime: ObservedRuntime) {
    this.#runtime = runtime;
  }

  of(service: Service, { ready, total }: Ready): Survey {
    const { clock } = this.#runtime;
    const entry = this.#entries.get(service.metadata.uid) ?? { readAt: -Infinity };
    this.#entries.set(service.metadata.uid, entry);
    const [now, counts] = [
      clock.monotonic(),
      `${Math.sign(ready)} ${Math.sign(total)} ${service.metadata.resourceVersion}`,
    ];
    // Workloads are many, and explain only why there is no ready Pod.
    const withWorkloads = ready === 0 && service.spec.selector !== undefined;
    if (now - entry.readAt >= (withWorkloads && !entry.withWorkloads ? 0 : READ_EVERY_MS)) {
      [entry.readAt, entry.withWorkloads] = [Infinity, withWorkloads];
      void this.#read(service, total <= MOST_PODS_READ, withWorkloads).then((reads) => {
        [entry.reads, entry.readAt, entry.last] = [reads, clock.monotonic(), undefined];
      });
    }
    if (entry.last?.counts === counts && now < entry.last.staleAt) return entry.last.survey;
    const survey = this.#check(service, entry.reads);
    entry.last = {
      survey,
      counts,
      staleAt: now + Math.min(KEPT_MS.most, Math.max(KEPT_MS.least, SHARE * (clock.monotonic() - now))),
    };
    return survey;
  }

  async #read(
    { metadata: { namespace, name }, spec }: Service,
    withPods: boolean,
    withWorkloads: boolean,
  ): Promise<Reads> {
    const labelSelector = Object.entries(spec.selector ?? {})
      .map((pair) => pair.join('='))
      .join();
    const wanted = new Map<CheckKind, ListQuery>([...routeKinds, networkPolicyKind].map((kind) => [kind, {}]));
    wanted.set(wiredServiceKind, { fieldSelector: `metadata.name=${name}` });
    if (withPods && labelSelector) wanted.set(wiredPodKind, { labelSelector });
    if (withWorkloads) for (const kind of workloadKinds) wanted.set(kind, {});
    const [objects, unread] = [new Map<Kind, View[]>(), [] as string[]];
    const { reader } = this.#runtime;
    const list = async ([kind, query]: [CheckKind, ListQuery]): Promise<void> => {
      for (const apiVersion of [kind.apiVersion, ...(kind.otherVersions ?? [])]) {
        const version = { ...kind, apiVersion };
        try {
          return void objects.set(kind, (await reader.list(version, { ...query, namespace })).items);
        } catch (error) {
          const status = error instanceof ApiError ? error.status : 0;
          // The server checks rights first, so it also refuses a kind that it does not have.
          const absent =
            status === 404 || (status === 403 && isCustom(kind) && !(await reader.serves(version).catch(() => true)));
          if (!absent) return void unread.push(kind.plural);
        }
      }
    };
    await Promise.all([...wanted].map(list));
    return { objects, unread: unread.sort() };
  }

  #check(cached: Service, reads: Reads | undefined): Survey {
    const runtime = this.#runtime;
    const { namespace, name } = cached.metadata;
    const read = new Inventory({ namespace });
    for (const [kind, views] of reads?.objects ?? []) read.add(kind, views);
    // The caches are the newer, so only what they lack is taken from the lists.
    const wiringOf = <V extends WiredPod | WiredService>(kind: Kind<V>, view: View): V['wiring'] =>
      read.storeOf(kind).get(namespace, view.metadata.name)?.wiring;
    if (read.knows(wiredPodKind) && isCached(runtime, podKind)) {
      const pods = [...cachedIn(runtime, podKind, namespace).values()].map((pod) => {
        const wiring = wiringOf(wiredPodKind, pod);
        return wiring ? { ...pod, wiring } : pod;
      });
      read.add(podKind, pods);
    }
    const world: World = {
      knows: (kind) => read.knows(kind) || (isCached(runtime, kind) && runtime.caches.isComplete([kind], namespace)),
      storeOf: (kind) => (read.knows(kind) ? read : runtime.caches).storeOf(kind),
      hasRead: (other) => other === namespace,
    };
    const routes = routeKinds.flatMap((kind) =>
      [...read.storeOf(kind).in(namespace).values()]
        .filter(({ backends }) => backends.some((it) => it.name === name && (it.namespace || namespace) === namespace))
        .map(({ metadata }) => ({ kind: kind.kind, name: metadata.name })),
    );
    const service: WiredService = { ...cached, wiring: wiringOf(wiredServiceKind, cached) };
    return { routes, problems: checkService(service, world), unread: reads?.unread ?? [], reading: !reads };
  }
}
