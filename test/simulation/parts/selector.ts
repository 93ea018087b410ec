import { selectorType } from '../../../actors/selector/index.ts';
import { POD_SLICES } from '../../oracle/snapshot.ts';
import { deadLegacyAddresses } from '../checks/frozen.ts';
import { entriesOf, routesOf, slicesOf } from '../checks/slice-facts.ts';
import { isClosing } from '../checks/is-closing.ts';
import { addService } from '../operations/services.ts';
import type { Part } from '../part.ts';
import type { World } from '../world.ts';
import { isSelectors, selectorsFaults } from './endpoints.ts';
import { podsDue, selectedPods, selectsPods } from './pod-model.ts';

const ANNOTATION = 'kube-troupe.dev/selector';
const LEGACY = 'kube-troupe.dev/legacy-endpoints';

/** Each with its meaning, so that the model needs no parser. */
const SELECTORS: Record<string, (labels: Record<string, string>) => boolean> = {
  'app=web': ({ app }) => app === 'web',
  'app in (web,api),tier!=back': ({ app, tier }) => ['web', 'api'].includes(app) && tier !== 'back',
  'app notin (web)': ({ app }) => app !== 'web',
  'tier,!app': ({ app, tier }) => tier !== undefined && app === undefined,
};
const BROKEN = ['app in (', ''];

function addAnnotated(world: World): void {
  const annotations = {
    [ANNOTATION]: world.dice.pick(Object.keys(SELECTORS)),
    [LEGACY]: String(world.dice.chance(0.4)),
  };
  addService(world, { name: 'both' }, { selector: null, annotations });
}

const adopts = (service) =>
  service?.metadata.annotations?.[ANNOTATION] !== undefined &&
  !service.spec.selector &&
  service.spec.type !== 'ExternalName';
const isBroken = (service) => BROKEN.includes(service.metadata.annotations?.[ANNOTATION]);

function podsOf(sight, { metadata: { namespace, annotations } }) {
  return sight
    .list('Pod', namespace)
    .filter(({ metadata }) => SELECTORS[annotations[ANNOTATION]](metadata.labels ?? {}));
}

/** Undefined where its Endpoints object is someone else's, or there rightly is none. */
function legacyFaults(sight, service): string[] | undefined {
  const { namespace, name, annotations } = service.metadata;
  const object = sight.get('Endpoints', namespace, name);
  if (annotations[LEGACY] !== 'true')
    return isSelectors(object) && object.subsets ? [`${name} keeps its Endpoints`] : undefined;
  if (!object) return [`${name} has no Endpoints`];
  // It agrees with the slices, which leave out a Pod whose Node is missing.
  const inSlices = new Set(
    podsDue(sight, service, podsOf(sight, service)).entries.map((it) => it.endpoint.targetRef.name),
  );
  const pods = podsOf(sight, service).filter(({ metadata }) => inSlices.has(metadata.name));
  return isSelectors(object) ? selectorsFaults(object, service, pods) : undefined;
}

/** Whether the stock controller's slices hold all that they should. */
function stockIsComplete(sight, service): boolean {
  const { namespace, name, uid } = service.metadata;
  const slices = slicesOf(sight, POD_SLICES, namespace, name).filter(
    ({ metadata }) => !metadata.deletionTimestamp && metadata.ownerReferences?.some((owner) => owner.uid === uid),
  );
  const routes = routesOf(slices.flatMap(entriesOf));
  const due = routesOf(podsDue(sight, service, selectedPods(sight, service)).entries);
  return slices.length > 0 && [...due].every((route) => routes.has(route));
}

export const selector: Part = {
  name: 'selector',
  types: ({ limit }) => [selectorType({ maxEndpointsPerSlice: limit })],
  reads: ['Service', 'Pod', 'Node', 'EndpointSlice', 'Endpoints'],
  adopts,
  populate: addAnnotated,
  operations: {
    'add an annotated Service': addAnnotated,
    'move between selector and annotation'(world) {
      const service = world.any('Service');
      const [text, selector] = service?.spec.selector ? ['app=web', null] : [null, { app: 'web' }];
      world.patch(service, { metadata: { annotations: { [ANNOTATION]: text } }, spec: { selector } });
    },
    'ask for legacy Endpoints, or not': (world) =>
      world.patch(world.any('Service'), { metadata: { annotations: { [LEGACY]: world.dice.pick(['true', null]) } } }),
    'change a selector annotation'(world) {
      const { dice } = world;
      const text = dice.pick([...Object.keys(SELECTORS), ...Object.keys(SELECTORS), ...BROKEN, null]);
      const service = world.any('Service', ({ spec }) => !spec.selector || dice.chance(0.3));
      world.patch(service, { metadata: { annotations: { [ANNOTATION]: text } } });
    },
  },
  faults({ history: { now } }) {
    return now.list('Service').flatMap((service) => {
      if (!adopts(service) || isClosing(now, service)) return [];
      if (isBroken(service)) return deadLegacyAddresses(now, service);
      const { namespace, name } = service.metadata;
      const left = slicesOf(now, POD_SLICES, namespace, name).filter(
        (it) => it.endpoints?.length || !it.metadata.deletionTimestamp,
      );
      // No Pod is known in an empty cluster, so every address of one counts as dead.
      const noPods = { ...now, get: (kind, ...rest) => (kind === 'Pod' ? undefined : now.get(kind, ...rest)) };
      return [
        ...left.map(({ metadata }) => `${metadata.name} is left over`),
        ...(legacyFaults(now, service) ?? deadLegacyAddresses(noPods, service)),
      ];
    });
  },
  slices: {
    managedBy: 'selector.kube-troupe.dev',
    frozen: (service) => selectsPods(service) || (adopts(service) && isBroken(service)),
    due(sight, namespace, name) {
      const service = sight.get('Service', namespace, name);
      if (!service) return undefined;
      const text = service.metadata.annotations?.[ANNOTATION];
      if (selectsPods(service) && !stockIsComplete(sight, service)) return undefined;
      if (!adopts(service)) return { entries: [] };
      if (BROKEN.includes(text)) return undefined;
      return podsDue(sight, service, podsOf(sight, service));
    },
  },
};
