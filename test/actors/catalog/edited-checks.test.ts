import { expect, test } from 'vitest';
import { startCatalog } from './rig.ts';

const [A, B] = ['192.0.2.1', '192.0.2.2'];
const [SQL, DEAD] = [{ tcpSocket: { port: 'sql' } }, { tcpSocket: { port: 1 } }];
const SLOW = { successThreshold: 3 };

/** Port 1 refuses, and every other answers. `seen` has each readiness that was written since the edit. */
async function edit(before, after) {
  const rig = startCatalog({ dialer: ({ port }, done) => (done(port === 1 ? 'ECONNREFUSED' : undefined), () => {}) });
  rig.service();
  rig.workload('db-1', A, before);
  await rig.bed.clock.advance(60_000);
  const seen = [];
  rig.cluster.onChange((_, now) => now?.kind === 'EndpointSlice' && seen.push(rig.ready()));
  rig.workload('db-1', A, after);
  return { ...rig, seen, after: (ms) => rig.bed.clock.advance(ms).then(rig.ready) };
}

const TWO = {
  addresses: [
    { host: A, ports: ['sql'] },
    { host: B, ports: ['admin'] },
  ],
  ports: { sql: { port: 5432 }, admin: { port: 8008 } },
};

test.each([
  ['named', { checks: [SQL] }, { checks: [{ ...SQL, ...SLOW, name: 'up' }] }],
  ['replaced', { checks: [SQL] }, { checks: [{ httpGet: { port: 80 }, ...SLOW }] }],
  ['added', { checks: [SQL] }, { checks: [SQL, { httpGet: { port: 80 }, ...SLOW }] }],
  ['the first', {}, { checks: [{ ...SQL, ...SLOW }] }],
  [
    'moved to another address',
    { ...TWO, checks: [{ tcpSocket: { port: 'admin' } }] },
    { ...TWO, checks: [{ ...SQL, ...SLOW }] },
  ],
])('a good check that is %s changes no slice, even across a restart', async (_, before, now) => {
  const { bed, seen, after } = await edit(before, now);
  await after(1000);
  await bed.restart();
  expect([await after(60_000), seen]).toEqual([[A], []]);
});

test('the old verdict holds until the new check reaches a threshold, either way', async () => {
  const broken = await edit({ checks: [SQL] }, { checks: [DEAD] });
  expect([await broken.after(19_000), await broken.after(2000)]).toEqual([[A], []]);
  const mended = await edit({ checks: [DEAD] }, { checks: [{ ...SQL, ...SLOW }] });
  expect([await mended.after(19_000), await mended.after(2000)]).toEqual([[], [A]]);
});

test('a new address inherits no verdict', async () => {
  const { after } = await edit(
    { checks: [SQL] },
    { addresses: [{ host: A }, { host: B }], checks: [{ ...SQL, ...SLOW, name: 'up' }] },
  );
  expect([await after(19_000), await after(2000)]).toEqual([[A], [A, B]]);
});

test('an edit does not pass a check that was still to pass', async () => {
  const checks = [SQL, { ...DEAD, initialDelaySeconds: 600 }];
  const { seen, after } = await edit({ checks }, { checks, locality: { region: 'r' } });
  expect([await after(60_000), seen]).toEqual([[], []]);
});
