import { endpointsType } from '../../../actors/endpoints/index.ts';
import type { Json } from '../../oracle/snapshot.ts';
import { checkForeignMetadata, FOREIGN } from '../checks/foreign-metadata.ts';
import { deadLegacyAddresses } from '../checks/frozen.ts';
import { mapText, mismatches, portText } from '../checks/slice-facts.ts';
import { isClosing } from '../checks/is-closing.ts';
import type { Sight } from '../history.ts';
import { isPodReady } from '../operations/pods.ts';
import type { Part } from '../part.ts';
import { Violation } from '../violation.ts';
import type { World } from '../world.ts';
import { addressOf, hostnameOf, labelsOf, portsOf, selectedPods, selectsPods } from './pod-model.ts';

const MANAGED_BY = 'endpoints.kubernetes.io/managed-by';
const SELECTOR = 'selector.kube-troupe.dev';

export const isSelectors = (object?: Json): boolean => object?.metadata.labels?.[MANAGED_BY] === SELECTOR;

/** What is wrong with the Endpoints object that the selector type keeps for these Pods. */
export function selectorsFaults(object: Json, service: Json, pods: Json[]): string[] {
  const labels = { ...labelsOf(service), [MANAGED_BY]: SELECTOR, 'endpointslice.kubernetes.io/skip-mirror': 'true' };
  return mismatches([...found(object), mapText(object.metadata.labels)], [...due(service, pods), mapText(labels)]);
}

function factsOf(ports: Json[], { ip, hostname, nodeName, targetRef }: Json, ready: boolean): string[] {
  const address = `${ready ? 'ready' : 'unready'} ${ip} ${hostname} ${nodeName} ${targetRef?.name} ${targetRef?.uid}`;
  return (ports.length > 0 ? ports.map(portText) : ['no port']).map((port) => `${port} ${address}`);
}

function found({ subsets = [] }: Json): string[] {
  return subsets.flatMap(({ ports = [], addresses = [], notReadyAddresses = [] }) => [
    ...addresses.flatMap((address) => factsOf(ports, address, true)),
    ...notReadyAddresses.flatMap((address) => factsOf(ports, address, false)),
  ]);
}

const onlyPods = (object: Json) => found(object).every((fact) => !fact.endsWith('undefined'));

/** No Pod joins, and what was written by hand stays. */
function onlyChangesListedPods({ before, after }: Json): boolean {
  const uids = (object) => found(object).map((fact) => fact.split(' ').at(-1));
  const byHand = (object) => found(object).filter((fact) => fact.endsWith('undefined'));
  return uids(after).every((uid) => uids(before).includes(uid)) && byHand(before).join() === byHand(after).join();
}

function due(service: Json, pods: Json[]): string[] {
  const always = service.spec.publishNotReadyAddresses ?? false;
  return pods.flatMap((pod) => {
    const [ip, ports] = [addressOf(pod, service.spec.ipFamilies[0]), portsOf(service, pod)];
    if (!ip || (pod.metadata.deletionTimestamp && !always) || (service.spec.ports && ports.length === 0)) return [];
    const address = { ip, hostname: hostnameOf(service, pod), nodeName: pod.spec.nodeName, targetRef: pod.metadata };
    return factsOf(ports, address, always || isPodReady(pod));
  });
}

function fedServices({ history: { now } }: World): Json[] {
  return now.list('Service').filter((service) => selectsPods(service) && !isClosing(now, service));
}

/** The Endpoints objects that follow from Pods, and so are no input. */
export function fedEndpoints(world: World): Json[] {
  if (!world.parts.includes(endpoints)) return [];
  return fedServices(world).flatMap(
    ({ metadata }) => world.history.now.get('Endpoints', metadata.namespace, metadata.name) ?? [],
  );
}

export const endpoints: Part = {
  name: 'endpoints',
  types: (flags) => [endpointsType(flags)],
  reads: ['Service', 'Pod', 'Endpoints'],
  writes: { Endpoints: ['Service', 'Pod', 'Endpoints'] },
  operations: {
    'delete Endpoints': (world) => world.delete(world.any('Endpoints')),
    'empty Endpoints': (world) => world.patch(world.any('Endpoints'), { subsets: null }),
    'take Endpoints over by hand'(world) {
      const service = world.any('Service', selectsPods);
      if (!service) return;
      world.patch(service, { spec: { selector: null } });
      world.patch({ ...service, kind: 'Endpoints' }, { subsets: [{ addresses: [{ ip: '192.0.2.99' }] }] });
      world.later(world.dice.duration(20_000), () =>
        world.patch(service, { spec: { selector: service.spec.selector } }),
      );
    },
    'mark Endpoints'(world) {
      const marks = [
        { annotations: { [`${FOREIGN}note`]: 'x' } },
        { finalizers: [`${FOREIGN}hold`] },
        { finalizers: null },
      ];
      world.patch(world.any('Endpoints'), { metadata: world.dice.pick(marks) });
    },
  },
  checkWrite(write, { history, settings, parts }) {
    const { namespace, name, uid, labels } = (write.before ?? write.after).metadata;
    const told = write.told('endpoints', namespace, name);
    const mayHaveSeen = (test: (service: Json, sight: Sight) => boolean, kinds = ['Service']) =>
      history.some(kinds, told, namespace, (sight) => test(sight.get('Service', namespace, name), sight));
    checkForeignMetadata(write);
    if (isSelectors(write.before ?? write.after) && (!write.after || isSelectors(write.after))) return;
    if (write.call.verb !== 'delete') {
      if (write.before?.metadata.labels?.[MANAGED_BY] && onlyChangesListedPods(write)) return;
      if (write.before?.metadata.finalizers && !write.after.subsets && mayHaveSeen((service) => !service)) return;
      if (!mayHaveSeen(selectsPods))
        throw new Violation('ownership', `the Endpoints ${name} has no selector behind it`);
      if (!write.before || onlyPods(write.before)) return;
      const since = { Service: Number(write.before.metadata.resourceVersion) };
      if (!history.some(['Service'], since, namespace, (sight) => selectsPods(sight.get('Service', namespace, name))))
        throw new Violation('ownership', `the Endpoints ${name} was filled by hand after its selector had gone`);
      return;
    }
    const adopted = parts.some(({ name: part, adopts }) =>
      history.some(['Service'], write.told(part, namespace, name), namespace, (sight) =>
        adopts?.(sight.get('Service', namespace, name)),
      ),
    );
    if (adopted && labels?.[MANAGED_BY] && onlyPods(write.before)) return;
    const prunable =
      settings.flags.pruneLeftovers &&
      onlyPods(write.before) &&
      mayHaveSeen((service) => service && !selectsPods(service));
    // One that a person applied ahead of its Service has never been in the cluster together with one.
    const accompanied = history.changes('Service', 0, namespace).some((version) => {
      const sight = history.at({ Service: version - 1, Endpoints: version - 1 });
      return sight.get('Service', namespace, name) && sight.get('Endpoints', namespace, name)?.metadata.uid === uid;
    });
    if (prunable || ((labels?.[MANAGED_BY] || accompanied) && mayHaveSeen((service) => !service))) return;
    throw new Violation('ownership', `the Endpoints ${name} is deleted, and is neither an orphan nor a leftover`);
  },
  faults(world) {
    const { now } = world.history;
    return now.list('Service').flatMap((service) => {
      if (!selectsPods(service) || isClosing(now, service)) return deadLegacyAddresses(now, service);
      const { namespace, name } = service.metadata;
      const object = now.get('Endpoints', namespace, name);
      if (!object) return [`${namespace}/${name} has no Endpoints`];
      const labels = { ...labelsOf(service), [MANAGED_BY]: 'endpoint-controller' };
      const faults = mismatches(
        [...found(object), mapText(object.metadata.labels)],
        [...due(service, selectedPods(now, service)), mapText(labels)],
      );
      return faults.map((fault) => `the Endpoints ${namespace}/${name} ${fault}`);
    });
  },
};
