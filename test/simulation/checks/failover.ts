import { aService } from '../../../src/sim/builders.ts';
import { type Json, SERVICE_NAME } from '../../oracle/snapshot.ts';
import type { Fleet } from '../fleet.ts';
import { CATALOG, FAILBACK } from '../parts/catalog-model.ts';
import { applySlice, FALLBACK, HOLD } from '../parts/fallback.ts';
import { Violation } from '../violation.ts';
import type { World } from '../world.ts';
import { comeToRest } from './come-to-rest.ts';
import { isClosing } from './is-closing.ts';

const [MAIN, SPARE] = ['198.51.100.252', '198.51.100.253'];
const HOLD_MS = 12_000;
/** A switch may wait for the rate limit, and for nothing else. */
const PROMPT_MS = 2500;

/** The Service `switching`, whose `MAIN` address can fail. */
interface Stage {
  setMain(ready: boolean): void;
  /** The ready addresses while the way back waits. */
  readonly waiting: readonly string[];
  /** For a manual way back. */
  readonly ask?: () => void;
  readonly objects: readonly Json[];
}

function withFallback(world: World, namespace: string): Stage {
  const slice = (name, ip, ready) => applySlice(world, namespace, name, [{ addresses: [ip], conditions: { ready } }]);
  const service = (name, annotations) =>
    world.cluster.create(aService(name, { namespace, selector: null, annotations }));
  return {
    setMain: (ready) => slice('switching', MAIN, ready),
    waiting: [MAIN, SPARE],
    objects: [
      slice('switching', MAIN, true),
      slice('spare', SPARE, true),
      service('spare', {}),
      service('switching', { [FALLBACK]: 'spare', [HOLD]: `${HOLD_MS}ms` }),
    ],
  };
}

function withBackup(world: World, namespace: string): Stage {
  const apply = (kind, name, spec) =>
    world.cluster.apply({ apiVersion: `${CATALOG}/v1alpha1`, kind, metadata: { namespace, name }, spec } as Json);
  const workload = (name, host, port) => apply('Workload', name, { addresses: [{ host }], ports: { sql: { port } } });
  const policy = world.dice.pick(['Automatic', 'Manual']);
  const [main, spare] = [workload('main', MAIN, 1), workload('spare', SPARE, world.dice.between(1, 2))];
  const service = apply('CatalogService', 'switching', {
    workloads: { names: ['main'] },
    backups: [{ names: ['spare'] }],
    failback: { policy, holdSeconds: HOLD_MS / 1000 },
    ports: [{ targetPort: 'sql', virtualPort: 5432 }],
  });
  const ask = () => world.patch(service, { metadata: { annotations: { [FAILBACK]: 'now' } } });
  return {
    setMain: (ready) => world.patch(main, { spec: { maintenance: !ready } }),
    waiting: [SPARE],
    ask: policy === 'Manual' ? ask : undefined,
    objects: [service, main, spare],
  };
}

async function play(world: World, fleet: Fleet, namespace: string, stage: Stage): Promise<void> {
  const { dice, history } = world;
  const ready = () =>
    history.now
      .list('EndpointSlice', namespace)
      .filter(({ metadata }) => metadata.labels?.[SERVICE_NAME] === 'switching')
      .flatMap(({ endpoints }) => (endpoints ?? []).flatMap((it) => (it.conditions.ready ? it.addresses : [])))
      .sort((a, b) => a.localeCompare(b));
  const expect = (invariant: string, when: string, due: readonly string[]) => {
    if (ready().join() !== due.join())
      throw new Violation(invariant, `${when}, [${ready().join()}] is ready for [${due.join()}]`);
  };
  await comeToRest(world, fleet);
  expect('fails-over', 'before any failure', [MAIN]);
  stage.setMain(false);
  await world.pass(PROMPT_MS);
  expect('fails-over', 'after the failure', [SPARE]);

  let backAt = Infinity;
  const stop = world.cluster.onChange(() =>
    world.guard(() => {
      if (ready().length === 0) throw new Violation('no-gap', 'nothing is ready on the way back');
      if (world.now < backAt && !ready().includes(SPARE)) throw new Violation('holds', 'the way back began too soon');
    }),
  );
  for (let flaps = dice.between(0, 2); flaps > 0; flaps--) {
    stage.setMain(true);
    await world.pass(HOLD_MS - PROMPT_MS);
    stage.setMain(false);
    await world.pass(PROMPT_MS);
  }
  stage.setMain(true);
  if (!stage.ask) backAt = world.now + HOLD_MS;
  await world.pass(PROMPT_MS);
  expect('holds', 'during the hold', stage.waiting);
  if (dice.chance(0.5)) await fleet.stop();
  await comeToRest(world, fleet);
  if (stage.ask) {
    await world.pass(2 * HOLD_MS);
    backAt = world.now;
    stage.ask();
    await world.pass(PROMPT_MS);
  }
  expect('fails-over', 'after the way back', [MAIN]);
  stop();
}

/** Each kind of failover that the run has: away at once, and back after flaps and perhaps a restart. */
export async function failOverAndBack(world: World, fleet: Fleet): Promise<void> {
  const namespace = world.settings.namespaces.find(
    (it) => !isClosing(world.history.now, { metadata: { namespace: it } }),
  );
  for (const [part, setUp] of Object.entries({ fallback: withFallback, catalog: withBackup })) {
    if (!namespace || !world.parts.some(({ name }) => name === part)) continue;
    world.count(`a failover of the ${part}`);
    const stage = setUp(world, namespace);
    await play(world, fleet, namespace, stage);
    for (const object of stage.objects) world.delete(object);
    await comeToRest(world, fleet);
  }
}
