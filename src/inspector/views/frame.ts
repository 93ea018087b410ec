import type { Outage, ServiceCause } from '../../endpoints/outage.ts';
import type { Finding, Row } from '../../runtime/explanation.ts';
import type { Chart } from '../chart/chart.ts';
import type { Condition } from '../condition-of.ts';
import type { Happening } from '../history/activity.ts';
import type { Entry } from '../history/entry.ts';
import type { Gap } from '../history/gaps.ts';
import type { Ready } from '../history/readiness.ts';

/** One message of the event stream. Times are in epoch milliseconds. */
export interface Frame {
  /** In a stream's first frame, and when it is another. */
  readonly chart?: Chart;
  readonly shell: Shell;
  readonly body: Front | Overview | Fleet | ActorDetail | ServiceDetail | Missing;
}

/** What every view shows. */
export interface Shell {
  readonly now: number;
  readonly mode: string;
  readonly role: string;
  readonly ready: boolean;
  /** How many Services are. */
  readonly down: number;
  /** The watches that some type needs and that are not open, so that what is shown may be wrong or lacking. */
  readonly broken: readonly Gap[];
  readonly types: readonly { readonly name: string; readonly group: string; readonly actors: number }[];
  readonly demo?: DemoStatus;
}

export interface DemoStatus {
  /** `types` are those that have an actor for the Service. One without `replicas` has no Pods or addresses of its own. */
  readonly services: readonly {
    readonly key: string;
    readonly about?: string;
    readonly replicas?: number;
    readonly types: readonly string[];
  }[];
  readonly zones: readonly { readonly name: string; readonly failed: boolean }[];
  readonly narration: string;
}

/** `starting` is down without having fallen. `unfollowed`: none of its actors has a `traffic` region. */
export type Standing = 'down' | 'covered' | 'degraded' | 'starting' | 'empty' | 'serving' | 'unfollowed';

export interface ServiceSummary extends Ready {
  readonly key: string;
  readonly standing: Standing;
  readonly since?: number;
  /** It stood so when troupe started, and `since` is only that time. */
  readonly orEarlier?: boolean;
  /** As it is now. */
  readonly cause?: ServiceCause;
}

export interface Front {
  readonly view: 'front';
  readonly counts: Readonly<Partial<Record<Standing, number>>>;
  /** Worst first. Those in a group with `shared` have that one cause. `services` are the first of `size`. */
  readonly groups: readonly {
    readonly shared?: string;
    readonly size: number;
    readonly services: readonly ServiceSummary[];
  }[];
  /** How many more Services need a look than are in the groups. */
  readonly unlisted: number;
  /** Lasting ones first, then the latest. They are the first of `outageCount`. */
  readonly outages: readonly Outage[];
  readonly outageCount: number;
  readonly gaps: readonly Gap[];
  readonly startedAt: number;
  /** The first of `troubledCount`. */
  readonly troubled: readonly TroubledActor[];
  readonly troubledCount: number;
  /** The types that wait for their caches. */
  readonly waiting: readonly string[];
}

export const TROUBLES = ['crashing', 'blocked', 'failing', 'drifting'] as const;
/** `failing`: its writes are refused, again and again. */
export type Trouble = (typeof TROUBLES)[number];

export interface TroubledActor {
  readonly type: string;
  readonly key: string;
  readonly trouble: Trouble;
  readonly why?: string;
}

export interface ServiceDetail {
  readonly view: 'service';
  readonly summary: ServiceSummary;
  readonly path: Path;
  /** The latest first. */
  readonly outages: readonly Outage[];
  /** All that serve it. */
  readonly actors: readonly (ActorSummary & { readonly type: string })[];
  /** The one whose chart and timeline are shown. */
  readonly actor?: ActorDetail;
  readonly notice?: string;
}

/** The way of a request. Each stage has the first few of its objects. */
export interface Path {
  readonly stages: readonly Stage[];
  readonly findings: readonly (Finding & { readonly at: string })[];
}

export interface Stage {
  readonly title: string;
  readonly stops: readonly Stop[];
}

export interface Stop {
  /** What a finding's `at`, and another stop's `from`, name. */
  readonly id: string;
  readonly name: string;
  readonly lines: readonly string[];
  readonly ready?: Ready;
  /** It stands for the lack of an object. */
  readonly absent?: boolean;
  /** The stops of the stage before that lead here. */
  readonly from: readonly string[];
}

/** What `/api/search` answers: the first of `total`. One without a `type` is a Service, and one without a `key` a fleet. */
export interface Found {
  readonly hits: readonly { readonly type?: string; readonly key?: string; readonly standing?: Standing }[];
  readonly total: number;
}

export interface Overview {
  readonly view: 'overview';
  readonly state: string;
  readonly rates: Rates;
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
  readonly troubles: Readonly<Record<Trouble, number>>;
}

/** By a transition's id, how often a second it was taken of late. */
export type Rates = Readonly<Record<string, number>>;

export const SORTS = ['unsettled', 'ready', 'restarts', 'writes', 'drift', 'name'] as const;
export type Sort = (typeof SORTS)[number];

/** How many of an actor's endpoints are ready. */
export const SHARES = ['none', 'some', 'all'] as const;
export type Share = (typeof SHARES)[number];

export interface Fleet {
  readonly view: 'fleet';
  readonly type: TypeSummary;
  /** What the query names, as far as it is understood. `notices` tell of the rest. */
  readonly state?: string;
  readonly sort: Sort;
  readonly ready?: Share;
  readonly notices: readonly string[];
  /** Its actors have endpoints. */
  readonly publishes: boolean;
  /** Actors by the id of each state that they are in. */
  readonly counts: Readonly<Record<string, number>>;
  readonly rates: Rates;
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
  readonly endpoints?: Ready;
}

export interface ActorDetail extends ActorSummary {
  readonly view: 'actor';
  readonly type: string;
  readonly mayWrite: boolean;
  /** Other types that have an actor of this name. */
  readonly siblings: readonly string[];
  /** The keys of the Services that it serves, or that list its subject as an endpoint. */
  readonly services: readonly string[];
  readonly subject: {
    readonly kind: string;
    readonly exists: boolean;
    readonly labels: Pairs;
    readonly annotations: Pairs;
    /** Those of its status. */
    readonly conditions: readonly Readonly<Record<'type' | 'status' | 'reason' | 'message', string>>[];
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
