import { expect, test } from 'vitest';
import { explainActor } from '../../../src/explain/explain-actor.ts';
import { CHECKED, startCatalog } from './rig.ts';

const [MAIN, STANDBY, REMOTE] = ['192.0.2.1', '192.0.2.2', '192.0.2.3'];
const TIERS = { workloads: { names: ['main'] }, backups: [{ names: ['standby'] }, { prefixes: [''] }] };
const MANUAL = { failback: { policy: 'Manual' } };

/** The standby has another port, and so another slice. */
async function tiered(spec = {}, workloads = {}) {
  const rig = startCatalog();
  const { bed, cluster } = rig;
  rig.workload('main', MAIN, workloads);
  rig.workload('standby', STANDBY, { ports: { sql: { port: 5433 } }, ...workloads });
  rig.workload('remote', REMOTE, workloads);
  rig.service({ ...TIERS, ...spec });
  await bed.settle();
  const flip = (name, up) => rig.report(name, 'Workload', name, up ? 'Passing' : 'Critical');
  return {
    ...rig,
    flip,
    set: (name, up) => (flip(name, up), bed.settle()),
    standing: () => [
      rig.ready().join(),
      cluster.get<any>('CatalogService', 'default', 'db').status.servingTier,
      rig.condition('CatalogService', 'db', 'FailedOver').reason,
    ],
    state: () => bed.runtime.pools.get('catalog').actors.get('default/db').ownState,
    ask: (value) => {
      const annotations = { 'kube-troupe.dev/failback': value };
      cluster.patch('CatalogService', 'default', 'db', { metadata: { annotations } });
      return bed.settle();
    },
  };
}

test('only the first tier with a ready Workload is ready, and the way back waits for the hold and has no gap', async () => {
  const { bed, cluster, set, standing, state, ready, published } = await tiered();
  expect(published()).toEqual([MAIN, STANDBY, REMOTE]);
  expect([...standing(), state()]).toEqual([MAIN, 'workloads', 'NotFailedOver', 'traffic.serving,tier.primary']);
  const counts = [];
  cluster.onChange(() => counts.push(ready().length));
  await set('main', false);
  expect(standing()).toEqual([STANDBY, 'backups[0]', 'EarlierTiersUnready']);
  await set('standby', false);
  expect([...standing(), state()]).toEqual([
    REMOTE,
    'backups[1]',
    'EarlierTiersUnready',
    'traffic.degraded,tier.backup',
  ]);

  for (const up of [true, false, true]) {
    await set('main', up);
    await bed.advance(9900);
    expect(ready()).toEqual([REMOTE]);
  }
  expect(standing()).toEqual([REMOTE, 'backups[1]', 'AwaitingHold']);
  await bed.advance(200);
  expect([...standing(), state()]).toEqual([MAIN, 'workloads', 'NotFailedOver', 'traffic.degraded,tier.primary']);
  expect(Math.min(...counts)).toBe(1);
});

test('an explanation names the tier that serves, one that waits, and one that could not', async () => {
  const { bed, set } = await tiered(MANUAL);
  for (const [name, up] of [
    ['remote', false],
    ['main', false],
    ['main', true],
  ])
    await set(name, up);
  const { pools, caches } = bed.runtime;
  const { rows, findings } = await explainActor(pools.get('catalog').actors.get('default/db'), caches);
  expect(rows.map(({ name, ready, reason }) => `${name} ${ready} ${reason}`)).toEqual([
    'main false StandingBy',
    'remote false Critical',
    'standby true Passing',
  ]);
  expect(findings.map(({ message }) => message)).toEqual([
    expect.stringMatching(/^The traffic goes to spec.backups\[0\]; spec.workloads is ready.*failback/),
    'spec.backups[1] has no ready Workload, so it cannot take over.',
  ]);
});

test('a backup that fails during the hold ends it', async () => {
  const { set, ready } = await tiered({ failback: { holdSeconds: 600 } });
  await set('main', false);
  await set('main', true);
  await set('standby', false);
  expect(ready()).toEqual([MAIN]);
});

test('a manual way back waits through restarts and outages, and each request counts once', async () => {
  const { bed, set, ask, standing } = await tiered(MANUAL);
  await set('main', false);
  await ask('too early');
  await set('main', true);
  await bed.restart();
  expect(await bed.settle()).toEqual([]);
  await bed.advance(3_600_000);
  expect(standing()).toEqual([STANDBY, 'backups[0]', 'AwaitingFailback']);
  await set('standby', false);
  await set('remote', false);
  await bed.failOver();
  await bed.settle();
  expect(standing()).toEqual(['', 'backups[1]', 'AwaitingFailback']);
  await ask('now');
  expect(standing()).toEqual([MAIN, 'workloads', 'NotFailedOver']);
  await set('standby', true);
  await set('main', false);
  await set('main', true);
  expect(standing()).toEqual([STANDBY, 'backups[0]', 'AwaitingFailback']);
});

test('a failover holds though the process dies before the status tells of it', async () => {
  const { bed, cluster, flip, ready, standing } = await tiered(MANUAL);
  const stop = cluster.onChange(() => ready().join() === STANDBY && bed.kill());
  flip('main', false);
  await bed.settle();
  stop();
  expect(standing()).toEqual([STANDBY, 'workloads', 'NotFailedOver']);
  await bed.restart(() => flip('main', true));
  await bed.settle();
  expect(standing()).toEqual([STANDBY, 'backups[0]', 'AwaitingFailback']);
});

test("splitting the tier that serves leaves the traffic with its first part, whatever the Workloads' names", async () => {
  const { bed, service, standing } = await tiered({ ...MANUAL, workloads: { names: ['main', 'standby'] } });
  service({ ...MANUAL, workloads: { names: ['absent'] }, backups: [{ names: ['standby'] }, { names: ['main'] }] });
  await bed.settle();
  expect(standing()).toEqual([STANDBY, 'backups[0]', 'EarlierTiersUnready']);
});

test('a Workload that serves and is made the primary keeps its traffic, without a hold', async () => {
  const { bed, service, standing } = await tiered({ workloads: { names: ['absent'] }, backups: [{ prefixes: [''] }] });
  service({ workloads: { names: ['standby'] }, backups: [{ prefixes: [''] }] });
  await bed.advance(1000);
  expect(standing()).toEqual([STANDBY, 'workloads', 'NotFailedOver']);
});

test('promoting the standby in the spec moves no traffic', async () => {
  const { bed, set, service, standing } = await tiered(MANUAL);
  await set('main', false);
  await set('main', true);
  service({ ...MANUAL, workloads: { names: ['standby'] }, backups: [{ names: ['main'] }] });
  await bed.settle();
  expect(standing()).toEqual([STANDBY, 'workloads', 'NotFailedOver']);
});

test("a new Service waits for the first verdict on its primary, however quick the backup's", async () => {
  const { bed, workload, service, ready } = startCatalog();
  workload('main', MAIN, { checks: [{ ...CHECKED.checks[0], initialDelaySeconds: 5 }] });
  workload('standby', STANDBY);
  service({ ...TIERS, ...MANUAL });
  await bed.advance(4000);
  expect(ready()).toEqual([]);
  await bed.advance(2000);
  expect(ready()).toEqual([MAIN]);
});

test('when every probe falls silent, only one tier is held', async () => {
  const { bed, network, ready, condition } = await tiered({}, CHECKED);
  await bed.advance(1000);
  for (const ip of [MAIN, STANDBY, REMOTE]) network.silent.add(ip);
  await bed.advance(60_000);
  expect(ready()).toHaveLength(1);
  expect(condition('CatalogService', 'db', 'HoldingLastGood').status).toBe('True');
});

test('a standby that is promoted while it restarts keeps its claim to the traffic', async () => {
  const { bed, set, service, standing } = await tiered(MANUAL);
  await set('remote', false);
  await set('main', false);
  await set('main', true);
  await set('standby', false);
  service({ ...MANUAL, workloads: { names: ['standby'] }, backups: [{ names: ['remote'] }] });
  await bed.settle();
  expect(standing()).toEqual(['', 'workloads', 'NotFailedOver']);
  await set('standby', true);
  expect(standing()).toEqual([STANDBY, 'workloads', 'NotFailedOver']);
});
