import { expect, it } from 'vitest';
import { serviceKind } from '../../../src/kube/kinds/service.ts';
import { TriggerTime } from '../../../src/endpoints/pods/trigger-time.ts';

const at = (second: number) => `2025-01-01T00:00:${second}Z`;
const seconds = (second: number) => Date.parse(at(second)) / 1000;

function observeAll(time: TriggerTime, pods: Record<string, number>) {
  time.keepTo(new Set(Object.keys(pods)));
  for (const [name, second] of Object.entries(pods)) time.observe(name, seconds(second));
}

function started() {
  const time = new TriggerTime(serviceKind.fromJson({ metadata: { creationTimestamp: at(20) } }));
  observeAll(time, { a: 10, b: 30 });
  return time;
}

function atRest() {
  const time = started();
  time.published();
  return time;
}

it("is at first the Service's creation, whatever the Pods say", () => {
  expect(started().value).toBe(at(20));
});

it('is later the earliest time that is new or has advanced', () => {
  const time = atRest();
  observeAll(time, { a: 10, b: 50, c: 40 });
  expect(time.value).toBe(at(40));
});

it('has no value for a Pod that left, or whose time stood still or went back', () => {
  const time = atRest();
  time.observe('a', seconds(10));
  time.observe('b', seconds(29));
  time.observe('a', undefined);
  expect(time.value).toBeUndefined();
});

it('takes a Pod that left and came back as new', () => {
  const time = atRest();
  observeAll(time, { b: 30 });
  time.observe('a', seconds(10));
  expect(time.value).toBe(at(10));
});

it('is kept until the change is published', () => {
  const time = atRest();
  time.observe('a', seconds(40));
  time.observe('a', seconds(50));
  expect(time.value).toBe(at(40));
  time.published();
  expect(time.value).toBeUndefined();
});
