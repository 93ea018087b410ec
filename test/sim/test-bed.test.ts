import { setTimeout as sleep } from 'node:timers/promises';
import { children, defineActor, defineKind, serviceKind } from 'kube-troupe';
import { aService, TestBed } from 'kube-troupe/testing';
import { expect, test } from 'vitest';
import { fromPromise, setup } from 'xstate';

const configMapKind = defineKind({ apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps' });
const base = { name: 'test', subject: serviceKind, owns: { maps: children(configMapKind) } };
const maps = (...names) => ({ maps: names.map((name) => ({ metadata: { name } })) });
const stored = (bed) => bed.cluster.list('ConfigMap').map(({ metadata }) => metadata.name);

function start(fields, options = { ioTimeoutMs: 60_000 }) {
  const bed = new TestBed(defineActor({ ...base, ...fields }), options);
  bed.cluster.create(aService('web'));
  return bed;
}

test('settle waits for real I/O, while virtual time stands still', async () => {
  let calls = 0;
  const bed = start({ desired: () => sleep(100, maps(`call-${++calls}`)) });
  expect(await bed.settle()).toEqual([{ verb: 'create', kind: 'ConfigMap', name: 'call-1' }]);
  expect(bed.clock.monotonic()).toBeLessThan(1000);
});

test("advance waits for a machine's step that begins on the way", async () => {
  const machine = (types) =>
    setup({ types: types(), actors: { work: fromPromise(() => sleep(100)) } }).createMachine({
      context: ({ input }) => ({ scope: input }),
      on: { changed: {} },
      initial: 'waiting',
      states: {
        waiting: { after: { 3_600_000: 'working' } },
        working: { invoke: { src: 'work', onDone: 'done' }, after: { 1000: 'late' } },
        done: { entry: ({ context }) => context.scope.publish(maps('done')) },
        late: {},
      },
    });
  const bed = start({ machine });
  await bed.advance(2 * 3_600_000);
  expect(stored(bed)).toEqual(['done']);
});

test('a promise that never ends is waited for once, and then times out in virtual time', async () => {
  const bed = start({ desired: () => new Promise(() => {}) }, { ioTimeoutMs: 20 });
  await expect(bed.settle()).rejects.toThrow(/test default\/web is aborting/);
});

test('after a kill at a write nothing more is written, until a standby has waited out the Lease', async () => {
  const rights = [];
  const bed = start({ desired: ({ mayWrite }) => (rights.push(mayWrite), maps('a')), finalize() {} });
  const unsubscribe = bed.cluster.onChange(() => bed.kill());
  await bed.settle();
  await bed.advance(60_000);
  unsubscribe();
  expect(bed.cluster.get('Service', 'default', 'web').metadata.finalizers).toHaveLength(1);
  expect(stored(bed)).toEqual([]);

  const killedAt = bed.clock.monotonic();
  let writtenAt;
  bed.cluster.onChange((_, after) => after?.kind === 'ConfigMap' && (writtenAt = bed.clock.monotonic()));
  await bed.failOver();
  await bed.settle();
  expect(writtenAt - killedAt).toBe(15_000);
  expect([...new Set(rights)]).toEqual([false, true]);
});

test('it fails over again and again, and at once if asked', async () => {
  const bed = start({ desired: () => maps('a') });
  await bed.settle();
  for (const afterMs of [0, 2000, 0]) {
    const before = bed.clock.monotonic();
    await bed.failOver({ afterMs, whileDown: () => bed.cluster.delete('ConfigMap', 'default', 'a') });
    expect(bed.clock.monotonic() - before).toBe(afterMs);
    expect(await bed.settle()).toEqual([{ verb: 'create', kind: 'ConfigMap', name: 'a' }]);
  }
  await bed.stop();
  expect(bed.clock.pendingTimers).toBe(0);
});
