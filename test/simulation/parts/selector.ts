import { selectorType } from '../../../actors/selector/index.ts';
import { addService } from '../operations/services.ts';
import type { Part } from '../part.ts';
import type { World } from '../world.ts';
import { podsDue } from './pod-model.ts';

const ANNOTATION = 'kube-troupe.dev/selector';

/** Each with its meaning, so that the model needs no parser. */
const SELECTORS: Record<string, (labels: Record<string, string>) => boolean> = {
  'app=web': ({ app }) => app === 'web',
  'app in (web,api),tier!=back': ({ app, tier }) => ['web', 'api'].includes(app) && tier !== 'back',
  'app notin (web)': ({ app }) => app !== 'web',
  'tier,!app': ({ app, tier }) => tier !== undefined && app === undefined,
};
const BROKEN = ['app in (', ''];

function addAnnotated(world: World): void {
  const annotations = { [ANNOTATION]: world.dice.pick(Object.keys(SELECTORS)) };
  addService(world, { name: 'both' }, { selector: null, annotations });
}

export const selector: Part = {
  name: 'selector',
  types: ({ limit }) => [selectorType({ maxEndpointsPerSlice: limit })],
  reads: ['Service', 'Pod', 'Node', 'EndpointSlice'],
  populate: addAnnotated,
  operations: {
    'add an annotated Service': addAnnotated,
    'change a selector annotation'(world) {
      const { dice } = world;
      const text = dice.pick([...Object.keys(SELECTORS), ...Object.keys(SELECTORS), ...BROKEN, null]);
      const service = world.any('Service', ({ spec }) => !spec.selector || dice.chance(0.3));
      world.patch(service, { metadata: { annotations: { [ANNOTATION]: text } } });
    },
  },
  slices: {
    managedBy: 'selector.kube-troupe.dev',
    due(sight, namespace, name) {
      const service = sight.get('Service', namespace, name);
      if (!service) return undefined;
      const text = service.metadata.annotations?.[ANNOTATION];
      if (text === undefined || service.spec.selector || service.spec.type === 'ExternalName') return { entries: [] };
      if (BROKEN.includes(text)) return undefined;
      const pods = sight.list('Pod', namespace).filter(({ metadata }) => SELECTORS[text](metadata.labels ?? {}));
      return podsDue(sight, service, pods);
    },
  },
};
