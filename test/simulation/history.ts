import type { EmbeddedCluster } from '../../src/sim/embedded-cluster.ts';
import type { Json } from '../oracle/snapshot.ts';

/** A resourceVersion for each kind. */
export type Versions = Readonly<Record<string, number>>;

/** The cluster as someone sees it. The objects are the server's own, so nobody changes one. */
export interface Sight {
  get(kind: string, namespace: string, name: string): Json;
  list(kind: string, namespace?: string): Json[];
}

interface Life {
  readonly namespace: string;
  /** Oldest first. A deletion has no object. */
  readonly steps: { version: number; object?: Json }[];
}

/** Every version of every object, so that a write can be judged by what its author may have known. */
export class History {
  readonly now: Sight = this.at({});
  readonly #kinds = new Map<string, Map<string, Life>>();

  constructor(cluster: EmbeddedCluster) {
    cluster.onChange((before, object) => {
      const { kind, metadata } = (object ?? before) as Json;
      const { namespace = '', name } = metadata;
      const lives = this.#kinds.get(kind) ?? new Map<string, Life>();
      const life = lives.get(`${namespace}/${name}`) ?? { namespace, steps: [] };
      life.steps.push({ version: cluster.version, object });
      this.#kinds.set(kind, lives.set(`${namespace}/${name}`, life));
    });
  }

  /** A kind without a version is seen as it is now. */
  at(versions: Versions): Sight {
    const objectOf = (kind: string, life?: Life) =>
      life?.steps.findLast(({ version }) => version <= (versions[kind] ?? Infinity))?.object;
    return {
      get: (kind, namespace, name) => objectOf(kind, this.#kinds.get(kind)?.get(`${namespace}/${name}`)),
      list: (kind, namespace) =>
        this.#lives(kind, namespace)
          .map((life) => objectOf(kind, life))
          .filter(Boolean),
    };
  }

  /** The versions of the changes after `since` that concern a namespace. */
  changes(kind: string, since: number, namespace?: string): number[] {
    return this.#lives(kind, namespace).flatMap(({ steps }) =>
      steps.map(({ version }) => version).filter((version) => version > since),
    );
  }

  /** Whether the test holds in some view of a namespace that caches at `told` or later can give. Each kind lags alone. */
  some(kinds: readonly string[], told: Versions, namespace: string, test: (sight: Sight) => boolean): boolean {
    if (test(this.at(told)) || test(this.now)) return true;
    const choices = kinds.map((kind) => [told[kind] ?? 0, ...this.changes(kind, told[kind] ?? 0, namespace)]);
    const search = (at: number, chosen: Versions): boolean =>
      at === kinds.length
        ? test(this.at(chosen))
        : choices[at].some((version) => search(at + 1, { ...chosen, [kinds[at]]: version }));
    return search(0, {});
  }

  #lives(kind: string, namespace?: string): Life[] {
    const lives = [...(this.#kinds.get(kind)?.values() ?? [])];
    return namespace ? lives.filter((life) => life.namespace === namespace || life.namespace === '') : lives;
  }
}
