import type { Finding, Row } from '../../runtime/explanation.ts';
import type { Chart } from '../chart/chart.ts';
import type { Condition } from '../condition-of.ts';
import type { Happening } from '../history/activity.ts';
import type { Entry } from '../history/entry.ts';

/** One message of the event stream. Times are in epoch milliseconds. */
export interface Frame {
  /** In a stream's first frame only. */
  readonly chart?: Chart;
  readonly shell: Shell;
  readonly body: Overview | Fleet | ActorDetail | Missing;
}

/** What every view shows. */
export interface Shell {
  readonly now: number;
  readonly mode: string;
  readonly role: string;
  readonly ready: boolean;
  readonly types: readonly { readonly name: string; readonly group: string; readonly actors: number }[];
  readonly demo?: DemoStatus;
}

export interface DemoStatus {
  /** `types` are those that have an actor for the Service. */
  readonly services: readonly {
    readonly key: string;
    readonly about: string;
    readonly replicas: number;
    readonly types: readonly string[];
  }[];
  readonly zones: readonly { readonly name: string; readonly failed: boolean }[];
  readonly narration: string;
}

export interface Overview {
  readonly view: 'overview';
  readonly state: string;
  readonly taken: Readonly<Record<string, number>>;
  readonly leader: string;
  readonly kinds: readonly WatchedKind[];
  /** The types in which drift is looked for. */
  readonly guarded: readonly string[];
  readonly types: readonly TypeSummary[];
  /** For each second of the last minute. */
  readonly writes: readonly number[];
  readonly latest: readonly Happening[];
}

/** With several namespaces, the phase, age and error are those of the kind's worst watch. */
export interface WatchedKind {
  readonly kind: string;
  readonly objects: number;
  readonly phase: string;
  readonly ageMs: number;
  readonly error?: string;
}

export interface TypeSummary {
  readonly name: string;
  readonly phase: 'waiting' | 'dormant' | 'running';
  readonly writes: boolean;
  readonly subject: string;
  readonly reads: readonly string[];
  readonly owns: readonly string[];
  readonly waitingFor: readonly string[];
  readonly actors: number;
  readonly unsettled: number;
  readonly drifting: number;
}

export const SORTS = ['unsettled', 'restarts', 'writes', 'drift', 'name'] as const;
export type Sort = (typeof SORTS)[number];

export interface Fleet {
  readonly view: 'fleet';
  readonly type: TypeSummary;
  /** The id of the state that the query names. */
  readonly state?: string;
  /** Actors by the id of each state that they are in. */
  readonly counts: Readonly<Record<string, number>>;
  readonly taken: Readonly<Record<string, number>>;
  /** How many pass the search and the state filter. `rows` are a window on them, which starts at `offset`. */
  readonly matching: number;
  readonly offset: number;
  readonly rows: readonly ActorSummary[];
}

export interface ActorSummary {
  readonly key: string;
  /** The ids of its leaf states in all regions, joined by commas. */
  readonly state: string;
  readonly unsettledMs?: number;
  readonly restarts: number;
  readonly writes: number;
  readonly drift: number;
}

export interface ActorDetail extends ActorSummary {
  readonly view: 'actor';
  readonly type: string;
  readonly mayWrite: boolean;
  /** Other types that have an actor of this name. */
  readonly siblings: readonly string[];
  readonly subject: {
    readonly kind: string;
    readonly exists: boolean;
    readonly labels: Pairs;
    readonly annotations: Pairs;
  };
  readonly owned: readonly OwnedSummary[];
  readonly differences: readonly string[];
  /** Absent until the first one is made. `rows` are the first of `total`, those that take no traffic first. */
  readonly explanation?: {
    readonly rows: readonly Row[];
    readonly total: number;
    readonly findings: readonly Finding[];
  };
  readonly timeline: readonly Entry[];
}

export type Pairs = readonly (readonly [string, string])[];

/** One of a type's owned kinds, as the actor's tracker has it. `objects` are the first of `total`. */
export interface OwnedSummary {
  readonly kind: string;
  readonly limit?: number;
  readonly inDoubt: boolean;
  readonly total: number;
  readonly objects: readonly TrackedObject[];
}

export interface TrackedObject {
  readonly name: string;
  readonly uid: string;
  readonly generation?: number;
  readonly resourceVersion: string;
  /** What the actor has done to it that the watch has yet to show. */
  readonly awaited?: { readonly what: 'write' | 'deletion'; readonly forMs: number };
  /** For slices and Endpoints. */
  readonly content?: { readonly about: string; readonly zones: readonly Zone[] };
}

export interface Zone {
  readonly name: string;
  readonly counts: Readonly<Partial<Record<Condition, number>>>;
}

export interface Missing {
  readonly view: 'missing';
  readonly message: string;
}
