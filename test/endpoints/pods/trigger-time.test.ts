import { expect, it } from 'vitest';
import { podKind } from '../../../src/kube/kinds/pod.ts';
import { serviceKind } from '../../../src/kube/kinds/service.ts';
import { TriggerTime } from '../../../src/endpoints/pods/trigger-time.ts';
import { aPod } from '../../../src/sim/builders.ts';

const at = (second: number) => `2025-01-01T00:00:${second}Z`;
const pod = (name: string, second: number) => podKind.fromJson(aPod(name, { readySince: at(second) }));

function started() {
  const time = new TriggerTime(serviceKind.fromJson({ metadata: { creationTimestamp: at(20) } }));
  time.observeAll([pod('a', 10), pod('b', 30)]);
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
  time.observeAll([pod('a', 10), pod('b', 50), pod('c', 40)]);
  expect(time.value).toBe(at(40));
});

it('has no value for a Pod that left, or whose time stood still or went back', () => {
  const time = atRest();
  time.observe('a', pod('a', 10));
  time.observe('b', pod('b', 29));
  time.observe('a', undefined);
  expect(time.value).toBeUndefined();
});

it('takes a Pod that left and came back as new', () => {
  const time = atRest();
  time.observeAll([pod('b', 30)]);
  time.observe('a', pod('a', 10));
  expect(time.value).toBe(at(10));
});

it('is kept until the change is published', () => {
  const time = atRest();
  time.observe('a', pod('a', 40));
  time.observe('a', pod('a', 50));
  expect(time.value).toBe(at(40));
  time.published();
  expect(time.value).toBeUndefined();
});
