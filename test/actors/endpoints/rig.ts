import { onTestFinished } from 'vitest';
import { endpointsType } from '../../../actors/endpoints/index.ts';
import { aPod, TestBed } from '../../../src/testing.ts';

export const MANAGED = { 'endpoints.kubernetes.io/managed-by': 'endpoint-controller' };
export const OVER_CAPACITY = 'endpoints.kubernetes.io/over-capacity';
export const TRIGGER_TIME = 'endpoints.kubernetes.io/last-change-trigger-time';

/** One line for each subset, such as `http:8080 -> 10.1.0.0 !10.1.0.1`, where `!` marks an address that is not ready. */
export function subsetsOf(endpoints): string[] {
  const line = ({ ports = [], addresses = [], notReadyAddresses = [] }: any) =>
    [
      ...ports.map(({ name = '', port }) => `${name}:${port}`).sort(),
      '->',
      ...addresses.map(({ ip }) => ip),
      ...notReadyAddresses.map(({ ip }) => `!${ip}`),
    ].join(' ');
  return (endpoints.subsets ?? []).map(line).sort();
}

/** The Pod `web-N`, at 10.1.0.0 plus N. */
export const webPod = (n, options = {}) => aPod(`web-${n}`, { ip: `10.1.${n >> 8}.${n & 255}`, ...options });

export function startEndpoints(typeOptions = {}, bedOptions = {}) {
  const lags = new Map();
  const intercept = (transport): any => ({
    async send(request) {
      const response = await transport.send(request);
      const watched = /(\w+)\?.*watch=/.exec(request.path)?.[1];
      const late = (take) => (chunk) =>
        lags.has(watched) ? bed.clock.setTimeout(() => take(chunk), lags.get(watched)) : take(chunk);
      return { status: response.status, headers: response.headers, read: (take) => response.read(late(take)) };
    },
  });
  const bed: TestBed = new TestBed(endpointsType(typeOptions), { intercept, ...bedOptions });
  onTestFinished(() => bed.stop());
  const { cluster } = bed;
  const stored = (name = 'web'): any => cluster.get('Endpoints', 'default', name);
  return {
    bed,
    cluster,
    stored,
    subsets: () => subsetsOf(stored()),
    events: (): any[] => cluster.list('Event'),
    /** From now on, the watch of this resource delivers its events late. */
    lagWatch: (plural, ms) => lags.set(plural, ms),
    addPods: (from, to, options = {}) => {
      for (let n = from; n < to; n++) cluster.create(webPod(n, options));
    },
  };
}
