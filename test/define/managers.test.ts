import { expect, test } from 'vitest';
import { endpointSliceType, selectorType } from '../../actors/index.ts';
import { defineActor, endpointSlices, serviceKind } from '../../src/index.ts';
import { TestBed } from '../../src/testing.ts';

const claiming = (name, managedBy) =>
  defineActor({
    name,
    subject: serviceKind,
    owns: { slices: endpointSlices({ managedBy }) },
    desired: () => ({ slices: [] }),
  });

test.each(['endpointslice-controller.k8s.io', 'endpointslicemirroring-controller.k8s.io'])(
  'a type that claims %s is refused, although no built-in type runs',
  (manager) => {
    expect(() => new TestBed(claiming('thief', manager))).toThrow(
      `"thief" claims "${manager}", a stock controller's name`,
    );
  },
);

test('two types cannot share a manager', () => {
  expect(() => new TestBed([claiming('a', 'example.com'), claiming('b', 'example.com')])).toThrow(
    '"a" and "b" both claim "example.com"',
  );
  expect(
    () => new TestBed([endpointSliceType(), selectorType(), claiming('mine', 'selector.kube-troupe.dev')]),
  ).toThrow('"selector" and "mine" both claim');
});
