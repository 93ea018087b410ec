import { expect, test } from 'vitest';
import { Tracker } from '../../src/runtime/writes/tracker.ts';

const object = (name, version) => ({ metadata: { namespace: 'ns', name, uid: name, resourceVersion: `${version}` } });

/** A tracker whose cache is at version 5, with these objects. */
function trackerOf(...objects) {
  const cache = { version: '5' };
  const tracker = new Tracker(() => cache.version);
  for (const each of objects) tracker.observe('ns', each.metadata.name, each);
  tracker.takeNews();
  const event = (name, version, exists = true) => {
    cache.version = `${version}`;
    tracker.observe('ns', name, exists ? object(name, version) : undefined);
  };
  const state = () => ({
    objects: tracker.objects().map(({ metadata }) => `${metadata.name}@${metadata.resourceVersion}`),
    news: tracker.takeNews(),
    waits: tracker.awaitsEcho,
  });
  return { tracker, cache, event, state };
}

test('a write counts at once, and neither its echo nor an earlier one is news', () => {
  const { tracker, event, state } = trackerOf(object('a', 5));
  tracker.wrote(object('a', 9), 0);
  tracker.wrote(object('a', 10), 0);
  event('a', 9);
  expect(state()).toEqual({ objects: ['a@10'], news: false, waits: true });
  event('a', 10);
  expect(state()).toEqual({ objects: ['a@10'], news: false, waits: false });
});

test('an echo that overtakes its reply is no news', () => {
  const { tracker, event, state } = trackerOf();
  event('a', 6);
  tracker.wrote(object('a', 6), 0);
  expect(state()).toEqual({ objects: ['a@6'], news: false, waits: false });
});

test('a deletion that overtakes the reply to an update is news, and the object is gone', () => {
  const { tracker, event, state } = trackerOf(object('a', 5));
  event('a', 6);
  event('a', 7, false);
  tracker.wrote(object('a', 6), 0);
  expect(state()).toEqual({ objects: [], news: true, waits: false });
});

test('the late echo of a create does not bring back what was deleted since', () => {
  const { tracker, event, state } = trackerOf();
  tracker.wrote(object('a', 6), 0);
  tracker.removed(object('a', 6), 0);
  event('a', 6);
  expect(state()).toEqual({ objects: [], news: false, waits: true });
  event('a', 7, false);
  expect(tracker.isEmpty).toBe(true);
});

test('a cache that passes a write without showing it means that the object is gone', () => {
  const { tracker, cache, state } = trackerOf();
  tracker.wrote(object('a', 6), 0);
  cache.version = '8';
  expect(state()).toMatchObject({ news: true, waits: false });
  expect(tracker.objects()).toEqual([]);
});

test('a live read overrules the cache and ends the doubt, but for what the cache has seen since', () => {
  const { tracker, event, state } = trackerOf(object('gone', 4), object('edited', 5));
  tracker.inDoubt = true;
  tracker.reread([object('edited', 6), object('found', 7)], '8', 0);
  expect(state()).toEqual({ objects: ['edited@6', 'found@7'], news: true, waits: true });
  expect(tracker.inDoubt).toBe(false);
  event('later', 9);
  tracker.reread([], '8', 0);
  expect(state().objects).toEqual(['later@9']);
});

test('a live read ends the wait for a write that a restore of etcd has undone', () => {
  const { tracker, state } = trackerOf();
  tracker.wrote(object('a', 900), 0);
  tracker.reread([], '8', 0);
  expect(state()).toEqual({ objects: [], news: true, waits: false });
});
