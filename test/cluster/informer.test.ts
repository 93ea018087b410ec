import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { jsonKind } from '../../src/kube/kinds/json-kind.ts';
import { podKind } from '../../src/kube/kinds/pod.ts';
import { ApiClient } from '../../src/kube/api-client.ts';
import { connect } from '../../src/kube/connection/connect.ts';
import { Informer } from '../../src/kube/informer.ts';
import type { Kind } from '../../src/kube/kind.ts';
import { Store } from '../../src/kube/store.ts';
import type { Transport } from '../../src/kube/transport.ts';
import { systemClock as clock } from '../../src/base/clock.ts';
import { type ControlPlane, describeCluster, eventually, startControlPlane } from './control-plane.ts';

describeCluster('an informer on a real server', () => {
  let plane: ControlPlane;
  const cleanUps: (() => void)[] = [];

  beforeAll(async () => {
    // Without the watch cache, a compaction takes effect at once.
    plane = await startControlPlane({ args: ['--watch-cache-sizes=pods#0'] });
  });
  afterEach(() => cleanUps.splice(0).forEach((cleanUp) => cleanUp()));
  afterAll(() => plane?.stop());

  /** Starts an informer. Each of its requests first passes `gate`, which may hold it back. */
  async function inform(kind: Kind, namespace: string, gate: (path: string) => unknown = () => {}) {
    const { transport } = await connect({ kubeconfig: plane.kubeconfig, env: {} });
    const send: Transport['send'] = async (request) => {
      await gate(request.path);
      return transport.send(request);
    };
    const store = new Store(kind);
    const changes: string[] = [];
    store.subscribe((before, after) => {
      if (!before || !after) changes.push(`${after ? '+' : '-'}${(after ?? before)?.metadata.name}`);
    });
    const client = new ApiClient({ send, close() {} }, clock);
    const informer = new Informer({ client, store, namespace, clock, random: () => 0.99, onStatus() {} });
    cleanUps.push(
      () => informer.stop(),
      () => transport.close(),
    );
    informer.start();
    const caughtUp = () =>
      eventually(async () => {
        const resource = kind.apiVersion === 'v1' ? kind.plural : `${kind.apiVersion}/${kind.plural}`;
        const live = (await plane.api.list(resource, namespace)).map((object) => kind.fromJson(object));
        expect(store.in(namespace)).toEqual(new Map(live.map((view) => [view.metadata.name, view])));
        expect(informer.status).toEqual({ phase: 'watching', synced: true });
      });
    return { informer, changes, caughtUp };
  }

  it('survives a restart, and reports what a compaction hid', async () => {
    const ns = await plane.api.createNamespace();
    for (const name of ['gone', 'kept', 'reborn']) await plane.api.createPod(ns, { name });
    let held: Promise<void> | undefined;
    let release = () => {};
    const hidden = await inform(podKind, ns, () => held);
    const plain = await inform(jsonKind(podKind), ns);
    await hidden.caughtUp();
    await plain.caughtUp();

    held = new Promise((resolve) => (release = resolve));
    await plane.restartApiServer(() => eventually(() => plain.informer.status.phase === 'retrying'));
    for (const name of ['gone', 'reborn']) await plane.api.delete('pods', ns, name);
    await plane.api.createPod(ns, { name: 'reborn' });
    await plane.compact();
    release();
    await hidden.caughtUp();
    expect(hidden.changes.slice(3)).toEqual(['-reborn', '+reborn', '-gone']);

    await plane.api.setPod(ns, 'kept', { ready: false });
    await plane.api.delete('pods', ns, 'reborn');
    await hidden.caughtUp();
    await plain.caughtUp();
  });

  it('pages through a long list, and starts again if a compaction expires the snapshot', async () => {
    const ns = await plane.api.createNamespace();
    const spec = { containers: [{ name: 'c', image: 'i' }] };
    for (let from = 100; from < 620; from += 20) {
      const names = Array.from({ length: 20 }, (_, index) => `p${from + index}`);
      await Promise.all(names.map((name) => plane.api.create('pods', ns, { metadata: { name }, spec })));
    }
    const requests: string[] = [];
    const { changes, caughtUp } = await inform(podKind, ns, async (path) => {
      requests.push(/watch|continue/.exec(path)?.[0] ?? 'list');
      if (requests.length !== 2) return;
      await plane.api.delete('pods', ns, 'p100');
      await plane.compact();
    });
    await caughtUp();
    expect(requests).toEqual(['list', 'continue', 'list', 'continue', 'watch']);
    expect([changes.length, changes.at(-1)]).toEqual([521, '-p100']);
  });

  it('waits for a custom resource to be defined', async () => {
    const ns = await plane.api.createNamespace();
    const thing = { apiVersion: 'example.test/v1', kind: 'Thing' };
    const { informer, changes, caughtUp } = await inform(
      jsonKind({ ...thing, plural: 'things', namespaced: true }),
      ns,
    );
    await eventually(() => expect(informer.status.error?.message).toContain('serves Thing in example.test/v1'));
    await plane.api.create('customresourcedefinitions', '', {
      metadata: { name: 'things.example.test' },
      spec: {
        group: 'example.test',
        scope: 'Namespaced',
        names: { kind: 'Thing', plural: 'things' },
        versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }],
      },
    });
    await caughtUp();
    await plane.api.create('example.test/v1/things', ns, { ...thing, metadata: { name: 't' } });
    await caughtUp();
    expect(changes).toEqual(['+t']);
  });
});
