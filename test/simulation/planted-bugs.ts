export interface PlantedBug {
  readonly name: string;
  readonly file: string;
  /** Occurs exactly once in the file. */
  readonly right: string;
  readonly wrong: string;
}

const bug = (name: string, file: string, right: string, wrong: string): PlantedBug => ({ name, file, right, wrong });

/** Mistakes that the simulator must catch. `plant.ts` makes each in a copy of the source. */
export const PLANTED_BUGS: readonly PlantedBug[] = [
  bug(
    'Slices are rewritten in any order',
    'src/endpoints/slices/ready-copies.ts',
    '&& !kept?.has(route)) return false;',
    '&& !kept?.has(route)) return true;',
  ),
  bug(
    'A refused create counts as made',
    'src/endpoints/slices/write-order.ts',
    'if (mayAdd) copies.record(undefined, fresh);',
    'copies.record(undefined, fresh);',
  ),
  bug(
    'Deletes carry no preconditions',
    'src/runtime/writes/send-write.ts',
    'delete(kind, namespace, name, { uid, resourceVersion })',
    'delete(kind, namespace, name)',
  ),
  bug(
    'The managed-by label is not read',
    'src/endpoints/slices/slice-labels.ts',
    'labels[MANAGED_BY_LABEL] === managedBy',
    'labels[MANAGED_BY_LABEL]',
  ),
  bug('Owners are compared without their UID', 'src/endpoints/slices/slice-template.ts', 'other.uid === uid && ', ''),
  bug(
    "A rewrite drops others' annotations",
    'src/endpoints/slices/slice-template.ts',
    'rules.exactAnnotations && { annotations: undefined }',
    '{ annotations: undefined }',
  ),
  bug(
    'Port sets are told apart by name alone',
    'src/endpoints/slices/port-set.ts',
    'ports.map(portKey)',
    'ports.map(({ name }) => name)',
  ),
  bug(
    'The limit flag is off by one',
    'actors/endpointslice/index.ts',
    'limit: maxEndpointsPerSlice',
    'limit: maxEndpointsPerSlice + 1',
  ),
  bug(
    'Actors start on the first complete cache',
    'src/runtime/root/caches.ts',
    'return kinds.every((kind) => {',
    'return kinds.slice(0, 1).every((kind) => {',
  ),
  bug(
    'A relist keeps what was deleted',
    'src/kube/reflector.ts',
    '&& !signal.aborted) store.remove',
    '&& signal.aborted) store.remove',
  ),
  bug("A Node's zone wakes nobody", 'actors/service/pods.ts', 'reads: zoneOf', "reads: () => ''"),
  bug(
    'An event that comes during a write is forgotten',
    'src/runtime/actor/actor.ts',
    'this.#pool.queue.leave(this);\n    this.#noteNews();',
    'this.#pool.queue.leave(this);',
  ),
  bug(
    'Retries give up',
    'src/runtime/actor/sync-machine.ts',
    'retryDelay: ({ context }) => context.delayMs',
    'retryDelay: ({ context }) => (context.failures > 3 ? 1e9 : context.delayMs)',
  ),
  bug(
    'An actor does not read its own writes',
    'src/runtime/writes/tracker.ts',
    "this.#expect(object, object, '', now);\n  }",
    '}',
  ),
  bug(
    'A change rewrites slices that are right',
    'src/endpoints/slices/pack.ts',
    'removed + changed === 0 && fitsTemplate',
    'group.pending.size === 0 && removed + changed === 0 && fitsTemplate',
  ),
  bug(
    "A live read's findings are no news",
    'src/runtime/writes/tracker.ts',
    '!== believed.get(key)) this.#news.add(key);',
    '!== believed.get(key)) this.#news.delete(key);',
  ),
  bug(
    'A Workload in maintenance takes traffic',
    'actors/catalog/health.ts',
    'ready: usable ? probed.ready',
    'ready: usable || maintenance ? probed.ready',
  ),
  bug(
    'Frozen slices keep a Pod that is gone',
    'src/endpoints/slices/frozen-slices.ts',
    '? held : next] : [];',
    '? held : next] : [held];',
  ),
  bug(
    'A held slice is deleted unemptied',
    'src/endpoints/slices/write-order.ts',
    'held.endpoints.length > 0 ?',
    'held.endpoints.length < 0 ?',
  ),
  bug('Repairs are never paced', 'src/runtime/writes/rivalry.ts', 'rounds: 10', 'rounds: Infinity'),
  bug(
    'A placeholder never passes as right',
    'src/endpoints/slices/plan-slices.ts',
    'if (at < 0) packing.drafts',
    'if (at < 99) packing.drafts',
  ),
  bug(
    'Only one actor writes at a time',
    'src/runtime/actor/work-queue.ts',
    'this.#size - this.#running.size',
    '1 - this.#running.size',
  ),
  bug(
    'One namespace may hold every place',
    'src/runtime/actor/work-queue.ts',
    "(namespace === '' ? 0 : this.#held.of(namespace))",
    '0',
  ),
  bug(
    'The gate trusts the timers after a pause',
    'src/kube/election/leader-elector.ts',
    'if (this.timeLeftMs > 0 && wallAgeMs < this.election.leaseDurationMs) return true;',
    'if (wallAgeMs < Infinity) return true;',
  ),
  bug(
    'The gate reads only the monotonic clock',
    'src/kube/election/leader-elector.ts',
    ' && wallAgeMs < this.election.leaseDurationMs',
    '',
  ),
  bug(
    'A retired actor keeps its share of a gauge',
    'src/runtime/actor/reporter.ts',
    'for (const metric of this.#shares.keys()) this.measure(metric, 0);',
    'this.#shares.clear();',
  ),
  bug(
    'A status claims the generation at the time of writing',
    'src/define/status.ts',
    'mergeConditions(desired ?? [], kept, generation,',
    'mergeConditions(desired ?? [], kept, before.metadata.generation,',
  ),
  bug(
    'A status is written although a child was refused',
    'src/runtime/writes/writer.ts',
    'fallback ? [inPlainOrder(fallback)] : sequences',
    'sequences',
  ),
  bug(
    'A fallback copies the copies of other fallbacks',
    'actors/fallback/cover.ts',
    'fits && !isCover(slice) &&',
    'fits &&',
  ),
  bug('A hold of a failover is cut short', 'actors/service/hold.ts', '=> event.holdMs },', '=> event.holdMs / 2 },'),
  bug(
    'A manual failover goes back by itself',
    'actors/catalog/service-view.ts',
    "spec?.failback?.policy === 'Manual'",
    'false',
  ),
  bug('Old bindings are never released', 'src/runtime/actor/actor.ts', 'old?.release();', ''),
];
