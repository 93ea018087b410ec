import type { Api, Json } from '../../cluster/harness/api.ts';
import { ControlPlane } from '../../cluster/harness/control-plane.ts';
import { eventually } from '../../cluster/harness/eventually.ts';
import { progress } from '../report/progress.ts';
import { type Layout, range } from './layout.ts';
import { nodeManifest, podStatus, serviceManifest } from './manifests.ts';
import { envelope } from './protobuf.ts';
import { cutStencils, type Stencils } from './stencil.ts';

const ETCD_OPERATIONS = 100;

async function inParallel<T>(what: string, items: T[], action: (item: T) => Promise<unknown>): Promise<void> {
  let next = 0;
  const worker = async () => {
    while (next < items.length) {
      progress.step(what, next, items.length);
      await action(items[next++]!);
    }
  };
  await Promise.all(range(8).map(worker));
}

/** A real control plane that holds a layout's Nodes, Services and Pods, and can be put back to that state. */
export class SeededCluster {
  readonly api: Api;
  /** The Pods that exist. */
  readonly readiness = new Map<number, boolean>();
  /** The Endpoints of selectorless Services, for mirroring. */
  handMade: Json[] = [];

  private constructor(
    readonly plane: ControlPlane,
    readonly layout: Layout,
    private readonly stencils: Stencils,
  ) {
    this.api = plane.api;
  }

  static async with<T>(layout: Layout, use: (cluster: SeededCluster) => Promise<T>): Promise<T> {
    progress.step('starting the control plane');
    const plane = await ControlPlane.start();
    try {
      const cluster = new SeededCluster(plane, layout, await cutStencils(plane.api));
      await cluster.#seed();
      return await use(cluster);
    } finally {
      await plane.stop();
    }
  }

  /** Reports the Pod's status through the API, as its kubelet would. */
  async setReady(pod: number, ready: boolean): Promise<void> {
    const facts = this.layout.pod(pod);
    this.readiness.set(pod, ready);
    const status = podStatus(facts, ready, new Date().toISOString());
    await this.api.patch('pods', facts.namespace, `${facts.name}/status`, { status });
  }

  async deletePod(pod: number): Promise<void> {
    const { namespace, name } = this.layout.pod(pod);
    this.readiness.delete(pod);
    await this.api.delete('pods', namespace, name);
  }

  /** The layout's Pods, all ready; nothing that a controller wrote; and this many hand-made Endpoints. */
  async reset(handMade = 0): Promise<void> {
    const { api, layout } = this;
    const extra = [...this.readiness.keys()].filter((pod) => pod >= layout.pods);
    await inParallel('deleting Pods', extra, (pod) => this.deletePod(pod));
    await this.#storePods(range(layout.pods).filter((pod) => !this.readiness.get(pod)));
    for (const { metadata } of this.handMade) await api.delete('services', metadata.namespace, metadata.name);

    progress.step('deleting slices');
    for (const prefix of ['/registry/endpointslices/team-', '/registry/services/endpoints/team-']) {
      await this.plane.callEtcd('kv/deleterange', { key: btoa(prefix), range_end: btoa(`${prefix}~`) });
    }
    for (const resource of ['endpointslices', 'endpoints']) {
      const cached = () => api.list(resource, '', { resourceVersion: '0' });
      await eventually(async () => (await cached()).every(({ metadata }) => !metadata.namespace.startsWith('team-')));
    }

    this.handMade = range(handMade).map((n) => ({
      metadata: { name: `outside-${n}`, namespace: layout.namespace(n) },
      subsets: [{ addresses: range(10).map((host) => ({ ip: `198.51.100.${host + 1}` })), ports: [{ port: 5432 }] }],
    }));
    await inParallel('creating hand-made Endpoints', this.handMade, async (endpoints) => {
      const { namespace, name } = endpoints.metadata;
      await api.createService(namespace, name, { selector: undefined, clusterIP: 'None' });
      await api.create('endpoints', namespace, endpoints);
    });
  }

  async #seed(): Promise<void> {
    const { api, layout } = this;
    const { namespaces, nodes, services } = layout.shape;
    await inParallel('creating namespaces', range(namespaces), (n) =>
      api.create('namespaces', '', { metadata: { name: layout.namespace(n) } }),
    );
    await inParallel('creating Nodes', range(nodes), (n) => api.create('nodes', '', nodeManifest(layout.node(n))));
    await inParallel('creating Services', range(services), (n) =>
      api.create('services', layout.namespace(n), serviceManifest(layout.service(n))),
    );
    await this.#storePods(range(layout.pods));
  }

  /** Straight into etcd, as creating each Pod and then its status through the API would take minutes. */
  async #storePods(pods: number[]): Promise<void> {
    for (let done = 0; done < pods.length; done += ETCD_OPERATIONS) {
      progress.step('storing Pods', done, pods.length);
      const batch = pods.slice(done, done + ETCD_OPERATIONS);
      const success = batch.map((pod) => {
        const facts = this.layout.pod(pod);
        const value = Buffer.from(envelope('v1', 'Pod', this.stencils.pod.ready(facts)), 'latin1').toString('base64');
        this.readiness.set(pod, true);
        return { request_put: { key: btoa(`/registry/pods/${facts.namespace}/${facts.name}`), value } };
      });
      const { header } = await this.plane.callEtcd('kv/txn', { success });
      // A read at that revision returns once the server's watch cache has the batch.
      const { namespace, name } = this.layout.pod(batch[0]!);
      const path = `/api/v1/namespaces/${namespace}/pods/${name}?resourceVersion=${header.revision}`;
      await eventually(() => this.api.request('GET', path));
    }
  }
}
