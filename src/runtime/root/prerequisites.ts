import { ApiError } from '../../kube/api-error.ts';
import type { Kind, View } from '../../kube/kind.ts';
import { apiGroupOf, resourceName } from '../../kube/resource-name.ts';
import type { Clock } from '../../base/clock.ts';
import type { Bus, BusEvents } from '../bus.ts';
import type { Caches } from './caches.ts';
import type { Pool } from './pool.ts';

/** CRDs come and go one by one, and each is noticed at the next retry of its watch. */
const INSTALL_MS = 30_000;

const statusOf = (error: Error | undefined): number => (error instanceof ApiError ? error.status : 0);

export interface PrerequisiteParts {
  readonly bus: Bus;
  readonly caches: Caches;
  readonly clock: Clock;
  /** The mode lets the type write. */
  readonly writes: boolean;
  /** Follows each change of `met` or `phase`. */
  onChange(): void;
}

/** What a type needs besides its caches: all of its CRDs, if it is optional, and no object that it has a `veto` for. */
export class Prerequisites {
  readonly #pool: Pool;
  readonly #parts: PrerequisiteParts;
  /** Its kinds that cannot be built in. */
  readonly #crds: readonly Kind[];
  /** Each stays until it is watched again, so that a list under way is not taken for the whole. */
  readonly #unserved = new Map<string, Kind>();
  readonly #vetoed = new Set<string>();
  /** A timer, while a set of CRDs that was whole or absent may still be changing. */
  #installing: unknown;

  constructor(pool: Pool, parts: PrerequisiteParts) {
    this.#pool = pool;
    this.#parts = parts;
    const { optional, kinds, veto } = pool.type;
    this.#crds = kinds.filter((kind) => apiGroupOf(kind).includes('.') && !apiGroupOf(kind).endsWith('.k8s.io'));
    if (optional) parts.bus.on('watch', this.#onWatch);
    if (veto && parts.writes) parts.caches.storeOf(veto.kind).subscribe(this.#onObject);
  }

  /** The type may start and write. */
  get met(): boolean {
    return this.#unserved.size + this.#vetoed.size === 0;
  }

  get phase(): 'waiting' | 'dormant' | 'running' {
    const { started } = this.#pool;
    if (this.#unserved.size > 0 && (this.#allAbsent || this.#installing !== undefined)) {
      return started ? 'running' : 'dormant';
    }
    return started && this.met ? 'running' : 'waiting';
  }

  get missing(): Kind[] {
    return [...new Set(this.#unserved.values())];
  }

  get veto(): string | undefined {
    return this.#vetoed.size > 0 ? this.#pool.type.veto?.reason : undefined;
  }

  stop(): void {
    if (this.#installing !== undefined) this.#parts.clock.clearTimeout(this.#installing);
    this.#installing = undefined;
  }

  get #allAbsent(): boolean {
    const { missing } = this;
    return this.#crds.every((kind) => missing.includes(kind));
  }

  /** Whether the other CRDs are absent too will show only as their watches end or are retried. */
  get #learnsSlowly(): boolean {
    const unanswered = (error: Error | undefined): boolean => Boolean(error) && ![403, 404].includes(statusOf(error));
    return this.#pool.started || this.#parts.caches.incomplete(this.#crds).some(({ error }) => unanswered(error));
  }

  readonly #onWatch: BusEvents['watch'] = ({ kind, namespace, status: { phase, error } }) => {
    const key = `${resourceName(kind)}/${namespace}`;
    const absent = statusOf(error) === 404;
    if (!this.#pool.type.kinds.includes(kind) || absent === this.#unserved.has(key)) return;
    if (!absent && phase !== 'watching' && statusOf(error) !== 403) return;
    const [met, wasAtRest] = [this.met, absent ? this.#unserved.size === 0 && this.#learnsSlowly : this.#allAbsent];
    if (absent) this.#unserved.set(key, kind);
    else this.#unserved.delete(key);
    if (wasAtRest || this.#unserved.size === 0) this.stop();
    if (wasAtRest && this.#unserved.size > 0) {
      this.#installing = this.#parts.clock.setTimeout(this.#endInstall, INSTALL_MS);
    }
    this.#changed(met);
  };

  readonly #endInstall = (): void => {
    this.#installing = undefined;
    if (!this.#allAbsent) this.#warn(`install the CRD of ${this.missing.map(resourceName).join(', ')}`);
    this.#parts.onChange();
  };

  readonly #onObject = (before: View | undefined, after: View | undefined): void => {
    const [met, was] = [this.met, this.veto];
    if (before) this.#vetoed.delete(before.metadata.uid);
    if (after && this.#pool.type.veto?.applies(after)) this.#vetoed.add(after.metadata.uid);
    if (this.veto === was) return;
    if (this.veto) this.#warn(this.veto);
    this.#changed(met);
  };

  #changed(wasMet: boolean): void {
    if (this.met !== wasMet && this.#pool.started) this.#pool.replan();
    this.#parts.onChange();
  }

  #warn(reason: string): void {
    this.#parts.bus.emit('warning', { message: `${this.#pool.type.group} writes nothing`, error: new Error(reason) });
  }
}
