import { fallbackType } from '../../../actors/fallback/index.ts';
import { type Json, MANAGED_BY, SERVICE_NAME } from '../../oracle/snapshot.ts';
import type { Sight } from '../history.ts';
import { addService, SERVICE_NAMES } from '../operations/services.ts';
import type { Due, Part } from '../part.ts';
import type { World } from '../world.ts';
import { labelsOf } from './pod-model.ts';

export const FALLBACK = 'kube-troupe.dev/fallback';
export const HOLD = 'kube-troupe.dev/fallback-hold';
export const COVERS = 'fallback.kube-troupe.dev';

/** They have no selector, and slices that are made by hand, so that this part has work without any other. */
const BY_HAND = ['blue', 'green', 'page'];
const NAMES = [...BY_HAND, ...BY_HAND, ...SERVICE_NAMES, 'both', 'db', 'vms'];
const READY = { ready: true, serving: true, terminating: false };
const DRAINING = { ready: false, serving: true, terminating: true };

export function applySlice({ cluster }: World, namespace: string, service: string, endpoints: Json[], port = 8080) {
  const metadata = { namespace, name: `${service}-by-hand`, labels: { [SERVICE_NAME]: service } };
  const content = { addressType: 'IPv4', ports: [{ name: 'http', port }], endpoints };
  return cluster.apply({ apiVersion: 'discovery.k8s.io/v1', kind: 'EndpointSlice', metadata, ...content });
}

function rewriteSlice(world: World, name = world.dice.pick(BY_HAND)): void {
  const { dice } = world;
  const ready = dice.pick([0, 0.7, 1]);
  const endpoints = dice.some([1, 2, 3, 4], 0.7).map((n) => ({
    addresses: [`192.0.2.${100 + 10 * BY_HAND.indexOf(name) + n}`],
    conditions: { ready: dice.chance(ready) },
  }));
  applySlice(world, world.settings.namespaces[0], name, endpoints, dice.pick([8080, 8080, 8081]));
}

function addByHand(world: World, name = world.dice.pick(BY_HAND)): void {
  const { dice } = world;
  const annotations = { [FALLBACK]: dice.pick(BY_HAND), [HOLD]: dice.pick(['0s', '3s']) };
  const usual = dice.chance(0.8) && { ports: [{ name: 'http', port: 80 }], ipFamilies: ['IPv4'] };
  addService(world, { namespace: world.settings.namespaces[0], name }, { selector: null, annotations, ...usual });
}

/** The ready endpoints of `from`'s own slices, as `service` can use them. */
function offered(sight: Sight, service: Json, from: Json): Due['entries'] {
  const wanted = service.spec.ports ?? [];
  const entries = new Map<string, Due['entries'][0]>();
  const slices = sight
    .list('EndpointSlice', service.metadata.namespace)
    .filter(
      ({ metadata: { labels } }) => labels?.[SERVICE_NAME] === from.metadata.name && labels[MANAGED_BY] !== COVERS,
    )
    .filter(({ addressType }) => service.spec.ipFamilies.includes(addressType))
    .sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1));
  for (const slice of from.spec.type === 'ExternalName' ? [] : slices) {
    const ports = wanted.flatMap(({ name = '', protocol }) =>
      (slice.ports ?? []).filter((port) => (port.name ?? '') === name && port.protocol === protocol),
    );
    if (wanted.length > 0 && ports.length === 0) continue;
    const isUp = ({ conditions: it }) =>
      it?.ready !== false && (from === service || (it?.serving !== false && !it?.terminating));
    for (const endpoint of (slice.endpoints ?? []).filter(isUp)) {
      const key = `${endpoint.addresses[0]} ${endpoint.targetRef?.name} ${ports.map(({ name, port }) => name + port)}`;
      entries.set(key, { ports, endpoint: { ...endpoint, hostname: undefined, conditions: READY } });
    }
  }
  return [...entries.values()];
}

function due(sight: Sight, namespace: string, name: string): Due | undefined {
  const owner = sight.get('Service', namespace, name);
  if (!owner) return undefined;
  if (owner.spec.type === 'ExternalName') return { entries: [] };
  const chain = [];
  for (let link = owner; link && !chain.includes(link); ) {
    chain.push(link);
    link = sight.get('Service', namespace, link.metadata.annotations?.[FALLBACK]);
  }
  const [own, ...others] = chain.map((link) => offered(sight, owner, link));
  const draining = others.flat().map((it) => ({ ...it, endpoint: { ...it.endpoint, conditions: DRAINING } }));
  return {
    owner,
    labels: labelsOf(owner),
    entries: own.length > 0 ? [] : (others.find(({ length }) => length > 0) ?? []),
    meanwhile: [...others.flat(), ...(own.length > 0 ? draining : [])],
    unrepeatable: true,
  };
}

export const fallback: Part = {
  name: 'fallback',
  share: 0.2,
  types: ({ limit }) => [fallbackType({ maxEndpointsPerSlice: limit })],
  reads: ['Service', 'EndpointSlice'],
  populate(world) {
    for (const name of BY_HAND) {
      world.attempt(() => addByHand(world, name));
      rewriteSlice(world, name);
    }
    world.patch(world.any('Service'), { metadata: { annotations: { [FALLBACK]: world.dice.pick(NAMES) } } });
  },
  operations: {
    'add a Service with a fallback': (world) => addByHand(world),
    'rewrite a hand-made slice': (world) => rewriteSlice(world),
    'change a fallback'(world) {
      const { dice } = world;
      const annotations = { [FALLBACK]: dice.pick([...NAMES, null]), [HOLD]: dice.pick(['0s', '3s', 'soon', null]) };
      world.patch(world.any('Service'), { metadata: { annotations } });
    },
  },
  slices: { managedBy: COVERS, readsSlices: true, due },
};
