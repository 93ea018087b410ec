export interface ApiCause {
  readonly reason: string;
  readonly field?: string;
  readonly message?: string;
}

/** The API server's refusal. The message is one line: the verb, the object, the cause and, if known, the cure. */
export class ApiError extends Error {
  override readonly name = 'ApiError';
  /** The HTTP status. */
  readonly status: number;
  /** Such as `Conflict` or `AlreadyExists`; empty if the server gave none. */
  readonly reason: string;
  readonly causes: readonly ApiCause[];
  /** How long the server asked to be left alone. */
  declare readonly retryAfterMs?: number;

  constructor(
    message: string,
    details: { status: number; reason?: string; causes?: readonly ApiCause[]; retryAfterMs?: number },
  ) {
    super(message);
    this.status = details.status;
    this.reason = details.reason ?? '';
    this.causes = details.causes ?? [];
    if (details.retryAfterMs !== undefined) this.retryAfterMs = details.retryAfterMs;
  }

  hasCause(reason: string): boolean {
    return this.causes.some((cause) => cause.reason === reason);
  }
}
