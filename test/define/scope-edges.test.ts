import { expect, test } from 'vitest';
import { createMachine } from 'xstate';
import { defineActor, endpointSlices, endpointsOfPod, nodeKind, podKind, serviceKind } from 'kube-troupe';
import { TestBed, aNode, aPod, aService } from 'kube-troupe/testing';

const base = {
  name: 't',
  subject: serviceKind,
  inputs: ({ selected }) => ({ pods: selected(podKind, (s) => ({ app: s.metadata.name })) }),
  owns: { slices: endpointSlices({ managedBy: 't.example.com' }) },
};
const up = async (type, objs, o) => {
  const bed = new TestBed(type, o);
  for (const x of [aNode('node-1'), ...objs]) bed.cluster.create(x);
  await bed.settle();
  return bed;
};
const listed = (bed) =>
  bed.cluster
    .list('EndpointSlice')
    .flatMap((s) => (s.endpoints ?? []).map((e) => `${e.targetRef?.name ?? e.addresses[0]}:${e.conditions.ready}`))
    .sort((a, b) => a.localeCompare(b));
const own = (bed, t, n = 'web') => bed.runtime.pools.get(t).actors.get(`default/${n}`)?.ownState;
const svc = (o) => aService('web', { selector: null, ...o });
const put = async (bed, o) => {
  bed.cluster.apply(o);
  await bed.settle();
};
const del = async (bed, n) => {
  bed.cluster.delete('Pod', 'default', n, { gracePeriodSeconds: 0 });
  await bed.settle();
};

test('each follows what its function reads of its own selection', async () => {
  const bed = await up(
    defineActor({
      ...base,
      desired: ({ subject, inputs, each }) => ({
        slices: each(inputs.pods, (p) =>
          p.metadata.name === 'web-standby' && inputs.pods.get('web-primary')?.ready ? [] : endpointsOfPod(subject, p),
        ),
      }),
    }),
    [svc(), aPod('web-primary'), aPod('web-standby')],
  );
  await put(bed, aPod('web-primary', { ready: false }));
  expect(listed(bed)).toEqual(['web-primary:false', 'web-standby:true']);
});

test('each follows a value that is listed for it', async () => {
  const track = (s, t) => (p) => (p.metadata.labels.track === t ? endpointsOfPod(s, p) : undefined);
  const pod = (t, o) => aPod(`web-${t}`, { labels: { app: 'web', track: t }, ...o });
  const bed = await up(
    defineActor({
      ...base,
      desired: ({ subject, inputs, each }) => ({
        slices: inputs.pods.get('web-blue')?.ready
          ? each(inputs.pods, track(subject, 'blue'), ['blue'])
          : each(inputs.pods, track(subject, 'green'), ['green']),
      }),
    }),
    [svc(), pod('blue'), pod('green')],
  );
  await put(bed, pod('blue', { ready: false }));
  expect(listed(bed)).toEqual(['web-green:true']);
});

test('a total that follows each outlasts a change to the subject', async () => {
  let total;
  const bed = await up(
    defineActor({
      ...base,
      context: () => ({ n: 0, on: false }),
      desired({ subject, inputs, each, context: c }) {
        const s = each(inputs.pods, (p) => endpointsOfPod(subject, p));
        if (!c.on)
          s.follow((_, b, a) => {
            c.n += !!a - !!b;
          });
        c.on = true;
        total = c.n;
        return { slices: s };
      },
    }),
    [svc(), aPod('web-1')],
  );
  await put(bed, svc({ labels: { a: 'b' } }));
  await put(bed, aPod('web-2'));
  expect(total).toBe(2);
});

test.each(['frozen', 'removed', undefined])('each across %s', async (mid) => {
  let pause = false;
  const bed = await up(
    defineActor({
      ...base,
      desired({ subject, inputs, each }) {
        const s = each(inputs.pods, (p) => endpointsOfPod(subject, p));
        return { slices: pause ? mid : s };
      },
    }),
    [svc(), aPod('web-1'), aPod('web-2')],
  );
  pause = true;
  await put(bed, aPod('web-1', { ready: false }));
  await put(bed, aPod('web-3'));
  await del(bed, 'web-2');
  pause = false;
  await put(bed, aPod('web-1'));
  expect(listed(bed)).toEqual(['web-1:true', 'web-3:true']);
});

test('states hear an event by a partial wildcard', async () => {
  const bed = await up(
    defineActor({
      ...base,
      states: createMachine({ id: 'd', initial: 'a', states: { a: { on: { 'pod.*': 'b' } }, b: {} } }),
      desired(s) {
        s.send('pod.ready');
        return {};
      },
    }),
    [svc()],
  );
  expect(own(bed, 't')).toBe('b');
});

test('an event that written sends has desired called again', async () => {
  const seen = [];
  const bed = await up(
    defineActor({
      ...base,
      states: createMachine({ id: 'd', initial: 'a', states: { a: { on: { done: 'b' } }, b: {} } }),
      desired(s) {
        seen.push(s.state.d);
        return { slices: s.inputs.pods.all().flatMap((p) => endpointsOfPod(s.subject, p)) };
      },
      written(s) {
        s.send('done');
      },
    }),
    [svc(), aPod('web-1')],
  );
  await bed.clock.advance(60000);
  expect([own(bed, 't'), seen.at(-1)]).toEqual(['b', 'b']);
});

test('written can requeue', async () => {
  let n = 0;
  const bed = await up(
    defineActor({
      ...base,
      desired() {
        n++;
        return {};
      },
      written(s) {
        s.requeueAfter(1000);
      },
    }),
    [svc()],
  );
  await bed.clock.advance(5000);
  expect(n).toBeGreaterThan(2);
});

test('a sum that threw is made anew', async () => {
  let last;
  const bed = await up(
    defineActor({
      ...base,
      inputs: (kit) => ({
        n: kit.summed(nodeKind, {
          create: () => ({
            value: 0,
            update(b, a) {
              if (a?.metadata.labels.bad) throw new Error('x');
              this.value += !!a - !!b;
              return true;
            },
          }),
        }),
      }),
      desired(s) {
        last = s.inputs.n;
        return {};
      },
    }),
    [svc()],
  );
  bed.cluster.apply(aNode('n2', { labels: { bad: 'y' } }));
  await bed.clock.advance(100);
  await put(bed, aNode('n2'));
  await put(bed, aNode('n3'));
  await bed.clock.advance(2000);
  expect(last).toBe(3);
});
