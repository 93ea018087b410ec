import { type DesiredEndpoint, type DesiredScope, Keyed } from 'kube-troupe';
import { region } from './region.ts';

/** The region that says what a Service's users get. */
export const traffic = region({
  empty: ['noEndpoints', 'This actor has no endpoints for it, or only draining ones.'],
  serving: ['allReady', 'Every endpoint is ready, but for those that are draining.'],
  degraded: ['someUnready', 'Some endpoints are ready, and some that should be are not.'],
  down: ['noneReady', 'No endpoint is ready, though some should be.'],
});

/** A backend, such as a Pod, by its endpoints. One that has none yet is pending. `drained`: it is unready on purpose. */
export type Backend = readonly (Partial<DesiredEndpoint> & { readonly drained?: boolean })[];
type Counts = Record<'ready' | 'portless' | 'unready' | 'draining' | 'pending', number>;

const running = new WeakMap<Keyed<Backend>, Counts>();

/**
 * Tells the region how the backends stand. For a Keyed that costs as much as its changes. One that offers none of the
 * `ports` of its Service serves nobody.
 */
export function tellTraffic(
  scope: Pick<DesiredScope, 'send'>,
  backends: Keyed<Backend> | readonly Backend[],
  ports: readonly unknown[] = [],
): void {
  const { ready, portless, unready, pending } = countsOf(backends);
  const useless = ports.length > 0 ? portless : 0;
  if (ready + portless > useless) scope.send(unready + useless > 0 ? 'someUnready' : 'allReady');
  else scope.send(unready + useless + pending > 0 ? 'noneReady' : 'noEndpoints');
}

function countsOf(backends: Keyed<Backend> | readonly Backend[]): Counts {
  const known = backends instanceof Keyed && running.get(backends);
  if (known) return known;
  const counts = { ready: 0, portless: 0, unready: 0, draining: 0, pending: 0 };
  const count = (before: Backend | undefined, after: Backend | undefined): void => {
    if (before) counts[standingOf(before)]--;
    if (after) counts[standingOf(after)]++;
  };
  if (backends instanceof Keyed) {
    running.set(backends, counts);
    backends.follow((_, before, after) => count(before, after));
  } else for (const backend of backends) count(undefined, backend);
  return counts;
}

function standingOf(endpoints: Backend): keyof Counts {
  if (endpoints.length === 0) return 'pending';
  const ready = endpoints.find(({ ready = true }) => ready);
  if (ready) return ready.ports?.length === 0 ? 'portless' : 'ready';
  return endpoints.every(({ terminating, drained }) => terminating || drained) ? 'draining' : 'unready';
}
