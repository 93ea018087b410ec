import { expect, test } from 'vitest';
import { podKind } from '../../src/kube/kinds/pod.ts';
import { Store } from '../../src/kube/store.ts';
import { EVERY_NAMESPACE, SelectorIndex } from '../../src/runtime/inputs/selector-index.ts';

function indexed() {
  const store = new Store(podKind);
  const index = new SelectorIndex(store);
  store.subscribe((before, after) => index.update(before, after));
  let version = 0;
  const put = (name, labels, namespace = 'ns') =>
    store.put(podKind.fromJson({ metadata: { namespace, name, uid: name, labels, resourceVersion: `${++version}` } }));
  const select = (pairs, namespace = 'ns') => {
    const seen = { told: new Set(), tested: 0 };
    const matches = (labels) => ++seen.tested > 0 && choices.every(([key, values]) => values.includes(labels[key]));
    const notify = ({ metadata }) => seen.told.add(metadata.name);
    const choices = Object.entries(pairs).map(([key, value]) => [key, [value].flat()]);
    const subscription = index.subscribe({ namespace, selector: { choices, matches }, origin: index, notify });
    const names = () => subscription.matching().map(({ metadata }) => metadata.name);
    return { seen, names, cancel: () => subscription.cancel() };
  };
  return { index, put, select };
}

test('a relabelled object is reported to those who lose it and those who gain it, and to no other', () => {
  const { put, select } = indexed();
  put('p', { app: 'a' });
  const all = [
    select({ app: 'a' }),
    select({ app: 'b' }),
    select({ app: 'b', tier: 'x' }),
    select({ app: 'b' }, 'far'),
  ];
  put('p', { app: 'b' });
  expect(all.map(({ seen }) => seen.told.size)).toEqual([1, 1, 0, 0]);
  expect(all.map(({ names }) => names())).toEqual([[], ['p'], [], []]);
});

test('an empty value needs its key, and a key such as "constructor" is an ordinary one', () => {
  const { put, select } = indexed();
  put('bare', {});
  put('early', { constructor: '' });
  const { names } = select({ constructor: '' });
  put('late', { constructor: '' });
  put('other', { constructor: 'x' });
  expect(names()).toEqual(['early', 'late']);
});

test('a selector without pairs, over all namespaces, sees every object', () => {
  const { put, select } = indexed();
  put('a', {}, 'one');
  const { names, seen } = select({}, EVERY_NAMESPACE);
  put('b', { app: 'b' }, 'two');
  expect([names(), [...seen.told]]).toEqual([['a', 'b'], ['b']]);
});

test('a label that all selectors share does not make a change cost a test of each', () => {
  const { put, select } = indexed();
  const all = Array.from({ length: 100 }, (_, at) => select({ env: 'prod', app: `app-${at}` }));
  put('p', { env: 'prod', app: 'app-50' });
  expect(all[50].seen.told.size).toBe(1);
  expect(all.filter(({ seen }) => seen.tested > 0).length).toBeLessThanOrEqual(2);
});

test('a key stays indexed while a selector needs it, and no longer', () => {
  const { index, put, select } = indexed();
  const [first, second] = [select({ app: 'a' }), select({ app: 'a' })];
  first.cancel();
  put('p', { app: 'a' });
  expect([first.seen.told.size, second.names()]).toEqual([0, ['p']]);
  second.cancel();
  expect(index.size).toBe(0);
});

test('a selector with several values for a key is tested only against the objects that have one of them', () => {
  const { index, put, select } = indexed();
  for (let n = 0; n < 50; n++) put(`p${n}`, { app: `a${n}` });
  const all = Array.from({ length: 25 }, (_, n) => select({ app: [`a${2 * n}`, `a${2 * n + 1}`] }));
  expect(all[3].names()).toEqual(['p6', 'p7']);
  put('p7', { app: 'a6' });
  expect(all.map(({ seen }) => seen.tested)).toEqual(all.map((_, n) => (n === 3 ? 4 : 0)));
  for (const { cancel } of all) cancel();
  expect(index.size).toBe(0);
});
