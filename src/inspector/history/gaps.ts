import type { Kind } from '../../kube/kind.ts';
import type { Actor } from '../../runtime/actor/actor.ts';
import type { BusEvents } from '../../runtime/bus.ts';
import type { Runtime } from '../../runtime/root/runtime.ts';
import { clip } from '../clip.ts';
import type { Entry } from './entry.ts';

/** A time in which watches were not open. Times are in epoch milliseconds. */
export interface Gap {
  readonly kinds: readonly string[];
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
}

const KEPT = 100;

/** When each watch was broken, after it had once been open. */
export class Gaps {
  readonly #runtime: Runtime;
  /** By kind and namespace. One that has never been open has no entry. */
  readonly #watches = new Map<string, Break | 'open'>();
  readonly #ended: Break[] = [];

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    runtime.bus.on('watch', (change) => this.#follow(change));
  }

  /** Those that overlap are one. Oldest first. */
  get all(): Gap[] {
    return merged([...this.#ended, ...this.#lasting]);
  }

  /** For the kinds that these types read, the watches that are not open now. One that never was dates from `startedAt`. */
  now(types: readonly { readonly kinds: readonly Kind[] }[], startedAt: number): Gap[] {
    const unlisted = this.#runtime.caches.watches
      .filter(({ synced }) => !synced)
      .map(({ kind, namespace, error }) => ({
        kind,
        namespace,
        since: startedAt,
        error: error && clip(error.message),
      }));
    const needed = ({ kind }: Break): boolean => types.some(({ kinds }) => kinds.includes(kind));
    return [...merged(this.#lasting.filter(needed)), ...merged(unlisted.filter(needed))];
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

  #follow({ kind, namespace, status: { phase, error } }: Parameters<BusEvents['watch']>[0]): void {
    const [key, now] = [`${kind.apiVersion} ${kind.kind} ${namespace}`, this.#runtime.clock.now()];
    const last = this.#watches.get(key);
    if (phase === 'watching') {
      this.#watches.set(key, 'open');
      if (typeof last === 'object' && this.#ended.push({ ...last, until: now }) > KEPT) this.#ended.shift();
    } else if (last) {
      const broken = last === 'open' ? { kind, namespace, since: now } : last;
      this.#watches.set(key, error ? { ...broken, error: clip(error.message) } : broken);
    }
  }
}

function merged(breaks: readonly Break[]): Gap[] {
  const gaps: Gap[] = [];
  for (const { kind, since, until, error } of breaks.toSorted((a, b) => a.since - b.since)) {
    const last = gaps.at(-1);
    if (!last || (last.until ?? Infinity) < since) gaps.push({ kinds: [kind.kind], since, until, error });
    else {
      gaps[gaps.length - 1] = {
        kinds: [...new Set([...last.kinds, kind.kind])].sort(),
        since: last.since,
        until: last.until && until && Math.max(last.until, until),
        error: last.error ?? error,
      };
    }
  }
  return gaps;
}
