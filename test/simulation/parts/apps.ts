import { children, defineActor, defineKind, status } from '../../../src/index.ts';
import { isClosing } from '../checks/is-closing.ts';
import { checkStatusClaims, type Evidence } from '../checks/status-claims.ts';
import type { Part } from '../part.ts';
import type { World } from '../world.ts';

const appKind = defineKind({ apiVersion: 'example.com/v1', kind: 'App', plural: 'apps' });
const configMapKind = defineKind({ apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps' });
const READS = ['App', 'ConfigMap'];

/** No two specs have the same release. */
const EVIDENCE: Evidence = {
  childKind: 'ConfigMap',
  isPlannedFor: ({ message }, { spec }) => message === spec.release,
  isWrittenFor: ({ data }, { spec }) => data?.release === spec.release,
};

function applyApp(world: World): void {
  const { dice } = world;
  world.cluster.apply({
    apiVersion: appKind.apiVersion,
    kind: 'App',
    metadata: { namespace: world.namespace(), name: dice.pick(['shop', 'blog']) },
    spec: { release: `r${world.serial()}`, thinkMs: dice.pick([0, 50, 800]) },
  });
}

/** A user's type: a `desired` that takes its time, with a child and a status. */
export const apps: Part = {
  name: 'apps',
  share: 0.1,
  types: (_flags, _world, clock) => [
    defineActor({
      name: 'apps',
      subject: appKind,
      owns: { maps: children(configMapKind), status: status(appKind) },
      // A paused process is no hung call.
      timeoutMs: 2 ** 30,
      async desired({ name, subject, signal }) {
        const { release, thinkMs } = subject.spec as { release: string; thinkMs: number };
        await new Promise<void>((resolve) => {
          const timer = clock.setTimeout(resolve, thinkMs);
          signal.addEventListener('abort', () => resolve(clock.clearTimeout(timer)));
        });
        return {
          maps: [{ metadata: { name }, data: { release } }],
          status: { conditions: [{ type: 'Ready', status: true, reason: 'Released', message: release }] },
        };
      },
    }),
  ],
  reads: READS,
  writes: { App: READS, ConfigMap: READS },
  inputs: ['App'],
  populate: applyApp,
  operations: {
    'apply an App': applyApp,
    'apply Apps in a burst'(world) {
      for (let n = 0; n < 4; n++) world.later(world.dice.duration(1500), () => applyApp(world));
    },
    "refuse an App's ConfigMap"(world) {
      const refuse = world.dice.pick([403, 422, 500]);
      const rule = ({ kind, writes }) => kind === 'ConfigMap' && writes && { refuse };
      world.weather.rules.add(rule);
      world.later(world.dice.duration(5000), () => world.weather.rules.delete(rule));
      applyApp(world);
    },
    'delete an App': (world) => world.delete(world.any('App')),
    "delete an App's ConfigMap": (world) => world.delete(world.any('ConfigMap')),
  },
  checkWrite(write, world) {
    if (write.call.kind === 'App') checkStatusClaims(write, world, EVIDENCE);
  },
  faults({ history: { now } }) {
    return now
      .list('App')
      .filter((app) => !isClosing(now, app))
      .flatMap((app) => {
        const { namespace, name, generation } = app.metadata;
        const child = now.get('ConfigMap', namespace, name);
        return [
          ...(child && EVIDENCE.isWrittenFor(child, app) ? [] : [`the App ${name} lacks its ConfigMap`]),
          ...(app.status?.conditions[0].observedGeneration === generation && app.status.conditions[0].status === 'True'
            ? []
            : [`the App ${name} is not Ready`]),
        ];
      });
  },
};
