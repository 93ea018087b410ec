import { expect } from 'vitest';
import type { Api, Json } from '../control-plane.ts';

interface Cluster {
  api: Api;
  until<T>(attempt: () => T | Promise<T>): Promise<T>;
}

/**
 * A change of our own, in a namespace of its own. Watches are ordered, so once it is published the controllers have
 * seen every earlier change of a Pod, Service or Endpoints. Without it, two clusters that both lag would compare equal.
 */
export class Sentinel {
  namespace = '';
  #passes = 0;

  constructor(private readonly cluster: Cluster) {}

  async pass(): Promise<void> {
    const { api } = this.cluster;
    this.namespace ||= await this.#create();
    const mark = { pass: String(++this.#passes) };
    const pod = `pod-${this.#passes % 2}`;
    await api.patch('pods', this.namespace, pod, { metadata: { labels: mark } });
    await api.patch('services', this.namespace, 'selecting', { spec: { selector: mark } });
    await api.patch('endpoints', this.namespace, 'mirrored', { metadata: { labels: mark } });

    await this.cluster.until(async () => {
      const slices = await api.list('endpointslices', this.namespace);
      const targets = slices.flatMap((slice) => slice.endpoints ?? []).map((e: Json) => e.targetRef?.name);
      expect(targets, 'the sentinel Pod').toContain(pod);
      const marks = slices.map(({ metadata }) => metadata.labels.pass);
      expect(marks, 'the sentinel’s mirror').toContain(mark.pass);
      const { subsets } = await api.get('endpoints', this.namespace, 'selecting');
      expect(subsets, 'the sentinel’s Endpoints').toMatchObject([{ addresses: [{ targetRef: { name: pod } }] }]);
    });
  }

  async #create(): Promise<string> {
    const { api } = this.cluster;
    const namespace = await api.createNamespace('sentinel');
    // With publishNotReadyAddresses the Pods need no Node, so scenarios may do what they like to Nodes.
    const spec = { clusterIP: 'None', selector: { pass: '0' }, publishNotReadyAddresses: true };
    await Promise.all(
      [0, 1].map((i) => api.createPod(namespace, { name: `pod-${i}`, node: 'x', ips: [`10.9.9.1${i}`] })),
    );
    await api.createService(namespace, 'selecting', spec);
    const subsets = [{ addresses: [{ ip: '10.9.9.9' }], ports: [{ port: 80 }] }];
    await api.createService(namespace, 'mirrored', { ...spec, selector: undefined });
    await api.create('endpoints', namespace, { metadata: { name: 'mirrored' }, subsets });
    return namespace;
  }
}
