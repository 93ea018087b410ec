import type { EmbeddedCluster } from 'kube-troupe/testing';
import type { Clock } from 'kube-troupe';
import type { CatalogOptions } from './index.ts';
import { API_VERSION } from './kinds.ts';

const HOSTS = { 'db-1': '192.0.2.11', 'db-2': '192.0.2.12', 'db-3': 'db-3.example.com' };
const RESOLVED = '192.0.2.13';
const ACT_MS = 17_000;
/** The first minute belongs to the Pods. */
const FIRST_ACT_MS = 60_000;

/** Three databases outside the demo's cluster, which fail and recover. Their network is make-believe: nothing is sent. */
export class CatalogDemo {
  readonly #down = new Set<string>();

  readonly options: CatalogOptions = {
    allowCidrs: ['192.0.2.0/24'],
    lookup: (_, family) => Promise.resolve(family === 4 ? [{ address: RESOLVED, ttl: 30 }] : []),
    dialer: ({ ip }, done) => {
      done(this.#down.has(ip) ? 'ECONNREFUSED' : undefined);
      return () => {};
    },
  };

  /** Returns the way to stop. */
  start(cluster: EmbeddedCluster, namespace: string, clock: Clock, narrate: (text: string) => void): () => void {
    const apply = (kind: string, name: string, spec: object): unknown =>
      cluster.apply({ apiVersion: API_VERSION, kind, metadata: { namespace, name }, spec });
    const disk = (status: string): unknown =>
      apply('HealthStatus', 'db-1-disk', { targetRef: { kind: 'Workload', name: 'db-1' }, type: 'disk', status });
    apply('CatalogService', 'db', {
      workloads: { prefixes: ['db-'] },
      ports: [{ targetPort: 'sql', virtualPort: 5432 }],
    });
    Object.entries(HOSTS).forEach(([name, host], at) => {
      const checks = [{ tcpSocket: { port: 'sql' }, periodSeconds: 1, failureThreshold: 2 }];
      const locality = { region: 'demo', zone: `zone-${'abc'.charAt(at)}` };
      apply('Workload', name, { addresses: [{ host }], ports: { sql: { port: 5432 } }, locality, checks });
    });
    disk('Passing');

    const acts: [string, () => unknown][] = [
      ['The VM db-2 stops answering: its probe will take it out of db.', () => this.#down.add(HOSTS['db-2'])],
      ['The VM db-2 answers again.', () => this.#down.clear()],
      ['A HealthStatus reports the disk of db-1 as Critical.', () => disk('Critical')],
      ['The disk of db-1 is Passing again.', () => disk('Passing')],
    ];
    let timer: unknown;
    const play = (at: number): void => {
      timer = clock.setTimeout(
        () => {
          const [text = '', act] = acts[at % acts.length] ?? [];
          narrate(text);
          act?.();
          play(at + 1);
        },
        at === 0 ? FIRST_ACT_MS : ACT_MS,
      );
    };
    play(0);
    return () => clock.clearTimeout(timer);
  }
}
