import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { endpointsType } from '../../actors/endpoints/index.ts';
import { connect } from '../../src/kube/connection/connect.ts';
import { Runtime } from '../../src/runtime/root/runtime.ts';
import { MANAGED, OVER_CAPACITY, subsetsOf } from '../actors/endpoints/rig.ts';
import { type ControlPlane, describeCluster, eventually, startControlPlane } from './control-plane.ts';

describeCluster('legacy Endpoints on a real API server', () => {
  let plane: ControlPlane;
  beforeAll(async () => {
    plane = await startControlPlane();
  });
  afterAll(() => plane?.stop());

  /** A namespace, and the means to run the type in it. The runtime is in this process, so that its watch can be held up. */
  async function arrange() {
    const { api } = plane;
    const ns = await api.createNamespace();
    const writes: string[] = [];
    const planned: string[] = [];
    let held: (() => void)[] | undefined;
    const stored = (name = 'web') => api.get('endpoints', ns, name);

    async function start(options = {}) {
      const { transport } = await connect({ kubeconfig: plane.kubeconfig });
      const send = async (request) => {
        const response = await transport.send(request);
        const gated = (take) => (chunk) => (held ? held.push(take.bind(undefined, Buffer.from(chunk))) : take(chunk));
        if (!/\/endpoints\?.*watch=/.test(request.path)) return response;
        return { status: response.status, headers: response.headers, read: (take) => response.read(gated(take)) };
      };
      const types = [endpointsType(options)];
      const runtime = new Runtime({ transport: { send, close() {} }, types, mode: 'replace', namespaces: [ns] });
      runtime.bus
        .on('write', ({ write, name, error }) => writes.push(error?.message ?? `${write.verb} ${name}`))
        .on('plan', ({ actor }) => planned.push(actor.key.slice(ns.length + 1)));
      onTestFinished(() => runtime.stop().then(() => transport.close()));
      return runtime.start();
    }
    return {
      api,
      ns,
      writes,
      planned,
      start,
      stored,
      shows: (...lines) => eventually(async () => expect(subsetsOf(await stored())).toEqual(lines)),
      addPod: (n, options = {}) =>
        api.createPod(ns, {
          name: `web-${n}`,
          labels: { app: 'web' },
          node: 'n',
          ips: [`10.1.${n >> 8}.${n & 255}`],
          ...options,
        }),
      /** Holds the Endpoints watch up until the result is called. */
      holdWatch: () => {
        const waiting: (() => void)[] = (held = []);
        return () => {
          held = undefined;
          for (const deliver of waiting) deliver();
        };
      },
    };
  }

  it('an outside edit and a deletion are repaired', async () => {
    const { api, ns, start, shows, addPod, writes } = await arrange();
    await addPod(0);
    await api.createService(ns, 'web');
    await start();
    await shows('http:8080 -> 10.1.0.0');
    await api.patch('endpoints', ns, 'web', { subsets: [{ addresses: [{ ip: '10.9.9.9' }] }] });
    await shows('http:8080 -> 10.1.0.0');
    await api.delete('endpoints', ns, 'web');
    await shows('http:8080 -> 10.1.0.0');
    await eventually(() => expect(writes).toEqual(['create web', 'update web', 'create web']));
  });

  it('with the watch behind, a Pod that goes unready and ready again ends ready, even if the object is deleted meanwhile', async () => {
    const { api, ns, start, shows, addPod, holdWatch, writes } = await arrange();
    await addPod(0);
    await api.createService(ns, 'web');
    await start();
    await shows('http:8080 -> 10.1.0.0');
    const release = holdWatch();
    await api.setPod(ns, 'web-0', { ready: false });
    await shows('http:8080 -> !10.1.0.0');
    await api.setPod(ns, 'web-0', { ready: true });
    await shows('http:8080 -> 10.1.0.0');
    await api.delete('endpoints', ns, 'web');
    await addPod(1);
    await shows('http:8080 -> 10.1.0.0 10.1.0.1');
    release();
    await addPod(2);
    await shows('http:8080 -> 10.1.0.0 10.1.0.1 10.1.0.2');
    expect(writes.slice(0, 3)).toEqual(['create web', 'update web', 'update web']);
  });

  it('a bad Pod is left out with a Warning, one without a Node is listed, and one that fails leaves', async () => {
    const { api, ns, start, shows, addPod } = await arrange();
    await Promise.all([
      addPod(0, { ips: ['169.254.0.7'] }),
      addPod(1, { node: undefined }),
      addPod(2, { ready: false }),
    ]);
    await api.createService(ns, 'web');
    await start();
    await shows('http:8080 -> 10.1.0.1 !10.1.0.2');
    await api.setPod(ns, 'web-2', { phase: 'Failed' });
    await shows('http:8080 -> 10.1.0.1');
    await eventually(async () =>
      expect(await api.list('events', ns)).toMatchObject([
        { reason: 'FailedToUpdateEndpoint', involvedObject: { kind: 'Endpoints' } },
      ]),
    );
  });

  it('over 1,000 ready entries are truncated in one accepted write, and two Pods that remain are not over capacity', async () => {
    const { api, ns, start, stored, addPod, writes, planned } = await arrange();
    // A ready Pod lacks one of 21 ports, and so counts in 20 subsets. The unready one has a subset to itself.
    const ports = Array.from({ length: 21 }, (_, n) => ({ name: `p${n}`, containerPort: n + 1 }));
    const offering = (offered) => ({ containers: [{ name: 'c', image: 'c', ports: offered }] });
    await Promise.all(Array.from({ length: 51 }, (_, n) => addPod(n, { spec: offering(ports.toSpliced(n % 21, 1)) })));
    await addPod(99, { spec: offering([{ name: 'p0', containerPort: 9090 }]), ready: false });
    await api.createService(ns, 'web', {
      ports: ports.map(({ name, containerPort }) => ({ name, port: containerPort, targetPort: name })),
    });
    const summary = async () => {
      const { metadata, subsets } = await stored();
      return [subsets.flatMap(({ addresses }) => addresses).length, metadata.annotations?.[OVER_CAPACITY]];
    };
    await start();
    expect(await eventually(summary)).toEqual([1000, 'truncated']);
    for (const poke of ['1', '2', '3']) {
      const before = planned.length;
      await api.patch('services', ns, 'web', { metadata: { annotations: { poke } } });
      await eventually(() => planned.length > before);
    }
    expect(writes).toEqual(['create web']);
    const others = new URLSearchParams({ fieldSelector: 'metadata.name!=web-0,metadata.name!=web-1' });
    await api.request('DELETE', `/api/v1/namespaces/${ns}/pods?${others.toString()}`, { gracePeriodSeconds: 0 });
    // One port has the first Pod, one the second, and the others both.
    await eventually(async () => expect(await summary()).toEqual([4, undefined]));
  });

  it("start-up deletes the controller's orphans, and prunes leftovers of Pods, but nothing hand-made", async () => {
    const { api, ns, start, writes } = await arrange();
    const pod = { ip: '10.1.0.0', targetRef: { kind: 'Pod', name: 'p' } };
    const add = (name, labels, ...addresses) =>
      api.create('endpoints', ns, { metadata: { name, labels }, subsets: [{ addresses }] });
    await Promise.all([
      add('orphan', MANAGED, pod),
      add('early', {}, pod),
      add('left', MANAGED, pod),
      add('mixed', MANAGED, pod, { ip: '10.9.9.9' }),
    ]);
    for (const name of ['left', 'mixed']) await api.createService(ns, name, { selector: undefined });
    const runtime = await start({ pruneLeftovers: true });
    await eventually(async () => {
      expect(writes.toSorted()).toEqual(['delete left', 'delete orphan']);
      expect([...runtime.pools.get('endpoints')!.actors.values()].map(({ settled }) => settled)).toEqual([true, true]);
      expect(await api.list('events', ns)).toMatchObject([
        { reason: 'LeftoverEndpoints', involvedObject: { name: 'mixed' } },
      ]);
    });
    expect((await api.list('endpoints', ns)).map(({ metadata }) => metadata.name)).toEqual(['early', 'mixed']);
  });
});
