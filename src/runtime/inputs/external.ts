import type { View } from '../../kube/kind.ts';
import type { Clock } from '../../base/clock.ts';
import { runAsPart } from '../actor/user-code.ts';
import type { Input } from './input.ts';

export interface ExternalOptions<S extends View, Config, Value, Using> {
  /** Another input of the same type, whose value `sources` needs. */
  readonly using?: Input<S, Using>;
  /** What to follow for this subject, by key. A source runs on, across changes to the subject, while its key is there. */
  sources(subject: S, using: Using): Readonly<Record<string, Config>> | ReadonlyMap<string, Config>;
  /** Starts one source, and returns the way to stop it. `emit` may be called at any time. */
  start(config: Config, emit: (value: Value) => void, clock: Clock): () => void;
}

interface Followed<Value> {
  bindings: number;
  /** A source has thrown. The next plan crashes the actor with it. */
  fault?: { readonly thrown: unknown };
  notify(key: string): void;
  readonly stops: Map<string, () => void>;
  readonly values: Map<string, Value>;
}

/**
 * Values from outside the cluster, such as probe results: the latest of each source, by key. Sources run only while the
 * actor may write, so never in shadow mode, on a standby, or under `plan` and `explain`.
 */
export function external<S extends View, Config, Value, Using = undefined>(
  options: ExternalOptions<S, Config, Value, Using>,
): Input<S, ReadonlyMap<string, Value>> {
  return {
    kinds: [],
    absent: new Map(),
    route(router) {
      const bySubject = new Map<string, Followed<Value>>();
      const follow = (followed: Followed<Value>, sources: ReadonlyMap<string, Config>): void => {
        const { stops, values } = followed;
        for (const [key, stop] of stops) {
          if (sources.has(key)) continue;
          stops.delete(key);
          values.delete(key);
          stop();
        }
        for (const [key, config] of sources) {
          if (stops.has(key)) continue;
          let running = true;
          const emit = (value: Value): void => {
            if (!running) return;
            values.set(key, value);
            followed.notify(key);
          };
          let stop: (() => void) | undefined;
          const end = router.guarded(() => {
            running = false;
            run(() => stop?.());
          });
          // One that has thrown may never speak again, so its value goes, and the restart starts it anew.
          const fail = (thrown: unknown): boolean => {
            if (!running) return false;
            stops.delete(key);
            values.delete(key);
            end();
            followed.fault = { thrown };
            followed.notify(key);
            return true;
          };
          const run = runAsPart(fail);
          stops.set(key, end);
          // A source may be a machine, and XState does not expect one to start inside an action of another.
          queueMicrotask(() => {
            try {
              if (running) stop = stopperOf(run(() => options.start(config, emit, router.clock)));
            } catch (thrown) {
              fail(thrown);
            }
          });
        }
      };
      return (subject, notify) => {
        const { uid } = subject.metadata;
        const followed: Followed<Value> = bySubject.get(uid) ?? {
          bindings: 0,
          notify,
          stops: new Map(),
          values: new Map(),
        };
        bySubject.set(uid, followed);
        followed.bindings++;
        followed.notify = notify;
        return {
          read: () => followed.values,
          prepare(actor) {
            const { fault } = followed;
            followed.fault = undefined;
            if (fault) throw fault.thrown;
            const using = (options.using && actor.inputValue(options.using)) as Using;
            follow(followed, mapOf(actor.mayWrite ? options.sources(subject, using) : {}));
          },
          release() {
            if (--followed.bindings > 0) return;
            bySubject.delete(uid);
            follow(followed, new Map());
          },
        };
      };
    },
  };
}

function mapOf<Config>(sources: Readonly<Record<string, Config>> | ReadonlyMap<string, Config>): Map<string, Config> {
  if (sources instanceof Map) return sources;
  if (Object.prototype.toString.call(sources) === '[object Object]') return new Map(Object.entries(sources));
  if (sources instanceof Promise) sources.catch(() => {});
  throw new TypeError('"sources" of an external input must return an object or a Map, and so cannot be async');
}

/** Transpiled TypeScript may return anything, and most likely a promise. */
function stopperOf(returned: unknown): () => void {
  if (typeof returned === 'function') return returned as () => void;
  if (returned instanceof Promise) returned.catch(() => {});
  throw new TypeError('"start" of an external input must return the function that stops it, and so cannot be async');
}
