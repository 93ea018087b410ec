import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { MANAGED_BY, MIRRORED_SLICES, POD_SLICES } from '../oracle/snapshot.ts';
import { describeCluster, eventually, startControlPlane, Troupe } from './control-plane.ts';
import { leastRights } from './harness/least-rights.ts';

const OURS = 'selector.kube-troupe.dev';
const HOLD = { metadata: { finalizers: ['example.com/hold'] } };
const annotated = (text) => ({ annotations: { 'kube-troupe.dev/selector': text } });

describeCluster('no dead address stays ready', () => {
  let plane;
  let api;
  beforeAll(async () => {
    plane = await startControlPlane();
    api = plane.api;
    await api.createNode({ name: 'n1', zone: 'a' });
  });
  afterAll(() => plane?.stop());

  /** The Service `web` and its Pods p1 to p3. Lists give last octets, with `!` where one is not ready. */
  async function arrange(spec = {}, metadata = {}) {
    const ns = await api.createNamespace();
    const addPod = (n) =>
      api.createPod(ns, { name: `p${n}`, labels: { app: 'web' }, node: 'n1', ips: [`10.0.0.${n}`] });
    await Promise.all([1, 2, 3].map(addPod));
    await api.createService(ns, 'web', spec, metadata);
    const octet = (ip, ready) => `${ready ? '' : '!'}${ip.split('.')[3]}`;
    const slices = async (manager) =>
      (await api.slicesOf(ns, 'web')).filter((slice) => slice.metadata.labels[MANAGED_BY] === manager);
    const listed = async (manager) =>
      (await slices(manager))
        .flatMap(({ endpoints }) => endpoints ?? [])
        .map(({ addresses, conditions }) => octet(addresses[0], conditions.ready))
        .sort()
        .join(' ');
    const legacy = async () =>
      (await api.list('endpoints', ns))
        .flatMap(({ subsets = [] }) => subsets)
        .flatMap(({ addresses = [], notReadyAddresses = [] }) => [
          ...addresses.map(({ ip }) => octet(ip, true)),
          ...notReadyAddresses.map(({ ip }) => octet(ip, false)),
        ])
        .sort()
        .join(' ');
    return {
      ns,
      slices,
      patch: (patch) => api.patch('services', ns, 'web', patch),
      expectListed: (due) =>
        eventually(async () => {
          const [stock, mirror, ours] = await Promise.all([POD_SLICES, MIRRORED_SLICES, OURS].map(listed));
          expect({ stock, mirror, ours, legacy: await legacy() }).toEqual({
            stock: '',
            mirror: '',
            ours: '',
            legacy: '',
            ...due,
          });
        }),
      warned: (...reasons) =>
        eventually(async () =>
          expect((await api.list('events', ns)).map(({ reason }) => reason)).toEqual(expect.arrayContaining(reasons)),
        ),
      /** p4 arrives, p1 goes and p2 turns unready. */
      churn: async () => {
        await addPod(4);
        await api.delete('pods', ns, 'p1');
        await api.setPod(ns, 'p2', { ready: false });
      },
      addByHand: async () => {
        const object = await api.get('endpoints', ns, 'web');
        object.subsets[0].addresses.push({ ip: '192.0.2.9' });
        await api.put('endpoints', ns, object);
      },
    };
  }
  const ALL = '1 2 3';
  const run = async (mode) =>
    (
      await plane.startTroupe(['run', ...(await leastRights(plane, [`--mode=${mode}`, '--leader-elect=false']))])
    ).ready();

  describe('in replace mode', () => {
    let troupe;
    beforeAll(async () => void (troupe = await run('replace')));
    afterAll(() => troupe?.stop());

    it('a Service that loses its selector takes no new Pod, follows its own, and keeps a hand-written address', async () => {
      const { ns, patch, expectListed, churn, addByHand } = await arrange();
      await expectListed({ stock: ALL, legacy: ALL });
      await patch({ spec: { selector: null } });
      await expectListed({ stock: ALL, legacy: ALL, mirror: ALL });
      await addByHand();
      await churn();
      await expectListed({ stock: '!2 3', legacy: '!2 3 9', mirror: '!2 3 9' });
      await api.setPod(ns, 'p2', { ready: true });
      await expectListed({ stock: '2 3', legacy: '2 3 9', mirror: '2 3 9' });
    });

    it('so does one that becomes an ExternalName', async () => {
      const { patch, expectListed, churn, warned } = await arrange();
      await expectListed({ stock: ALL, legacy: ALL });
      await patch({ spec: { type: 'ExternalName', externalName: 'example.com' } });
      await warned('LeftoverEndpointSlices', 'LeftoverEndpoints');
      await churn();
      await expectListed({ stock: '!2 3', legacy: '!2 3' });
    });

    it('so does one whose annotation is mistyped, until that is mended', async () => {
      const { patch, expectListed, churn, warned } = await arrange({ selector: undefined }, annotated('app=web'));
      await expectListed({ ours: ALL });
      await patch({ metadata: annotated('app in (web,api') });
      await warned('InvalidSelector');
      await churn();
      await expectListed({ ours: '!2 3' });
      await patch({ metadata: annotated('app in (web,api)') });
      await expectListed({ ours: '!2 3 4' });
    });

    it('a slice that a finalizer holds is emptied before it is deleted', async () => {
      const { ns, patch, expectListed, slices } = await arrange({ selector: undefined }, annotated('app=web'));
      await expectListed({ ours: ALL });
      await api.patch('endpointslices', ns, (await slices(OURS))[0].metadata.name, HOLD);
      await patch({ metadata: annotated(null) });
      await eventually(async () =>
        expect(await slices(OURS)).toMatchObject([
          { metadata: { deletionTimestamp: expect.any(String) }, endpoints: null },
        ]),
      );
    });

    it('one that someone else deletes is replaced, and then emptied', async () => {
      const { ns, expectListed, slices } = await arrange();
      await expectListed({ stock: ALL, legacy: ALL });
      const { name } = (await slices(POD_SLICES))[0].metadata;
      await api.patch('endpointslices', ns, name, HOLD);
      await api.delete('endpointslices', ns, name);
      await eventually(async () => (await api.get('endpointslices', ns, name)).endpoints === null);
      await expectListed({ stock: ALL, legacy: ALL });
    });
  });

  describe('beside the stock controllers', () => {
    let troupe;
    let stock;
    beforeAll(async () => void ([troupe, stock] = await Promise.all([run('alongside'), plane.startStock()])));
    afterAll(() => Promise.all([troupe?.stop(), stock?.stop()]));
    const toAnnotation = (text) => ({ metadata: annotated(text), spec: { selector: null } });

    it('a move to the annotation removes what they left, once our slices are there', async () => {
      const { ns, patch, expectListed } = await arrange();
      await expectListed({ stock: ALL, legacy: ALL });
      const watch = await api.watch('endpointslices', ns);
      await patch(toAnnotation('app in (web)'));
      await expectListed({ ours: ALL });
      expect(await api.list('endpoints', ns)).toEqual([]);
      const steps = () => watch.events.map(({ type, object }) => `${type} ${object.metadata.labels[MANAGED_BY]}`);
      await eventually(() => steps().includes(`DELETED ${POD_SLICES}`));
      watch.stop();
      expect(steps().slice(0, steps().indexOf(`DELETED ${POD_SLICES}`))).toContain(`ADDED ${OURS}`);
    });

    it('with a mistake in it their leftovers follow their Pods, and a hand-written address outlasts them', async () => {
      const { patch, expectListed, churn, addByHand } = await arrange();
      await expectListed({ stock: ALL, legacy: ALL });
      await patch(toAnnotation('app in (web'));
      await expectListed({ stock: ALL, legacy: ALL, mirror: ALL });
      await addByHand();
      await churn();
      await expectListed({ stock: '!2 3', legacy: '!2 3 9', mirror: '!2 3 9' });
      await patch({ metadata: annotated('app=web') });
      await expectListed({ ours: '!2 3 4', legacy: '9', mirror: '9' });
    });

    it('without the annotation their leftovers are not ours to touch, and a dead Pod in them is a DeadAddress', async () => {
      const { ns, patch, expectListed, churn } = await arrange();
      await expectListed({ stock: ALL, legacy: ALL });
      await patch({ spec: { selector: null } });
      await expectListed({ stock: ALL, legacy: ALL, mirror: ALL });
      await churn();
      for (const more of [[], ['--prune-leftovers']]) {
        const explain = new Troupe(['explain', `${ns}/web`, '--kubeconfig', plane.kubeconfig, ...more]);
        await explain.exited;
        const text = explain.stdout.replaceAll(/\s+/g, ' ');
        expect(text).toContain('DeadAddress in the EndpointSlices: 10.0.0.1 (Pod p1)');
        expect(text).toContain('DeadAddress in the Endpoints object: 10.0.0.1 (Pod p1)');
      }
      await expectListed({ stock: ALL, legacy: ALL, mirror: ALL });
    });

    it('on the way back our slices stay, and follow their Pods, until theirs appear', async () => {
      await stock.stop();
      const { patch, expectListed, churn, slices, warned } = await arrange(
        { selector: undefined },
        annotated('app=web'),
      );
      await expectListed({ ours: ALL });
      await patch({ spec: { selector: { app: 'web' } } });
      await warned('SelectorIgnored');
      await patch({ metadata: annotated(null) });
      await churn();
      await expectListed({ ours: '!2 3' });
      stock = await plane.startStock();
      await expectListed({ stock: '!2 3 4', legacy: '!2 3 4' });
      expect(await slices(OURS)).toEqual([]);
    });
  });
});
