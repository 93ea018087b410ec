import { expect, it } from 'vitest';
import { EndpointSliceTracker, TriggerTimeTracker } from '../../src/library/index.ts';
import { aPod } from '../../src/sim/builders.ts';

const service = { metadata: { namespace: 'n', name: 'web' } };
const at = (version: number) => ({
  metadata: {
    namespace: 'n',
    uid: 'u',
    resourceVersion: `${version}`,
    labels: { 'kubernetes.io/service-name': 'web' },
  },
});

/** A tracker that wrote version 10 at time 0. */
function afterWrite() {
  const clock = { ms: 0 };
  const tracker = new EndpointSliceTracker({ now: () => clock.ms });
  tracker.update(at(10));
  return { tracker, clock };
}

it('syncs for an unknown or newer slice, and not for an echo or an older one', () => {
  expect(new EndpointSliceTracker().shouldSync(at(10))).toBe(true);
  expect([9, 10, 11].map((version) => afterWrite().tracker.shouldSync(at(version)))).toEqual([false, false, true]);
});

it('finds a cache stale that lacks a write or has an older version', () => {
  const caches = [[], [at(9)], [at(10)], [at(11)]];
  expect(caches.map((slices) => afterWrite().tracker.staleSlices(service, slices))).toEqual([true, true, false, false]);
});

it('finds a cache stale that still has a deleted slice, unless a finalizer holds it', () => {
  const { tracker } = afterWrite();
  tracker.expectDeletion(at(10));
  const caches = [[], [at(10)], [at(11)]];
  expect(caches.map((slices) => tracker.staleSlices(service, slices))).toEqual([false, true, false]);
});

it('does not wait for a slice that the cache showed and then lost, as by a new label', () => {
  const { tracker } = afterWrite();
  tracker.shouldSync(at(10));
  expect([tracker.staleSlices(service, []), tracker.has(at(10))]).toEqual([false, false]);
});

it('gives up on a write whose slice was deleted before the reply came', () => {
  const { tracker, clock } = afterWrite();
  tracker.handleDeletion(at(12));
  tracker.update(at(11));
  clock.ms = 9999;
  expect(tracker.staleSlices(service, [])).toBe(true);
  clock.ms = 10_000;
  expect([tracker.staleSlices(service, []), tracker.has(at(11))]).toEqual([false, false]);
});

it('expects only its own deletions, even after a restart', () => {
  const { tracker } = afterWrite();
  expect([tracker.handleDeletion(at(11)), new EndpointSliceTracker().handleDeletion(at(11))]).toEqual([false, false]);
  tracker.expectDeletion(at(10));
  expect([tracker.handleDeletion(at(11)), tracker.has(at(11))]).toEqual([true, false]);
});

it('forgets a deleted Service', () => {
  const { tracker } = afterWrite();
  tracker.deleteService('n', 'web');
  expect(tracker.staleSlices(service, [])).toBe(false);
});

it('dates each change once, and starts again for a Service that was deleted or made anew', () => {
  const tracker = new TriggerTimeTracker();
  const time = (uid: string, readySince: number) => {
    const dated = { metadata: { ...service.metadata, uid, creationTimestamp: new Date(5000) } };
    return tracker.computeEndpointLastChangeTriggerTime(dated, [aPod('web-1', { readySince })])?.getTime();
  };
  expect([time('u', 7000), time('u', 7000), time('u', 8000), time('v', 9000)]).toEqual([5000, undefined, 8000, 5000]);
  tracker.deleteService('n', 'web');
  expect(time('v', 9000)).toBe(5000);
});
