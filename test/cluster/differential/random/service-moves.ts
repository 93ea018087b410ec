import { MANAGED_BY, MIRRORED_SLICES } from '../../../oracle/snapshot.ts';
import type { Json } from '../../control-plane.ts';
import { DUAL_STACK, subset, TO_EXTERNAL_NAME, TOPOLOGY_AWARE } from '../shapes.ts';
import type { Move, RandomWalk, ServiceState } from './random-walk.ts';

const NAMES = ['s1', 's2', 's3', 's4'];
const SELECTORS = [{ app: 'web' }, { app: 'web' }, { app: 'web', tier: 'x' }, { tier: 'y' }, { app: 'api' }];
const PORTS = [
  [{ name: 'http', port: 80, targetPort: 8080 }],
  [{ port: 80, targetPort: 'web' }],
  [
    { name: 'web', port: 80, targetPort: 'web' },
    { name: 'dns', port: 53, protocol: 'UDP', appProtocol: 'example.test/dns' },
  ],
];
const ADDRESSES = ['10.1.0.1', '10.1.0.2', '10.1.0.10', 'fd01::1', 'fd01::2'];

export const createService: Move = async (w) => {
  const name = w.oneOf(NAMES.filter((name) => !w.services.has(name)));
  if (!name) return undefined;
  const state = { selects: w.chance(0.8), external: false, headless: w.chance(0.3), aware: w.chance(0.5) };
  const spec = {
    selector: state.selects ? w.oneOf(SELECTORS) : undefined,
    ports: state.headless && w.chance(0.4) ? undefined : w.oneOf(PORTS),
    clusterIP: state.headless ? 'None' : undefined,
    ...(w.chance(0.4) && DUAL_STACK),
  };
  const metadata = state.aware ? TOPOLOGY_AWARE : {};
  w.services.set(name, state);
  await w.stage.service(name, spec, metadata);
  return `create ${name} ${JSON.stringify({ metadata, spec })}`;
};

const onService =
  (change: (w: RandomWalk, name: string, state: ServiceState) => Promise<string | undefined>): Move =>
  async (w) => {
    const name = w.oneOf(w.services.keys());
    const line = name && (await change(w, name, w.services.get(name)!));
    return line ? `${name}: ${line}` : undefined;
  };

async function patch(w: RandomWalk, name: string, change: Json): Promise<string> {
  await w.stage.patch('services', name, change);
  return JSON.stringify(change);
}

/**
 * The slices may stay as they are from now on, so both sides must be up to date first. The walk learns of it last: it
 * deletes a frozen Service's slices, and a deletion in the middle of its write can wedge the stock controller.
 */
async function freeze(w: RandomWalk, name: string, change: Json, state: Partial<ServiceState>): Promise<string> {
  await w.agree();
  const line = await patch(w, name, change);
  await w.stage.caughtUp();
  Object.assign(w.services.get(name)!, state);
  return line;
}

const changeSelector = onService((w, name, state) => {
  if (state.selects && !w.chance(0.5)) return freeze(w, name, { spec: { selector: null } }, { selects: false });
  state.selects = true;
  return patch(w, name, { spec: { selector: { app: null, tier: null, ...w.oneOf(SELECTORS) } } });
});

const changeType = onService((w, name, state) => {
  if (state.external) {
    state.external = state.headless = false;
    return patch(w, name, { spec: { type: 'ClusterIP', externalName: null, ports: w.oneOf(PORTS) } });
  }
  if (!state.headless && w.chance(0.4)) return patch(w, name, { spec: { type: w.oneOf(['NodePort', 'ClusterIP']) } });
  return freeze(w, name, { spec: TO_EXTERNAL_NAME }, { external: true });
});

const changeSettings = onService((w, name, { aware, external, headless, selects }) => {
  const distributions = [null, 'PreferClose', aware ? 'PreferSameZone' : 'PreferSameNode'];
  const annotations = { 'service.kubernetes.io/topology-mode': w.oneOf(['Auto', 'Auto', null]) };
  const families = { spec: w.chance(0.5) ? DUAL_STACK : { ipFamilyPolicy: 'SingleStack', ipFamilies: ['IPv4'] } };
  const changes: Json[] = [
    { spec: { ports: w.oneOf(PORTS) } },
    { spec: { publishNotReadyAddresses: w.chance(0.5) } },
    { spec: { trafficDistribution: w.oneOf(distributions) } },
    { metadata: { labels: { team: w.oneOf(['a', 'b', null]) } } },
    aware && { metadata: { annotations } },
    !external && (selects || !headless) && families,
  ];
  return patch(w, name, w.oneOf(changes.filter(Boolean)));
});

const writeEndpoints: Move = async (w) => {
  const name = w.oneOf([...w.services].filter(([, { selects }]) => !selects).map(([name]) => name));
  if (!name) return undefined;
  const some = (probability: number) => ADDRESSES.filter(() => w.chance(probability));
  const subsets = [1, 2]
    .map(() => subset(w.oneOf<Record<string, number>>([{ a: 1 }, { b: 2 }, { a: 1, b: 2 }]), some(0.4), some(0.15)))
    .filter(({ addresses, notReadyAddresses }) => addresses.length + notReadyAddresses.length > 0);
  // The stock controller can fail for minutes at recycling mirrors of two families, so it gets none to recycle.
  for (const side of w.stage.sides.filter(({ runner }) => runner === 'stock')) {
    await side.api.put('endpoints', w.stage.namespace, { metadata: { name } });
    await side.until(async () => {
      const slices = await side.api.slicesOf(w.stage.namespace, name);
      return slices.every(({ metadata }) => metadata.labels[MANAGED_BY] !== MIRRORED_SLICES);
    });
  }
  await w.stage.endpoints(name, subsets, { labels: { team: w.oneOf(['a', 'b']) } });
  return `Endpoints ${name} ${JSON.stringify(subsets)}`;
};

const deleteSlices = onService(async (w, name) => {
  // A deletion in the middle of its write can wedge the stock controller.
  await w.agree();
  await w.stage.deleteSlices(name);
  return 'delete its slices';
});

/** Also does the garbage collector's work. */
const deleteService = onService(async (w, name) => {
  await w.agree();
  await w.stage.delete('services', name);
  await w.stage.caughtUp();
  await w.stage.deleteSlices(name);
  w.services.delete(name);
  return 'delete';
});

/** A move's weight is how often it is listed. */
export const SERVICE_MOVES = [
  ...[createService, changeSelector, changeSettings, writeEndpoints].flatMap((move) => [move, move]),
  changeSettings,
  changeType,
  deleteSlices,
  deleteService,
];
