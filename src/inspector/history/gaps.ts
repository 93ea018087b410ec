import type { Kind } from '../../kube/kind.ts';
import type { ObservedRuntime } from '../../observe/observed-runtime.ts';
import type { Actor } from '../../runtime/actor/actor.ts';
import type { BusEvents } from '../../runtime/bus.ts';
import { clip } from '../clip.ts';
import type { Entry } from './entry.ts';
import { Pulse } from './pulse.ts';

/** A time in which watches were not open. Times are in epoch milliseconds. */
export interface Gap {
  readonly kinds: readonly string[];
  /** Undefined for all. */
  readonly namespaces?: readonly string[];
  /** They have never been open, so that objects are lacking, and none is out of date. */
  readonly unlisted?: boolean;
  readonly since: number;
  readonly until?: number;
  readonly error?: string;
}

interface Break {
  readonly kind: Kind;
  readonly namespace: string;
  readonly since: number;
  until?: number;
  error?: string;
  /** Its informer has yet to notice. */
  silent?: boolean;
}

const KEPT = 100;
const SILENT = 'the API server does not answer';

const keyOf = ({ kind, namespace }: Pick<Break, 'kind' | 'namespace'>): string =>
  `${kind.apiVersion} ${kind.kind} ${namespace}`;

/** When each watch was broken, after it had once been open. */
export class Gaps {
  readonly #runtime: ObservedRuntime;
  readonly #pulse: Pulse;
  /** By kind and namespace. One that has never been open has no entry. */
  readonly #watches = new Map<string, Break | 'open'>();
  readonly #ended: Break[] = [];

  constructor(runtime: ObservedRuntime) {
    this.#runtime = runtime;
    this.#pulse = new Pulse(runtime, () => this.#lasting.forEach((it) => it.silent && this.#open(keyOf(it))));
    runtime.bus.on('watch', (change) => this.#follow(change));
  }

  /** Those that overlap are one. Oldest first. */
  get all(): Gap[] {
    return merged([...this.#ended, ...this.#lasting]);
  }

  /** For the kinds that these types read, the watches that are not open now. One that never was dates from `startedAt`. */
  now(types: readonly { readonly kinds: readonly Kind[] }[], startedAt: number): Gap[] {
    this.#heedSilence();
    const unlisted = this.#runtime.caches.watches
      .filter(({ synced }) => !synced)
      .map(({ kind, namespace, error }) => ({
        kind,
        namespace,
        since: startedAt,
        error: error && clip(error.message),
      }));
    const needed = ({ kind }: Break): boolean => types.some(({ kinds }) => kinds.includes(kind));
    return [
      ...merged(this.#lasting.filter(needed)),
      ...merged(unlisted.filter(needed)).map((gap) => ({ ...gap, unlisted: true })),
    ];
  }

  /** The starts and ends of the gaps in what the actor reads. */
  entriesFor({ type, namespace }: Actor): Entry[] {
    const concerns = (it: Break): boolean =>
      type.kinds.includes(it.kind) && (it.namespace === '' || namespace === '' || it.namespace === namespace);
    return merged([...this.#ended, ...this.#lasting].filter(concerns)).flatMap(
      ({ since, until, error, ...gap }): Entry[] => {
        const kinds = gap.kinds.join(', ');
        const start: Entry = { at: since, type: 'gap', kinds, error };
        return until === undefined ? [start] : [start, { at: until, type: 'gap', kinds, lastedMs: until - since }];
      },
    );
  }

  get #lasting(): Break[] {
    return [...this.#watches.values()].filter((it) => it !== 'open');
  }

  #heedSilence(): void {
    const silentMs = this.#pulse.take();
    if (silentMs === undefined) return;
    const since = Math.round(this.#runtime.clock.now() - silentMs);
    for (const { kind, namespace } of this.#runtime.caches.sources) {
      const it: Break = { kind, namespace, since, error: SILENT, silent: true };
      if (this.#watches.get(keyOf(it)) === 'open') this.#watches.set(keyOf(it), it);
    }
  }

  #follow({ kind, namespace, status: { phase, error } }: Parameters<BusEvents['watch']>[0]): void {
    const key = keyOf({ kind, namespace });
    const last = this.#watches.get(key);
    if (phase === 'watching') this.#open(key);
    else if (last) {
      const broken: Break = last === 'open' ? { kind, namespace, since: this.#runtime.clock.now() } : last;
      this.#watches.set(key, { ...broken, silent: false, error: error ? clip(error.message) : broken.error });
    }
  }

  #open(key: string): void {
    const [last, until] = [this.#watches.get(key), this.#runtime.clock.now()];
    this.#watches.set(key, 'open');
    if (typeof last === 'object' && this.#ended.push({ ...last, until }) > KEPT) this.#ended.shift();
  }
}

function merged(breaks: readonly Break[]): Gap[] {
  const gaps: Gap[] = [];
  for (const { kind, namespace, since, until, error } of breaks.toSorted((a, b) => a.since - b.since)) {
    const last = gaps.at(-1);
    const namespaces = namespace === '' ? undefined : [namespace];
    if (!last || (last.until ?? Infinity) < since) gaps.push({ kinds: [kind.kind], namespaces, since, until, error });
    else {
      gaps[gaps.length - 1] = {
        kinds: [...new Set([...last.kinds, kind.kind])].sort(),
        namespaces: last.namespaces && namespaces && [...new Set([...last.namespaces, ...namespaces])].sort(),
        since: last.since,
        until: last.until && until && Math.max(last.until, until),
        error: last.error ?? error,
      };
    }
  }
  return gaps;
}
