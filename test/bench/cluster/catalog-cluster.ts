import { createIn, installCrds } from '../../cluster/catalog/install.ts';
import { ControlPlane } from '../../cluster/harness/control-plane.ts';
import { eventually } from '../../cluster/harness/eventually.ts';
import { Contender } from '../measure/contender.ts';
import { progress } from '../report/progress.ts';
import { range } from './layout.ts';

export const CATALOG_RANGE = '198.18.0.0/16';

export interface CatalogCluster {
  plane: ControlPlane;
  troupe: Contender;
  /** Waits until the slices hold this many ready endpoints. */
  untilReady: (count: number) => Promise<unknown>;
}

/** One CatalogService of `size` Workloads on a real server, which troupe has published. */
export async function withCatalog<T>(
  size: number,
  spec: object,
  use: (cluster: CatalogCluster) => Promise<T>,
  profile?: string,
): Promise<T> {
  const plane = await ControlPlane.start();
  let troupe: Contender | undefined;
  try {
    await installCrds(plane);
    const create = createIn(plane, 'default');
    await create('CatalogService', 'db', {
      workloads: { prefixes: ['db-'] },
      ports: [{ targetPort: 'sql', virtualPort: 5432 }],
    });
    const numbers = range(size).values();
    const creator = async () => {
      for (const n of numbers) {
        progress.step('creating Workloads', n, size);
        const addresses = [{ host: `198.18.${Math.floor(n / 250)}.${(n % 250) + 1}` }];
        await create('Workload', `db-${n}`, { addresses, ports: { sql: { port: 5432 } }, ...spec });
      }
    };
    await Promise.all(range(10).map(creator));
    const untilReady = (count: number) =>
      eventually(
        async () => {
          const endpoints = (await plane.api.slicesOf('default', 'db')).flatMap((slice) => slice.endpoints);
          return endpoints.length === size && endpoints.filter(({ conditions }) => conditions.ready).length === count;
        },
        { timeout: 600_000, interval: 2000 },
      );
    troupe = Contender.troupe({
      kubeconfig: plane.kubeconfig,
      controllers: ['catalog'],
      profile,
      flags: [`--allow-cidr=${CATALOG_RANGE}`],
    });
    await troupe.during('publishing', untilReady(size));
    return await use({ plane, troupe, untilReady });
  } finally {
    await troupe?.stop();
    await plane.stop();
  }
}
