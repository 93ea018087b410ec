import type { Command } from 'commander';
import { type ActorType, DEFAULT_CONCURRENCY } from '../runtime/actor-type.ts';
import { markBuiltIn } from '../runtime/actor/user-code.ts';
import { booleanFlag, type Flag, type FlagValues, flag, listFlag, readFlags } from './flags/flag.ts';
import { allowedRange, duration, integer, ipAndPort } from './flags/value-types.ts';

export interface BuiltInGroup {
  /** The name in `--controllers`, which is the `group` of its types. */
  readonly name: string;
  /** kube-controller-manager's names for it, which `--controllers` takes too. */
  readonly aliases?: readonly string[];
  readonly flags: Readonly<Record<string, Flag>>;
  /** Loads the group's code, and makes its types with the command's flags. `overrides` win over those. */
  load(command: Command, overrides?: object): Promise<readonly ActorType[]>;
}

function group<F extends Readonly<Record<string, Flag>>>(
  row: Omit<BuiltInGroup, 'load'> & { readonly flags: F; types(values: FlagValues<F>): Promise<readonly ActorType[]> },
): BuiltInGroup {
  return {
    ...row,
    load: async (command, overrides) =>
      (await row.types({ ...readFlags(command, row.flags), ...overrides })).map(markBuiltIn),
  };
}

const concurrency = (name: string, subjects: string, max?: number): Flag<number> =>
  flag(name, integer(1, max), `how many ${subjects} are written at once`, `${DEFAULT_CONCURRENCY}`);
const batchPeriod = (name: string, changes: string): Flag<number> =>
  flag(name, duration, `how long ${changes} are collected before a write`, '0s');

const maxEndpointsPerSlice = flag('--max-endpoints-per-slice', integer(1, 1000), 'the slice limit', '100');
const pruneLeftovers = booleanFlag(
  '--prune-leftovers',
  'delete what a Service leaves when it loses its selector or becomes an ExternalName',
);

/** Every command takes its types from here. Where a stock flag exists, its name and bounds are kept. */
export const BUILT_IN_GROUPS: readonly BuiltInGroup[] = [
  group({
    name: 'endpointslice',
    aliases: ['endpointslice-controller'],
    flags: {
      maxEndpointsPerSlice,
      concurrency: concurrency('--concurrent-service-endpoint-syncs', "Services' slices", 50),
      batchPeriodMs: batchPeriod('--endpointslice-updates-batch-period', "changes to a Service's Pods"),
      pruneLeftovers,
    },
    types: async (options) => [(await import('../../actors/endpointslice/index.ts')).endpointSliceType(options)],
  }),
  group({
    name: 'mirroring',
    aliases: ['endpointslice-mirroring-controller', 'endpointslicemirroring'],
    flags: {
      maxEndpointsPerSubset: flag(
        '--mirroring-max-endpoints-per-subset',
        integer(1, 1000),
        'the limit of a mirrored slice',
        '1000',
      ),
      concurrency: concurrency('--mirroring-concurrent-service-endpoint-syncs', 'mirrors', 50),
      batchPeriodMs: batchPeriod('--mirroring-endpointslice-updates-batch-period', 'outside edits to mirrored slices'),
    },
    types: async (options) => [(await import('../../actors/mirroring/index.ts')).mirroringType(options)],
  }),
  group({
    name: 'endpoints',
    aliases: ['endpoints-controller', 'endpoint'],
    flags: {
      concurrency: concurrency('--concurrent-endpoint-syncs', 'Endpoints objects'),
      batchPeriodMs: batchPeriod('--endpoint-updates-batch-period', "changes to an Endpoints object's Pods"),
      pruneLeftovers,
    },
    types: async (options) => [(await import('../../actors/endpoints/index.ts')).endpointsType(options)],
  }),
  group({
    name: 'selector',
    flags: { maxEndpointsPerSlice },
    types: async (options) => [(await import('../../actors/selector/index.ts')).selectorType(options)],
  }),
  group({
    name: 'fallback',
    flags: { maxEndpointsPerSlice },
    async types(options) {
      const { catalogServiceKind } = await import('../../actors/catalog/kinds.ts');
      const { fallbackType } = await import('../../actors/fallback/index.ts');
      return [fallbackType({ ...options, makesServices: catalogServiceKind })];
    },
  }),
  group({
    name: 'catalog',
    flags: {
      maxEndpointsPerSlice,
      allowCidrs: listFlag(
        '--allow-cidr',
        allowedRange,
        'the catalog publishes and probes only these addresses; NAMESPACE=RANGE is for one namespace; repeatable (default: none; plan, explain and shadow mode then go by the stored conditions)',
        ',',
      ),
      dnsServers: listFlag(
        '--catalog-dns-server',
        ipAndPort,
        "who resolves Workloads' names; repeatable (default: the system's)",
        ',',
      ),
      concurrentProbes: flag(
        '--catalog-concurrent-probes',
        integer(1, 10_000),
        'how many probes may be under way',
        '256',
      ),
    },
    types: async (options) => (await import('../../actors/catalog/index.ts')).catalogTypes(options),
  }),
];
