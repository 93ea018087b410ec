import { expect, test } from 'vitest';
import { startCatalog } from './rig.ts';

test('a CatalogService is Ready only with a ready address in a family of its Service', async () => {
  const { bed, service, workload, report, condition } = startCatalog({ allowCidrs: ['192.0.2.0/24', '2001:db8::/32'] });
  const readiness = async () => {
    await bed.settle();
    const { status, reason } = condition('CatalogService', 'db', 'Ready');
    return `${status} ${reason}`;
  };
  service();
  workload('db-6', '2001:db8::6');
  expect(await readiness()).toBe('False WrongFamily');
  workload('db-4', '192.0.2.4');
  expect(await readiness()).toBe('True EndpointsReady');
  report('four', 'Workload', 'db-4', 'Critical');
  expect(await readiness()).toBe('False WrongFamily');
  report('six', 'Workload', 'db-6', 'Critical');
  expect(await readiness()).toBe('False NoReadyEndpoints');
});
