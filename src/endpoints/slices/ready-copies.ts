import type { Endpoint, EndpointPort } from '../../kube/kinds/endpoint-slice.ts';
import { isReady, sameIdentity } from './endpoint-identity.ts';
import { portKey, portSetKey } from './port-set.ts';
import type { SliceContent } from './slice-template.ts';

/** One way to reach an address: by its target's name, or by a bundle of ports. */
interface Route {
  /** How many slices have it now. Undefined unless it is a survivor. */
  copies: number | undefined;
}

/**
 * Follows, write by write, how many slices publish each survivor: an endpoint that is ready both before and after a
 * changeset. An address counts once for its target and once for each of its ports; ports that always come together
 * count as one.
 */
export class ReadyCopies {
  readonly #byAddress = new Map<string, Map<string | number, Route>>();
  readonly #bySlice = new Map<SliceContent | undefined, ReadonlySet<Route>>();
  readonly #bundles: ReadonlyMap<string, readonly number[]> = new Map();

  constructor(
    creates: readonly SliceContent[],
    updates: readonly { readonly before: SliceContent; readonly after: SliceContent }[],
    deletes: readonly SliceContent[],
  ) {
    if (updates.length === 0 && (creates.length === 0 || deletes.length === 0)) return;
    const slices = [...creates, ...deletes, ...updates.flatMap(({ before, after }) => [before, after])];
    this.#bundles = bundlesOf(slices.map(({ ports }) => ports));
    for (const slice of creates) this.#file(slice, slice.endpoints.filter(isReady), true);
    const lost = updates.map(({ before, after }) => {
      const [gone, come] = differences(before, after);
      this.#file(after, come, true);
      return [before, gone] as const;
    });
    for (const [slice, endpoints] of lost) this.#file(slice, endpoints, false);
    for (const slice of deletes) this.#file(slice, slice.endpoints.filter(isReady), false);
  }

  /** Whether every survivor is still published once `before` is replaced by `after`, or deleted. */
  allows(before: SliceContent, after?: SliceContent): boolean {
    const kept = this.#bySlice.get(after);
    for (const route of this.#bySlice.get(before) ?? []) if (route.copies === 1 && !kept?.has(route)) return false;
    return true;
  }

  record(before: SliceContent | undefined, after: SliceContent | undefined): void {
    for (const route of this.#bySlice.get(before) ?? []) if (route.copies !== undefined) route.copies--;
    for (const route of this.#bySlice.get(after) ?? []) if (route.copies !== undefined) route.copies++;
  }

  /** The written slices come first. */
  #file(slice: SliceContent, endpoints: readonly Endpoint[], written: boolean): void {
    const [routes, bundles] = [new Set<Route>(), this.#bundles.get(portSetKey(slice.ports)) ?? []];
    for (const { addresses, targetRef } of endpoints) {
      for (const address of addresses) {
        let known = this.#byAddress.get(address);
        if (written && !known) this.#byAddress.set(address, (known = new Map()));
        for (const way of known ? [targetRef?.name ?? '', ...bundles] : []) {
          if (written && !known?.has(way)) known?.set(way, { copies: undefined });
          const route = known?.get(way);
          if (route) routes.add(route);
        }
      }
    }
    if (!written) for (const route of routes) route.copies = (route.copies ?? 0) + 1;
    this.#bySlice.set(slice, routes);
  }
}

/** The ready endpoints of each version but those that the other has too, in the same place: they are never at risk. */
function differences(before: SliceContent, after: SliceContent): [Endpoint[], Endpoint[]] {
  const [gone, come]: [Endpoint[], Endpoint[]] = [[], []];
  const samePorts = portSetKey(before.ports) === portSetKey(after.ports);
  for (let at = 0; at < Math.max(before.endpoints.length, after.endpoints.length); at++) {
    const [was, is] = [before.endpoints[at], after.endpoints[at]];
    const [wasReady, nowReady] = [was && isReady(was), is && isReady(is)];
    if (samePorts && was && is && wasReady && nowReady && (was === is || sameIdentity(was, is))) continue;
    if (was && wasReady) gone.push(was);
    if (is && nowReady) come.push(is);
  }
  return [gone, come];
}

/** For each port set, a number for each of its bundles: the ports that are in the very same sets. */
function bundlesOf(lists: readonly (readonly EndpointPort[])[]): Map<string, number[]> {
  const sets = new Map(lists.map((ports) => [portSetKey(ports), ports]));
  const bundles = new Map<string, number>();
  let last = 0;
  // Each set splits the bundles that it has a part of.
  for (const ports of sets.values()) {
    const splits = new Map<number | undefined, number>();
    for (const key of ports.map(portKey)) {
      const old = bundles.get(key);
      if (!splits.has(old)) splits.set(old, ++last);
      bundles.set(key, splits.get(old) ?? 0);
    }
  }
  const numbersOf = (ports: readonly EndpointPort[]): number[] => ports.map((port) => bundles.get(portKey(port)) ?? 0);
  return new Map([...sets].map(([key, ports]) => [key, [...new Set(numbersOf(ports))]]));
}
