import fc from 'fast-check';
import { assert, expect, it } from 'vitest';
import type { EndpointSlice } from '../../../src/kube/kinds/endpoint-slice.ts';
import { orderSliceWrites } from '../../../src/endpoints/slices/write-order.ts';
import { differences } from '../../oracle/differences.ts';
import type { Json } from '../../oracle/snapshot.ts';
import { AUTO, Rig, type Settings } from './rig.ts';
import { SliceStore } from './slice-store.ts';

const seeded = { seed: Number(process.env.SEED ?? 3), numRuns: Number(process.env.RUNS ?? 300) };

const oneOf = fc.constantFrom;
const mostly = <T>(usual: fc.Arbitrary<T>, ...rare: T[]) =>
  fc.oneof({ arbitrary: usual, weight: 12 }, { arbitrary: oneOf(...rare), weight: 1 });
const rarely = mostly(fc.constant(false), true);
const nodeNames = oneOf('n0', 'n1', 'n2', 'n3');
const NODES = { n0: { zone: 'a' }, n1: { zone: 'b' }, n2: { zone: 'c' }, n3: { zone: 'a', cpu: 1 } };
const NAMED = { name: 'http', port: 80, targetPort: 'http' };

const pod = fc.record({
  node: mostly<string | null>(nodeNames, null),
  ready: mostly(fc.constant(true), false),
  terminating: rarely,
  phase: mostly(fc.constant('Running'), 'Failed'),
  uid: mostly(fc.constant('first'), 'second'),
  hostname: mostly<string | undefined>(fc.constant(undefined), 'named'),
  subdomain: fc.constant('web'),
  ports: oneOf<Json>(...[8080, 8080, 8080, 8081].map((containerPort) => [{ name: 'http', containerPort }]), []),
});

const settings: fc.Arbitrary<Settings> = fc.record(
  {
    limit: fc.integer({ min: 1, max: 8 }),
    ipFamilies: oneOf(['IPv4'], ['IPv6'], ['IPv4', 'IPv6']),
    ports: oneOf<Json>([NAMED], [NAMED, { name: 'metrics', port: 9090 }], [{ port: 80 }], []),
    annotations: oneOf<Json>({}, AUTO, AUTO),
    trafficDistribution: oneOf(undefined, 'PreferClose', 'PreferSameNode'),
    labels: oneOf<Json>({}, { constructor: 'x' }),
    headless: fc.boolean(),
    publishNotReadyAddresses: rarely,
    uid: mostly(fc.constant('uid-web'), 'uid-web-again'),
  },
  { requiredKeys: [] },
);

const annotated = (slice: Json, more: Json) => ({ ...slice, metadata: { ...slice.metadata, ...more } });
const OUTSIDE_EDITS: Record<string, (slice: Json, other: Json) => Json> = {
  delete: () => undefined,
  annotate: (slice) => annotated(slice, { annotations: { theirs: slice.metadata.name }, finalizers: ['their/hold'] }),
  relabel: (slice) => annotated(slice, { labels: { ...slice.metadata.labels, theirs: 'x' } }),
  disown: (slice) => annotated(slice, { ownerReferences: [] }),
  clone: (slice) => annotated(slice, { name: undefined, uid: undefined }),
  drop: (slice) => ({ ...slice, endpoints: slice.endpoints.slice(1) }),
  unhint: (slice) => ({ ...slice, endpoints: slice.endpoints.map((e: Json) => ({ ...e, hints: undefined })) }),
  unready: (slice) => ({
    ...slice,
    endpoints: slice.endpoints.map((e: Json) => ({ ...e, conditions: { ready: false } })),
  }),
  reverse: (slice) => ({ ...slice, endpoints: slice.endpoints.toReversed() }),
  misdirect: (slice) => ({
    ...slice,
    endpoints: slice.endpoints.map((e: Json, at: number) => (at > 0 ? e : { ...e, hostname: 'other' })),
  }),
  report: (slice) => ({ ...slice, ports: [{ name: 'http', port: 8081 }] }),
  borrow: (slice, other) =>
    slice.addressType === other.addressType ? { ...slice, endpoints: [...slice.endpoints, ...other.endpoints] } : slice,
};

const podStep = fc.record({ id: fc.nat(23), pod: fc.option(pod, { nil: undefined }) });
const node = fc.record({
  zone: mostly<string | undefined>(oneOf('a', 'b', 'c'), undefined),
  cpu: oneOf(4, 1, 8, 16),
  ready: mostly(fc.constant(true), false),
});
const step = fc.oneof(
  { weight: 8, arbitrary: podStep },
  { weight: 2, arbitrary: fc.record({ name: nodeNames, node: fc.option(node, { nil: undefined }) }) },
  {
    weight: 2,
    arbitrary: fc.record({ edit: oneOf(...Object.keys(OUTSIDE_EDITS)), at: fc.nat(50), other: fc.nat(50) }),
  },
  { weight: 1, arbitrary: fc.record({ settings }) },
);
/** What becomes of a write: `refused` lets the plan go on, `cut` ends it, and `lost` ends it after being made. */
const fates = fc.array(oneOf('made', 'made', 'refused', 'cut', 'lost'), { maxLength: 5 });
const round = fc.record({ steps: fc.array(step, { maxLength: 6 }), fates: fc.oneof(fc.constant([]), fates) });
const scenario = fc.record({
  settings,
  pods: fc.array(pod, { maxLength: 24, size: 'max' }),
  rounds: fc.array(round, { maxLength: 12, size: 'max' }),
});

function start(first: Settings, pods: Json[]): Rig {
  const rig = new Rig({ limit: 4, ...first }, NODES);
  pods.forEach((options, id) => rig.setPod(id, options));
  return rig;
}

function take(rig: Rig, change: Json): void {
  if ('id' in change) return rig.setPod(change.id, change.pod);
  if ('name' in change) return rig.setNode(change.name, change.node);
  if ('settings' in change) return rig.configure(change.settings);
  const { all } = rig.store;
  const slice = all[change.at % all.length];
  if (!slice) return;
  const edited = OUTSIDE_EDITS[change.edit]!(slice, all[change.other % all.length]);
  if (edited) rig.store.put(edited);
  else rig.store.remove(slice.metadata.name);
}

/** Each ready address, alone and with each of its ports. */
function served(slices: EndpointSlice[]): Set<string> {
  return new Set(
    slices.flatMap(({ endpoints, ports }) =>
      endpoints
        .filter(({ conditions }) => conditions.ready)
        .flatMap(({ addresses }) => [`${addresses[0]}`, ...ports.map((p) => `${addresses[0]} ${p.name}:${p.port}`)]),
    ),
  );
}

/** Writes the long-lived planner's plan, checking the invariants at each write. Returns whether all were made. */
function writeChecked(rig: Rig, goal: EndpointSlice[], outcomes: string[]): boolean {
  const wanted = served(goal);
  const survivors = [...served(rig.store.all)].filter((key) => wanted.has(key));
  const place = ({ addressType, ports }: Json, { addresses }: Json) =>
    `${addresses} ${addressType} ${ports.map((p: Json) => `${p.name}:${p.port}`).sort()}`;
  const places = new Set(goal.flatMap((slice) => slice.endpoints.map((endpoint) => place(slice, endpoint))));
  let [count, complete] = [0, true];
  for (const sequence of orderSliceWrites(rig.plan().changeset, rig.rules)) {
    for (let made, next = sequence.next(); !next.done; next = sequence.next(made)) {
      const { before, after } = next.value;
      if (after) {
        assert.isAtMost(after.endpoints.length, rig.rules.limit);
        // Once a write is refused, an endpoint may have to stay where it is.
        const stays = complete ? [] : (before?.endpoints.map((endpoint) => place(before, endpoint)) ?? []);
        for (const at of after.endpoints.map((endpoint) => place(after, endpoint))) {
          assert(places.has(at) || stays.includes(at), 'wrong family or ports');
        }
      }
      if (before && after && !(before.metadata.finalizers && after.endpoints.length === 0)) {
        assert.equal(after.metadata.annotations?.theirs, before.metadata.annotations?.theirs);
        assert.deepEqual(after.metadata.finalizers, before.metadata.finalizers);
        assert.equal(before.metadata.ownerReferences?.[0]?.uid, rig.settings.uid ?? 'uid-web');
      }
      const fate = outcomes[count++] ?? 'made';
      complete &&= fate === 'made';
      made = fate === 'made' || fate === 'lost' ? rig.store.apply(next.value) : undefined;
      const now = served(rig.store.all);
      assert.isEmpty(
        survivors.filter((key) => !now.has(key)),
        'ready endpoints dropped out',
      );
      if (fate === 'cut' || fate === 'lost') return false;
    }
  }
  return complete;
}

/** Without what history leaves behind: other parties' metadata, and slices that they emptied. */
function ownPart(slices: EndpointSlice[]): Json[] {
  return slices
    .filter(({ endpoints, ports }) => endpoints.length > 0 || ports.length === 0)
    .map((slice) => annotated(slice, { annotations: undefined, finalizers: undefined }));
}

function hasDuplicates({ endpoints }: Rig): boolean {
  return new Set(endpoints.map(({ addresses }) => addresses[0])).size < endpoints.length;
}

it('ends equivalent to a from-scratch computation, keeping the invariants at every write', () => {
  fc.assert(
    fc.property(scenario, ({ settings: first, pods, rounds }) => {
      const rig = start(first, pods);
      for (const { steps, fates: outcomes } of [{ steps: [], fates: [] }, ...rounds, { steps: [], fates: [] }]) {
        for (const change of steps) take(rig, change);
        const [fromNothing, fromSameStart] = [new SliceStore(), rig.store.copy()];
        for (const store of [fromNothing, fromSameStart]) rig.sync(rig.planFromScratch(store), store);
        // Which copy of a duplicate stays is arbitrary, and with it the number of slices.
        const sameCount = !hasDuplicates(rig);
        if (!writeChecked(rig, fromNothing.all, outcomes)) continue;

        const [ours, ...others] = [rig.store, fromNothing, fromSameStart].map(({ all }) => rig.snapshot(ownPart(all)));
        expect(others.flatMap((other) => differences(ours!, other))).toEqual([]);
        assert(!sameCount || rig.store.all.length === fromSameStart.all.length, 'another number of slices');
        assert.isEmpty(rig.sync(rig.planFromScratch(rig.store)), 'a restart writes');
        // Every other round, so that the planner also meets slices that it has not looked at since their write.
        if (steps.length % 2 === 0) assert.isEmpty(rig.sync(), 'planning again writes');
      }
    }),
    seeded,
  );
});

it('spends one update per family on a change of readiness', () => {
  fc.assert(
    fc.property(scenario, fc.array(fc.nat(23), { minLength: 1 }), ({ settings: first, pods }, flips) => {
      const running = pods.map((options) => ({ ...options, node: 'n0', phase: 'Running', terminating: false }));
      const rig = start({ ...first, annotations: {} }, running);
      rig.sync();
      for (const id of flips) {
        const options = running[id];
        if (!options) continue;
        options.ready = !options.ready;
        rig.setPod(id, options);
        expect(rig.sync()).toEqual((first.ipFamilies ?? ['IPv4']).map(() => 'update'));
      }
    }),
    { ...seeded, numRuns: 100 },
  );
});
