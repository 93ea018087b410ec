import {
  type AnyMachineSnapshot,
  type AnyStateMachine,
  and,
  assign,
  fromCallback,
  not,
  or,
  sendParent,
  sendTo,
  setup,
  stateIn,
} from 'xstate';
import { ApiError } from '../../kube/api-error.ts';
import type { Kind, View } from '../../kube/kind.ts';
import { isCustom, resourceName, watchKey } from '../../kube/resource-name.ts';
import type { Caches, WatchChange } from './caches.ts';
import type { Pool } from './pool.ts';

export interface PoolInput {
  readonly pool: Pool;
  readonly caches: Caches;
  /** The mode lets the type write. */
  readonly writes: boolean;
}

interface Context extends PoolInput {
  /** By resource and namespace. Each stays until it is watched again, so that a list under way is not taken for the whole. */
  readonly unserved: ReadonlyMap<string, Kind>;
}

type PoolEvent = ({ type: 'watchChanged' } & WatchChange) | { type: 'vetoed' | 'vetoLifted' };

const statusOf = (error: Error | undefined): number => (error instanceof ApiError ? error.status : 0);

const crdsOf = ({ type }: Pool): Kind[] => type.kinds.filter(isCustom);

/** The type's kinds that the cluster does not serve. */
export const missingIn = ({ unserved }: Context): Set<Kind> => new Set(unserved.values());

function unservedAfter({ pool: { type }, unserved }: Context, { kind, namespace, status }: WatchChange) {
  if (!type.optional || !type.kinds.includes(kind)) return unserved;
  const [next, key] = [new Map(unserved), watchKey({ kind, namespace })];
  if (statusOf(status.error) === 404) next.set(key, kind);
  else if (status.phase === 'watching' || statusOf(status.error) === 403) next.delete(key);
  return next;
}

function warn({ type, facilities }: Pool, reason = ''): void {
  facilities.bus.emit('warning', { message: `${type.group} writes nothing`, error: new Error(reason) });
}

/** The chart of one type's pool. It starts once it has its caches, its CRDs if it is optional, and no `veto`. */
export const poolMachine: AnyStateMachine = setup({
  types: { context: {} as Context, input: {} as PoolInput, events: {} as PoolEvent },
  actors: {
    actors: fromCallback<{ type: string; namespace: string }, Pool>(({ input: pool, receive }) => {
      receive(({ type, namespace }) => (type === 'replan' ? pool.replan() : pool.catchUp(namespace)));
      pool.start();
      return () => pool.stop();
    }),
    vetoWatch: fromCallback<PoolEvent, PoolInput>(({ input: { pool, caches, writes }, sendBack }) => {
      const [{ veto }, uids] = [pool.type, new Set<string>()];
      if (!veto || !writes) return undefined;
      const applies = pool.facilities.router.guarded((object: View) => Boolean(veto.applies(object)));
      return caches.storeOf(veto.kind).subscribe((before, after) => {
        const was = uids.size > 0;
        if (before) uids.delete(before.metadata.uid);
        // One that throws cannot clear the type to write.
        if (after && applies(after) !== false) uids.add(after.metadata.uid);
        if (uids.size > 0 !== was) sendBack({ type: was ? 'vetoLifted' : 'vetoed' });
      });
    }),
  },
  actions: {
    noteWatch: assign({ unserved: ({ context, event }) => unservedAfter(context, event as WatchChange) }),
    replan: sendTo('actors', { type: 'replan' }),
    catchUp: sendTo('actors', ({ event }) => ({ type: 'catchUp', namespace: (event as WatchChange).namespace })),
    tellRoot: sendParent({ type: 'statusChanged' }),
    warnOfVeto: ({ context: { pool } }) => warn(pool, pool.type.veto?.reason),
    warnOfCrds: ({ context }) =>
      warn(context.pool, `install the CRD of ${[...missingIn(context)].map(resourceName).join(', ')}`),
  },
  guards: {
    synced: ({ context: { pool, caches } }) => caches.suffice(pool.type),
    afterList: ({ context, event }) =>
      event.type === 'watchChanged' && event.status.synced && context.pool.type.kinds.includes(event.kind),
    allServed: ({ context }) => context.unserved.size === 0,
    noneServed: ({ context }) => crdsOf(context.pool).every((crd) => missingIn(context).has(crd)),
    unanswered: ({ context: { pool, caches } }) =>
      caches.incomplete(crdsOf(pool)).some(({ error }) => error && ![403, 404].includes(statusOf(error))),
    // Whether the other CRDs are absent too will show only as their watches end or are retried.
    learnsSlowly: or([stateIn('#running'), 'unanswered']),
    unhindered: and(['allServed', not(stateIn('#vetoed'))]),
    excused: or([stateIn('#absent'), stateIn('#changing')]),
  },
  // CRDs come and go one by one, and each is noticed at the next retry of its watch.
  delays: { installPeriod: 30_000 },
}).createMachine({
  id: 'pool',
  context: ({ input }) => ({ ...input, unserved: new Map() }),
  type: 'parallel',
  states: {
    actors: {
      initial: 'waiting',
      states: {
        waiting: {
          always: [
            { guard: and(['unhindered', 'synced']), target: 'running' },
            { guard: 'excused', target: 'dormant' },
          ],
        },
        dormant: {
          description: 'The type is optional, and nobody has asked for it by installing its CRDs.',
          always: { guard: not('excused'), target: 'waiting' },
        },
        running: {
          id: 'running',
          invoke: { id: 'actors', src: 'actors', input: ({ context }) => context.pool },
          on: { watchChanged: { guard: 'afterList', actions: 'catchUp' } },
          initial: 'allowed',
          states: {
            allowed: { tags: 'mayWrite', always: { guard: not('unhindered'), target: 'withheld', actions: 'replan' } },
            withheld: { always: { guard: 'unhindered', target: 'allowed', actions: 'replan' } },
          },
        },
      },
    },
    crds: {
      on: { watchChanged: { actions: 'noteWatch' } },
      initial: 'served',
      states: {
        served: {
          always: [
            { guard: and([not('allServed'), 'learnsSlowly']), target: '#changing' },
            { guard: not('allServed'), target: 'unserved' },
          ],
        },
        unserved: {
          always: { guard: 'allServed', target: 'served' },
          initial: 'incomplete',
          states: {
            incomplete: { always: { guard: 'noneServed', target: 'absent' } },
            absent: { id: 'absent', tags: 'excused', always: { guard: not('noneServed'), target: 'changing' } },
            changing: {
              id: 'changing',
              tags: 'excused',
              always: { guard: 'noneServed', target: 'absent' },
              after: { installPeriod: { target: 'incomplete', actions: ['warnOfCrds', 'tellRoot'] } },
            },
          },
        },
      },
    },
    veto: {
      invoke: { src: 'vetoWatch', input: ({ context }) => context },
      initial: 'none',
      states: {
        none: { on: { vetoed: { target: 'vetoed', actions: ['warnOfVeto', 'tellRoot'] } } },
        vetoed: { id: 'vetoed', on: { vetoLifted: { target: 'none', actions: 'tellRoot' } } },
      },
    },
  },
});

/** One that has started and lost its CRDs stays `running`, as it lacks nothing that anybody wants. */
export function phaseOf(pool: AnyMachineSnapshot): 'waiting' | 'dormant' | 'running' {
  if (pool.matches({ actors: 'dormant' })) return 'dormant';
  return pool.hasTag('mayWrite') || pool.hasTag('excused') ? 'running' : 'waiting';
}
