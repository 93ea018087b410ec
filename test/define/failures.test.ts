import { children, defineActor, defineKind, status, TerminalError } from 'kube-troupe';
import { z } from 'kube-troupe/zod';
import { expect, test } from 'vitest';
import { aWidget, refusing, start, widgetKind } from './rig.ts';

const configMapKind = defineKind({ apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps' });
const secretKind = defineKind({ apiVersion: 'v1', kind: 'Secret', plural: 'secrets' });
const withSchema = defineKind({
  apiVersion: 'example.com/v1',
  kind: 'Widget',
  plural: 'widgets',
  spec: z.object({ fault: z.string().optional() }),
  status: z.object({ size: z.int(), observedGeneration: z.int() }),
});
const READY = { conditions: [{ type: 'Ready', status: true, reason: 'Done' }] };

/** Its subject's `spec.fault` says how it fails. */
function typeOf({ subject = withSchema, says = READY as object, runs = [], ...more } = {}) {
  const desired = ({ name, subject: { spec }, failures }) => {
    runs.push(failures.map(({ reason }) => reason).join());
    if (spec.fault === 'throw') throw new Error('it broke');
    if (spec.fault === 'terminal') throw new TerminalError('BadSpec', `run ${runs.length} cannot be`);
    const maps = [{ metadata: { name }, data: { [spec.fault === 'child' ? 'no key' : 'key']: '' } }];
    return { maps, status: spec.fault === 'status' ? { ...says, size: 'big' } : (says ?? undefined) };
  };
  const owns = { maps: children(configMapKind), status: status(subject) };
  return defineActor({ name: 'maps', subject, owns, desired, ...more });
}

function run(types, options?) {
  const rig = start(types, options);
  const stored = () => rig.cluster.get('Widget', 'default', 'w').status;
  const apply = async (spec = {}, ms = 10_000) => {
    rig.cluster.apply(aWidget('w', spec));
    await rig.bed.advance(ms);
    return stored()?.conditions?.find(({ type }) => type === 'Ready');
  };
  return { ...rig, stored, apply };
}

const FAULTS = [
  ['throw', 'Crashed', 'maps threw: it broke'],
  ['terminal', 'BadSpec', 'cannot be'],
  ['child', 'WriteFailed', 'no key'],
  ['status', 'WriteFailed', 'status.size'],
];

test.each(FAULTS)('the fault "%s" turns Ready False as %s, until it is mended', async (fault, reason, cause) => {
  const runs = [];
  const { apply, stored } = run(typeOf({ runs }));
  await apply();
  const message = expect.stringContaining(cause);
  expect(await apply({ fault }, 0)).toMatchObject({ status: 'False', reason, message, observedGeneration: 2 });
  expect(stored().observedGeneration).toBe(1);
  runs.length = 0;
  expect(await apply()).toMatchObject({ status: 'True', observedGeneration: 3 });
  expect([stored().observedGeneration, runs]).toEqual([3, [reason, '']]);
});

test.each(FAULTS)(
  'the fault "%s" shows from the first run, and costs one write however long it lasts',
  async (fault, reason) => {
    const { apply, cluster } = run(typeOf());
    const versions = [];
    cluster.onChange((_, after: any) => after?.kind === 'Widget' && after.status && versions.push(after));
    expect(await apply({ fault }, 600_000)).toMatchObject({ status: 'False', reason });
    expect(versions).toHaveLength(1);
  },
);

test('showing a terminal error does not run the type again, and any other change does', async () => {
  const runs = [];
  const { apply, cluster, bed, actor } = run(typeOf({ runs, inputs: ({ named }) => ({ secret: named(secretKind) }) }));
  await apply({ fault: 'terminal' });
  expect([runs.length, actor('w').state, cluster.list('Event').length]).toEqual([1, 'blocked', 1]);
  cluster.create({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'w' } });
  await bed.settle();
  expect(runs).toHaveLength(2);
  cluster.patch('Widget', 'default', 'w', { status: { size: 1 } }, 'status');
  await bed.settle();
  expect(runs).toHaveLength(3);
});

test('a refusal that is worded anew each time keeps its back-off', async () => {
  let attempts = 0;
  const intercept = refusing(
    ({ method, path }) => method === 'POST' && path.includes('configmaps') && [403, 422, 400][attempts++ % 3],
  );
  await run(typeOf(), { intercept }).apply({}, 60_000);
  expect(attempts).toBeLessThan(15);
});

test('a name that is taken shows, and a conflict or a 429 does not', async () => {
  let code;
  const intercept = refusing(({ method, path }) => method !== 'GET' && path.includes('configmaps') && code);
  const { apply, cluster } = run(typeOf(), { intercept });
  cluster.create({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'w' } });
  expect(await apply()).toMatchObject({ status: 'False', reason: 'NameTaken' });
  cluster.delete('ConfigMap', 'default', 'w');
  await apply({}, 100_000);
  for (code of [409, 429]) expect(await apply({ fault: 'child' })).toMatchObject({ status: 'True' });
});

test('a throw from "written" or "finalize" shows too', async () => {
  const fail = ({ subject }) => {
    if (subject.spec.fault === 'later' || subject.metadata.deletionTimestamp) throw new Error('afterwards');
  };
  const written = run(typeOf({ written: fail }));
  expect(await written.apply({ fault: 'later' }, 0)).toMatchObject({
    status: 'False',
    message: 'maps threw: afterwards',
  });
  const { apply, cluster, bed, stored } = run(typeOf({ finalize: fail }));
  await apply();
  cluster.delete('Widget', 'default', 'w');
  await bed.advance(1000);
  expect(stored().conditions).toMatchObject([{ status: 'False', message: 'maps threw: afterwards' }]);
});

test("the cause holds no Secret's value", async () => {
  const inputs = ({ named }) => ({ secret: named(secretKind) });
  const desired = ({ inputs: { secret } }) =>
    Promise.reject(new Error(`cannot log in with ${atob(secret.data.password)}`));
  const { apply, cluster } = run(typeOf({ inputs, desired }));
  cluster.create({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'w' },
    stringData: { password: 'hunter2-hunter2' },
  });
  expect((await apply()).message).toBe('maps threw: cannot log in with ***');
});

test('a Ready from before a restart is taken back, though the kind has no schema', async () => {
  const { apply, cluster } = run(typeOf({ subject: widgetKind }));
  cluster.create(aWidget('w', { fault: 'throw' }));
  cluster.patch('Widget', 'default', 'w', { status: { conditions: [{ type: 'Ready', status: 'True' }] } }, 'status');
  expect(await apply({ fault: 'throw' })).toMatchObject({ status: 'False', reason: 'Crashed' });
});

test('a type that reports no Ready gets none, and a kind without a schema no observedGeneration', async () => {
  const { apply, stored } = run(typeOf({ subject: widgetKind, says: { size: 1 } }));
  for (const fault of ['throw', undefined, 'terminal', 'child']) await apply({ fault });
  expect(stored()).toEqual({ size: 1 });
});

test.each([
  ['throw', { size: 1 }],
  ['terminal', { size: 1 }],
  ['child', null],
])('a Ready that was presumed for "%s" goes once the type says %j', async (fault, says) => {
  const { apply } = run(typeOf({ says }));
  expect([(await apply({ fault })).status, await apply()]).toEqual(['False', undefined]);
});

test.each(['throw', 'terminal'])("a type does not fight over another's Ready for the fault %s", async (fault) => {
  const other = defineActor({
    name: 'other',
    subject: withSchema,
    owns: { status: status(withSchema) },
    desired: () => ({ status: READY }),
  });
  const { apply, cluster } = run([other, typeOf({ says: { size: 1 } })]);
  let writes = 0;
  cluster.onChange((_, after: any) => after?.kind === 'Widget' && writes++);
  expect(await apply({ fault }, 600_000)).toMatchObject({ status: 'True' });
  expect(writes).toBeLessThan(6);
});

test('shadow mode shows nothing', async () => {
  expect(await run(typeOf(), { mode: 'shadow' }).apply({ fault: 'terminal' })).toBeUndefined();
});
