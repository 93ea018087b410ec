import manifest from '../../../package.json' with { type: 'json' };
import { Tally } from '../../base/tally.ts';
import { ApiError } from '../../kube/api-error.ts';
import type { Labels } from '../../kube/kind.ts';
import { resourceName } from '../../kube/resource-name.ts';
import type { WatchStatus } from '../../runtime/root/caches.ts';
import type { ActorType } from '../../runtime/actor-type.ts';
import type { Runtime } from '../../runtime/root/runtime.ts';
import type { QueueStats } from '../../runtime/actor/work-queue.ts';
import type { Reading } from './meters.ts';

/** A type that stands in for a stock controller keeps that controller's queue name. */
export function queueLabels(type: ActorType): Labels {
  return { name: type.replaces?.workQueue ?? type.name };
}

/** A first list that fails shows in readiness, but for a single namespace's. A kind that is not served cannot go stale. */
function feedsCache({ synced, error, namespace }: WatchStatus): boolean {
  return (synced || (namespace !== '' && error !== undefined)) && !(error instanceof ApiError && error.status === 404);
}

/** The metrics that are read from the runtime at each scrape, and cost nothing in between. */
export function statusReadings(runtime: Runtime): Reading[] {
  const pools = [...runtime.pools.values()];
  const gauge = (name: string, help: string, labels: string[], read: Reading['read']): Reading => ({
    type: 'gauge',
    name,
    help,
    labels,
    read,
  });
  const queue = (name: string, help: string, value: (stats: QueueStats) => number): Reading =>
    gauge(`workqueue_${name}`, help, ['name'], (add) => {
      for (const { type, queue } of pools) add(value(queue.stats), queueLabels(type));
    });
  /** Kinds with different selectors watch one resource, and its series shows the worst of them. */
  const watch = (name: string, help: string, worst: typeof Math.max, value: (status: WatchStatus) => number): Reading =>
    gauge(`troupe_watch_${name}`, help, ['resource', 'namespace'], (add) => {
      const series = new Map<string, [number, Labels]>();
      for (const status of runtime.caches.watches.filter(feedsCache)) {
        const labels = { resource: resourceName(status.kind), namespace: status.namespace };
        const key = `${labels.resource}/${labels.namespace}`;
        series.set(key, [worst(value(status), series.get(key)?.[0] ?? value(status)), labels]);
      }
      for (const sample of series.values()) add(...sample);
    });

  return [
    queue('depth', 'Actors in the work queue.', ({ depth }) => depth),
    { ...queue('adds_total', 'Syncs asked for.', ({ adds }) => adds), type: 'counter' },
    queue('unfinished_work_seconds', 'How long the syncs under way have lasted, in all.', ({ runningMs }) =>
      runningMs.reduce((sum, ms) => sum + ms / 1000, 0),
    ),
    queue('longest_running_processor_seconds', 'How long the oldest sync under way has lasted.', ({ runningMs }) =>
      runningMs.reduce((longest, ms) => Math.max(longest, ms / 1000), 0),
    ),
    watch(
      'age_seconds',
      'Time since the server last sent anything on the watch.',
      Math.max,
      ({ ageMs }) => ageMs / 1000,
    ),
    watch('up', '1 while the watch is open.', Math.min, ({ phase }) => Number(phase === 'watching')),
    gauge('troupe_actors', 'Actors, by the state that they are in.', ['type', 'state'], (add) => {
      for (const { type, actors } of pools) {
        for (const [state, count] of Tally.by(actors.values(), (actor) => actor.state)) {
          add(count, { type: type.name, state: state || 'unstarted' });
        }
      }
    }),
    gauge(
      'troupe_namespace_behind_seconds',
      'How long its slowest actor has been unsettled, from 2 s.',
      ['type', 'namespace'],
      (add) => {
        for (const { type, actors } of pools) {
          const behind = new Map<string, number>();
          for (const { namespace, unsettledSince = Infinity } of actors.values()) {
            const seconds = (runtime.clock.monotonic() - unsettledSince) / 1000;
            if (seconds >= (behind.get(namespace) ?? 2)) behind.set(namespace, seconds);
          }
          for (const [namespace, seconds] of behind) add(seconds, { type: type.name, namespace });
        }
      },
    ),
    gauge('troupe_actor_states', "Actors in each state of their type's own regions.", ['type', 'state'], (add) => {
      for (const { type, actors } of pools.filter((pool) => pool.type.machine)) {
        const counts = new Tally();
        for (const [leaves, count] of Tally.by(actors.values(), (actor) => actor.ownState)) {
          for (const state of leaves ? leaves.split(',') : []) counts.add(state, count);
        }
        for (const [state, count] of counts) add(count, { type: type.name, state });
      }
    }),
    gauge(
      'troupe_type_phase',
      '1 for the phase of each type: waiting, dormant or running.',
      ['type', 'phase'],
      (add) => {
        for (const { name, phase } of runtime.status.types) add(1, { type: name, phase });
      },
    ),
    gauge('troupe_cache_objects', 'Objects in the cache.', ['resource'], (add) => {
      for (const kind of new Set(pools.flatMap(({ type }) => type.kinds))) {
        add(runtime.caches.storeOf(kind).size, { resource: resourceName(kind) });
      }
    }),
    gauge('leader_election_master_status', '1 on the leader, and 0 on a standby.', ['name'], (add) => {
      if (runtime.election) add(Number(runtime.status.role === 'leader'), { name: runtime.election.name });
    }),
    gauge('troupe_build_info', 'Always 1.', ['version', 'mode'], (add) =>
      add(1, { version: manifest.version, mode: runtime.mode }),
    ),
  ];
}
