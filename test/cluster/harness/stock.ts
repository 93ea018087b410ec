import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Api } from './api.ts';
import { Metrics } from './metrics.ts';
import { Program } from './program.ts';

export interface StockOptions {
  /** troupe's names (`endpointslice`, `mirroring`, `endpoints`) or the stock ones. Default: those three. */
  controllers?: string[];
  /** Lifts the client's rate limit and adds workers. Default true. */
  tuned?: boolean;
  /** Serves /metrics. Default false: making the certificate slows the start. */
  metrics?: boolean;
  args?: string[];
}

const STOCK_NAMES = new Map([
  ['endpointslice', 'endpointslice-controller'],
  ['mirroring', 'endpointslice-mirroring-controller'],
  ['endpoints', 'endpoints-controller'],
]);
const TUNED = ['--kube-api-qps=5000', '--kube-api-burst=5000', '--concurrent-service-endpoint-syncs=20'];

/** The real kube-controller-manager, running. */
export class Stock extends Program {
  constructor(
    file: string,
    private readonly place: { kubeconfig: string; certDir: string; port: number },
    { controllers = [...STOCK_NAMES.keys()], tuned = true, metrics = false, args = [] }: StockOptions,
  ) {
    super(file, [
      `--kubeconfig=${place.kubeconfig}`,
      `--controllers=${controllers.map((name) => STOCK_NAMES.get(name) ?? name).join()}`,
      '--leader-elect=false',
      '--bind-address=127.0.0.1',
      `--secure-port=${metrics ? place.port : 0}`,
      `--cert-dir=${place.certDir}`,
      '--authorization-always-allow-paths=/metrics',
      ...(tuned ? TUNED : []),
      ...args,
    ]);
  }

  async metrics(): Promise<Metrics> {
    const ca = readFileSync(join(this.place.certDir, 'kube-controller-manager.crt'), 'utf8');
    const api = new Api({ url: `https://127.0.0.1:${this.place.port}`, ca, token: '' });
    try {
      return new Metrics(await api.request('GET', '/metrics'));
    } finally {
      api.close();
    }
  }
}
