import type { ActorType } from '../../src/runtime/actor-type.ts';
import type { Clock } from '../../src/base/clock.ts';
import type { Json } from '../oracle/snapshot.ts';
import type { Write } from './checks/write.ts';
import type { Sight } from './history.ts';
import type { Flags } from './settings.ts';
import type { World } from './world.ts';

/** Something that happens in the cluster. It may do nothing, and what the server refuses is ignored. */
export type Operation = (world: World) => void;

/** What a Service's slices should hold. */
export interface Due {
  /** The object that owns them. */
  readonly owner?: Json;
  /** Apart from the Service's name and the manager. */
  readonly labels?: Record<string, string>;
  /** Where they are exact. */
  readonly annotations?: Record<string, string>;
  /** The families that have an empty slice if they have no other. */
  readonly placeholders?: readonly string[];
  readonly entries: readonly { ports: Json[]; endpoint: Json }[];
  /** Where the past decides between the entries and these. */
  readonly alsoAllowed?: Due['entries'];
  /** What may be written besides, as during a hold, but is gone at rest. */
  readonly meanwhile?: Due['entries'];
  /** It follows from slices or a status, which a fault-free run does not start from. */
  readonly unrepeatable?: boolean;
  /** Which of the entries are ready cannot be told from the cluster just now. */
  undecided?: boolean;
}

export interface SliceModel {
  readonly managedBy: string;
  /** Which ports share a slice is left to the type. */
  readonly anyPortSets?: boolean;
  /** Other managers' slices are its input. */
  readonly readsSlices?: boolean;
  /** Its slices carry nobody else's annotations. */
  readonly exactAnnotations?: boolean;
  /** Whether no Pod may join this Service's slices, which then only follow the Pods that they list. */
  readonly frozen?: (service: Json) => boolean;
  /** Undefined where the past decides. */
  due(sight: Sight, namespace: string, name: string, flags: Flags): Due | undefined;
}

/**
 * One `--controllers` name in the simulation. Only `types` may use the product's code. To add one, list it in
 * parts/all-parts.ts: every fault and invariant then applies to it. parts/selector.ts is the shortest example.
 */
export interface Part {
  readonly name: string;
  /** The share of runs that have it. Default: 0.3. */
  readonly share?: number;
  types(flags: Flags, world: World, clock: Clock): ActorType[];
  /** The kinds whose caches it needs before it writes. */
  readonly reads: readonly string[];
  /** The kinds that it writes, slices aside, each with the caches that must be complete first. */
  readonly writes?: Record<string, readonly string[]>;
  /** The kinds of its own that a fault-free run starts from, owners first. Their status is left behind. */
  readonly inputs?: readonly string[];
  populate?(world: World): void;
  /** Beside those on Pods, Services, Nodes and slices, which follow from `reads`. */
  readonly operations?: Record<string, Operation>;
  readonly slices?: SliceModel;
  /** Whether the Service has opted in, so that this part answers for what the stock controllers left. */
  readonly adopts?: (service: Json) => boolean;
  /** Throws a Violation for a bad write to one of `writes`. */
  checkWrite?(write: Write, world: World): void;
  /** What is wrong with its objects at rest, slices aside. */
  faults?(world: World): string[];
}
