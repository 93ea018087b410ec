import type { Clock } from '../../base/clock.ts';

export interface Credential {
  /** The value of the Authorization header. */
  readonly authorization?: string;
  /** A client certificate and its key, as PEM. */
  readonly cert?: string;
  readonly key?: string;
  /** In epoch milliseconds. */
  readonly expiresAt: number;
}

export interface CredentialSource {
  /** Whether `load` only reads files: it is cheap, and a failure may be a rotation caught half-way. */
  readonly isLocal: boolean;
  /** Rejects with `InputError`. */
  load(signal: AbortSignal): Promise<Credential>;
}

/** What it takes to fetch a credential from a plugin or an issuer. */
export interface Surroundings {
  readonly env: NodeJS.ProcessEnv;
  readonly clock: Clock;
  readonly signal: AbortSignal;
}

/** Keeps a source that hands out expired credentials from being asked for every request. */
const MIN_LIFETIME_MS = 1000;

/** The credential in use. Concurrent callers share one load. */
export class Credentials {
  readonly #source: CredentialSource;
  readonly #clock: Clock;
  readonly #closed = new AbortController();
  #latest: Credential | undefined;
  #validUntil = 0;
  #loading: Promise<Credential> | undefined;

  private constructor(source: CredentialSource, clock: Clock) {
    this.#source = source;
    this.#clock = clock;
  }

  static async load(source: CredentialSource, clock: Clock): Promise<Credentials> {
    const credentials = new Credentials(source, clock);
    await credentials.reload();
    return credentials;
  }

  /** The client certificate that connections should be presenting. */
  get cert(): string | undefined {
    return this.#latest?.cert;
  }

  /** Nothing once it is time to reload. */
  fresh(): Credential | undefined {
    return this.#clock.now() < this.#validUntil ? this.#latest : undefined;
  }

  reload(): Promise<Credential> {
    this.#loading ??= this.#load().finally(() => {
      this.#loading = undefined;
    });
    return this.#loading;
  }

  async forNewConnection(): Promise<Credential> {
    return this.#source.isLocal ? this.reload() : (this.#latest ?? this.reload());
  }

  /**
   * After a 401: whether there is now another credential to try. Other requests go on with the old one meanwhile, as
   * the 401 may be from one namespace's webhook.
   */
  async replace(rejected: Credential): Promise<boolean> {
    const differs = (other: Credential): boolean =>
      other.authorization !== rejected.authorization || other.cert !== rejected.cert;
    if (this.#latest && differs(this.#latest)) return true;
    return differs(await this.reload());
  }

  /** Ends a load under way. */
  close(): void {
    this.#closed.abort();
  }

  async #load(): Promise<Credential> {
    try {
      this.#latest = await this.#source.load(this.#closed.signal);
    } catch (error) {
      if (!this.#source.isLocal || !this.#latest) throw error;
    }
    this.#validUntil = Math.max(this.#latest.expiresAt, this.#clock.now() + MIN_LIFETIME_MS);
    return this.#latest;
  }
}
